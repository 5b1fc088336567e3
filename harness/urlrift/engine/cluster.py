"""The executor that hands tasks to a Dask scheduler."""

import logging
import pickle
import time
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from importlib import import_module
from itertools import count, islice
from typing import Any

from urlrift.engine.bench import Bench
from urlrift.engine.cluster_worker import Terms, release, work
from urlrift.engine.pool import MOST_AHEAD, Result, Task
from urlrift.engine.question import Question
from urlrift.errors import UsageError
from urlrift.generate.home import Home
from urlrift.store.run import Run, libraries

_TICK = 0.1
_CONNECT_SECONDS = 5
_FETCH_SECONDS = 30
_DESERTED_SECONDS = 60  # long enough for a dead worker to be restarted


class ClusterPool:
    def __init__(self, address: str, run: Run, question: Question, home: Home) -> None:
        try:
            self._dask = import_module("distributed")
        except ImportError:
            raise UsageError("--cluster needs Dask: pip install 'urlrift[cluster]'") from None
        # Its faults reach the user as one line, and the versions that matter are checked here.
        logging.getLogger("distributed").setLevel(logging.CRITICAL + 1)
        warnings.filterwarnings("ignore", module="distributed")
        self._address = address
        self._campaign, self._numbers = uuid.uuid4().hex, count()
        terms = Terms(question, run.recipes, run.settings.deadline, home, run.parsers, libraries())
        self._terms = pickle.dumps(terms)
        try:
            self._client = self._dask.Client(address, timeout=_CONNECT_SECONDS)
        except Exception as error:
            raise UsageError(f"no Dask scheduler answers at {address}: {error}") from None
        try:
            self._admit()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def _one_line(self) -> Iterator[None]:
        try:
            yield
        except UsageError:
            raise
        except (Exception, CancelledError) as error:
            last = str(error).strip().rpartition("\n")[2]
            raise UsageError(
                f"the cluster at {self._address} failed: {type(error).__name__}: {last}"
            ) from None

    def _admit(self) -> None:
        with self._one_line():
            workers = self._client.nthreads()
        if not workers:
            raise UsageError(f"the Dask scheduler at {self._address} has no workers")
        for probe in [self._submit(None, workers=[w], allow_other_workers=True) for w in workers]:
            self._await(probe, lambda: True)

    def _submit(self, job: bytes | None, **placing: Any) -> Any:
        """Jobs go as bytes, or Dask would take a tuple that starts with a function for a task."""
        number = next(self._numbers)
        arguments = (self._campaign, self._terms, number, job)
        key = f"urlrift-{self._campaign}-{number}"
        with self._one_line():
            return self._client.submit(work, *arguments, key=key, priority=-number, **placing)

    def _await(self, future: Any, tick: Callable[[], bool]) -> bytes | None:
        """None if `tick` ends the wait."""
        staffed = time.monotonic()
        while tick():
            with self._one_line():
                with suppress(TimeoutError):
                    if not future.done():
                        self._dask.wait([future], _TICK)
                    reply: bytes = future.result(_FETCH_SECONDS)
                    return reply
                if time.monotonic() - staffed > 1 and self._client.nthreads():
                    staffed = time.monotonic()
            if time.monotonic() - staffed > _DESERTED_SECONDS:
                raise UsageError(f"the Dask scheduler at {self._address} has no workers left")
        return None

    def map(
        self,
        function: Callable[[Bench, Task], Result],
        tasks: Iterable[Task],
        tick: Callable[[], bool] = lambda: True,
    ) -> Iterator[Result]:
        source = iter(tasks)
        ahead: deque[Any] = deque()  # Dask cancels a task when its future is dropped
        while True:
            for task in islice(source, MOST_AHEAD - len(ahead)):
                ahead.append(self._submit(pickle.dumps((function, task))))
            if not ahead or (reply := self._await(ahead.popleft(), tick)) is None:
                return
            yield pickle.loads(reply)

    def close(self) -> None:
        with suppress(Exception):  # the scheduler may be gone
            self._client.run(release, self._campaign, on_error="ignore", callback_timeout=5)
        with suppress(Exception):
            self._client.close()
