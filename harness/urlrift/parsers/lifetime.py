"""Child processes that cannot outlive the process that started them."""

import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


def start(
    command: Sequence[str], orphan_signal: int = signal.SIGKILL, **options: Any
) -> "subprocess.Popen[bytes]":
    """Start a child in its own process group, so that Ctrl-C reaches urlrift alone.

    On Linux the child gets `orphan_signal` when this process dies, even by `kill -9`. Elsewhere
    it ends when it finds its pipe closed.
    """
    parent = os.getpid()

    def follow_parent() -> None:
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
