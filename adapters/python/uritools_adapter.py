"""uritools.urisplit, through its raw attributes: the get methods decode."""

from __future__ import annotations

from typing import Any

from uritools import uricompose, urijoin, urisplit

DISTRIBUTION = "uritools"
REFUSALS = (ValueError,)
LEAKS = (UnicodeError,)  # a ValueError, but not meant as a refusal


def _params(parts: Any) -> Any:
    try:
        return parts.getquerylist()
    except UnicodeError:  # it decodes strictly, which is no fault of the raw URL
        return None


def parse(url: str) -> dict[str, object]:
    parts = urisplit(url)
    return {
        "scheme": parts.scheme,
        "userinfo": parts.userinfo,
        "host": parts.host,
        "port": parts.port,
        "path": parts.path,
        "query": parts.query,
        "fragment": parts.fragment,
        "params": _params(parts),
        "href": parts.geturi(),
    }


def join(base: str, url: str) -> dict[str, object]:
    return parse(urijoin(base, url))


def build(url: str, component: str, value: str) -> str | None:
    if component not in ("query", "fragment"):
        return None  # it takes a whole path or userinfo, not one segment or a user
    parts = urisplit(url)
    query = {"k": value} if component == "query" else parts.getquery()
    fragment = value if component == "fragment" else parts.getfragment()
    return str(uricompose(parts.scheme, parts.authority, parts.getpath(), query, fragment))
