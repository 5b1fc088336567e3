"""An aiohttp ClientSession, whose resolver passes names on and whose connector uses the hook."""

import asyncio
import socket
from collections.abc import Callable
from typing import Any

from aiohttp import ClientSession, DummyCookieJar, TCPConnector
from aiohttp.abc import AbstractResolver

DISTRIBUTION = "aiohttp"


class _Echo(AbstractResolver):
    async def resolve(self, host: str, port: int = 0, family: int = socket.AF_INET) -> list[Any]:
        return [{"hostname": host, "host": host, "port": port, "family": 0, "proto": 0, "flags": 0}]

    async def close(self) -> None:
        pass


class _Transport(asyncio.Transport):
    def __init__(self, line: Any, protocol: Any) -> None:
        super().__init__()
        self._line, self._protocol, self._is_closing = line, protocol, False
        protocol.connection_made(self)

    def write(self, data: Any) -> None:
        self._line.sendall(data)
        asyncio.get_running_loop().call_soon(self._protocol.data_received, self._line.response)

    def is_closing(self) -> bool:
        return self._is_closing

    def close(self) -> None:
        if not self._is_closing:
            self._is_closing = True
            asyncio.get_running_loop().call_soon(self._protocol.connection_lost, None)

    abort = close


def client(dial: Callable[..., Any]) -> Callable[[str], object]:
    class Connector(TCPConnector):
        async def _wrap_create_connection(self, *given: Any, **named: Any) -> Any:
            host, port, *_ = named["addr_infos"][0][4]
            line, protocol = dial(named["req"].url.scheme or "http", host, port), given[0]()
            return _Transport(line, protocol), protocol

    async def start() -> ClientSession:
        connector = Connector(resolver=_Echo(), use_dns_cache=False)
        return ClientSession(connector=connector, cookie_jar=DummyCookieJar(), trust_env=False)

    async def fetch(url: str) -> None:
        (await session.get(url)).close()

    loop = asyncio.new_event_loop()
    session = loop.run_until_complete(start())
    return lambda url: loop.run_until_complete(fetch(url))
