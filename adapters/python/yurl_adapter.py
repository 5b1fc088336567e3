"""yurl.URL, which refuses nothing: validation is a call of its own."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import quote, urlencode

from yurl import URL

DISTRIBUTION = "yurl"
REFUSALS = ()
TRAITS = ("empty-is-absent",)
SETTERS = ("scheme", "password", "host", "port", "path")
# A record checks nothing, and these have no escapes: its caller must give valid text.
_SYNTAX = {
    "scheme": "[A-Za-z][A-Za-z0-9+.-]*",
    "host": r"[\w.-]+|\[[0-9A-Fa-f:.]+\]",
    "port": "[0-9]{1,5}",
}


def _components(url: Any) -> dict[str, object]:
    return {
        "scheme": url.scheme or None,
        "userinfo": url.userinfo or None,
        "host": url.host or None,
        "port": url.port or None,
        "path": url.path,
        "query": url.query or None,
        "fragment": url.fragment or None,
        "href": str(url),
    }


def parse(url: str) -> dict[str, object]:
    return _components(URL(url))


def join(base: str, url: str) -> dict[str, object]:
    return _components(URL(base) + URL(url))


def build(url: str, component: str, value: str) -> dict[str, object] | None:
    """Through `replace`, which leaves escaping to its caller."""
    given = URL(url)
    if component == "segment" or re.search("[\ud800-\udfff]", value):
        return None
    if component == "query":
        return _components(given.replace(query=urlencode({"k": value})))
    if component == "fragment":
        return _components(given.replace(fragment=quote(value, safe="")))
    if not (given.host and re.fullmatch(_SYNTAX.get(component, "(?s).*"), value)):
        return None
    if component in ("user", "password"):
        user, colon, password = given.userinfo.partition(":")
        escaped = quote(value, safe="")
        userinfo = escaped + colon + password if component == "user" else f"{user}:{escaped}"
        return _components(given.replace(userinfo=userinfo))
    return _components(given.replace(**{component: quote(value) if component == "path" else value}))
