"""A worker's main task: from a batch of cases to findings, counts and log lines."""

import json
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from urlrift.campaign.bench import Bench
from urlrift.compare.comparison import AGREED, Comparison
from urlrift.compare.verdict import meets
from urlrift.model import SEVERITIES, Case, Example, Finding, Reading
from urlrift.parsers.insides import Coverage
from urlrift.parsers.panel import LONG_INPUT, OutOfTime
from urlrift.store import masking
from urlrift.triage.attribute import Attributor
from urlrift.triage.evidence import Witness
from urlrift.triage.ledger import MOST_EXAMPLES

_MOST_REMEMBERED = 10_000


class Recipe(NamedTuple):
    """Cases for the worker to generate, as `make(seed, size, *arguments)`."""

    make: Callable[..., list[Case]]
    seed: str
    size: int
    arguments: tuple[Any, ...] = ()


class Batch(NamedTuple):
    cases: Sequence[Case] | Recipe
    thorough: bool = True  # round trips, and the costlier steps of triage
    log_all: bool = False
    sources: Sequence[str] = ()  # for cases from a user's file
    masked: bool = False
    expected: Sequence[Reading | None] = ()
    until: float = math.inf  # wall-clock time at which to return what there is
    steered: bool = False  # whether anyone wants the inputs with new behaviour


@dataclass
class Outcome:
    inputs: int = 0
    graded: Counter[str] = field(default_factory=Counter)
    unplaced: Counter[str] = field(default_factory=Counter)
    findings: list[Finding] = field(default_factory=list)  # only those this worker has not sent
    counts: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[Example]] = field(default_factory=dict)
    log: list[str] = field(default_factory=list)
    novel: list[tuple[int, Case]] = field(default_factory=list)  # behaviour's signature, input
    covering: list[tuple[int, Case]] = field(default_factory=list)  # a new branch, input
    splits: Counter[tuple[int, int, int]] = field(default_factory=Counter)
    opinions: Counter[int] = field(default_factory=Counter)  # by who accepted or refused
    passes: Counter[str] = field(default_factory=Counter)  # "" counts the cases with a result


class Examiner:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self.attributor = Attributor(bench.panel)
        self.prober = self.attributor.prober
        self._sent: set[Witness] = set()
        self._signatures: set[int] = set()
        self._coverage = Coverage(bench.panel)
        self._stride = 1
        self._remote = any(not spec.adapter for spec in bench.setup.specs)

    def forget(self) -> None:
        """From now on, sends again what it has sent."""
        self._sent.clear()
        self._signatures.clear()

    def examine(self, batch: Batch) -> Outcome:
        cases = batch.cases
        if isinstance(cases, Recipe):
            cases = cases.make(cases.seed, cases.size, *cases.arguments)
        for memory in (self._sent, self._signatures):
            if len(memory) > _MOST_REMEMBERED:
                memory.clear()  # the coordinator ignores repeats
        outcome = Outcome()
        with suppress(OutOfTime):
            for number, comparison in enumerate(self._comparisons(cases, batch)):
                outcome.inputs += 1
                outcome.opinions[sum(comparison.written.values())] += 1
                if batch.expected and (expected := batch.expected[number]):
                    outcome.passes.update(["", *meets(comparison, expected)])
                if comparison.severity > AGREED:
                    source = batch.sources[number] if batch.sources else None
                    self._place(comparison, batch, source, outcome)
        outcome.covering = self._coverage.take()
        return outcome

    def _comparisons(self, cases: Sequence[Case], batch: Batch) -> Iterator[Comparison]:
        """In strides short enough that a slow or hanging parser cannot overrun the time by much."""
        bench, comparer, until, done = self._bench, self.prober.comparer, batch.until, 0
        longest = 256
        if bench.setup.quarantined:  # time to reach the guilty case again, and record it
            until, longest = max(until, bench.opened + bench.setup.deadline), 8
        bench.panel.pace.cutoff = until + 2 * bench.setup.deadline
        while done < len(cases) and (started := time.time()) < until:
            stride = cases[done : done + self._stride]
            done += len(stride)
            with self._coverage.recording(batch.steered and not batch.masked):
                readings = bench.panel.read(stride, batch.thorough)
            compared = [Comparison(comparer, *pair) for pair in zip(stride, readings, strict=True)]
            if batch.thorough and not batch.sources:
                for comparison in compared:  # a swept case is often its own probe
                    self.prober.remember(comparison.case, comparison)
            if self._remote and batch.thorough:
                self.attributor.prefetch(c.case for c in compared if c.severity > AGREED)
            yield from compared
            quick = time.time() - started < 0.5
            self._stride = min(self._stride * 2, longest) if quick else self._stride // 4 + 1

    def _place(
        self, comparison: Comparison, batch: Batch, source: str | None, outcome: Outcome
    ) -> None:
        case, severity = comparison.case, SEVERITIES[comparison.severity]
        pace = self._bench.panel.pace
        cutoff, pace.hasty = pace.cutoff, True
        if case.length >= LONG_INPUT:  # reducing a slow input would home in on the deadline
            pace.cutoff = min(cutoff, time.time() + 5 * self._bench.setup.deadline)
        try:
            witnesses, effects = self.attributor.causes(case, comparison, batch.thorough)
            if batch.masked:
                witnesses = [w for w in witnesses if w.is_sample or not masking.leaks(w.case, case)]
            if self._remote or self._bench.setup.quarantined:
                pace.hasty = False
                witnesses = [
                    w for w in witnesses if w in self._sent or self.prober.confirms(w.case)
                ]
            for witness in witnesses:
                if witness not in self._sent:
                    outcome.findings.append(self.attributor.finding(witness))
                    self._sent.add(witness)
        except OutOfTime:  # the input is logged as unplaced
            witnesses, effects = [], 0
        pace.cutoff, pace.hasty = cutoff, False
        if batch.masked:
            shown = (witness.case for witness in witnesses)
            case = masking.mask(case, shown, "host" in comparison.components())
        outcome.graded[severity] += 1
        for split in comparison.splits:
            outcome.splits[split[:3]] += 1
        names = []
        for witness in witnesses:
            if (name := witness.rule.id) not in names:
                names.append(name)
                outcome.counts[name] += 1
                if outcome.counts[name] <= MOST_EXAMPLES:
                    outcome.examples.setdefault(name, []).append(Example(case, source))
        if not names:
            outcome.unplaced[severity] += 1
        if batch.log_all or not names:
            line = case.to_json() | {"source": source, "severity": severity}
            line |= {"components": comparison.components(), "findings": names}
            outcome.log.append(json.dumps(line) + "\n")
        if batch.steered:
            signature = hash((effects & ~self.prober.respelled, *comparison.splits))
            if signature not in self._signatures:
                self._signatures.add(signature)
                outcome.novel.append((signature, case))


def examine(bench: Bench, batch: Batch) -> Outcome:
    return bench.examiner.examine(batch)
