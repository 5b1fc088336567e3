"""Raw HTTP to our own servers. Every HTTP client would rewrite the target."""

import re
import select
import socket
import threading
import time
from contextlib import suppress
from http.client import HTTPException, HTTPResponse
from typing import NamedTuple

from urlrift.chain.stack.server import HOST, Server

TIMEOUT = 10
_LONGEST_BODY = 1 << 22


class Reply(NamedTuple):
    status: int | None = None
    body: bytes = b""
    echo: str | None = None  # the header X-Path


class Client:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._connection: socket.socket | None = None

    def get(self, target: bytes, timeout: float = TIMEOUT) -> Reply:
        if self._connection and select.select([self._connection], [], [], 0)[0]:
            self.close()  # the server has hung up
        reused = self._connection is not None
        try:
            return self._exchange(target, timeout)
        except (OSError, HTTPException) as error:
            self.close()
            stale = reused and isinstance(error, ConnectionError)
            return self.get(target, timeout) if stale else Reply()

    def _exchange(self, target: bytes, timeout: float) -> Reply:
        connection = self._connection = self._connection or self._server.connect(timeout)
        connection.settimeout(timeout)
        with suppress(ConnectionError):  # a server may refuse before it has read everything
            connection.sendall(b"GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n" % target)
        with HTTPResponse(connection) as response:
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
    """Passes bytes unchanged between the proxy and the app, and keeps the last request.

    Only here is a request seen that the app's server refuses before any code of the app runs.
    """

    def __init__(self, app: Server) -> None:
        self._app = app
        self._request = bytearray()
        self._listener = socket.create_server((HOST, 0))
        self.port: int = self._listener.getsockname()[1]
        self._closing, self._close = socket.socketpair()
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()

    def take(self) -> bytes | None:
        """The target forwarded since the last call."""
        request, self._request = self._request, bytearray()
        found = re.match(rb"GET (.*?)(?: HTTP/1\.\d)?\r?(?:\n|\Z)", bytes(request))
        return found[1] if found else None

    def _accept(self) -> None:
        with self._listener, self._closing, suppress(OSError):
            while self._closing not in select.select([self._listener, self._closing], [], [])[0]:
                front = self._listener.accept()[0]
                threading.Thread(target=self._relay, args=(front,), daemon=True).start()

    def _relay(self, front: socket.socket) -> None:
        request, answered = bytearray(), True
        with suppress(OSError), front, self._app.connect(TIMEOUT) as back:
            front.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                source = select.select([back, front], [], [])[0][0]
                if not (data := source.recv(1 << 18)):
                    return
                if source is back:
                    answered = True
                    front.sendall(data)
                    continue
                if answered and data.startswith(b"GET "):
                    request = self._request = bytearray()
                    answered = False
                request += data
                with suppress(ConnectionError):  # its refusal may still be there to read
                    back.sendall(data)

    def close(self) -> None:
        with self._close:
            self._close.send(b".")
            self._thread.join()
