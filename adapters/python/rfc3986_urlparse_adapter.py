"""rfc3986.urlparse. Where uri_reference finds a bad authority, this splits it leniently."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import quote, urlencode

from rfc3986 import urlparse
from rfc3986.exceptions import RFC3986Exception

DISTRIBUTION = "rfc3986"
REFUSALS = (RFC3986Exception,)
SETTERS = ("scheme", "password", "host", "port", "path")
# A record checks nothing, and these have no escapes: its caller must give valid text.
_SYNTAX = {
    "scheme": re.compile("[A-Za-z][A-Za-z0-9+.-]*"),
    "host": re.compile(r"[\w.-]+|\[[0-9A-Fa-f:.]+\]"),
    "port": re.compile("[0-9]{1,5}"),
}


def _components(parts: Any) -> dict[str, object]:
    return {
        "scheme": parts.scheme,
        "userinfo": parts.userinfo,
        "host": parts.host,
        "port": parts.port,
        "path": parts.path or "",
        "query": parts.query,
        "fragment": parts.fragment,
        "href": parts.geturl(),
    }


def parse(url: str) -> dict[str, object]:
    return _components(urlparse(url))


def _fields(parts: Any, component: str, value: str) -> dict[str, Any] | None:
    if re.search("[\ud800-\udfff]", value):
        return None  # the caller could not escape it
    if component == "query":
        return {"query": urlencode({"k": value})}
    if component == "fragment":
        return {"fragment": quote(value, safe="")}
    if component == "segment" or not parts.host:
        return None
    if component in _SYNTAX:
        if not _SYNTAX[component].fullmatch(value):
            return None
        return {component: int(value) if component == "port" else value}
    if component == "path":
        return {"path": quote(value)} if value[:1] in "/" else None
    user, colon, password = (parts.userinfo or "").partition(":")
    escaped = quote(value, safe="")
    return {"userinfo": escaped + colon + password if component == "user" else f"{user}:{escaped}"}


def build(url: str, component: str, value: str) -> dict[str, object] | None:
    parts = urlparse(url)
    fields = _fields(parts, component, value)
    return None if fields is None else _components(parts.copy_with(**fields))
