"""uritools.urisplit, through its raw attributes: the get methods decode."""

from __future__ import annotations

from typing import Any

from uritools import uricompose, urijoin, urisplit

DISTRIBUTION = "uritools"
REFUSALS = (ValueError,)
LEAKS = (UnicodeError,)  # a ValueError, but not meant as a refusal
SETTERS = ("scheme", "password", "host", "port", "path")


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


def join(base: str, url: str) -> str:
    return str(urijoin(base, url))


def build(url: str, component: str, value: str) -> str | None:
    """Through `uricompose`, which takes plain values for all the components at once."""
    if component == "segment" or (component == "user" and ":" in value):
        return None  # it takes a whole path and a whole userinfo
    if "%" in url:
        return None  # the other components would lose the difference between "/" and "%2F"
    parts = urisplit(url)
    names = ("scheme", "userinfo", "host", "port", "path", "query", "fragment")
    fields = {name: getattr(parts, name) for name in names}
    user, colon, password = (parts.userinfo or "").partition(":")
    if component == "user":
        fields["userinfo"] = value + colon + password
    elif component == "password":
        fields["userinfo"] = f"{user}:{value}"
    else:
        fields[component] = {"k": value} if component == "query" else value
    return str(uricompose(**fields))
