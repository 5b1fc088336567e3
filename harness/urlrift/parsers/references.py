"""The two references as judges. They are the project's own code, so they need no worker."""

from functools import cache

from urlrift.compare.literal import split
from urlrift.model import REFERENCES, Case, Reading
from urlrift.parsers.catalogue import builtin
from urlrift.parsers.panel import LocalParser
from urlrift.reference import rfc3986


@cache
def _judges() -> dict[str, LocalParser]:
    return {standard: LocalParser(builtin(name)) for name, standard in REFERENCES.items()}


def reference_readings(case: Case) -> dict[str, Reading]:
    return {standard: parser.read([case])[0] for standard, parser in _judges().items()}


def joined_by_both(case: Case) -> Case | None:
    """The reference resolved as written, if each standard reads that as it does the join."""
    joined = Case(rfc3986.transform(split(case.base or ""), split(case.input)).recompose())
    pairs = zip(reference_readings(case).values(), reference_readings(joined).values(), strict=True)
    return joined if all(one.meaning == other.meaning for one, other in pairs) else None
