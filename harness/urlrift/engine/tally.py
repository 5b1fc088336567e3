"""Adds the outcomes of batches up into a run and its findings."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache
from itertools import combinations

from urlrift.compare.comparison import COMPONENT_NAMES, members
from urlrift.engine.pairs import PairCounts
from urlrift.engine.work import Outcome
from urlrift.store.run import Run
from urlrift.triage.ledger import Ledger

_MOST_UNFOLDED = 200_000


def add_counts(total: dict[str, int], more: Mapping[str, int]) -> None:
    for key, number in more.items():
        total[key] = total.get(key, 0) + number


@cache
def _components(bits: int) -> tuple[str, ...]:
    return ("any", *(COMPONENT_NAMES[1 << bit] for bit in members(bits)))


class Tally:
    def __init__(self, run: Run, ledger: Ledger | None = None) -> None:
        self._run = run
        self.ledger = ledger or Ledger()
        self._splits: Counter[tuple[int, int, int]] = Counter()
        self._opinions: Counter[int] = Counter()

    def add(self, outcome: Outcome) -> bool:
        """Whether it brought a new behaviour."""
        run = self._run
        run.inputs += outcome.inputs
        run.disagreeing += outcome.graded.total()
        add_counts(run.graded, outcome.graded)
        add_counts(run.unplaced, outcome.unplaced)
        add_counts(run.unread, outcome.unread)
        run.settings.accepted += outcome.accepted
        if outcome.scored:
            run.expected.cases += outcome.scored
            add_counts(run.expected.passes, {name: outcome.passes[name] for name in run.parsers})
            add_counts(run.expected.abstained, outcome.abstained)
        self._splits.update(outcome.splits)
        self._opinions.update(outcome.opinions)
        if len(self._splits) + len(self._opinions) > _MOST_UNFOLDED:
            self.run()
        news = [self.ledger.add(finding) for finding in outcome.findings]
        for name, inputs in outcome.counts.items():
            self.ledger.count(name, inputs, outcome.examples[name])
        return any(news)

    def run(self) -> Run:
        """With `compared` and `differing` up to date."""
        names = list(self._run.parsers)
        pairs = list(combinations(enumerate(names), 2))
        if self._opinions:
            both = PairCounts(len(names))
            for parsers, inputs in self._opinions.items():
                both.add(parsers, parsers, inputs)
            rows = both.rows()
            for (i, first), (j, second) in pairs:
                add_counts(self._run.compared.setdefault(first, {}), {second: rows[i][j]})
        self._opinions.clear()
        apart: defaultdict[str, PairCounts] = defaultdict(lambda: PairCounts(len(names)))
        for (left, right, bits), inputs in self._splits.items():
            for component in _components(bits) if right else ():
                apart[component].add(left, right, inputs)
        for component, counts in apart.items():
            rows, table = counts.rows(), self._run.differing.setdefault(component, {})
            for (i, first), (j, second) in pairs:
                if inputs := rows[i][j] + rows[j][i]:
                    add_counts(table.setdefault(first, {}), {second: inputs})
        self._splits.clear()
        return self._run
