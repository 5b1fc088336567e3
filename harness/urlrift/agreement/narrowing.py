"""A stored run, as it concerns a few of its parsers. This is `urlrift report -p A -p B`.

Each finding is told again from those of its stored cases that set the chosen parsers apart, and is
dropped if none does. What was counted for the whole panel alone is left out: the inputs under a
finding, and their lines in the log.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import ClassVar, TypeVar

from urlrift.agreement.question import Agreement
from urlrift.compare.comparison import (
    COMPONENT_NAMES,
    COSMETIC,
    Comparer,
    Comparison,
    Split,
    kind_of,
    members,
)
from urlrift.compare.roster import named
from urlrift.compare.verdict import judge
from urlrift.engine.results import Results
from urlrift.errors import UsageError
from urlrift.model import REFERENCES, SEVERITIES, Behaviour, Evidence, Exhibit, Finding, Json, Rift
from urlrift.report.statistics import differing, share
from urlrift.store.run import Run, Scores
from urlrift.store.run_folder import CORPUS, LOG, RunFolder
from urlrift.text import counted
from urlrift.triage import rulebook, stored, wording
from urlrift.triage.evidence import Dispute, advice_for, dispute, rifts_of
from urlrift.triage.ledger import Ledger

T = TypeVar("T")
_BITS = {(name, kind_of(bit)): bit for bit, name in COMPONENT_NAMES.items()}
_FOLLOWED = {
    ("rfc3986", "whatwg"): "both standards",
    ("rfc3986",): "RFC 3986",
    ("whatwg",): "the URL Standard",
}


@dataclass(frozen=True)
class _Narrowed(Agreement):
    is_narrowed: ClassVar[bool] = True
    whole: int = 0  # the size of the run's panel
    is_partial: bool = False

    def headline(self, run: Run, findings: Sequence[Finding]) -> str:
        cosmetic = sum(finding.severity == "cosmetic" for finding in findings)
        found = counted(len(findings) - cosmetic, "finding")
        found += f", besides {counted(cosmetic, 'cosmetic difference')}" * bool(cosmetic)
        a, b = max(combinations(run.parsers, 2), key=lambda pair: differing(run, "any", *pair))
        most, both = differing(run, "any", a, b), run.read_by_both(a, b)
        who = "They" if len(run.parsers) == 2 else "The two that differ most"
        return (
            f"Narrowed to {len(run.parsers)} of the run's {self.whole} parsers: {found}. {who} "
            f"differ on {most:,} of {counted(both, 'input')} ({share(most, both)}). Findings have "
            "no counts here, since the run counted for its whole panel."
            + " Only the full report names the lines of your file." * bool(run.files)
            + " This folder stores one case for each finding, so some may be missing."
            * self.is_partial
        )


class _NarrowedFolder(RunFolder):
    """For the formats that read the folder itself."""

    def __init__(self, whole: RunFolder, run: Run, findings: list[Finding]) -> None:
        super().__init__(whole.path)
        self._run, self._findings = run, findings

    def run(self) -> Run:
        return self._run

    def findings(self) -> list[Finding]:
        return self._findings

    def records(self, name: str, size: int | None = None) -> Iterator[Json]:
        for record in () if name in (LOG, CORPUS) else super().records(name, size):
            if "readings" in record:
                kept = (
                    one
                    | {"parsers": [name for name in one["parsers"] if name in self._run.parsers]}
                    for one in record["readings"]
                )
                # Its grade and its findings are those of the whole panel.
                record |= {"severity": None, "findings": None}
                record["readings"] = [one for one in kept if one["parsers"]]
            yield record


def _only(names: Collection[str], table: Mapping[str, T]) -> dict[str, T]:
    return {name: value for name, value in table.items() if name in names}


def _run_of(run: Run, names: Collection[str]) -> Run:
    def pairs(table: Mapping[str, Mapping[str, int]]) -> dict[str, dict[str, int]]:
        rows = {name: _only(names, row) for name, row in _only(names, table).items()}
        return {name: row for name, row in rows.items() if row}

    scores, of_the_panel = run.expected, set(Agreement().gaps(run))
    narrow = replace(
        run,
        parsers=_only(names, run.parsers),
        recipes=_only(names, run.recipes),
        unread=_only(names, run.unread),
        lacking=_only(names, run.lacking),
        compared=pairs(run.compared),
        differing={name: rows for name, table in run.differing.items() if (rows := pairs(table))},
        expected=Scores(scores.cases, _only(names, scores.passes), _only(names, scores.abstained)),
        disagreeing=0,
        graded={},
    )
    narrow.gaps = [gap for gap in run.gaps if gap not in of_the_panel]
    narrow.gaps += Agreement().gaps(narrow)
    narrow.conclusive = run.complete and not narrow.gaps
    return narrow


def _rivals(run: Run) -> list[int]:
    """For each parser, those from which it differs on some input."""
    return [
        sum(
            1 << seat
            for seat, other in enumerate(run.parsers)
            if differing(run, "any", name, other)
        )
        for name in run.parsers
    ]


def _disputes(
    comparison: Comparison, rifts: Sequence[Rift], rivals: list[int]
) -> Iterator[Dispute]:
    """What is left of the rifts. Two parsers that agree on every input have no finding."""
    seats = {name: 1 << seat for seat, name in enumerate(comparison.comparer.names)}
    for rift in rifts:
        ours, theirs = (sum(seats.get(name, 0) for name in side) for side in rift[-2:])
        bit, severity = _BITS.get((rift.component, rift.kind)), SEVERITIES.index(rift.severity)
        for seat in members(ours):
            others = theirs if severity == COSMETIC else theirs & rivals[seat]
            if bit and (others or not rift.others):
                split = Split(1 << seat, others, bit, severity)
                yield dispute(comparison, split, bit, split.left, severity)


def _verdict(comparison: Comparison, exhibit: Exhibit) -> str:
    if exhibit.case.build:
        return judge(comparison, {}).words
    camps: dict[str, list[str]] = {}
    for name, reading in zip(comparison.comparer.names, comparison.readings, strict=True):
        if reading.outcome != "abstain":
            followed = tuple(sorted(exhibit.follows.get(name, ())))
            camp = _FOLLOWED.get(followed, "neither standard to the letter")
            camps.setdefault(camp, []).append(name)
    clauses = [f"{named(who)} follow{'s' * (len(who) == 1)} {camp}" for camp, who in camps.items()]
    return f"On this case {'; '.join(clauses)}."


def _behaviours(finding: Finding, exhibit: Exhibit, rifts: Sequence[Rift]) -> Iterator[Behaviour]:
    for one in finding.behaviours:
        if one.case == exhibit.case:
            ours = (r for r in rifts if one.parser in (*r.parsers, *r.others))
            if grades := [rift.severity for rift in ours if rift.component == one.component]:
                yield one._replace(severity=max(grades, key=SEVERITIES.index))


def _told_again(
    finding: Finding, exhibit: Exhibit, comparer: Comparer, rivals: list[int]
) -> Finding | None:
    """The finding on one of its cases, or None if that case does not set these parsers apart."""
    case = exhibit.case
    comparison = stored.compared(comparer, case, exhibit.readings)
    if not (found := list(_disputes(comparison, exhibit.rifts, rivals))):
        return None
    lead, rifts = max(found), rifts_of(comparer, found)
    splits = comparison.cosmetic_splits() if lead.severity == COSMETIC else comparison.splits
    splits = [*splits, *(one.split for one in found)]
    groups = tuple(map(comparer.named, comparison.groups(lead.bit, splits)))
    readings = dict(zip(comparer.names, comparison.readings, strict=True))
    component, kind = COMPONENT_NAMES[lead.bit], kind_of(lead.bit)
    concerned = tuple(comparer.names[parser] for parser in lead.concerned)
    follows = {name: exhibit.follows.get(name, ()) for name in readings}
    sentence = wording.who_does_what(case, component, kind, groups, readings, concerned, follows)
    others = finding.evidence.incidental if finding.evidence and case == finding.case else ()
    incidental, topic = _disputes(comparison, others, rivals), _topic(finding)
    advice = advice_for(topic, lead)
    if finding.clauses == rulebook.component_clauses(finding.component):
        finding = replace(finding, clauses=rulebook.component_clauses(component))
    return replace(
        finding,
        severity=SEVERITIES[lead.severity],
        component=component,
        kind=kind,
        cause=f"{finding.title}: {sentence}.",
        case=case,
        readings=readings,
        follows=follows,
        groups=groups,
        concerned=concerned,
        behaviours=tuple(_behaviours(finding, exhibit, rifts)),
        verdict=_verdict(comparison, exhibit),
        impact=advice.impact,
        defence=advice.defence,
        tokens=finding.tokens if case == finding.case else (),
        reach=lead.reach,
        clutter=exhibit.clutter,
        count=0,
        examples=(),
        family="",
        evidence=Evidence(rifts, incidental=rifts_of(comparer, incidental), advice=topic),
    )


def _topic(finding: Finding) -> str:
    """Its rule's entry in advice.toml."""
    if finding.evidence and finding.evidence.rifts and rulebook.has_advice(finding.evidence.advice):
        return finding.evidence.advice
    rule = rulebook.rules().get(finding.id)
    return rule.advice if rule else "general"


def narrowed(results: Results, names: Collection[str]) -> Results:
    """`names` are parsers of the run."""
    folder, whole, question, findings = results
    if not isinstance(question, Agreement):
        raise UsageError(f"-p narrows a run of fuzz or scan, and this is one of {whole.command}")
    if len(names) < 2:
        reference = next((one for one in REFERENCES if one in whole.parsers.keys() - names), None)
        hint = f", such as -p {reference}" * bool(reference)
        raise UsageError(f"-p needs a second parser to compare with{hint}; or add --finding")
    run = _run_of(whole, names)
    if len(run.parsers) == len(whole.parsers):
        return results
    everyone = stored.comparer_of(list(whole.parsers), question.traits)
    chosen = stored.comparer_of(list(run.parsers), question.traits)
    rivals = _rivals(run)
    retold = (
        _told_again(finding, exhibit, chosen, rivals)
        for finding in findings
        for exhibit in stored.every_case(finding, everyone)
    )
    kept = [question.with_family(one) for one in Ledger(filter(None, retold)).findings()]
    narrow = _Narrowed(question.engine, len(whole.parsers), stored.holds_one_case_each(findings))
    return Results(_NarrowedFolder(folder, run, kept), run, narrow, kept)
