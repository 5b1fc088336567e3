"""What a chain is made of, and what it saw."""

from typing import NamedTuple

PROXIES = ("nginx", "nginx-uri", "haproxy", "caddy", "apache", "none")
APPS = ("flask", "django", "starlette", "aiohttp", "express")

Pairs = tuple[tuple[str, str], ...]


class Pair(NamedTuple):
    proxy: str  # one of PROXIES, or PROGRAM:FILE for a user's template
    app: str  # one of APPS, MODULE:APP or FILE.py:APP
    deny: str | None = None
    exact: bool = False  # the rule and the route are for that path alone


class Observation(NamedTuple):
    """Each hop's view of one target. Undecodable bytes are surrogate escapes."""

    status: int | None = None  # None if the connection ended without an answer
    refused_by: str | None = None  # "proxy" (nothing was forwarded) or "app"
    denied: bool = False  # the deny rule matched
    proxy_path: str | None = None  # what the proxy matched on
    forwarded: str | None = None  # the target as the app's server received it
    app_path: str | None = None  # what the framework routed on
    params: Pairs | None = None
    single: Pairs | None = None  # for each name, what the ordinary lookup gives
    handler_ran: bool = False
