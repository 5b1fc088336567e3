"""Runs tasks in worker processes, and replaces a worker that a parser hangs or kills."""

import mmap
import os
import pickle
import select
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, Protocol, Self, TypeVar

from urlrift.engine.bench import Bench, Setup
from urlrift.engine.events import Listener, Notice
from urlrift.errors import UsageError
from urlrift.model import ParserInfo
from urlrift.parsers import lifetime
from urlrift.parsers.panel import SEATS, may_go_offline
from urlrift.parsers.spec import Child, Hosted, InProcess, SubjectSpec

Task = TypeVar("Task")
Result = TypeVar("Result")

MOST_AHEAD = 32  # no executor takes task n + MOST_AHEAD before it has yielded result n
_MOST_CHILDREN = 200
_TICK = 0.1
_START_SECONDS = 120
_TIDYING_SECONDS = 60


class Executor(Protocol):
    def map(
        self,
        function: Callable[[Bench, Task], Result],
        tasks: Iterable[Task],
        tick: Callable[[], bool] = ...,
    ) -> Iterator[Result]:
        """Results in the order of their tasks. `tick` is called while waiting; False ends it."""

    def close(self) -> None: ...


def afresh(function: Callable[[Bench, Task], Result], bench: Bench, task: Task) -> Result:
    """For a task that comes out of turn: its result cannot count on those of later tasks."""
    bench.epoch += 1
    return function(bench, task)


def all_cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, MOST_AHEAD)


def default_jobs(specs: Iterable[SubjectSpec]) -> int:
    """Every worker starts all the children for itself, and a hundred of them take gigabytes."""
    children = sum(isinstance(spec, Child) for spec in specs)
    return max(1, min(all_cores(), _MOST_CHILDREN // max(1, children)))


class _Worker:
    def __init__(self, setup: Setup) -> None:
        ours, theirs = socket.socketpair()
        with tempfile.TemporaryFile() as shared, ours, theirs:
            shared.truncate(8)
            self.pulse = memoryview(mmap.mmap(shared.fileno(), 8)).cast("q")
            passed = (theirs.fileno(), shared.fileno())
            # What a parser prints goes nowhere: it may echo an input, unmasked.
            self.process = lifetime.start(
                [sys.executable, "-P", "-m", "urlrift.engine.worker", *map(str, passed)],
                is_offline=may_go_offline(setup.specs),
                pass_fds=passed,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONHASHSEED": "0"},
            )
            self.channel = ours.makefile("rwb")
            self._fileno = ours.fileno()
        self.setup, self._stopwatch = setup, lifetime.Stopwatch(self.process.pid)
        self.parsers: list[ParserInfo] | None = None  # None until it has opened the panel
        self.task: tuple[int, Any] | None = None
        self.latest = -1  # the number of its last task in this `map`
        self._last_pulse, self._stuck_for = 0, 0.0
        self.send((None, setup))

    def fileno(self) -> int:
        return self._fileno

    def send(self, message: Any) -> None:
        with suppress(OSError):  # a dead worker is noticed when its reply is due
            self.channel.write(pickle.dumps(message))
            self.channel.flush()

    def receive(self, listen: Listener) -> Any:
        reply, notices = pickle.load(self.channel)
        for message in notices:
            listen(Notice(message))
        if isinstance(reply, UsageError):
            self.task = None
            raise reply
        return reply

    def is_stuck(self, elapsed: float) -> bool:
        pulse = self.pulse[0]
        if self.parsers is None:
            self._stuck_for += elapsed
            return self._stuck_for > _START_SECONDS
        stands_still = pulse and pulse == self._last_pulse
        self._stuck_for = self._stuck_for + self._stopwatch.charge(elapsed) if stands_still else 0
        self._last_pulse = pulse
        return self._stuck_for > self.setup.deadline

    def hang_up(self) -> None:
        with suppress(OSError):
            self.channel.close()

    def stop(self, grace: float = 0) -> str:
        self.hang_up()
        return lifetime.stop(self.process, grace)


class LocalPool:
    def __init__(self, setup: Setup, jobs: int = 1, listen: Listener = lambda _: None) -> None:
        self._setup, self._jobs, self._listen = setup, min(jobs, MOST_AHEAD), listen
        # A worker that is killed cannot tidy up after its servers, so it may finish its task.
        self._grace = _TIDYING_SECONDS * any(isinstance(spec, Hosted) for spec in setup.specs)
        self._workers = [_Worker(setup)]  # the others start when there is work for them
        self._waiting: list[tuple[int, Any]] = []
        self._results: dict[int, Any] = {}
        self._losses = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def parsers(self) -> list[ParserInfo]:
        while (parsers := self._workers[0].parsers) is None:
            self._wait()
        return parsers

    def call(self, function: Callable[[Bench, Task], Result], task: Task) -> Result:
        [result] = self.map(function, [task])
        return result

    def map(
        self,
        function: Callable[[Bench, Task], Result],
        tasks: Iterable[Task],
        tick: Callable[[], bool] = lambda: True,
    ) -> Iterator[Result]:
        source, taken, yielded = iter(tasks), 0, 0
        try:
            while tick():
                while len(self._waiting) < 1 and taken < yielded + MOST_AHEAD:
                    for task in source:
                        self._waiting.append((taken, (function, task)))
                        taken += 1
                        break
                    else:
                        break
                    self._dispatch()
                self._dispatch()
                if yielded in self._results:
                    yielded += 1
                    yield self._results.pop(yielded - 1)
                elif yielded == taken:
                    return
                else:
                    self._wait()
        finally:
            self._abandon()

    def _abandon(self) -> None:
        self._waiting.clear()
        self._results.clear()
        for worker in [worker for worker in self._workers if worker.task]:
            self._workers.remove(worker)
            worker.stop(self._grace)
        for worker in self._workers:
            worker.latest = -1

    def _dispatch(self) -> None:
        for worker in self._workers:
            if self._waiting and worker.parsers is not None and worker.task is None:
                worker.task = self._waiting.pop(0)
                number, (function, task) = worker.task
                behind, worker.latest = number < worker.latest, number
                worker.send((partial(afresh, function) if behind else function, task))
        none_idle = not self._workers or any(worker.task for worker in self._workers)
        if self._waiting and none_idle and len(self._workers) < self._jobs:
            self._workers.append(_Worker(self._setup))

    def _wait(self) -> None:
        before = time.monotonic()
        ready, _, _ = select.select(self._workers, [], [], _TICK)
        # A suspended run must not wake up to find every deadline passed.
        elapsed = min(time.monotonic() - before, 2 * _TICK)
        for worker in list(self._workers):
            if worker in ready:
                try:
                    reply = worker.receive(self._listen)
                except (EOFError, ConnectionError, pickle.UnpicklingError):
                    self._replace(worker, grace=1)
                    continue
                if worker.task:
                    self._results[worker.task[0]], worker.task = reply, None
                else:
                    worker.parsers = reply
            elif worker.is_stuck(elapsed):
                self._replace(worker)

    def _replace(self, worker: _Worker, grace: float = 0) -> None:
        """The task runs again, with the guilty parser in a child that tells which case it was."""
        ending, pulse = worker.stop(grace), worker.pulse[0]
        self._workers.remove(worker)
        if pulse:
            seats = self._setup.quarantined | {pulse % SEATS}
            self._setup = self._setup._replace(quarantined=seats)
        elif worker.parsers is None:
            raise UsageError(f"a parser does not load: its process {ending}")
        else:
            self._losses += 1
            if self._losses > 5:
                raise UsageError(f"workers keep dying outside any parser: the last {ending}")
        if worker.task:
            self._waiting.insert(0, worker.task)
        self._workers.append(_Worker(self._setup))

    def hang_up(self) -> None:
        """Lets idle workers end their children while the caller goes on. `close` waits for them."""
        for worker in self._workers:
            worker.hang_up()

    def close(self) -> None:
        # Only a worker with children of its own has anything to tidy.
        has_children = any(not isinstance(spec, InProcess) for spec in self._setup.specs)
        while self._workers:
            worker = self._workers.pop()
            worker.stop(
                self._grace or 3 * bool(has_children and worker.parsers and not worker.task)
            )
