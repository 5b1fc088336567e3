"""The running servers of a worker. Every hop of a pair is read from the same request."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from functools import lru_cache

from urlrift.chain import stack
from urlrift.chain.plan import Plan
from urlrift.chain.stack import Observation, Pair
from urlrift.chain.targets import on_the_wire

_REMEMBERED = 4096  # for each pair


class Rig:
    def __init__(self, plan: Plan, notify: Callable[[str], None]) -> None:
        os.chdir(plan.directory)
        with ExitStack() as started:
            self.chains = {
                pair: started.enter_context(stack.Chain(pair, notify)) for pair in plan.pairs
            }
            self.close = started.pop_all().close
        self.observe = lru_cache(_REMEMBERED * len(self.chains))(self.send)

    def send(self, pair: Pair, target: str) -> Observation | None:
        """None for a target that no request line can carry."""
        wire = on_the_wire(target)
        return None if wire is None else self.chains[pair].send(wire)


_rigs: dict[Plan, Rig] = {}


def rig_for(plan: Plan, notify: Callable[[str], None] = lambda _: None) -> Rig:
    """The first hop to open starts the servers."""
    if plan not in _rigs:
        _rigs[plan] = Rig(plan, notify)
    return _rigs[plan]
