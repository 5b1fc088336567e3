"""The default engine: the sweep, then pairs, grammar and mutation, steered by new behaviour.

Batch n depends on the seed and on the outcomes of batches up to n - MOST_AHEAD, and on nothing
else. So a run is the same for any number of jobs, and yet no worker ever waits for another.
"""

import random
from collections import deque
from collections.abc import Iterator
from itertools import count

from urlrift.campaign.engine import Engine, Search
from urlrift.campaign.examine import Batch, Outcome, Recipe
from urlrift.campaign.pool import MOST_AHEAD
from urlrift.campaign.scan import BATCH_SIZE, batched
from urlrift.generate import corpora, sweep
from urlrift.generate.grammar import random_cases
from urlrift.model import Case, Json
from urlrift.store.run_folder import Run, RunFolder

_PARENTS_PER_BATCH = 24
_THOROUGH_EVERY = 64


class GuidedEngine(Engine):
    def __init__(self, search: Search) -> None:
        super().__init__(search)
        self._corpus_sizes = deque([0] * MOST_AHEAD)  # what each coming batch may draw on
        self._latest_sizes = deque(self._corpus_sizes, MOST_AHEAD)  # the same, were none out
        self._covering: list[int] = []  # places in the corpus of inputs that reached new code

    def opening(self) -> Iterator[Batch]:
        cases = [*sweep.singles(), *corpora.own_cases(), *sweep.of_words(self.search.words)]
        return map(Batch, batched(cases))

    def plan(self) -> Iterator[Batch]:
        words = self.search.words
        pairs = batched(sweep.pairs())
        for number in count():
            if number % 2 and (cases := next(pairs, None)):
                yield Batch(cases, thorough=False)
            else:
                seed = f"{self.search.seed}/{number}"
                recipe = Recipe(random_cases, seed, BATCH_SIZE, (self._parents(seed), words))
                yield Batch(recipe, thorough=number % _THOROUGH_EVERY == 0)

    def _parents(self, seed: str) -> list[Case]:
        chooser, known = random.Random(seed + "/parents"), self._corpus_sizes[0]
        parents = chooser.choices(self.seeds, k=_PARENTS_PER_BATCH) if self.seeds else []
        if known:
            parents += [self.corpus[chooser.randrange(known)] for _ in range(_PARENTS_PER_BATCH)]
        # The latest to reach new code stand nearest to code that nothing has reached.
        latest = [place for place in self._covering if place < known][-_PARENTS_PER_BATCH // 3 :]
        return parents + [self.corpus[place] for place in latest] * 3

    def issue(self) -> None:
        self._corpus_sizes.popleft()

    def learn(self, outcome: Outcome, folder: RunFolder) -> None:
        super().learn(outcome, folder)
        before = len(self.corpus)
        self.keep(outcome.covering, folder)
        self._covering += range(before, len(self.corpus))
        self._corpus_sizes.append(len(self.corpus))
        self._latest_sizes.append(len(self.corpus))

    def state(self) -> Json:
        return super().state() | {"sizes": list(self._latest_sizes), "covering": self._covering}

    def restore(self, state: Json, run: Run) -> None:
        super().restore(state, run)
        self._corpus_sizes, self._covering = deque(state["sizes"]), state["covering"]
        self._latest_sizes.extend(state["sizes"])
