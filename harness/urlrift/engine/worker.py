"""A worker process: opens the panel, then runs each task that it is sent."""

import gc
import mmap
import os
import pickle
import socket
import sys
from collections.abc import MutableSequence
from contextlib import suppress
from typing import cast

from urlrift.engine.bench import Bench
from urlrift.errors import UsageError, internal_error
from urlrift.parsers.panel import seal_for


def main(channel_fd: int, pulse_fd: int) -> None:
    channel = socket.socket(fileno=channel_fd).makefile("rwb")
    pulse = cast(MutableSequence[int], memoryview(mmap.mmap(pulse_fd, 8)).cast("q"))
    bench = None
    gc.set_threshold(30_000, 100, 1000)  # the caches are large, and hold no cycles
    while True:
        try:
            function, argument = pickle.load(channel)
        except (EOFError, OSError):
            break
        reply: object
        try:
            if bench is None:
                seal_for(argument.specs)
                bench = Bench(argument, pulse)
                reply = bench.panel.info
            else:
                reply = function(bench, argument)
        except UsageError as error:
            reply = error
        except Exception as error:
            reply = UsageError(internal_error(error))
        notices = bench.panel.notices if bench else []
        with suppress(OSError):  # the coordinator has hung up, as the next read will show
            channel.write(pickle.dumps((reply, notices)))
            channel.flush()
        notices.clear()
    if bench:
        bench.panel.close()


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
    os._exit(0)  # freeing the caches one by one would keep the coordinator waiting
