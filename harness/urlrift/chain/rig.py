"""The running servers of a worker. Every hop of a pair is read from the same request."""

import json
import os
from contextlib import ExitStack
from functools import cache, lru_cache

from urlrift.campaign.bench import Bench
from urlrift.chain import stack
from urlrift.chain.plan import Plan
from urlrift.chain.stack import Observation, Pair
from urlrift.chain.targets import on_the_wire

_REMEMBERED = 4096  # for each pair


class Rig:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._notices: list[str] = []
        os.chdir(plan.folder)
        with ExitStack() as started:
            self.chains = {
                pair: started.enter_context(stack.Chain(pair, self._notices.append))
                for pair in plan.pairs
            }
            self.close = started.pop_all().close
        self.observe = lru_cache(_REMEMBERED * len(self.chains))(self.send)

    def send(self, pair: Pair, target: str) -> Observation | None:
        """None for a target that no request line can carry."""
        wire = on_the_wire(target)
        return None if wire is None else self.chains[pair].send(wire)

    def take_notices(self) -> list[str]:
        """A worker has no terminal, so its notices travel with its replies."""
        taken, self._notices[:] = self._notices[:], []
        return taken


@cache
def rig_for(hop: str) -> Rig:
    return Rig(Plan.from_json(json.loads(hop)))


def rig_of(bench: Bench) -> Rig:
    return rig_for(bench.setup.specs[0].hop)


def shut(bench: Bench, _: None) -> list[str]:
    """A worker's last task: stop the servers in good order, and hand over what is left to say."""
    rig = rig_of(bench)
    rig.close()
    return rig.take_notices()
