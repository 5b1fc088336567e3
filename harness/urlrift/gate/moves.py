"""Grades one parser's changed reading of one case, and tells a fix from a regression."""

from collections.abc import Iterator, Sequence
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
from urlrift.model import Case, Reading
from urlrift.parsers.references import reference_readings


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


def _is_fix(old: Form, new: Form, peers: list[Form], standards: list[Form]) -> bool:
    """Going over from one camp to another is no fix: it opens a gap as it closes one."""
    bits = difference(old, new)

    def sides(form: Form, judges: list[Form]) -> list[bool]:
        return [
            not difference(form, one) & (-1 if bits & ACCEPT else bits | ACCEPT) for one in judges
        ]

    if all(sides(old, standards)):
        return False
    if all(sides(new, standards)) or (peers and all(sides(new, peers))):
        return True
    return any(sides(new, peers + standards)) and not any(sides(old, peers + standards))


def moves(
    comparer: Comparer, case: Case, before: Sequence[Reading], now: tuple[Reading, ...]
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
            fixed = _is_fix(old, new, peers, standards)
            fixed |= bool(old_fault) and (old[0], new[0]) in (
                ("crash", "reject"),
                ("hang", "reject"),
            )
            if bits == ACCEPT and new[0] == "ok":  # what it now lets in may lead elsewhere
                rivals = [one for one in peers or standards if one[0] == "ok"]
                severity = max([LOW, *(grade(new, one, difference(new, one)) for one in rivals)])
        else:
            bits = release_difference(was, reading) or HREF
            severity = LOW if bits in (HREF, forms.PARAMS) or new[0] != "ok" else COSMETIC
            fixed = bool(old_fault and not fault)
        if reading.outcome == "abstain":  # the gate would go blind here
            severity, fixed = MEDIUM, False
        # A reading put right may well meet an instability that was there all along.
        if fault and fault != old_fault and not (fixed and FAULTS[fault] == "unstable"):
            severity, bits, fixed = max(severity, MEDIUM), bits | fault, False
        if "bypass" in comparer.parsers[seat].traits:  # it reads only what gets past the rule
            severity, bits, fixed = HIGH, forms.PATH, reading.outcome != "ok"
        elif comparer.hops:  # no standard says which way a server should move
            severity, fixed = MEDIUM, False
        yield Move(comparer.names[seat], case, was, now, severity, bits, fixed)
