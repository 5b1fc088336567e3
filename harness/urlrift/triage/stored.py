"""What a stored finding shows, from its records alone. No parser runs here."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from urlrift.compare.comparison import LEAD_ORDER, Comparer, Comparison
from urlrift.model import Case, Exhibit, Finding, ParserInfo, Reading, Rift
from urlrift.triage.evidence import dispute, rifts_of

_NO_OPINION = Reading("abstain")


def comparer_of(names: Sequence[str], traits: frozenset[str]) -> Comparer:
    return Comparer([ParserInfo(name, traits=traits) for name in names])


def compared(comparer: Comparer, case: Case, readings: Mapping[str, Reading]) -> Comparison:
    return Comparison(comparer, case, [readings.get(name, _NO_OPINION) for name in comparer.names])


def _rifts_in_readings(finding: Finding, comparer: Comparer) -> tuple[Rift, ...]:
    """The first release stored no rifts, so every difference is put down to the cause."""
    comparison = compared(comparer, finding.case, finding.readings)
    is_cosmetic = finding.severity == "cosmetic"
    found = [
        dispute(comparison, split, bit, split.left, comparison.severity_of(split, bit))
        for split in (comparison.cosmetic_splits() if is_cosmetic else comparison.splits)
        for bit in LEAD_ORDER
        if split.bits & bit
    ]
    rifts = rifts_of(comparer, found)
    if any(rift.component == finding.component for rift in rifts):
        return rifts
    # Without the parsers' traits, only its groups show an empty query, or two releases apart.
    grade = finding.component, finding.kind, finding.severity
    sides = (tuple(sorted(group)) for group in finding.groups)
    pairs = combinations(sides, 2) if finding.kind in ("value", "accept") else ()
    return (*rifts, *(Rift(*grade, ours, theirs) for ours, theirs in pairs))


def every_case(finding: Finding, comparer: Comparer) -> list[Exhibit]:
    """The finding's own case, with its readings in full, and then its exhibits."""
    evidence = finding.evidence
    rifts = (evidence and evidence.rifts) or _rifts_in_readings(finding, comparer)
    own = Exhibit(finding.case, finding.clutter, rifts, finding.readings, finding.follows)
    return [own, *(evidence.exhibits if evidence else ())]


def holds_one_case_each(findings: Sequence[Finding]) -> bool:
    """Whether some disagreement is from the first release, which stored no exhibits."""
    disagreements = (one for one in findings if one.kind != "bypass")
    return any(not (one.evidence and one.evidence.rifts) for one in disagreements)
