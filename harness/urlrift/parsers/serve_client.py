"""Serves a Python HTTP client behind the seal, with a line that leads nowhere for its socket."""

import contextlib
import io
import logging
import os
import socket
import sys
import warnings
from types import SimpleNamespace
from typing import Any

from urlrift.parsers.barrier import CANARY_VARIABLE
from urlrift.parsers.importing import import_target
from urlrift.parsers.seal import seal
from urlrift.parsers.serve import answer

_RESPONSE = b"HTTP/1.1 %b\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"


class Refusal(Exception):
    pass


class _Heard(Exception):
    """Ends the client's work early, once its last request is known."""


def _as_libc_gets(host: str, port: int) -> tuple[str, int]:
    """What `socket` would hand on. A numeric lookup asks nobody, and cuts the port to 16 bits."""
    name = host.encode("idna").partition(b"\0")[0]
    if name.startswith(b"["):
        raise Refusal("it hands the resolver an address in brackets")
    asked = "127.0.0.1" if name != b"*" else name  # with a port, glibc takes `*` for loopback
    found = socket.getaddrinfo(asked, port, socket.AF_INET, flags=socket.AI_NUMERICHOST)[0][4]
    return name.decode() if name != b"*" else str(found[0]), int(found[1])


class Line:
    """Stands in for one connection. With a `location` it answers with a redirect."""

    def __init__(self, scheme: str, host: str, port: int, location: str | None) -> None:
        if scheme not in ("http", "https"):
            raise Refusal("only HTTP and HTTPS are allowed")
        self._scheme, (self._host, self._port) = scheme, _as_libc_gets(host, port)
        self._sent, self._is_last = b"", location is None
        head = "200 OK" if location is None else f"302 Found\r\nLocation: {location}"
        self.response = _RESPONSE % head.encode()
        self._unread = io.BytesIO(self.response)

    def sendall(self, data: Any) -> None:
        self._sent += bytes(data)

    def makefile(self, *_: object) -> io.BytesIO:
        if self._is_last:
            raise _Heard
        return self._unread

    def recv(self, most: int) -> bytes:
        return self.makefile().read(most)

    def settimeout(self, seconds: object) -> None:
        pass

    def close(self) -> None:
        pass

    def report(self) -> dict[str, Any]:
        request_line = self._sent.partition(b"\r\n")[0].decode(errors="surrogateescape")
        return {
            "scheme": self._scheme,
            "host": self._host,
            "port": self._port,
            "path": request_line,
        }


def _adapted(module: Any) -> Any:
    lines: list[Line] = []
    locations: list[str] = []

    def dial(scheme: str, host: str, port: int) -> Line:
        lines.append(Line(scheme, host, port, locations.pop() if locations else None))
        return lines[-1]

    def visit(url: str, *location: str) -> dict[str, Any]:
        lines[:], locations[:] = (), location
        try:
            fetch(url)
        except Exception:
            if len(lines) <= len(location):  # else it has dialled, whatever it does next
                raise
        if len(lines) <= len(location):
            raise Refusal("it does not follow the redirect")
        return lines[-1].report()

    fetch = module.client(dial)
    return SimpleNamespace(
        parse=visit, join=visit, REFUSALS=(Exception,), DISTRIBUTION=module.DISTRIBUTION
    )


def serve_client(target: str, packages: str = "") -> None:
    """`packages` is a folder that holds a pinned release."""
    seal()
    if packages:
        sys.path.insert(0, packages)
    warnings.simplefilter("ignore")
    logging.disable()
    with contextlib.suppress(OSError):
        socket.create_connection(("127.0.0.1", int(os.environ[CANARY_VARIABLE])), 1).close()
    answer(target, lambda: _adapted(import_target(target)))


if __name__ == "__main__":
    serve_client(*sys.argv[1:])
