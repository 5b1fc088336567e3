"""Cases and readings as the protocol carries them (docs/protocol.md)."""

import json
import re
from functools import lru_cache
from typing import Any

from urlrift.model import OUTCOMES, URL_COMPONENTS, Case, Reading

_SURROGATE = re.compile("[\ud800-\udfff]")
# JSON would join these two code points into one, and so change the input.
_SURROGATE_PAIR = re.compile("[\ud800-\udbff][\udc00-\udfff]")
_TEXT_OR_NULL = frozenset({str, type(None)})
_IN_ORDER = ("outcome", *URL_COMPONENTS, "params", "href", "error")
_USUAL_KEYS = frozenset(_IN_ORDER)
_USUAL_REST = Reading("ok")[len(_IN_ORDER) :]
_PORT, _PARAMS = _IN_ORDER.index("port"), _IN_ORDER.index("params")

Cases = tuple[Case, ...]


def excuse(can: frozenset[str], case: Case) -> str | None:
    """Why the case cannot reach a parser of these capabilities intact, if it cannot."""
    text = case.input
    if case.build:
        if "build" not in can:
            return "its API has no builder"
        text += " " + case.build.value
    elif case.base is not None:
        if "join" not in can:
            return "its API cannot resolve against a base"
        text += " " + case.base
    if "\0" in text and "nul" not in can:
        return "its strings cannot hold NUL"
    unsendable = _SURROGATE_PAIR if "surrogates" in can else _SURROGATE
    if not text.isascii() and unsendable.search(text):
        return "its strings cannot hold a lone surrogate"
    return None


# A panel's children are all given the same batch, so these two are worked out once for it.
@lru_cache(maxsize=32)
def abstentions(can: frozenset[str], cases: Cases) -> tuple[Reading | None, ...]:
    """None for each case that can be sent."""
    reasons = (excuse(can, case) for case in cases)
    return tuple(Reading("abstain", error=why) if why else None for why in reasons)


@lru_cache(maxsize=32)
def _encoded(cases: Cases) -> bytes:
    return json.dumps([case.to_json() for case in cases]).encode()


def request(sequence: int, cases: Cases, want: str = "") -> bytes:
    wish = b', "want": "%s"' % want.encode() if want else b""
    return b'{"seq": %d, "cases": %s%s}\n' % (sequence, _encoded(cases), wish)


def reading_in(record: Any) -> Reading:
    """Raises AttributeError, KeyError, TypeError or ValueError for anything but a reading.

    This runs for every parser on every input, hence the lists in place of `Reading.from_json`.
    """
    fields = [*map(record.get, _IN_ORDER)]
    params, fields[_PARAMS] = fields[_PARAMS], None
    if type(fields[_PORT]) is int:
        fields[_PORT] = str(fields[_PORT])
    is_sound = fields[0] in OUTCOMES and _TEXT_OR_NULL.issuperset(map(type, fields))
    if params is not None:
        pairs = fields[_PARAMS] = tuple([(key, value) for key, value in params])
        for pair in pairs:
            is_sound &= _TEXT_OR_NULL.issuperset(map(type, pair))
    if not is_sound:
        raise ValueError("not a reading")
    if _USUAL_KEYS.issuperset(record):
        fields += _USUAL_REST
    else:
        rest = Reading.from_json(record | {"built": None})[len(_IN_ORDER) : -1]
        fields += (*rest, reading_in(record["built"]) if record.get("built") else None)
    return tuple.__new__(Reading, fields)
