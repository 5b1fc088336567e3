"""urllib3.util.parse_url. It takes input without a scheme for an authority."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import quote, urlencode

from urllib3.exceptions import LocationParseError
from urllib3.util import Url, parse_url

DISTRIBUTION = "urllib3"
REFUSALS = (LocationParseError,)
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
        "userinfo": parts.auth,
        "host": parts.host,
        "port": parts.port,
        "path": parts.path or "",
        "query": parts.query,
        "fragment": parts.fragment,
        "href": parts.url,
    }


def parse(url: str) -> dict[str, object]:
    return _components(parse_url(url))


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
        return {"path": quote(value)}
    user, colon, password = (parts.auth or "").partition(":")
    escaped = quote(value, safe="")
    return {"auth": escaped + colon + password if component == "user" else f"{user}:{escaped}"}


def build(url: str, component: str, value: str) -> dict[str, object] | None:
    parts = parse_url(url)
    fields = _fields(parts, component, value)
    # Through the constructor, which `_replace` would skip.
    return None if fields is None else _components(Url(**{**parts._asdict(), **fields}))
