"""upa_url.URL, a WHATWG parser in C++."""

from __future__ import annotations

import re
from typing import Any

from upa_url import URL

DISTRIBUTION = "upa-url"
REFUSALS = (RuntimeError,)
TRAITS = ("empty-is-absent",)
SETTERS = ("scheme", "password", "host", "port", "path")
_ATTRIBUTES = {"scheme": "protocol", "user": "username", "host": "hostname", "path": "pathname"}
# The standard's setters take URL text. That is the plain value, unless it holds one of these.
_NOT_PLAIN = {"user": "%", "password": "%", "fragment": "^#|[%\t\n\r]"}
_SURROGATE = re.compile("[\ud800-\udfff]")  # its binding takes only text that has a UTF-8 form


def _components(url: Any) -> dict[str, object]:
    return {
        "scheme": url.protocol[:-1],
        "userinfo": f"{url.username}:{url.password}" if url.password else url.username or None,
        "host": url.hostname or None,
        "port": url.port or None,
        "path": url.pathname,
        "query": url.search[1:] or None,
        "fragment": url.hash[1:] or None,
        "params": list(url.searchParams),
        "href": url.href,
    }


def parse(url: str) -> dict[str, object] | None:
    return None if _SURROGATE.search(url) else _components(URL(url))


def join(base: str, url: str) -> dict[str, object] | None:
    return None if _SURROGATE.search(base + url) else _components(URL(url, base))


def build(url: str, component: str, value: str) -> dict[str, object] | None:
    is_plain = not re.search(_NOT_PLAIN.get(component, "(?!)"), value)
    if component == "segment" or not is_plain or _SURROGATE.search(url + value):
        return None
    built = URL(url)
    if component == "query":
        built.search = ""
        built.searchParams.set("k", value)
    elif component == "fragment":
        built.hash = value
    else:
        setattr(built, _ATTRIBUTES.get(component, component), value)
    return _components(built)
