"""The two references as judges. They are the project's own code, so they need no worker."""

from functools import cache

from urlrift.model import REFERENCES, Case, Reading
from urlrift.parsers.catalogue import builtin
from urlrift.parsers.panel import LocalParser


@cache
def _judges() -> dict[str, LocalParser]:
    return {standard: LocalParser(builtin(name)) for name, standard in REFERENCES.items()}


def reference_readings(case: Case) -> dict[str, Reading]:
    return {standard: parser.read([case])[0] for standard, parser in _judges().items()}
