"""The pipes to one child process: JSON Lines each way, with a deadline on every answer."""

import json
import os
import select
import subprocess
import time
from contextlib import suppress

from urlrift.model import Json
from urlrift.parsers import lifetime

_LONGEST_REPLY = 1 << 28
_TICK_MILLISECONDS = 100


class Lost(Exception):
    """The child gave no usable reply. The arguments are the outcome and the reason."""


class Conversation:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin and process.stdout
        self.process = process
        self._sink, self._source = process.stdin.fileno(), process.stdout.fileno()
        os.set_blocking(self._sink, False)
        self._poll = select.poll()
        self._poll.register(self._source, select.POLLIN)
        self._unsent, self._unread = memoryview(b""), bytearray()

    def send(self, line: bytes) -> None:
        """Never waits. What the pipe cannot take now goes while the answer is awaited."""
        self._unsent = memoryview(line)
        self._write()
        if self._unsent:
            self._poll.register(self._sink, select.POLLOUT)

    def receive(self, key: str, patience: float) -> Json:
        """The next message that has `key`. Other lines are a library's chatter."""
        stopwatch = None
        while patience > 0 and len(self._unread) < _LONGEST_REPLY:
            before = time.monotonic()
            events = self._poll.poll(_TICK_MILLISECONDS)
            # A suspended run must not wake up to find every deadline passed.
            elapsed = min(time.monotonic() - before, 0.2)
            if not events:
                stopwatch = stopwatch or lifetime.Stopwatch(self.process.pid, with_descendants=True)
                elapsed = stopwatch.charge(elapsed)
            patience -= elapsed
            for pipe, _ in events:
                if pipe == self._sink:
                    self._write()
                    if not self._unsent:
                        self._poll.unregister(self._sink)
                elif message := self._read(key):
                    return message
        raise Lost("hang", "Timeout: no answer before the deadline")

    def hang_up(self) -> None:
        """A child ends by itself when its input does."""
        assert self.process.stdin
        with suppress(BrokenPipeError):
            self.process.stdin.close()

    def _write(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._sink, self._unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:  # the next read shows what became of it
            self._unsent = memoryview(b"")

    def _read(self, key: str) -> Json | None:
        chunk = os.read(self._source, 1 << 16)
        if not chunk:
            raise Lost("died", "")
        self._unread += chunk
        if b"\n" not in chunk:
            return None
        *lines, self._unread = self._unread.split(b"\n")
        for line in lines:
            try:
                message = json.loads(line.decode(errors="surrogateescape"))
            except (ValueError, RecursionError):
                continue
            if isinstance(message, dict) and key in message:
                return message
        return None
