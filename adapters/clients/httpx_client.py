"""An httpx Client that follows redirects, on a network backend that dials through the hook."""

from collections.abc import Callable
from typing import Any

from httpx import Client, HTTPTransport

DISTRIBUTION = "httpx"


class _Stream:
    def __init__(self, line: Any) -> None:
        self._line = line

    def read(self, most: int, timeout: object = None) -> Any:
        return self._line.recv(most)

    def write(self, data: bytes, timeout: object = None) -> None:
        self._line.sendall(data)

    def start_tls(self, *_: object, **__: object) -> "_Stream":
        return self

    def get_extra_info(self, name: str) -> None:
        return None

    def close(self) -> None:
        pass


def client(dial: Callable[..., Any]) -> Callable[[str], object]:
    class Backend:
        scheme = ""

        def note_scheme(self, request: Any) -> None:
            self.scheme = request.url.scheme

        def connect_tcp(self, host: str, port: int, **_: object) -> _Stream:
            return _Stream(dial(self.scheme, host, port))

    backend = Backend()
    transport: Any = HTTPTransport(verify=False, trust_env=False)  # no certificate is ever shown
    transport._pool._network_backend = backend
    hooks = {"request": [backend.note_scheme]}
    return Client(
        transport=transport, trust_env=False, follow_redirects=True, event_hooks=hooks
    ).get
