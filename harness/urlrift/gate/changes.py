"""From changed readings to a short list: one entry for each parser and cause.

A change gets the id that `scan` would give it: triage is asked for today's causes of the moved
case, and the one whose own case has moved too is the change. Where the panel has no quarrel with
the new reading, the baseline's cases stand in for probes, since the old parser cannot be asked.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from urlrift.agreement.inspector import AgreementInspector
from urlrift.compare.comparison import COSMETIC
from urlrift.engine.bench import Bench
from urlrift.engine.work import Batch, Outcome
from urlrift.gate.moves import Move
from urlrift.generate.home import Home
from urlrift.model import SEVERITIES, Case
from urlrift.runs.stage import Stage
from urlrift.store.baseline import Baseline
from urlrift.triage import marks, naming
from urlrift.triage.probes import HOST_LOST, WIDTH
from urlrift.triage.rulebook import Rule


class Entry(NamedTuple):
    status: str  # new, changed, fixed, or found (by fuzzing, and of unknown age)
    id: str
    what: str
    moves: Sequence[Move]  # the most telling first

    @property
    def parser(self) -> str:
        return self.moves[0].parser

    @property
    def severity(self) -> str:
        return SEVERITIES[self.moves[0].severity]


def _plainness(case: Case) -> tuple[int, int, str]:
    return len(marks.keys_of(case)), case.length, repr(case)


class _Namer:
    """For the moves of one parser."""

    def __init__(self, bench: Bench, home: Home, known: Collection[Case], moves: list[Move]):
        self._home, self._known, self._moved = home, known, {move.case for move in moves}
        self._inspector = AgreementInspector(bench, home)
        self._seat = list(bench.panel.subjects).index(moves[0].parser)
        self._plainest = sorted((home.lift(case)[1] for case in self._moved), key=_plainness)
        self._by_baseline = cache(self._plainest_within)

    def _has_moved(self, case: Case, home: Home) -> bool | None:
        placed = home.place(case)
        return placed in self._moved if placed in self._known else None

    def name(self, move: Move) -> Rule:
        [suspect] = self._inspector.suspects([move.case], Batch(()), Outcome())
        if suspect and suspect.severity > COSMETIC:
            home, witnesses, _ = self._inspector.witnesses(suspect, thorough=True)
            ours = (move.bits | HOST_LOST) << WIDTH * self._seat
            for wanted, mask in ((True, ours), (True, -1), (None, ours)):
                for one in sorted(witnesses, key=lambda one: one.clutter):
                    if one.focus & mask and self._has_moved(one.case, home) is wanted:
                        return one.rule
        return self._by_baseline(marks.keys_of(self._home.lift(move.case)[1]))

    def _plainest_within(self, keys: frozenset[str]) -> Rule:
        plainest = next(case for case in self._plainest if marks.keys_of(case) <= keys)
        odd = [one for part in marks.marks_of(plainest) for one in part if one.kind != "present"]
        if len(odd) == 1:
            return naming.name_mark(odd[0], partial(self._has_moved, home=self._home))
        return naming.identify(plainest)


def _name_all(home: Home, known: Collection[Case], bench: Bench, moves: list[Move]) -> list[Rule]:
    return list(map(_Namer(bench, home, known, moves).name, moves))


def grouped(moves: Sequence[Move], baseline: Baseline, stage: Stage) -> Iterator[Entry]:
    alike: dict[tuple[str, bool], list[Move]] = defaultdict(list)
    for move in moves:
        alike[move.parser, move.fixed].append(move)
    task = partial(_name_all, stage.ground.home, frozenset(baseline.readings))
    for (parser, fixed), rules in zip(alike, stage.pool.map(task, alike.values()), strict=True):
        by_id: dict[str, list[tuple[Move, Rule]]] = defaultdict(list)
        for move, rule in zip(alike[parser, fixed], rules, strict=True):
            by_id[rule.id].append((move, rule))
        for name, members in by_id.items():
            members.sort(key=lambda one: (-one[0].severity, _plainness(one[0].case)))
            known = name in baseline.findings and parser in baseline.findings[name].behaviours
            status = "fixed" if fixed else "changed" if known else "new"
            yield Entry(status, name, members[0][1].what, [move for move, _ in members])
