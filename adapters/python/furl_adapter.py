"""furl. It keeps no raw components: all but the host are read as it writes them."""

from __future__ import annotations

from typing import Any

from furl import furl

DISTRIBUTION = "furl"
REFUSALS = (ValueError,)
LEAKS = (UnicodeError,)  # a ValueError, but not meant as a refusal
TRAITS = ("empty-is-absent", "fills-port")
SETTERS = ("scheme", "password", "host", "port", "path")


def _components(url: Any) -> dict[str, object]:
    userinfo, at, _ = (url.netloc or "").rpartition("@")
    return {
        "scheme": url.scheme,
        "userinfo": userinfo if at else None,
        "host": url.host,  # .url and .netloc can name another one
        "port": url.port,
        "path": str(url.path),
        "query": str(url.query) or None,
        "fragment": str(url.fragment) or None,
        "params": url.args.allitems(),
        "href": url.url,
    }


def parse(url: str) -> dict[str, object]:
    return _components(furl(url))


def join(base: str, url: str) -> dict[str, object]:
    return _components(furl(base).join(url))


def build(url: str, component: str, value: str) -> dict[str, object] | None:
    built = furl(url)
    if component == "segment":
        built.path.add([value])
    elif component == "query":
        built.args.clear()
        built.args["k"] = value
    elif component == "fragment" and ("%" in value or "=" in value):
        return None  # its setter takes URL text, and reads that as a path and a query
    else:
        setattr(built, "username" if component == "user" else component, value)
    return _components(built)
