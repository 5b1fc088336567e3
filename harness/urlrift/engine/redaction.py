"""Takes the user's settings out of what a subject returns or raises.

A parser may fill in a default password, sign a query, or quote a DSN in an error. A string from
the user's other modules that a reading holds, and its input does not, is replaced by `withheld-`
and two hex digits. Those let the gate notice another value, and are too few to reveal one.
"""

import re
import zlib
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from urlrift.model import Case, Finding, Reading
from urlrift.parsers.insides import SHORTEST_SECRET

WITHHELD = re.compile(r"withheld-[0-9a-f]{2}")
_SHORTEST_INSIDE_A_WORD = 8
_AROUND_A_CUT = re.compile(r"[^\s\"]*…[^\s\"]*")


def edited(value: Any, edit: Callable[[str], str]) -> Any:
    """Every string in a case or a reading, but the names that say what kind it is."""
    if isinstance(value, str):
        return edit(value)
    if not isinstance(value, tuple):
        return value
    if not (names := getattr(value, "_fields", None)):
        return tuple(edited(item, edit) for item in value)
    texts = (name for name in names if name not in ("outcome", "component"))
    return value._replace(**{name: edited(getattr(value, name), edit) for name in texts})  # type: ignore[attr-defined]


def text_of(case: Case) -> str:
    return "\n".join((case.input, case.base or "", case.build.value if case.build else ""))


class Redaction:
    def __init__(self, secrets: Iterable[str]) -> None:
        """`secrets` are in lower case. There may be thousands, so they are indexed by start."""
        self._starting: dict[str, list[str]] = {}
        for secret in sorted(secrets, key=len, reverse=True):
            self._starting.setdefault(secret[:SHORTEST_SECRET], []).append(secret)

    def _length_at(self, text: str, at: int, given: str) -> int:
        for secret in self._starting.get(text[at : at + SHORTEST_SECRET].lower(), ()):
            end = at + len(secret)
            found = text[at:end].lower()  # less than the secret where an error was cut short
            is_whole = found == secret or len(found) >= _SHORTEST_INSIDE_A_WORD
            if not (is_whole and secret.startswith(found)) or found in given:
                continue
            is_inside = text[at - 1 : at].isalpha() or text[end : end + 1].isalpha()
            if not (is_inside and found.isalpha() and len(found) < _SHORTEST_INSIDE_A_WORD):
                return len(found)
        return 0

    def text(self, text: str, case: Case | None = None) -> str:
        given = f"{text_of(case)}\n{unquote(text_of(case))}".lower() if case else ""
        pieces, at = [], 0
        while at < len(text):
            length = self._length_at(text, at, given)
            digits = zlib.crc32(text[at : at + length].encode(errors="replace")) % 256
            pieces.append(f"withheld-{digits:02x}" if length else text[at])
            at += length or 1
        return "".join(pieces)

    def reading(self, reading: Reading, case: Case) -> Reading:
        if not self._starting:
            return reading
        redacted: Reading = edited(reading, lambda text: self.text(text, case))
        return redacted._replace(port=reading.port) if str(reading.port).isdigit() else redacted

    def finding(self, finding: Finding) -> Finding:
        readings = {name: self.reading(one, finding.case) for name, one in finding.readings.items()}
        if readings == finding.readings:  # and its sentences quote only those
            return finding

        def sentence(text: str) -> str:
            return self.text(_AROUND_A_CUT.sub("…", text), finding.case)

        words = {name: sentence(getattr(finding, name)) for name in ("title", "cause", "verdict")}
        if judgement := finding.judgement:  # a right value may be built on what the subject wrote
            right = edited(judgement.right, lambda text: self.text(text, finding.case))
            finding = replace(finding, judgement=replace(judgement, right=right))
        return replace(finding, readings=readings, **words)  # type: ignore[arg-type]
