"""The engine that draws its cases from the public strategies, in the workers."""

import random
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import count

from urlrift.campaign.engine import Engine
from urlrift.campaign.examine import Batch, Recipe
from urlrift.errors import UsageError
from urlrift.model import Case

_BATCH_SIZE = 100  # drawing is slow, and a worker cannot stop in the middle of it
_BYTES_PER_CASE = 1024


def drawn_cases(seed: str, size: int, words: tuple[str, ...]) -> list[Case]:
    """Feeds Hypothesis seeded bytes.

    Its own generator mixes in constants from whichever modules the process has imported, so its
    batches would depend on the worker. It would also open each with the same simplest examples.
    """
    from hypothesis import given, settings

    from urlrift.generate.strategies import cases

    drawn: list[Case] = []

    @settings(database=None, deadline=None)
    @given(cases(words))
    def collect(case: Case) -> None:
        drawn.append(case)

    source = random.Random(seed)
    draw = collect.hypothesis.fuzz_one_input  # type: ignore[attr-defined]
    while len(drawn) < size:
        draw(source.randbytes(_BYTES_PER_CASE))
    return drawn


class HypothesisEngine(Engine):
    @classmethod
    def check(cls) -> None:
        if not find_spec("hypothesis"):
            raise UsageError("this engine needs Hypothesis: pip install 'urlrift[hypothesis]'")

    def plan(self) -> Iterator[Batch]:
        for number in count():
            seed = f"{self.search.seed}/{number}"
            yield Batch(Recipe(drawn_cases, seed, _BATCH_SIZE, (self.search.words,)))
