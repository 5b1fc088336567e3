"""The one search: the sweep, the user's files, then invented cases steered by new behaviour.

Batch n depends on the seed and on the outcomes of batches up to n - MOST_AHEAD, and on nothing
else. So a run is the same for any number of jobs, and yet no worker ever waits for another.
"""

import json
import math
import random
import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, count, islice
from typing import NamedTuple

from urlrift.engine.bench import Setup
from urlrift.engine.discretion import revealed
from urlrift.engine.files import Files
from urlrift.engine.pool import MOST_AHEAD
from urlrift.engine.question import Question
from urlrift.engine.work import Batch, Ground, Invention, Outcome, batched
from urlrift.model import Case
from urlrift.store import masking
from urlrift.store.checkpoint import SearchState
from urlrift.store.run import Run

LARGEST_CORPUS = 20_000
_PARENTS_PER_BATCH = 24


class Budget(NamedTuple):
    seconds: float = math.inf
    runs: float = math.inf
    is_default: bool = False  # then it stretches until the essential cases are tried
    follows_sweep: bool = False  # then `runs` counts from the end of the sweep


class Search:
    def __init__(
        self,
        question: Question,
        ground: Ground,
        setup: Setup,
        budget: Budget,
        seed: int | None,
        files: Files | None = None,
        log_all: bool = False,
        keeps_readings: bool = False,
    ) -> None:
        if budget.follows_sweep:
            budget = budget._replace(runs=budget.runs + len(question.sweep(ground)))
        self._question, self._ground, self._setup = question, ground, setup
        self._budget, self._seed, self.files, self._log_all = budget, seed or 0, files, log_all
        self._keeps_readings = keeps_readings
        self._seeds: list[Case] = []  # the user's cases, masked
        self.state = SearchState(sizes=[0] * MOST_AHEAD)
        self._signatures: set[int] = set()
        self._visible = deque(self.state.sizes)  # how much of the corpus each coming batch may use
        self._started, self._issued, self._spent = time.time(), 0, 0.0
        self.essential = question.essential(ground)
        self.has_read_its_files = not files
        self._is_settled = False

    def restore(self, state: SearchState, run: Run) -> None:
        state.sizes, state.swept = state.sizes or self.state.sizes, state.swept or run.inputs
        self.state, self._issued, self._spent = state, run.inputs, run.seconds
        self._signatures, self._visible = set(state.signatures), deque(state.sizes)

    def batches(self) -> Iterator[Batch]:
        question, budget, done = self._question, self._budget, self.state.batches
        opening = map(Batch, batched(question.sweep(self._ground), question.batch_size))
        fixed = chain(opening, self._given())
        # After a resume, the same seed would take an outside search over the same ground.
        outside = question.outside_cases(self._seed + done, self._seeds, self._ground, self._setup)
        with closing(self._plan(outside)) as plan:
            coming = chain(fixed, plan)
            deque(islice(fixed if outside else coming, done), maxlen=0)
            self._started = time.time() - self._spent
            for batch in coming:
                insists = budget.is_default and self._issued < self.essential
                due = self._started + budget.seconds
                until = math.inf if insists and not self._is_settled else due
                if self._issued >= budget.runs or time.time() >= until:
                    return
                cases = batch.cases
                size = cases.size if isinstance(cases, Invention) else len(cases)
                size = int(min(size, budget.runs - self._issued))
                self._issued += size
                self._visible.popleft()
                yield batch._replace(
                    cases=cases._replace(size=size)
                    if isinstance(cases, Invention)
                    else cases[:size],
                    until=until,
                    until_settled=due,
                    steered=question.invents,
                    log_all=self._log_all,
                    keeps_readings=self._keeps_readings,
                )

    def _given(self) -> Iterator[Batch]:
        for batch in self.files.batches() if self.files else ():
            assert not isinstance(batch.cases, Invention)
            if self._question.invents and len(self._seeds) < LARGEST_CORPUS:
                # A mutation could move a secret to where masking would not look for it.
                self._seeds += map(masking.mask, batch.cases) if batch.masked else batch.cases
            yield batch
        self.has_read_its_files = True

    def _plan(self, outside: Iterator[list[Case]] | None) -> Generator[Batch, None, None]:
        question = self._question
        if isinstance(outside, Generator):
            with closing(outside):
                yield from map(Batch, outside)
        later = batched(question.later(self._ground), question.batch_size)
        if not question.invents:
            yield from (Batch(cases, thorough=False) for cases in later)
            return
        for number in count():
            if number % 2 and (cases := next(later, None)):
                yield Batch(cases, thorough=False)
            else:
                seed = f"{self._seed}/{number}"
                invention = Invention(seed, question.batch_size, self._parents(seed))
                yield Batch(invention, thorough=number % question.thorough_every == 0)

    def _parents(self, seed: str) -> list[Case]:
        chooser, known, corpus = (
            random.Random(seed + "/parents"),
            self._visible[0],
            self.state.corpus,
        )
        parents = chooser.choices(self._seeds, k=_PARENTS_PER_BATCH) if self._seeds else []
        if known:
            parents += [corpus[chooser.randrange(known)] for _ in range(_PARENTS_PER_BATCH)]
        # The latest to reach new code stand nearest to code that nothing has reached.
        latest = [at for at in self.state.covering if at < known][-_PARENTS_PER_BATCH // 3 :]
        parents += [corpus[at] for at in latest] * 3
        hints = self._ground.hints
        return [revealed(parent, hints) for parent in parents] if hints else parents

    def learn(self, outcome: Outcome) -> list[str]:
        """Takes in each batch in order. Gives the new lines of corpus.jsonl."""
        state, before = self.state, len(self.state.corpus)
        if state.batches * self._question.batch_size < self.essential:
            state.swept += outcome.inputs
        state.batches += 1
        self._is_settled |= any(map(self._question.settles, outcome.findings))
        self._keep(outcome.novel)
        uncovering = len(state.corpus)
        self._keep(outcome.covering)
        state.covering += range(uncovering, len(state.corpus))
        state.sizes = [*state.sizes[1:], len(state.corpus)]
        self._visible.append(len(state.corpus))
        usable = (one for one in state.corpus[before:] if revealed(one, self._ground.hints) == one)
        return [json.dumps(case.to_json()) + "\n" for case in usable]

    def _keep(self, signed: Iterable[tuple[int, Case]]) -> None:
        state = self.state
        for signature, case in signed:
            if signature not in self._signatures and len(self._signatures) < LARGEST_CORPUS:
                self._signatures.add(signature)
                state.signatures.append(signature)
                state.corpus += [case] if [case] != state.corpus[-1:] else []

    def done(self) -> float | None:
        """From 0 to 1, if known."""
        if self.files and not self._question.invents:
            return self.files.done()
        budget, elapsed = self._budget, time.time() - self._started
        return min(1.0, max(elapsed / budget.seconds, self._issued / budget.runs)) or None
