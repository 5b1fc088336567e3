"""The default engine: the sweep, then pairs, grammar and mutation, steered by new behaviour.

Batch n depends on the seed and on the outcomes of batches up to n - MOST_AHEAD, and on nothing
else. So a run is the same for any number of jobs, and yet no worker ever waits for another.
"""

import math
import random
import time
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

from urlrift.campaign.examine import Batch, Outcome, Recipe
from urlrift.campaign.pool import MOST_AHEAD
from urlrift.campaign.scan import BATCH_SIZE, batched
from urlrift.generate import corpora, sweep
from urlrift.model import Case
from urlrift.store import masking
from urlrift.store.run_folder import RunFolder, json_lines

_PARENTS_PER_BATCH = 24
_LARGEST_CORPUS = 20_000
_THOROUGH_EVERY = 32


class Budget(NamedTuple):
    seconds: float = math.inf
    runs: float = math.inf


class Guided:
    def __init__(
        self, seed: int, budget: Budget, log_all: bool = False, given: Iterable[Batch] = ()
    ) -> None:
        self._seed, self._budget, self._log_all, self._given = seed, budget, log_all, given
        self._corpus: list[Case] = []
        self._seeds: list[Case] = []  # a sample of the user's, masked
        self._signatures: set[int] = set()
        self._corpus_sizes = deque([0] * MOST_AHEAD)  # what each coming batch may draw on
        self._started, self._issued = time.time(), 0

    def batches(self) -> Iterator[Batch]:
        self._started = time.time()
        until = self._started + self._budget.seconds
        for batch in self._plan():
            left = self._budget.runs - self._issued
            if left <= 0 or time.time() >= until:
                return
            self._corpus_sizes.popleft()
            size = int(min(left, BATCH_SIZE))
            cases = batch.cases
            cases = cases._replace(size=size) if isinstance(cases, Recipe) else cases[:size]
            self._issued += size if isinstance(cases, Recipe) else len(cases)
            yield batch._replace(cases=cases, until=until, steered=True, log_all=self._log_all)

    def _plan(self) -> Iterator[Batch]:
        yield from map(Batch, batched([*sweep.singles(), *corpora.own_cases()]))
        for batch in self._given:
            self._keep_seeds(batch)
            yield batch
        pairs = batched(sweep.pairs())
        for number in count():
            if number % 2 and (cases := next(pairs, None)):
                yield Batch(cases)
            else:
                yield Batch(self._recipe(number), thorough=number % _THOROUGH_EVERY == 0)

    def _keep_seeds(self, batch: Batch) -> None:
        # A mutation could move a secret to where masking would not look for it.
        assert not isinstance(batch.cases, Recipe)
        if len(self._seeds) < _LARGEST_CORPUS:
            self._seeds += map(masking.mask, batch.cases) if batch.masked else batch.cases

    def _recipe(self, number: int) -> Recipe:
        seed, known = f"{self._seed}/{number}", self._corpus_sizes[0]
        chooser = random.Random(seed + "/parents")
        parents = chooser.choices(self._seeds, k=_PARENTS_PER_BATCH) if self._seeds else []
        if known:
            parents += [self._corpus[chooser.randrange(known)] for _ in range(_PARENTS_PER_BATCH)]
        return Recipe(seed, BATCH_SIZE, tuple(parents))

    def learn(self, outcome: Outcome, folder: RunFolder) -> None:
        before = len(self._corpus)
        for signature, case in outcome.novel:
            if signature not in self._signatures and len(self._corpus) < _LARGEST_CORPUS:
                self._signatures.add(signature)
                self._corpus.append(case)
        folder.append("corpus.jsonl", json_lines(case.to_json() for case in self._corpus[before:]))
        self._corpus_sizes.append(len(self._corpus))

    def done(self) -> float:
        elapsed = time.time() - self._started
        return min(1.0, max(elapsed / self._budget.seconds, self._issued / self._budget.runs))
