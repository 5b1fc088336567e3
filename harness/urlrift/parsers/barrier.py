"""Shows, each time a client starts, that it cannot connect. Repro scripts carry a copy.

urlrift listens on a loopback port and tells the child. Before it reads any URL, the child tries
that port with a plain socket, as a client would if its hook failed. Then the client itself is given
the port's URL. It runs only if its hook reports that port and the listener has heard nothing.
"""

import select
import socket
from collections.abc import Callable

from urlrift.model import Case, Reading

CANARY_VARIABLE = "URLRIFT_CANARY_PORT"


class Canary:
    def __init__(self) -> None:
        self._listener = socket.socket()
        self._listener.bind(("127.0.0.1", 0))
        self._listener.listen()
        self._port = str(self._listener.getsockname()[1])
        self.environment = {CANARY_VARIABLE: self._port}

    def _expect_silence(self) -> None:
        poll = select.poll()
        poll.register(self._listener, select.POLLIN)
        if poll.poll(0):
            raise OSError("its barrier does not hold: it reached urlrift's own listener")

    def prove(self, read: Callable[[Case], Reading]) -> None:
        """For a child that has sent its handshake. Raises OSError if it must not be used."""
        self._expect_silence()
        try:
            readings = [read(Case(f"{one}://127.0.0.1:{self._port}/")) for one in ("http", "https")]
        finally:
            self._expect_silence()
        for reading in readings:
            if (reading.host, reading.port) != ("127.0.0.1", self._port) or not reading.path:
                raise OSError(f"its hook does not see an ordinary request: {reading.error}")

    def close(self) -> None:
        self._listener.close()
