"""The part of a finding's sentence that is derived from its readings."""

from collections.abc import Mapping, Sequence
from urllib.parse import unquote

from urlrift.compare.comparison import COMPONENT_NAMES, FAULTS, exception_type
from urlrift.compare.forms import ACCEPT
from urlrift.compare.values import shown
from urlrift.model import URL_COMPONENTS, Case, Reading
from urlrift.text import listed, quoted, visible

_MOST_GROUPS = 4


def _verb(names: Sequence[str], plural: str, singular: str | None = None) -> str:
    return f"{listed(names)} {plural if len(names) > 1 else singular or plural + 's'}"


def _is_subsequence(short: str, long: str) -> bool:
    remaining = iter(long)
    return all(character in remaining for character in short)


def effect(bit: int, reading: Reading, literal: Reading) -> str:
    """What a parser does to one component, in words that hold for any input of the cause."""
    if bit in FAULTS:
        crash = f"crashes with {exception_type(reading)}"
        return {"crash": crash, "hang": "hangs"}.get(
            reading.outcome, "reads its output differently"
        )
    component = COMPONENT_NAMES[bit]
    if bit == ACCEPT or reading.outcome != "ok":
        return "accepts" if reading.outcome == "ok" else f"refuses with {exception_type(reading)}"
    got, written = getattr(reading, component) or "", getattr(literal, component) or ""
    if component == "href":
        return "serialises it its own way"
    if got == written:
        return "keeps it as written"
    if not got or not written:
        return "finds one that is not written" if got else "drops it"
    if component == "params":
        return "decodes them otherwise" if len(got) == len(written) else "splits them otherwise"
    if got.lower() == written.lower():
        return "changes its case"
    if unquote(got) == unquote(written):
        return "escapes it" if len(got) > len(written) else "decodes it"
    if unquote(got) == written:
        return "escapes it again"
    if written.startswith(got):
        return "truncates it"
    return "deletes from it" if _is_subsequence(got, written) else "rewrites it"


def _instability(name: str, reading: Reading) -> str:
    again = reading.reread
    assert again
    start = f"{name} writes it as {quoted(reading.href)}"
    if again.outcome != "ok":
        return f"{start}, and then {'refuses' if again.outcome == 'reject' else 'fails on'} that"
    components = ("host", *URL_COMPONENTS, "params")
    changed = next(
        c for c in components if (getattr(reading, c) or "") != (getattr(again, c) or "")
    )
    before, after = shown(reading, changed), shown(again, changed)
    return f"{start}, and reads that back with {changed} {after} instead of {before}"


def _fault(kind: str, culprits: Sequence[str], readings: Mapping[str, Reading]) -> str:
    if kind == "hang":
        return f"{_verb(culprits, 'give')} no answer before the deadline"
    if kind == "crash":
        errors = list(dict.fromkeys(visible(exception_type(readings[name])) for name in culprits))
        return f"{_verb(culprits, 'crash', 'crashes')} with {' or '.join(errors)}"
    also = f"; {_verb(culprits[1:], 'are', 'is')} unstable too" if culprits[1:] else ""
    return _instability(culprits[0], readings[culprits[0]]) + also


def who_does_what(
    case: Case,
    component: str,
    kind: str,
    groups: Sequence[Sequence[str]],
    readings: Mapping[str, Reading],
) -> str:
    if kind in FAULTS.values():
        return _fault(kind, groups[0], readings)
    clauses = []
    for names in sorted(groups, key=lambda group: readings[group[0]].outcome != "ok"):
        reading = readings[names[0]]
        if reading.outcome != "ok":
            how = f" with {visible(exception_type(reading))}" if component == "error" else ""
            verb = "refuse" if reading.outcome == "reject" else "fail"
            clauses.append(f"{_verb(names, verb)}{' on' * (verb == 'fail')} it{how}")
        elif case.build or component == "href":
            clauses.append(f"{_verb(names, 'write')} {quoted(reading.href)}")
        elif component == "accept":
            clauses.append(f"{_verb(names, 'accept')} it")
        elif getattr(reading, component) is None:
            clauses.append(f"{_verb(names, 'find')} no {component}")
        else:
            spellings = {shown(readings[name], component) for name in names}
            aside = " (in one spelling or another)" * (len(spellings) > 1)
            clauses.append(f"{_verb(names, 'read')} {component} {shown(reading, component)}{aside}")
    if len(clauses) > _MOST_GROUPS:
        clauses[_MOST_GROUPS - 1 :] = ["the rest differ again"]
    grouped = {name for names in groups for name in names}
    if refusers := [n for n, r in readings.items() if r.outcome == "reject" and n not in grouped]:
        clauses.append(f"{_verb(refusers, 'refuse')} it")
    value = f"given {quoted(case.build.value)}, " if case.build else ""
    return value + "; ".join(clauses)
