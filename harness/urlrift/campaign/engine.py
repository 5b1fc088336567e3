"""What every search engine shares: the budget, the user's corpus, and the corpus that it keeps."""

import math
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from typing import NamedTuple

from urlrift.campaign.bench import Setup
from urlrift.campaign.examine import Batch, Outcome, Recipe
from urlrift.model import Case, Json
from urlrift.store import masking
from urlrift.store.run_folder import Run, RunFolder, json_lines

LARGEST_CORPUS = 20_000


class Budget(NamedTuple):
    seconds: float = math.inf
    runs: float = math.inf


class Search(NamedTuple):
    seed: int
    budget: Budget
    log_all: bool = False
    given: Iterable[Batch] = ()  # from --corpus
    setup: Setup = Setup(())
    words: tuple[str, ...] = ()  # harvested from the user's own parsers


class Engine:
    repeatable = True  # whether `plan` gives the same batches again

    def __init__(self, search: Search) -> None:
        self.search = search
        self.seeds: list[Case] = []  # the user's cases, masked
        self.corpus: list[Case] = []  # the first input of each behaviour
        self._signatures: set[int] = set()
        self._started, self._issued = time.time(), 0
        self._learnt, self._spent = 0, 0.0  # batches so far, and seconds before a resume

    @classmethod
    def check(cls) -> None:
        """Raises UsageError if this engine cannot run here."""

    def opening(self) -> Iterable[Batch]:
        """What runs even before the user's corpus."""
        return ()

    def plan(self) -> Iterator[Batch]:
        """A generator with no end. It is closed when the budget is spent."""
        raise NotImplementedError

    def batches(self) -> Iterator[Batch]:
        budget, plan = self.search.budget, self.plan()
        assert isinstance(plan, Generator)
        with closing(plan):
            fixed = chain(self.opening(), self._given())
            coming = chain(fixed, plan)
            for _ in islice(coming if self.repeatable else fixed, self._learnt):
                pass
            self._started = time.time() - self._spent
            until = self._started + budget.seconds
            for batch in coming:
                if self._issued >= budget.runs or time.time() >= until:
                    return
                cases = batch.cases
                size = cases.size if isinstance(cases, Recipe) else len(cases)
                size = int(min(size, budget.runs - self._issued))
                cases = cases._replace(size=size) if isinstance(cases, Recipe) else cases[:size]
                self._issued += size
                self.issue()
                yield batch._replace(
                    cases=cases, until=until, steered=True, log_all=self.search.log_all
                )

    def issue(self) -> None:
        """Called once for each batch that goes out."""

    def _given(self) -> Iterator[Batch]:
        for batch in self.search.given:
            assert not isinstance(batch.cases, Recipe)
            if len(self.seeds) < LARGEST_CORPUS:
                # A mutation could move a secret to where masking would not look for it.
                self.seeds += map(masking.mask, batch.cases) if batch.masked else batch.cases
            yield batch

    def learn(self, outcome: Outcome, folder: RunFolder) -> None:
        self._learnt += 1
        self.keep(outcome.novel, folder)

    def state(self) -> Json:
        corpus = [case.to_json() for case in self.corpus]
        return {"batches": self._learnt, "corpus": corpus, "signatures": list(self._signatures)}

    def restore(self, state: Json, run: Run) -> None:
        self._learnt, self._issued, self._spent = state["batches"], run.inputs, run.seconds
        self.corpus = list(map(Case.from_json, state["corpus"]))
        self._signatures = set(state["signatures"])
        if not self.repeatable:  # the same seed would go over the same ground
            self.search = self.search._replace(seed=self.search.seed + self._learnt)

    def keep(self, signed: Iterable[tuple[int, Case]], folder: RunFolder) -> None:
        before = len(self.corpus)
        for signature, case in signed:
            if signature not in self._signatures and len(self._signatures) < LARGEST_CORPUS:
                self._signatures.add(signature)
                self.corpus += [case] if [case] != self.corpus[-1:] else []
        folder.append("corpus.jsonl", json_lines(case.to_json() for case in self.corpus[before:]))

    def done(self) -> float:
        budget, elapsed = self.search.budget, time.time() - self._started
        return min(1.0, max(elapsed / budget.seconds, self._issued / budget.runs))
