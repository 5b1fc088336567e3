"""ada_url.URL, the WHATWG parser of Node."""

from __future__ import annotations

import re
from typing import Any

import ada_url

DISTRIBUTION = "ada-url"
REFUSALS = (ValueError,)
LEAKS = (UnicodeError,)  # a ValueError, but not meant as a refusal
SETTERS = ("scheme", "password", "host", "port", "path")
_ATTRIBUTES = {
    "scheme": "protocol",
    "user": "username",
    "password": "password",
    "host": "hostname",
    "port": "port",
    "path": "pathname",
    "fragment": "hash",
}
# The standard's setters take URL text. That is the plain value, unless it holds one of these.
_NOT_PLAIN = {"user": "%", "password": "%", "fragment": "^#|[%\t\n\r]"}


def _params(search: str) -> Any:
    if not hasattr(ada_url, "URLSearchParams"):  # as in the first releases
        return None
    try:
        return list(ada_url.URLSearchParams(search).items())
    except UnicodeError:  # the binding decodes strictly, which is no fault of the raw URL
        return None


def _components(url: Any) -> dict[str, object]:
    href, password, search = url.href, url.password, url.search
    rest, hash_mark, _ = href.partition("#")  # only href shows an empty query or fragment
    return {
        "scheme": url.protocol[:-1],
        "userinfo": f"{url.username}:{password}" if password else url.username or None,
        "host": url.hostname or None,
        "port": url.port or None,
        "path": url.pathname,
        "query": search[1:] if "?" in rest else None,
        "fragment": url.hash[1:] if hash_mark else None,
        "params": _params(search),
        "href": href,
    }


def parse(url: str) -> dict[str, object]:
    return _components(ada_url.URL(url))


def join(base: str, url: str) -> dict[str, object]:
    return _components(ada_url.URL(url, base))


def build(url: str, component: str, value: str) -> dict[str, object] | None:
    if component == "segment" or (component == "query" and not hasattr(ada_url, "URLSearchParams")):
        return None
    if component in _NOT_PLAIN and re.search(_NOT_PLAIN[component], value):
        return None
    built = ada_url.URL(url)
    if component == "query":
        params = ada_url.URLSearchParams("")
        params.set("k", value)
        built.search = str(params)
    else:
        setattr(built, _ATTRIBUTES[component], value)
    return _components(built)
