"""What each parser does on a finding's own case, and which others do the same.

Parsers that agree on the component in dispute share a letter. One that has no say on it gets no
letter, so that silence cannot be counted as agreement:

    A: host "b.example"    B: host "a.example"    C: refuses    not compared: abstains
"""

from collections.abc import Callable, Iterable
from itertools import chain, product
from string import ascii_uppercase
from typing import NamedTuple

from urlrift.compare.comparison import exception_type
from urlrift.model import URL_COMPONENTS, Finding, Reading
from urlrift.text import listed

Quote = Callable[[str | None], str]
_FAULTS = ("crash", "hang", "unstable")


class Conduct(NamedTuple):
    letter: str  # empty for a parser that was not compared
    words: str

    def __str__(self) -> str:
        return f"{self.letter or 'not compared'}: {self.words}"


def verbatim(value: str | None) -> str:
    return "none" if value is None else f'"{value}"'


def _silence(finding: Finding, reading: Reading | None) -> str:
    """Why a parser has no say, if it has none."""
    component = finding.component
    if reading is None:
        return "not asked"
    if reading.outcome != "ok":
        return "abstains" if reading.outcome == "abstain" else ""
    if finding.kind in ("crash", "hang", "bypass") or finding.judgement:
        return ""
    is_missing = component in ("params", "href") and getattr(reading, component) is None
    return f"gives no {component}" if is_missing or component in reading.lacks else ""


def _words(finding: Finding, reading: Reading, is_at_fault: bool, quote: Quote) -> str:
    component, result = finding.component, reading.built or reading
    if finding.judgement:  # where a breach shows may not be the component that it harms
        component, is_at_fault = finding.judgement.aspect, bool(reading.reread)
    if reading.outcome == "hang":
        return "hangs"
    if reading.outcome == "crash":
        return f"crashes with {exception_type(reading)}"
    is_written = finding.kind == "value" or reading.outcome != "ok"
    if finding.case.build and result.href is not None and is_written:
        return f"writes {quote(result.href)}" + " and cannot read that" * (reading.outcome != "ok")
    if reading.outcome != "ok":
        return "refuses" + f" with {exception_type(reading)}" * (component == "error")
    if finding.kind == "unstable":
        return "reads its own output " + ("differently" if is_at_fault else "the same")
    if reading.refused and component in ("accept", *reading.refused):
        return f"refuses only the {listed(sorted(reading.refused), len(URL_COMPONENTS))}"
    if component == "params" and reading.params is not None:
        pairs = (f"{quote(key)}={quote(value)}" for key, value in reading.params)
        return f"params [{', '.join(pairs)}]"
    if component in ("href", "again") and result.href is not None:
        return f"writes {quote(result.href)}"
    is_consent = finding.kind == "bypass" and reading.is_bare_consent
    if component not in URL_COMPONENTS or is_consent or component in reading.lacks:
        return "accepts"
    return f"{component} {quote(getattr(reading, component))}"


def by_parser(
    finding: Finding, parsers: Iterable[str], quote: Quote = verbatim
) -> dict[str, Conduct]:
    """The letters go by the size of each group, the largest first."""
    side = {name: number for number, group in enumerate(finding.groups) for name in group}
    found: dict[str, Conduct] = {}
    groups: dict[object, dict[str, str]] = {}
    for name in parsers:
        reading = finding.readings.get(name)
        found[name] = Conduct("", _silence(finding, reading))
        if reading and not found[name].words:
            is_at_fault = finding.kind in _FAULTS and side.get(name) == 0
            words = _words(finding, reading, is_at_fault, quote)
            # Only values have spellings that the finding's own groups know to be equal.
            has_value = reading.outcome == "ok" and finding.kind == "value" and name in side
            is_judged_alone = bool(finding.judgement) or len(finding.groups) == 1
            key = side[name] if has_value and not is_judged_alone else words
            groups.setdefault(key, {})[name] = words
    letters = chain(ascii_uppercase, map("".join, product(ascii_uppercase, repeat=2)))
    for letter, group in zip(letters, sorted(groups.values(), key=len, reverse=True), strict=False):
        found |= {name: Conduct(letter, words) for name, words in group.items()}
    return found
