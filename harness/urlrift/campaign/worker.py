"""A worker process: opens the panel, then runs each task that it is sent."""

import gc
import mmap
import pickle
import socket
import sys
import traceback
from collections.abc import MutableSequence
from typing import cast

from urlrift.campaign.bench import Bench
from urlrift.errors import UsageError


def main(channel_fd: int, pulse_fd: int) -> None:
    channel = socket.socket(fileno=channel_fd).makefile("rwb")
    pulse = cast(MutableSequence[int], memoryview(mmap.mmap(pulse_fd, 8)).cast("q"))
    bench = None
    gc.set_threshold(50_000, 20, 100)  # the caches are large, and hold no cycles
    while True:
        try:
            function, argument = pickle.load(channel)
        except EOFError:
            break
        try:
            if bench is None:
                bench = Bench(argument, pulse)
                reply = (True, bench.panel.info)
            else:
                reply = (True, function(bench, argument))
        except UsageError as error:
            reply = (False, error)  # type: ignore[assignment]
        except Exception:
            reply = (False, RuntimeError(f"in a worker:\n{traceback.format_exc()}"))  # type: ignore[assignment]
        channel.write(pickle.dumps(reply))
        channel.flush()
    if bench:
        bench.panel.close()


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
