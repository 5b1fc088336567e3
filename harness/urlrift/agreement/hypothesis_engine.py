"""The engine that draws its cases from the public strategies, in the workers."""

import random

from urlrift.model import Case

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
