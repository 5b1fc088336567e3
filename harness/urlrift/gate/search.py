"""Which of the findings of the gate's fuzzing the baseline does not explain."""

from collections.abc import Collection, Iterator, Sequence

from urlrift.compare.comparison import Comparer
from urlrift.compare.forms import ACCEPT, difference
from urlrift.engine.pool import LocalPool
from urlrift.engine.tasks import read_round_trip
from urlrift.gate.changes import Entry
from urlrift.gate.moves import Move, standard_forms
from urlrift.model import SEVERITIES, Case, Finding
from urlrift.store.baseline import Baseline
from urlrift.triage import marks, rulebook


def _accepted(baseline: Baseline, parser: str, name: str, case: Case) -> bool:
    """Whether the parser is known to be upset by this cause, or by anything in this input."""
    found = (mark for part in marks.marks_of(case) for mark in part if mark.kind != "present")
    names = {name, *(rulebook.rule_for(mark.key).id for mark in found)}
    return any(parser in baseline.findings[n].behaviours for n in names & baseline.findings.keys())


def unexplained(
    findings: Sequence[Finding], baseline: Baseline, suspects: Collection[str], pool: LocalPool
) -> Iterator[Entry]:
    """Fuzzing never runs out of rare behaviours, and the old parser cannot be asked about them.

    So only `suspects`, the parsers that are not what they were, are blamed, and only where they
    stand alone under a cause that was not accepted for them.
    """
    comparer = Comparer(pool.parsers)
    for finding in findings:
        found: dict[str, dict[Case, Move]] = {}
        for parser, _, _, _, severity, case in finding.behaviours:
            if parser not in suspects or case in baseline.readings:
                continue
            if _accepted(baseline, parser, finding.id, case):
                continue
            [readings] = pool.call(read_round_trip, [case])
            seat = comparer.names.index(parser)
            form = comparer.form(seat, case, readings[seat])
            judges = standard_forms(case) + [
                comparer.form(n, case, readings[n])
                for n, name in enumerate(comparer.names)
                if name not in suspects
            ]
            gaps = [difference(form, one) for one in judges]
            bits = min(gaps, key=lambda gap: (gap == ACCEPT, gap.bit_count()))
            if form[0] in ("crash", "hang"):
                bits = comparer.fault(seat, case, readings[seat])
            if bits:
                move = Move(parser, case, None, readings, SEVERITIES.index(severity), bits)
                found.setdefault(parser, {})[case] = move
        for moves in found.values():
            ranked = sorted(moves.values(), key=lambda move: (-move.severity, move.case.length))
            yield Entry("new", finding.id, finding.title, ranked)
