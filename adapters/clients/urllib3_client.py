"""urllib3's PoolManager, whose pools get connections that dial through the hook."""

from collections.abc import Callable
from typing import Any

from urllib3 import HTTPConnectionPool, HTTPSConnectionPool, PoolManager, Retry

DISTRIBUTION = "urllib3"


def hook_pools(manager: Any, dial: Callable[..., Any]) -> None:
    def hooked(pool: Any) -> type:
        def connect(self: Any) -> None:
            # `host` has lost any final dot, and create_connection would take off the brackets.
            host = self._dns_host.strip("[]") if self._dns_host[:1] == "[" else self._dns_host
            self.sock, self.is_verified = dial(pool.scheme, host, self.port), True

        connection = type("Connection", (pool.ConnectionCls,), {"connect": connect})
        return type(pool.__name__, (pool,), {"ConnectionCls": connection})

    manager.pool_classes_by_scheme = {
        pool.scheme: hooked(pool) for pool in (HTTPConnectionPool, HTTPSConnectionPool)
    }


def client(dial: Callable[..., Any]) -> Callable[[str], object]:
    manager = PoolManager()
    hook_pools(manager, dial)
    only_redirects = Retry(connect=0, read=0, other=0)
    return lambda url: manager.request("GET", url, retries=only_redirects)
