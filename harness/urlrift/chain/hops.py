"""Each hop of a chain as a parser on the panel."""

from collections.abc import Callable, Sequence
from functools import partial

from urlrift.chain.plan import GUARD, Plan, front, name_of
from urlrift.chain.rig import rig_for
from urlrift.chain.stack import Observation, Pair
from urlrift.chain.targets import ORIGIN, on_the_wire, split_origin, target_of
from urlrift.compare.forms import HOP_TRAITS
from urlrift.compare.literal import as_written
from urlrift.engine.events import Listener, Notice
from urlrift.errors import UsageError
from urlrift.model import Case, ParserInfo, Reading
from urlrift.parsers.spec import Hosted

_UNSENDABLE = Reading("abstain", error="no request line can carry it")
_ABSOLUTE = Reading("abstain", error="a target in absolute form is tried only as a bypass")
_DENIED = Reading("abstain", error="the deny rule matched")
_UNSEEN = Reading("abstain", error="the request did not reach it")


def _refusal(seen: Observation) -> Reading:
    if seen.status == 500:
        return Reading("crash", error="status 500")
    return Reading("reject", error=f"status {seen.status}" if seen.status else "no answer")


def _written(target: str) -> Reading:
    parts = as_written(Case(ORIGIN + split_origin(target)[1]))
    return Reading("ok", path=parts.path, query=parts.query, params=parts.params, href=target)


def proxy_reading(seen: Observation) -> Reading:
    if seen.denied:
        return _DENIED
    if seen.file:
        return Reading("ok", path=seen.file)
    if seen.forwarded is None:
        return _refusal(seen)
    forwarded = _written(seen.forwarded)
    return forwarded if seen.proxy_path is None else forwarded._replace(path=seen.proxy_path)


def app_reading(seen: Observation) -> Reading:
    if seen.forwarded is None:
        return _UNSEEN
    if seen.refused_by:
        return _refusal(seen)
    return Reading("ok", path=seen.app_path, params=seen.single)


class Hop:
    def __init__(self, plan: Plan, seat: str, notify: Callable[[str], None]) -> None:
        self._rig = rig = rig_for(plan, notify)
        name, traits = seat.removeprefix(GUARD), HOP_TRAITS
        if behind := [pair for pair in plan.pairs if front(pair.proxy) == name]:
            part, pair, view = "proxy", behind[0], self._proxy
        else:
            part, pair, view = "app", plan.pair(name), self._app
            if name != seat:
                view, traits = self._guard, traits | {"bypass"}
                for gap in rig.chains[pair].untested:  # a gate on nothing would always pass
                    raise UsageError(gap)
        self._takes_absolute = name != seat
        self._view = partial(view, pair)
        self.info = ParserInfo(seat, rig.chains[pair].versions.get(part, ""), traits)

    def read(self, cases: Sequence[Case]) -> list[Reading]:
        return [self._read(target_of(case)) for case in cases]

    def _read(self, target: str) -> Reading:
        if not on_the_wire(target):
            return _UNSENDABLE
        return self._view(target) if target[0] == "/" or self._takes_absolute else _ABSOLUTE

    def _seen(self, pair: Pair, target: str) -> Observation:
        return self._rig.observe(pair, target) or Observation()

    def _proxy(self, pair: Pair, target: str) -> Reading:
        return _written(target) if pair.proxy == "none" else proxy_reading(self._seen(pair, target))

    def _app(self, pair: Pair, target: str) -> Reading:
        return app_reading(self._seen(pair, target))

    def _guard(self, pair: Pair, target: str) -> Reading:
        for guard in self._rig.broken(pair, target):
            seen = self._rig.observe(pair, target, guard) or Observation()
            return Reading("ok", path=seen.file or seen.app_path)
        return Reading("abstain", error="the handler did not run")

    def close(self) -> None:
        self._rig.close()


def hops_of(plan: Plan, listen: Listener, guards: bool = False) -> list[Hosted]:
    """Raises UsageError before any server starts."""
    plan.check()
    for caution in plan.cautions():
        listen(Notice(caution))
    names = [*map(front, plan.proxies), *map(name_of, plan.pairs)]
    names += [GUARD + name_of(pair) for pair in plan.guarded if guards]
    return [Hosted(name, partial(Hop, plan)) for name in names]
