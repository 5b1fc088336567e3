"""Grades one parser's changed reading of one case, and tells a fix from a regression."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from urlrift.compare import forms
from urlrift.compare.comparison import (
    COMPONENT_NAMES,
    COSMETIC,
    FAULTS,
    HIGH,
    HREF,
    LEAD_ORDER,
    LOW,
    MEDIUM,
    Comparer,
    grade,
    literal_forms,
    release_difference,
)
from urlrift.compare.forms import ACCEPT, Form, difference
from urlrift.compare.literal import split
from urlrift.generate.everyday import everyday_cases
from urlrift.generate.home import Home
from urlrift.model import URL_COMPONENTS, Case, Reading
from urlrift.parsers.references import reference_readings
from urlrift.triage import marks

Readings = Mapping[Case, tuple[Reading, ...]]


class Move(NamedTuple):
    parser: str
    case: Case
    before: Reading | None  # None for a case that the baseline lacks
    readings: tuple[Reading, ...]  # the whole panel's, now
    severity: int
    bits: int
    fixed: bool = False

    @property
    def lead(self) -> int:
        return next(bit for bit in LEAD_ORDER if bit & self.bits)

    @property
    def components(self) -> list[str]:
        return list(dict.fromkeys(COMPONENT_NAMES[bit] for bit in LEAD_ORDER if bit & self.bits))


def standard_forms(case: Case) -> list[Form]:
    if case.build:  # a builder has only to give the value back
        return [literal_forms(case)[1]]
    return [
        forms.normal_form(forms.written_form(reading, forms.ApiShape(), case))
        for reading in reference_readings(case).values()
    ]


def _own_standard(comparer: Comparer, before: Readings, seat: int) -> int | None:
    """The standard that a parser mostly sided with where both accept a case and differ on it."""
    votes = [0, 0]
    for case, row in before.items():
        standards = standard_forms(case)
        if len(standards) == 2 and standards[0][0] == standards[1][0] and difference(*standards):
            form = comparer.form(seat, case, row[seat])
            votes = [
                n + (not difference(form, one)) for n, one in zip(votes, standards, strict=True)
            ]
    return next((n for n in (0, 1) if votes[n] > 3 * votes[1 - n]), None)


def _features(case: Case) -> set[tuple[str, str]]:
    return {(mark.key, mark.token) for part in marks.marks_of(case) for mark in part}


@cache
def _everyday_features() -> set[tuple[str, str]]:
    return set[tuple[str, str]]().union(*map(_features, everyday_cases()))


def _is_ordinary(case: Case, home: Home, standards: list[Form]) -> bool:
    """A standard accepts it, and it has nothing that everyday URLs lack."""
    is_valid = any(form[0] == "ok" for form in standards)
    return is_valid and _features(home.lift(case)[1]) <= _everyday_features()


def _starts_to_refuse(was: Reading, now: Reading) -> bool:
    """The URL, or one component of it."""
    return was.outcome == "ok" and (now.outcome == "reject" or bool(now.refused - was.refused))


def _no_longer_given(was: Reading, new: Form) -> int:
    fields = enumerate(URL_COMPONENTS, 1)
    return sum(1 << n for n, name in fields if getattr(was, name) and new[n] is forms.UNKNOWN)


def _carries_credentials(case: Case, reading: Reading) -> bool:
    """Whether a join hands the base's user or password to another host."""
    base = split(case.base or "")
    secrets = set(filter(None, (base.userinfo or "").split(":")))
    secrets -= set((split(case.input).userinfo or "").split(":"))
    elsewhere = (reading.host or "").lower() not in ("", (base.host or "").lower())
    return elsewhere and not secrets.isdisjoint((reading.userinfo or "").split(":"))


def _spelt_as_standards(case: Case, reading: Reading) -> list[bool]:
    texts = [one or "" for one in (getattr(reading, name) for name in URL_COMPONENTS)]
    return [
        (reading.outcome, *texts)
        == (one.outcome, *(getattr(one, name) or "" for name in URL_COMPONENTS))
        and reading.href in (None, one.href)
        for one in reference_readings(case).values()
    ]


def _comes_home(before: list[bool], now: list[bool], own: int | None) -> bool:
    """To any standard from none, or to the parser's `own`, whoever shared the mistake."""
    return any(now) and (not any(before) or (own is not None and now[own] and not before[own]))


def _is_fix(
    old: Form, new: Form, peers: list[Form], standards: list[Form], own: int | None
) -> bool:
    """Going over from one camp to another is no fix: it opens a gap as it closes one."""
    bits = difference(old, new)

    def sides(form: Form, judges: list[Form]) -> list[bool]:
        return [
            not difference(form, one) & (-1 if bits & ACCEPT else bits | ACCEPT) for one in judges
        ]

    if all(sides(old, standards)):
        return False
    if _comes_home(sides(old, standards), [not difference(new, one) for one in standards], own):
        return True
    if all(sides(new, standards)) or (peers and all(sides(new, peers))):
        return True
    return any(sides(new, peers + standards)) and not any(sides(old, peers + standards))


def moves_since(before: Readings, now: Readings, comparer: Comparer, home: Home) -> Iterator[Move]:
    own_standard = cache(partial(_own_standard, comparer, before))
    for case, readings in now.items():
        if readings != before[case]:
            yield from _moves(comparer, case, before[case], readings, home, own_standard)


def _moves(
    comparer: Comparer,
    case: Case,
    before: Sequence[Reading],
    now: tuple[Reading, ...],
    home: Home,
    own_standard: Callable[[int], int | None],
) -> Iterator[Move]:
    standards = standard_forms(case)
    # Two parsers that move together, as on one library, cannot vouch for each other.
    peers = [
        comparer.form(seat, case, reading)
        for seat, reading in enumerate(now)
        if reading == before[seat] and reading.outcome in ("ok", "reject")
    ]
    for seat, (was, reading) in enumerate(zip(before, now, strict=True)):
        if was == reading:
            continue
        old, new = comparer.form(seat, case, was), comparer.form(seat, case, reading)
        old_fault, fault = comparer.fault(seat, case, was), comparer.fault(seat, case, reading)
        if bits := difference(old, new):
            severity = grade(old, new, bits)
            fixed = _is_fix(old, new, peers, standards, None if case.build else own_standard(seat))
            fixed |= bool(old_fault) and (old[0], new[0]) in (
                ("crash", "reject"),
                ("hang", "reject"),
            )
            if bits == ACCEPT and new[0] == "ok":  # what it now lets in may lead elsewhere
                rivals = [one for one in peers or standards if one[0] == "ok"]
                severity = max([LOW, *(grade(new, one, difference(new, one)) for one in rivals)])
            elif _starts_to_refuse(was, reading) and _is_ordinary(case, home, standards):
                severity, fixed = MEDIUM, False
            if _carries_credentials(case, reading) and not _carries_credentials(case, was):
                severity, fixed = HIGH, False
        else:
            bits = release_difference(was, reading) or HREF
            severity = LOW if bits in (HREF, forms.PARAMS) or new[0] != "ok" else COSMETIC
            fixed = bool(old_fault and not fault)
            if not case.build:
                then, today = (_spelt_as_standards(case, one) for one in (was, reading))
                fixed |= _comes_home(then, today, own_standard(seat))
        lost = 0 if comparer.hops else _no_longer_given(was, new)
        if lost or reading.outcome == "abstain":  # the gate would go blind here
            severity, bits, fixed = max(severity, MEDIUM), bits | lost, False
        # A reading put right may well meet an instability that was there all along.
        if fault and fault != old_fault and not (fixed and FAULTS[fault] == "unstable"):
            severity, bits, fixed = max(severity, MEDIUM), bits | fault, False
        if "bypass" in comparer.parsers[seat].traits:  # it reads only what gets past the rule
            severity, bits, fixed = HIGH, forms.PATH, reading.outcome != "ok"
        elif comparer.hops:  # no standard says which way a server should move
            severity, fixed = MEDIUM, False
        yield Move(comparer.names[seat], case, was, now, severity, bits, fixed)
