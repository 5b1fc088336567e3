"""Batches the probes of many inputs, although triage asks for them one by one.

One probe of a wide panel costs an exchange with every child, nearly as much as a batch of twenty.
So triage is first rehearsed: the work on each input runs until it needs a probe that is not known,
all those probes are read together, and the work is started again. Triage remembers its steps, so a
new start soon gets to where the last one stopped, and the result is that of an unbroken run.
"""

from collections.abc import Callable, Mapping
from typing import TypeVar

from urlrift.model import Case
from urlrift.triage.probes import Postponed, Prober

Key = TypeVar("Key")
Result = TypeVar("Result")

_MOST_ROUNDS = 60


def rehearsed(prober: Prober, work: Mapping[Key, Callable[[], Result]]) -> dict[Key, Result]:
    """The results of the work that came to an end while there was something to batch."""
    results, left = {}, dict(work)
    for _ in range(_MOST_ROUNDS):
        wanted: dict[Case, None] = {}
        with prober.postponing():
            for key, step in list(left.items()):
                try:
                    results[key] = step()
                    del left[key]
                except Postponed as postponed:
                    wanted |= dict.fromkeys(postponed.args)
        prober.prefetch(wanted)
        if len(left) < 2:
            break
    return results
