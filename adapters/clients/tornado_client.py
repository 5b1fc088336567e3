"""Tornado's simple HTTP client, whose TCP client dials through the hook."""

import asyncio
from collections.abc import Callable
from typing import Any

from tornado.iostream import BaseIOStream
from tornado.simple_httpclient import SimpleAsyncHTTPClient

DISTRIBUTION = "tornado"


class _Stream(BaseIOStream):
    """It has no descriptor to wait on, as the whole response is there from the start."""

    def __init__(self, line: Any) -> None:
        super().__init__(read_chunk_size=len(line.response))
        self._line, self._unread = line, line.response

    def write_to_fd(self, data: memoryview) -> int:
        self._line.sendall(data)
        return len(data)

    def read_from_fd(self, buffer: bytearray | memoryview) -> int:
        data, self._unread = self._unread[: len(buffer)], self._unread[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)

    def close_fd(self) -> None:
        pass

    def _add_io_state(self, state: int) -> None:
        pass


def client(dial: Callable[..., Any]) -> Callable[[str], object]:
    class Dialler:
        async def connect(self, host: str, port: int, **named: Any) -> _Stream:
            return _Stream(dial("http" if named["ssl_options"] is None else "https", host, port))

    async def start() -> Any:
        return SimpleAsyncHTTPClient(force_instance=True)

    async def fetch(url: str) -> None:
        await http.fetch(url)

    loop = asyncio.new_event_loop()
    http = loop.run_until_complete(start())
    http.tcp_client = Dialler()
    return lambda url: loop.run_until_complete(fetch(url))
