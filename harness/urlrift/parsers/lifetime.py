"""Child processes that cannot outlive the process that started them."""

import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from urlrift.parsers.offline import leave_network

_PR_SET_PDEATHSIG = 1
_TICKS = os.sysconf("SC_CLK_TCK")
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


def start(
    command: Sequence[str],
    orphan_signal: int = signal.SIGKILL,
    *,
    is_offline: bool = False,
    **options: Any,
) -> "subprocess.Popen[bytes]":
    """Start a child in its own process group, so that Ctrl-C reaches urlrift alone.

    On Linux the child gets `orphan_signal` when this process dies, even by `kill -9`. Elsewhere
    it ends when it finds its pipe closed.
    """
    parent = os.getpid()

    def follow_parent() -> None:
        if is_offline:  # first, since a new user namespace forgets the signal
            leave_network()
        if _prctl:
            _prctl(_PR_SET_PDEATHSIG, int(orphan_signal), 0, 0, 0)
        if os.getppid() != parent:
            os._exit(1)

    return subprocess.Popen(command, start_new_session=True, preexec_fn=follow_parent, **options)


def defer_to_parent(pid: int) -> None:
    """A child that is woken by a request must not take the core of the worker that sent it."""
    with suppress(AttributeError, OSError):  # only Linux has this
        os.sched_setscheduler(pid, os.SCHED_BATCH, os.sched_param(0))


def stop(process: "subprocess.Popen[bytes]", grace: float = 0) -> str:
    """End a child and its descendants, after `grace` seconds to go by itself. Says how it ended."""
    with suppress(subprocess.TimeoutExpired):
        process.wait(grace)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    status = process.wait()
    for pipe in (process.stdin, process.stdout):
        if pipe:
            with suppress(BrokenPipeError):
                pipe.close()
    if status < 0:
        return f"killed by {signal.strsignal(-status) or -status}"
    return f"exited with status {status}"


def _threads(pid: int | str, with_descendants: bool) -> list[Path]:
    threads = list(Path(f"/proc/{pid}/task").iterdir())
    for thread in threads[:] if with_descendants else ():
        with suppress(OSError):  # it has just ended
            for child in (thread / "children").read_text().split():
                threads += _threads(child, with_descendants)
    return threads


class Stopwatch:
    """The time that a child spends on its own account: computing or asleep, but not held up.

    A child that is ready to run on a busy machine, or is stopped, is charged only its CPU time.
    Every thread counts, as a JVM's first one only sleeps, and a browser works in its descendants.
    Without /proc, all time counts.
    """

    def __init__(self, pid: int, with_descendants: bool = False) -> None:
        self._pid, self._with_descendants = pid, with_descendants
        self._ticks: dict[Path, int] | None = None

    def charge(self, elapsed: float) -> float:
        try:
            threads = _threads(self._pid, self._with_descendants)
        except OSError:
            return elapsed
        before, self._ticks, is_held_up = self._ticks, {}, False
        for thread in threads:
            with suppress(OSError, ValueError):
                state, *fields = (thread / "stat").read_text().rpartition(")")[2].split()
                self._ticks[thread] = int(fields[10]) + int(fields[11])
                is_held_up |= state in "RT"
        if before is None or not is_held_up:
            return elapsed
        spent = sum(ticks - before.get(thread, 0) for thread, ticks in self._ticks.items())
        return min(elapsed, spent / _TICKS)
