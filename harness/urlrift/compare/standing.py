"""How one reading stands to one standard's.

It *follows* the standard when it gives that standard's result: every component as the standard
spells it, and the same `href`. It *means the same* when only the safe rules make them equal, as
`/x/./y` and `/x/y`. What a parser's API cannot express is held against it in neither.
"""

from functools import lru_cache
from typing import NamedTuple

from urlrift.compare import spelling
from urlrift.compare.comparison import HREF
from urlrift.compare.forms import PORT, ApiShape, Form, difference, normal_form, written_form
from urlrift.compare.literal import as_written
from urlrift.model import Case, Reading
from urlrift.reference.whatwg import parse_form


class Gap(NamedTuple):
    """The fields in which two readings differ, with `href` among them."""

    spelling: int
    meaning: int


def with_params(reading: Reading) -> Reading:
    """RFC 3986 has no query decoder, and that must not clear one that decodes wrongly."""
    if reading.outcome != "ok" or reading.params is not None:
        return reading
    return reading._replace(params=tuple(parse_form(reading.query or "")))


@lru_cache(maxsize=64)
def href_meaning(href: str) -> Form:
    """An empty authority is not the same as none: `app://?x` is not `app:?x`."""
    case = Case(href)
    reading = as_written(case)
    return *normal_form(written_form(reading, ApiShape(), case))[:8], reading.host is None


@lru_cache(maxsize=8)  # every parser of a panel is held against the same two
def _forms_of(standard: Reading, case: Case) -> tuple[Form, Form]:
    written = written_form(with_params(standard), ApiShape(), case)
    return written, normal_form(written)


def gap(case: Case, reading: Reading, shape: ApiShape, standard: Reading) -> Gap:
    ours = written_form(reading, shape, case)
    theirs, normal = _forms_of(standard, case)
    spelled, meant = difference(ours, theirs), difference(normal_form(ours), normal)
    is_filled_in = reading.port == spelling.DEFAULT_PORTS.get(reading.scheme or "")
    if shape.fills_port and is_filled_in and not meant & PORT:
        spelled &= ~PORT
    if reading.href is not None and standard.href not in (None, reading.href):
        spelled |= HREF
        meant |= HREF * (href_meaning(reading.href) != href_meaning(standard.href or ""))
    return Gap(spelled | meant, meant)
