"""Raw HTTP to our own servers. Every HTTP client would rewrite the target."""

import re
import select
import socket
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from http.client import HTTPException, HTTPResponse
from typing import NamedTuple

from urlrift.chain.stack.headers import Headers
from urlrift.chain.stack.network import Network
from urlrift.chain.stack.server import Server

TIMEOUT = 10
_LONGEST_BODY = 1 << 22


class Reply(NamedTuple):
    status: int | None = None
    body: bytes = b""
    echo: str | None = None  # the header X-Path


class Request(NamedTuple):
    target: bytes
    method: str = "GET"
    headers: Headers = (("Host", "localhost"),)

    def __bytes__(self) -> bytes:
        framing = [("Content-Length", "0")] * (self.method not in ("GET", "HEAD", "OPTIONS"))
        lines = "".join(f"{name}: {value}\r\n" for name, value in (*self.headers, *framing))
        rest = f" HTTP/1.1\r\n{lines}\r\n".encode(errors="surrogateescape")
        return f"{self.method} ".encode() + self.target + rest


class Forwarded(NamedTuple):
    upstream: int
    target: bytes
    whole: bytes  # with its headers


def _readable(sockets: Sequence[socket.socket], wait: bool = True) -> list[socket.socket]:
    """A matrix holds more descriptors than `select` takes."""
    poll = select.poll()
    for one in sockets:
        poll.register(one, select.POLLIN)
    ready = dict(poll.poll(None if wait else 0))
    return [one for one in sockets if one.fileno() in ready]


class Client:
    def __init__(self, server: Server, door: int = 0) -> None:
        self._server, self._door = server, door
        self._connection: socket.socket | None = None

    def send(self, request: Request, timeout: float = TIMEOUT) -> Reply:
        if self._connection and _readable([self._connection], wait=False):
            self.close()  # the server has hung up
        reused = self._connection is not None
        try:
            return self._exchange(request, timeout)
        except (OSError, HTTPException) as error:
            self.close()
            stale = reused and isinstance(error, ConnectionError)
            return self.send(request, timeout) if stale else Reply()

    def _exchange(self, request: Request, timeout: float) -> Reply:
        connection = self._connection = self._connection or self._server.connect(
            timeout, self._door
        )
        connection.settimeout(timeout)
        with suppress(ConnectionError):  # a server may refuse before it has read everything
            connection.sendall(bytes(request))
        with HTTPResponse(connection, method=request.method) as response:
            response.begin()
            body, whole, deadline = b"", False, time.monotonic() + timeout
            with suppress(OSError, HTTPException):
                while not whole and len(body) < _LONGEST_BODY and time.monotonic() < deadline:
                    body += (chunk := response.read1(1 << 18))
                    whole = not chunk
            if response.will_close or not whole:
                self.close()
            return Reply(response.status, body, response.getheader("X-Path"))

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None


class Tap:
    """Passes bytes unchanged from a proxy to the next server, and keeps the last request.

    It has a port for each of the proxy's upstreams. Only here is a request seen that the app's
    server refuses before any code of the app runs.
    """

    def __init__(
        self, network: Network, upstreams: int, connect: Callable[[float], socket.socket]
    ) -> None:
        self._connect = connect
        self._last = (0, bytearray())
        self._listeners = [network.listener() for _ in range(upstreams)]
        self.ports: list[int] = [one.getsockname()[1] for one in self._listeners]
        self._closing, self._close = socket.socketpair()
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()

    def take(self) -> Forwarded | None:
        """What was forwarded since the last call."""
        (upstream, request), self._last = self._last, (0, bytearray())
        found = re.match(rb"[A-Z-]+ (.*?)(?: HTTP/1\.\d)?\r?(?:\n|\Z)", whole := bytes(request))
        return Forwarded(upstream, found[1], whole) if found else None

    def _accept(self) -> None:
        with suppress(OSError):
            while self._closing not in (ready := _readable([*self._listeners, self._closing])):
                arguments = ready[0].accept()[0], self._listeners.index(ready[0])
                threading.Thread(target=self._relay, args=arguments, daemon=True).start()

    def _relay(self, front: socket.socket, upstream: int) -> None:
        request, answered = bytearray(), True
        with suppress(OSError), front, self._connect(TIMEOUT) as back:
            front.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                source = _readable([back, front])[0]
                if not (data := source.recv(1 << 18)):
                    return
                if source is back:
                    answered = True
                    front.sendall(data)
                    continue
                if answered and re.match(rb"[A-Z-]+ ", data):
                    request, answered = bytearray(), False
                    self._last = upstream, request
                request += data
                with suppress(ConnectionError):  # its refusal may still be there to read
                    back.sendall(data)

    def close(self) -> None:
        self._close.send(b".")
        self._thread.join()
        for one in (*self._listeners, self._closing, self._close):
            one.close()
