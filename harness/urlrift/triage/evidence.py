"""From a *witness*, a small case that shows one cause, to a finding.

Only the disagreements that the cause's own effects take part in count. The worst of them leads:
it gives the finding its severity, its component and the parsers that it concerns. All of them are
stored as *rifts*, from which a report knows which parsers the cause sets apart.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import product
from operator import or_
from typing import NamedTuple

from urlrift.compare.comparison import (
    COMPONENT_NAMES,
    COSMETIC,
    FAULTS,
    HIGH,
    LEAD_ORDER,
    MEDIUM,
    Comparer,
    Comparison,
    Split,
    kind_of,
    members,
)
from urlrift.compare.forms import HOST, PATH, PORT
from urlrift.compare.literal import as_written
from urlrift.compare.opinions import by_name
from urlrift.compare.verdict import judge
from urlrift.model import REFERENCES, SEVERITIES, Behaviour, Case, Clutter, Evidence, Finding, Rift
from urlrift.parsers.references import reference_readings
from urlrift.triage import rulebook, wording
from urlrift.triage.probes import ALL_EFFECTS, HOST_LOST, RESPELLED, Prober
from urlrift.triage.rulebook import Advice, Rule
from urlrift.triage.standards import Standards

_REAL_HOST = re.compile(r"(?:[a-z0-9](?:[a-z0-9-]*[a-z0-9])?\.)+[a-z0-9-]+\.?|\[[0-9a-f:.]+\]")


class Witness(NamedTuple):
    """A small case that shows one cause."""

    rule: Rule
    case: Case
    focus: int  # the packed effects that are due to this cause
    clutter: Clutter
    tokens: tuple[str, ...] = ()
    cosmetic: bool = False
    compound: bool = False  # the parsers outside the focus may be reacting to something else

    @property
    def is_sample(self) -> bool:
        """Whether its case is triage's own, with no text from any input."""
        return bool(self.tokens)


class Dispute(NamedTuple):
    """One component of one split. The greatest leads."""

    is_own: bool  # the values themselves differ, and not only what another component makes of them
    severity: int
    reach: int
    precedence: int
    libraries: int  # how many of `concerned` are not references
    seniority: int  # parsers early on the panel are the better known
    bit: int
    concerned: tuple[int, ...]
    split: Split
    culprits: int  # the parsers on one side of it that the cause upsets

    @property
    def others(self) -> int:
        left, right, _, _ = self.split
        return right if self.culprits & left else left


def _focus_by_parser(prober: Prober, focus: int) -> list[int]:
    by_parser = [0] * len(prober.comparer.names)
    for number, bits in prober.unpacked(focus):
        for parser in prober.pairings[number]:
            by_parser[parser] |= (
                ALL_EFFECTS if bits & RESPELLED else bits | (bits & HOST_LOST and HOST)
            )
    return by_parser


def _reach(comparison: Comparison, concerned: tuple[int, ...], severity: int) -> int:
    hosts = [(comparison.readings[parser].host or "").lower() for parser in concerned]
    if severity == HIGH and all(map(_REAL_HOST.fullmatch, hosts)):
        return 2
    return int(severity >= MEDIUM and all(hosts))


def _is_own(comparison: Comparison, concerned: tuple[int, ...], bit: int) -> bool:
    """Port 80 differs from port 80 when the schemes do, and that is the scheme's dispute."""
    if bit not in (PORT, PATH) or len(concerned) < 2:
        return True
    readings = [comparison.readings[parser] for parser in concerned]
    name = COMPONENT_NAMES[bit]
    return len({(getattr(one, name) or "", name in one.refused) for one in readings}) > 1


def dispute(
    comparison: Comparison, split: Split, bit: int, culprits: int, severity: int
) -> Dispute:
    names = comparison.comparer.names

    def spokesman(parsers: int) -> int:
        candidates = parsers & ~comparison.comparer.references or parsers
        return (candidates & -candidates).bit_length() - 1

    others = split.right if culprits & split.left else split.left
    concerned = tuple(sorted(map(spokesman, filter(None, (culprits, others)))))
    return Dispute(
        _is_own(comparison, concerned, bit),
        severity,
        _reach(comparison, concerned, severity) if bit == HOST else 0,
        -LEAD_ORDER.index(bit),
        sum(names[parser] not in REFERENCES for parser in concerned),
        -sum(concerned),
        bit,
        concerned,
        split,
        culprits,
    )


def _disputed(
    prober: Prober, comparison: Comparison, focus: int
) -> Iterator[tuple[Split, int, int]]:
    """Each split and component in which an effect in `focus` takes part, and whom that upsets."""
    splits = comparison.splits
    if focus & prober.respelled:
        splits = comparison.cosmetic_splits() if comparison.severity == COSMETIC else []
    having: defaultdict[int, int] = defaultdict(int)
    for parser, effects in enumerate(_focus_by_parser(prober, focus)):
        having[effects] |= 1 << parser
    upset = [(bit, sum(having[one] for one in having if one & bit)) for bit in LEAD_ORDER]
    upset = [one for one in upset if one[1]]
    for split in splits:
        for bit, parsers in upset:
            if split.bits & bit and parsers & (split.left | split.right):
                yield split, bit, parsers


def has_dispute(prober: Prober, comparison: Comparison, focus: int) -> bool:
    return any(_disputed(prober, comparison, focus))


def disputes(prober: Prober, comparison: Comparison, focus: int) -> list[Dispute]:
    """The disagreements of a case in which an effect in `focus` takes part."""
    found = []
    for split, bit, upset in _disputed(prober, comparison, focus):
        severity = comparison.severity_of(split, bit)
        sides = filter(None, (split.left & upset, split.right & upset))
        found += [dispute(comparison, split, bit, side, severity) for side in sides]
    return found


def _incidental(
    comparison: Comparison, splits: Iterable[Split], found: Iterable[Dispute]
) -> Iterator[Dispute]:
    """The differences between parsers that the cause does not upset."""
    upset: defaultdict[int, int] = defaultdict(int)
    for one in found:
        upset[one.bit] |= one.culprits
    for split, bit in product(splits, LEAD_ORDER):
        if split.bits & bit:
            left, right = split.left & ~upset[bit], split.right & ~upset[bit]
            if left and right:
                severity = comparison.severity_of(split, bit)
                yield dispute(comparison, Split(left, right, bit, severity), bit, left, severity)


def rifts_of(comparer: Comparer, found: Iterable[Dispute]) -> tuple[Rift, ...]:
    """Culprits that differ from the same parsers share a rift, so there is about one a value."""
    others_of: defaultdict[tuple[int, int, int, bool], int] = defaultdict(int)
    for one in found:
        others_of[one.bit, one.severity, one.culprits, bool(one.others)] |= one.others
    culprits_of: defaultdict[tuple[int, int, int], int] = defaultdict(int)
    for (bit, severity, culprits, _), others in others_of.items():
        culprits_of[bit, severity, others] |= culprits
    rifts = []
    for (bit, severity, others), culprits in culprits_of.items():
        ours, theirs = (tuple(sorted(comparer.named(side))) for side in (culprits, others))
        rifts.append(Rift(COMPONENT_NAMES[bit], kind_of(bit), SEVERITIES[severity], ours, theirs))
    return tuple(sorted(rifts))


def _behaviours(
    prober: Prober,
    standards: Standards,
    witness: Witness,
    found: list[Dispute],
    follows: dict[str, tuple[str, ...]],
) -> list[Behaviour]:
    probe, lead = prober.probe(witness.case), max(found)
    by_parser = _focus_by_parser(prober, witness.focus)
    elsewhere = _focus_by_parser(prober, probe.effects & ~witness.focus & ~prober.respelled)
    case = probe.comparison.case
    literal = as_written(case)
    worst = {(side, one.bit): one for one in sorted(found) for side in one.split[:2]}
    behaviours = []
    for parser in members(reduce(or_, (side for side, _ in worst))):
        name = prober.comparer.names[parser]
        reading = probe.comparison.readings[parser]
        involved = [one for (side, _), one in worst.items() if side >> parser & 1]
        bits = {one.bit for one in involved if by_parser[parser] & one.bit}
        if not bits and involved and not (witness.compound or elsewhere[parser]):
            bits = {max(involved).bit}  # what it does is to leave the input alone
        if bits and any(witness.clutter) and standards.is_inherited(parser, witness.case):
            continue
        for bit in bits:
            severity = SEVERITIES[max((o for o in involved if o.bit == bit), default=lead).severity]
            effect = wording.effect(bit, reading, literal)
            behaviours.append(
                Behaviour(name, COMPONENT_NAMES[bit], effect, follows[name], severity, case)
            )
    return sorted(behaviours)


def advice_for(topic: str, lead: Dispute) -> Advice:
    advice = rulebook.advice(topic)
    if lead.bit in FAULTS or lead.severity == COSMETIC:
        return rulebook.advice(FAULTS.get(lead.bit, "cosmetic"))._replace(category=advice.category)
    return advice


def finding_from(prober: Prober, standards: Standards, witness: Witness) -> Finding:
    comparison = prober.probe(witness.case).comparison
    comparer, rule, case = prober.comparer, witness.rule, comparison.case
    found = disputes(prober, comparison, witness.focus)
    lead = max(found)
    splits = comparison.cosmetic_splits() if lead.severity == COSMETIC else comparison.splits
    groups = tuple(map(comparer.named, comparison.groups(lead.bit, splits)))
    readings = by_name(comparer, comparison.readings)
    component, kind = COMPONENT_NAMES[lead.bit], kind_of(lead.bit)
    concerned = tuple(comparer.names[parser] for parser in lead.concerned)
    verdict = judge(
        comparison,
        reference_readings(case),
        lambda other: prober.readings_as_it_is(other),
        "" if lead.bit in FAULTS else component,
        wording.own_among(readings),
    )
    sentence = wording.who_does_what(
        case, component, kind, groups, readings, concerned, verdict.follows
    )
    advice = advice_for(rule.advice, lead)
    title = rule.what[0].upper() + rule.what[1:]
    return Finding(
        id=rule.id,
        severity=SEVERITIES[lead.severity],
        component=component,
        kind=kind,
        cause=f"{title}: {sentence}.",
        case=case,
        readings=readings,
        follows=verdict.follows,
        groups=groups,
        concerned=concerned,
        behaviours=tuple(_behaviours(prober, standards, witness, found, verdict.follows)),
        title=title,
        verdict=verdict.words,
        category=advice.category,
        impact=advice.impact,
        defence=advice.defence,
        clauses=rule.clauses or rulebook.component_clauses(component),
        tokens=witness.tokens if len(witness.tokens) > 1 else (),
        reach=lead.reach,
        clutter=witness.clutter,
        evidence=Evidence(
            rifts_of(comparer, found),
            incidental=rifts_of(comparer, _incidental(comparison, splits, found)),
            advice=rule.advice,
        ),
    )
