"""The agreement question in a worker: bit-mask comparison first, then triage."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial

from urlrift.compare.comparison import AGREED, HANG, Comparer, Comparison
from urlrift.engine.bench import Bench
from urlrift.engine.work import Batch, Cause, Outcome
from urlrift.generate.home import Home
from urlrift.model import Case, Finding
from urlrift.parsers.pace import LONG_INPUT, OutOfTime
from urlrift.parsers.references import joined_by_both
from urlrift.parsers.spec import InProcess
from urlrift.triage.attribute import Attributor
from urlrift.triage.evidence import Witness
from urlrift.triage.rehearsal import rehearsed

_MOST_REMEMBERED = 10_000
_Triaged = tuple[Home, list[Witness], int]  # around which home, the witnesses, the packed effects


class AgreementInspector:
    """`reword` has the last say on each finding."""

    def __init__(
        self, bench: Bench, home: Home, reword: Callable[[Finding], Finding] = lambda one: one
    ) -> None:
        self._panel, self._home, self._reword = bench.panel, home, reword
        self._comparer = Comparer(bench.panel.info)
        self._has_children = any(not isinstance(spec, InProcess) for spec in bench.setup.specs)
        self._may_presume_hangs = self._has_children or bool(bench.setup.quarantined)
        # An input that lacks the home's folder, host or scheme is triaged without it.
        self.attributor = cache(lambda around: Attributor(bench.panel, around, around != home))
        self.cause_of = lru_cache(_MOST_REMEMBERED)(self._cause)
        self._rehearsed: dict[tuple[Comparison, bool], _Triaged] = {}

    def suspects(
        self, cases: Sequence[Case], batch: Batch, outcome: Outcome
    ) -> list[Comparison | None]:
        is_swept = batch.thorough and not batch.sources
        compared = self._swept(cases) if is_swept else self._compare(cases, batch.thorough)
        if batch.is_transcribed:
            outcome.compared.extend(compared)
        if batch.sources:
            compared = [self._with_every_parser(one, outcome) for one in compared]
        outcome.opinions.update([sum(one.written.values()) for one in compared])
        outcome.splits.update([split[:3] for one in compared for split in one.splits])
        if batch.thorough:
            self._prepare_probes(compared, is_swept)
        if self._has_children and self.attributor(self._home).prober.is_wide:
            self._rehearse([one for one in compared if one.severity > AGREED], batch.thorough)
        return [one if one.severity > AGREED else None for one in compared]

    def _compare(self, cases: Sequence[Case], round_trip: bool) -> list[Comparison]:
        readings = self._panel.read(cases, round_trip)
        return [Comparison(self._comparer, *pair) for pair in zip(cases, readings, strict=True)]

    def _swept(self, cases: Sequence[Case]) -> list[Comparison]:
        """Triage has read many of these already, as samples. Its hangs may only be presumed."""
        prober = self.attributor(self._home).prober
        probes = (prober.probe(case) for case in cases if prober.is_wide and prober.knows(case))
        hangs = prober.for_every_pairing(HANG)
        known = {one.comparison.case: one.comparison for one in probes if not one.effects & hangs}
        new = iter(self._compare([case for case in cases if case not in known], round_trip=True))
        return [known.get(case) or next(new) for case in cases]

    def _with_every_parser(self, comparison: Comparison, outcome: Outcome) -> Comparison:
        """A parser that cannot join is handed the joined URL, if the standards agree on that."""
        case, abstaining = comparison.case, comparison.abstaining()
        if abstaining and case.base is not None and (joined := joined_by_both(case)):
            [whole] = self._compare([joined], round_trip=True)
            abstaining = whole.abstaining()
            # Of two as bad, the user's own parser has a say only in the second.
            has_own = any(spec.own for spec in self._panel.specs)
            comparison = whole if whole.severity + has_own > comparison.severity else comparison
        if abstaining:
            outcome.unread.update(abstaining)
        return comparison

    def _prepare_probes(self, compared: Sequence[Comparison], are_swept: bool) -> None:
        attributor = self.attributor(self._home)
        if are_swept:  # a swept case is often its own probe
            for comparison in compared:
                around, case = self._home.lift(comparison.case)
                self.attributor(around).prober.remember(case, comparison)
        if self._has_children:
            attributor.prefetch(self._home.lift(c.case)[1] for c in compared if c.severity > AGREED)

    def _rehearse(self, suspects: Sequence[Comparison], thorough: bool) -> None:
        """Not for long inputs, each of which has a time limit of its own."""
        work = {
            (one, thorough): partial(self._triaged, one, thorough)
            for one in suspects
            if one.case.length < LONG_INPUT
        }
        self._rehearsed, self._panel.pace.hasty = {}, True
        with suppress(OutOfTime):
            self._rehearsed = rehearsed(self.attributor(self._home).prober, work)
        self._panel.pace.hasty = False

    def witnesses(self, comparison: Comparison, thorough: bool) -> _Triaged:
        return self._rehearsed.pop((comparison, thorough), None) or self._triaged(
            comparison, thorough
        )

    def _triaged(self, comparison: Comparison, thorough: bool) -> _Triaged:
        around, case = self._home.lift(comparison.case)
        return around, *self.attributor(around).causes(case, comparison, thorough)

    def causes(self, suspect: Comparison, thorough: bool) -> tuple[list[Cause], int | None]:
        around, witnesses, effects = self.witnesses(suspect, thorough)
        causes = [cause for witness in witnesses if (cause := self.cause_of(around, witness))]
        return causes, hash((effects & ~self.attributor(around).prober.respelled, *suspect.splits))

    def _cause(self, around: Home, witness: Witness) -> Cause | None:
        attributor = self.attributor(around)
        if self._may_presume_hangs:
            self._panel.pace.hasty = False
            if not attributor.prober.confirms(witness.case):
                return None
        finding = partial(attributor.finding, witness)
        return Cause(
            witness.rule.id, witness.case, lambda: self._reword(finding()), witness.is_sample
        )
