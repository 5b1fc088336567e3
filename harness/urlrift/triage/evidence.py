"""From a case that shows one cause to a finding: its lead disagreement, behaviours and words."""

import re
from typing import NamedTuple

from urlrift.compare.comparison import (
    COMPONENT_NAMES,
    COSMETIC,
    FAULTS,
    HIGH,
    LEAD_ORDER,
    Comparison,
    Split,
    kind_of,
    members,
)
from urlrift.compare.forms import HOST
from urlrift.compare.literal import as_written
from urlrift.compare.spelling import normal_host
from urlrift.model import REFERENCES, SEVERITIES, Behaviour, Case, Finding
from urlrift.triage import rulebook, wording
from urlrift.triage.probes import HOST_LOST, LANE_BITS, RESPELLED, Prober
from urlrift.triage.rulebook import Rule

# Clutter from which a case is shown only for want of a plainer one, or for its two real hosts.
VARIANT = 500
IMPURE = 1000  # it holds other causes too
_REAL_HOST = re.compile(r"(?:[a-z0-9](?:[a-z0-9-]*[a-z0-9])?\.)+[a-z0-9-]+\.?|\[[0-9a-f:.]+\]")


class Witness(NamedTuple):
    """A small case that shows one cause."""

    rule: Rule
    case: Case
    focus: int  # the packed effects that are due to this cause
    clutter: int
    tokens: tuple[str, ...] = ()
    cosmetic: bool = False
    compound: bool = False  # the parsers outside the focus may be reacting to something else

    @property
    def plainest(self) -> bool:
        return self.clutter == 0

    @property
    def stock(self) -> bool:
        """Whether its case is triage's own, with no text from any input."""
        return bool(self.tokens)


class Dispute(NamedTuple):
    """One component of one split. The greatest leads."""

    severity: int
    reach: int
    precedence: int
    libraries: int  # how many of `concerned` are not references
    seniority: int  # parsers early on the panel are the better known
    bit: int
    concerned: tuple[int, ...]
    split: Split


def _focus_by_parser(prober: Prober, focus: int) -> list[int]:
    by_parser = [0] * len(prober.comparer.names)
    for lane, bits in prober.lanes_in(focus):
        for seat in prober.lanes[lane]:
            by_parser[seat] |= LANE_BITS if bits & RESPELLED else bits | (bits & HOST_LOST and HOST)
    return by_parser


def _reach(comparison: Comparison, concerned: tuple[int, ...]) -> int:
    hosts = [normal_host(comparison.readings[seat].host or "") for seat in concerned]
    return 2 if all(map(_REAL_HOST.fullmatch, hosts)) else 1


def disputes(prober: Prober, comparison: Comparison, focus: int) -> list[Dispute]:
    """The disagreements of a case in which an effect in `focus` takes part."""
    names = prober.comparer.names
    by_parser = _focus_by_parser(prober, focus)
    splits = comparison.splits
    if focus & prober.respelled:
        splits = comparison.cosmetic_splits() if comparison.severity == COSMETIC else []

    def spokesman(seats: list[int]) -> int:
        return min(seats, key=lambda seat: names[seat] in REFERENCES)

    found = []
    for split in splits:
        for precedence, bit in enumerate(LEAD_ORDER):
            if not split.bits & bit:
                continue
            for ours, theirs in ((split.left, split.right), (split.right, split.left)):
                if culprits := [seat for seat in members(ours) if by_parser[seat] & bit]:
                    sides = filter(None, (culprits, list(members(theirs))))
                    concerned = tuple(sorted(map(spokesman, sides)))
                    severity = comparison.severity_of(split, bit)
                    reach = _reach(comparison, concerned) if (bit, severity) == (HOST, HIGH) else 0
                    libraries = sum(names[seat] not in REFERENCES for seat in concerned)
                    found.append(
                        Dispute(
                            severity,
                            reach,
                            -precedence,
                            libraries,
                            -sum(concerned),
                            bit,
                            concerned,
                            split,
                        )
                    )
    return found


def _behaviours(
    prober: Prober, witness: Witness, found: list[Dispute], follows: dict[str, tuple[str, ...]]
) -> list[Behaviour]:
    probe, lead = prober.probe(witness.case), max(found)
    by_parser = _focus_by_parser(prober, witness.focus)
    elsewhere = _focus_by_parser(prober, probe.effects & ~witness.focus & ~prober.respelled)
    literal = as_written(witness.case)
    behaviours = []
    for seat, name in enumerate(prober.comparer.names):
        reading = probe.comparison.readings[seat]
        involved = [one for one in found if (one.split.left | one.split.right) >> seat & 1]
        bits = {one.bit for one in involved if by_parser[seat] & one.bit}
        if not bits and involved and not (witness.compound or elsewhere[seat]):
            bits = {max(involved).bit}  # what it does is to leave the input alone
        if not witness.plainest and prober.inherits(seat, witness.case):
            continue
        for bit in bits:
            severity = SEVERITIES[max((o for o in involved if o.bit == bit), default=lead).severity]
            effect = wording.effect(bit, reading, literal)
            behaviours.append(
                Behaviour(name, COMPONENT_NAMES[bit], effect, follows[name], severity, witness.case)
            )
    return sorted(behaviours)


def finding_from(prober: Prober, witness: Witness) -> Finding:
    comparison = prober.probe(witness.case).comparison
    comparer, rule = prober.comparer, witness.rule
    found = disputes(prober, comparison, witness.focus)
    lead = max(found)
    splits = comparison.cosmetic_splits() if lead.severity == COSMETIC else comparison.splits
    groups = tuple(map(comparer.named, comparison.groups(lead.bit, splits)))
    readings = dict(zip(comparer.names, comparison.readings, strict=True))
    verdict = prober.verdict(comparison)
    component, kind = COMPONENT_NAMES[lead.bit], kind_of(lead.bit)
    advice = rulebook.advice(rule.advice)
    if lead.bit in FAULTS or lead.severity == COSMETIC:
        special = rulebook.advice(FAULTS.get(lead.bit, "cosmetic"))
        advice = special._replace(category=advice.category)
    title = rule.what[0].upper() + rule.what[1:]
    return Finding(
        id=rule.id,
        severity=SEVERITIES[lead.severity],
        component=component,
        kind=kind,
        cause=f"{title}: {wording.who_does_what(witness.case, component, kind, groups, readings)}.",
        case=witness.case,
        readings=readings,
        follows=verdict.follows,
        groups=groups,
        concerned=tuple(comparer.names[seat] for seat in lead.concerned),
        behaviours=tuple(_behaviours(prober, witness, found, verdict.follows)),
        title=title,
        verdict=verdict.words,
        category=advice.category,
        impact=advice.impact,
        defence=advice.defence,
        clauses=rule.clauses or rulebook.component_clauses(component),
        tokens=witness.tokens if len(witness.tokens) > 1 else (),
        reach=lead.reach,
        clutter=witness.clutter,
    )
