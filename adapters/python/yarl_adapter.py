"""yarl.URL, through its raw accessors: the plain ones decode."""

from __future__ import annotations

import re

from yarl import URL

DISTRIBUTION = "yarl"
REFUSALS = (ValueError,)
LEAKS = (UnicodeError,)  # a ValueError, but not meant as a refusal
TRAITS = ("empty-is-absent", "fills-port")
_IPV6 = re.compile(r"[0-9a-f:.]{0,45}(::|(:[0-9a-f]{1,4}){6})[0-9a-f:.]{0,45}(%.*)?", re.I | re.S)


def _components(url: URL) -> dict[str, object]:
    host, user, password = url.raw_host, url.raw_user, url.raw_password
    query = url.raw_query_string
    return {
        "scheme": url.scheme or None,
        "userinfo": user if password is None else f"{user or ''}:{password}",
        "host": f"[{host}]" if host and ":" in host and _IPV6.fullmatch(host) else host,
        "port": url.port,  # as callers read it; explicit_port hides mistakes in the default
        "path": url.raw_path,
        "query": query or None,
        "fragment": url.raw_fragment or None,
        "params": list(url.query.items()) if query else (),
        "href": str(url),
    }


def parse(url: str) -> dict[str, object]:
    return _components(URL(url))


def join(base: str, url: str) -> dict[str, object]:
    return _components(URL(base).join(URL(url)))


def build(url: str, component: str, value: str) -> str:
    if component == "segment":
        return str(URL(url) / value)
    if component == "query":
        return str(URL(url).with_query({"k": value}))
    if component == "user":
        return str(URL(url).with_user(value))
    return str(URL(url).with_fragment(value))
