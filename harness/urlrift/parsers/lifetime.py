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


class Stopwatch:
    """The time that a child spends on its own account: computing or asleep, but not held up.

    A child that is ready to run on a busy machine, or is stopped, is charged only its CPU time.
    Without /proc, all time counts.
    """

    def __init__(self, pid: int) -> None:
        self._stat = Path(f"/proc/{pid}/stat")
        self._cpu: float | None = None

    def charge(self, elapsed: float) -> float:
        try:
            state, *fields = self._stat.read_text().rpartition(")")[2].split()
        except OSError:
            return elapsed
        before, self._cpu = self._cpu, (int(fields[10]) + int(fields[11])) / _TICKS
        is_held_up = state in "RT" and before is not None
        return min(elapsed, self._cpu - (before or 0)) if is_held_up else elapsed
