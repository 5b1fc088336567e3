"""The running servers of a worker. Every hop of a pair is read from the same request."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from functools import lru_cache
from urllib.parse import unquote

from urlrift.chain import stack
from urlrift.chain.configs.layout import Site
from urlrift.chain.plan import Plan
from urlrift.chain.stack import Guard, Observation, Pair
from urlrift.chain.stack.caches import PARTNERS
from urlrift.chain.targets import on_the_wire

_REMEMBERED = 4096  # for each pair


def _is_aimed_at(guard: Guard, target: str) -> bool:
    """Spares a file of many sites one request for each of them, for every target."""
    if guard.kind in ("folder", "subpath"):
        return ".." in unquote(unquote(target))
    return guard.kind != "entry" or PARTNERS[guard.path](target) != target


class Rig:
    def __init__(self, plan: Plan, notify: Callable[[str], None]) -> None:
        os.chdir(plan.directory)
        with ExitStack() as started:
            self.chains = {
                pair: started.enter_context(stack.Chain(pair, notify)) for pair in plan.pairs
            }
            self.close = started.pop_all().close
        self._remembered = lru_cache(_REMEMBERED * len(self.chains))(self._send)

    def _send(self, pair: Pair, target: str, site: Site, method: str) -> Observation | None:
        wire = on_the_wire(target)
        return None if wire is None else self.chains[pair].send(wire, site, method)

    def observe(
        self, pair: Pair, target: str, guard: Guard | None = None, afresh: bool = False
    ) -> Observation | None:
        """As the guard needs it, if one is given. None if no request line can carry the target."""
        site = guard.site if guard else self.chains[pair].survey.site
        method = (guard and guard.method) or pair.method
        return (self._send if afresh else self._remembered)(pair, target, site, method)

    def breaks(self, pair: Pair, guard: Guard, target: str, afresh: bool = False) -> bool:
        seen = self.observe(pair, target, guard, afresh) if _is_aimed_at(guard, target) else None
        return seen is not None and self.chains[pair].breaks(guard, target, seen)

    def broken(self, pair: Pair, target: str) -> list[Guard]:
        """The guards that a target breaks twice running."""
        return [
            guard
            for guard in self.chains[pair].survey.guards
            if self.breaks(pair, guard, target) and self.breaks(pair, guard, target, afresh=True)
        ]


_rigs: dict[Plan, Rig] = {}


def surveys_of(plan: Plan, *_: object) -> list[stack.Survey]:
    """A task for the worker that runs the servers."""
    return [chain.survey for chain in rig_for(plan).chains.values()]


def rig_for(plan: Plan, notify: Callable[[str], None] = lambda _: None) -> Rig:
    """The first hop to open starts the servers."""
    if plan not in _rigs:
        _rigs[plan] = Rig(plan, notify)
    return _rigs[plan]
