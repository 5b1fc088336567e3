"""requests: where it would connect, and what it would ask for. Nothing is sent."""

from __future__ import annotations

from typing import Any
from urllib.parse import urlsplit

from requests import PreparedRequest, RequestException
from requests.adapters import HTTPAdapter
from urllib3.exceptions import LocationValueError

DISTRIBUTION = "requests"
# HTTPAdapter.send turns the second into InvalidURL.
REFUSALS = (RequestException, LocationValueError)
TRAITS = ("empty-is-absent", "fills-port")

_TRANSPORT: Any = HTTPAdapter(pool_maxsize=1)


def _prepared(url: str, params: dict[str, str]) -> Any:
    request = PreparedRequest()
    request.prepare_url(url, params)
    return request


def _pool(request: Any) -> Any:
    """The pool that `send` would use. A pool opens no socket until it is given a request."""
    for name in ("get_connection_with_tls_context", "_get_connection"):  # from 2.32.2; 2.32.0
        if hasattr(_TRANSPORT, name):
            return getattr(_TRANSPORT, name)(request, True)
    return _TRANSPORT.get_connection(request.url)


def parse(url: str) -> dict[str, object] | None:
    request = _prepared(url, {})
    if not request.url.lower().startswith(("http://", "https://")):
        return None  # other schemes pass unread, for a transport that the caller mounts
    pool = _pool(request)
    parts = urlsplit(request.url)  # as requests itself finds the credentials
    userinfo, at, _ = parts.netloc.rpartition("@")
    path, _, query = request.path_url.partition("?")
    host = pool.host
    return {
        "scheme": pool.scheme,
        "userinfo": userinfo if at else None,
        "host": f"[{host}]" if ":" in host and not host.startswith("[") else host,
        "port": pool.port,
        "path": path,
        "query": query or None,
        "fragment": parts.fragment or None,
        "href": request.url,
    }


def build(url: str, component: str, value: str) -> str | None:
    if component != "query" or "?" in url or not url.lower().startswith(("http:", "https:")):
        return None  # its `params` only add to a query, and only for these schemes
    return str(_prepared(url, {"k": value}).url)
