"""The one worker that holds a chain's servers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from urlrift.campaign.bench import Bench
from urlrift.campaign.events import Listener, Notice
from urlrift.campaign.pool import LocalPool, Result, Task
from urlrift.chain.plan import Plan
from urlrift.chain.rig import shut
from urlrift.errors import UsageError


class ChainPool(LocalPool):
    """Lets a task finish when asked to stop: a killed worker cannot tidy up after its servers."""

    def __init__(self, plan: Plan, listen: Listener, guards: bool = False) -> None:
        plan.check()
        for caution in plan.cautions():
            listen(Notice(caution))
        super().__init__(plan.setup(guards))
        self._listen = listen

    def map(
        self,
        function: Callable[[Bench, Task], Result],
        tasks: Iterable[Task],
        tick: Callable[[], bool] = lambda: True,
    ) -> Iterator[Result]:
        for task in tasks:
            if not tick():
                return
            yield from super().map(function, [task], lambda: tick() or True)

    def close(self) -> None:
        try:
            if self._workers and self._workers[0].parsers:
                with suppress(UsageError):
                    for message in self.call(shut, None):
                        self._listen(Notice(message))
        finally:
            super().close()
