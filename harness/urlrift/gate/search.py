"""Which findings of the gate's fuzzing are the doing of a change.

Fuzzing never runs out of rare behaviours, and the old parser cannot be asked about them. So the
evidence is the survey: a fixed search that ran when the baseline was written. What that search
shows now, and did not show then, is new. What only chance has found is of unknown age.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from urlrift.agreement.question import Agreement
from urlrift.compare.comparison import Comparer
from urlrift.compare.forms import ACCEPT, difference
from urlrift.compare.released import ADAPTER_REVISION
from urlrift.engine.discretion import revealed
from urlrift.engine.events import Listener
from urlrift.engine.redaction import Redaction
from urlrift.engine.search import Budget
from urlrift.engine.tasks import read_round_trip
from urlrift.gate.changes import Entry
from urlrift.gate.moves import Move, standard_forms
from urlrift.gate.question import Survey, fixed_cases
from urlrift.model import SEVERITIES, Case, Finding, Reading
from urlrift.runs.ask import ask_aside, chosen_seed
from urlrift.runs.stage import Stage
from urlrift.store.baseline import Baseline, essence
from urlrift.triage import marks, rulebook


class Fuzzed(NamedTuple):
    new: list[Entry]
    undated: list[Entry]


def fuzz(stage: Stage, budget: Budget, seed: int | None, listen: Listener) -> list[Finding]:
    return ask_aside("check", stage, Agreement("guided"), budget, chosen_seed(seed), listen)[1]


def survey(stage: Stage, kept: Sequence[Case] = (), in_full: bool = True) -> list[Finding]:
    question = Survey("guided", tuple(kept), in_full)
    return ask_aside("check", stage, question, Budget(), None, lambda _: None)[1]


def dated(findings: Sequence[Finding], baseline: Baseline, stage: Stage, moved: set[str]) -> Fuzzed:
    found = list(_unexplained(findings, baseline, stage))
    # A baseline of another release surveyed other cases, but surely the sweep.
    in_full = baseline.survey == fixed_cases().digest
    new = list(_unexplained(survey(stage, in_full=in_full), baseline, stage))
    if not in_full:  # and it may have filed them otherwise, so it can blame only a changed parser
        new = [entry for entry in new if entry.parser in moved]
    if baseline.adapters < ADAPTER_REVISION:
        new = [entry for entry in new if _could_be_asked(entry, baseline)]
    is_new = {(entry.id, entry.parser) for entry in new}
    return Fuzzed(
        new, [e._replace(status="found") for e in found if (e.id, e.parser) not in is_new]
    )


def _could_be_asked(entry: Entry, baseline: Baseline) -> bool:
    """Not if it needs a builder that the parser's adapter did not yet have."""
    seat = list(baseline.parsers).index(entry.parser)
    built = {
        case.build.component
        for case, row in baseline.readings.items()
        if case.build and row[seat].outcome != "abstain"
    }
    return any(not move.case.build or move.case.build.component in built for move in entry.moves)


def _accepted(baseline: Baseline, parser: str, name: str, case: Case) -> bool:
    """Whether the parser is known to be upset by this cause, or by anything in this input."""
    found = (mark for part in marks.marks_of(case) for mark in part if mark.kind != "present")
    names = {name, *(rulebook.rule_for(mark.key).id for mark in found)}
    return any(parser in baseline.findings[n].behaviours for n in names & baseline.findings.keys())


def _stands_alone(comparer: Comparer, seat: int, case: Case, readings: Sequence[Reading]) -> int:
    """Its fault, or the components in which it is nearest to a standard. 0 if it follows one."""
    form = comparer.form(seat, case, readings[seat])
    if form[0] in ("crash", "hang"):
        return comparer.fault(seat, case, readings[seat])
    gaps = [difference(form, standard) for standard in standard_forms(case)]
    return min(gaps, key=lambda gap: (gap == ACCEPT, gap.bit_count()))


def _unexplained(findings: Sequence[Finding], baseline: Baseline, stage: Stage) -> Iterator[Entry]:
    """Where a parser follows no standard, under a cause that was not accepted for it."""
    comparer, ground = Comparer(stage.pool.parsers), stage.ground
    redaction = Redaction(ground.secrets)
    for finding in findings:
        found: dict[str, dict[Case, Move]] = {}
        for parser, _, _, _, severity, case in finding.behaviours:
            whole = revealed(case, ground.hints)
            if case in baseline.readings or _accepted(
                baseline, parser, finding.id, ground.home.lift(whole)[1]
            ):
                continue
            [readings] = stage.pool.call(read_round_trip, [whole])
            if bits := _stands_alone(comparer, comparer.names.index(parser), whole, readings):
                if whole != case:  # its readings would show a string that is withheld
                    readings = tuple(finding.readings[name] for name in comparer.names)
                move = Move(
                    parser,
                    case,
                    None,
                    tuple(redaction.reading(essence(one), case) for one in readings),
                    SEVERITIES.index(severity),
                    bits,
                )
                found.setdefault(parser, {})[case] = move
        for moves in found.values():
            ranked = sorted(moves.values(), key=lambda move: (-move.severity, move.case.length))
            yield Entry("new", finding.id, finding.title, ranked)
