"""yarl.URL, through its raw accessors: the plain ones decode."""

from __future__ import annotations

import inspect
import re

from yarl import URL

DISTRIBUTION = "yarl"
REFUSALS = (ValueError,)
LEAKS = (UnicodeError,)  # a ValueError, but not meant as a refusal
TRAITS = ("empty-is-absent", "fills-port")
SETTERS = ("scheme", "password", "host", "port", "path")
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


def _set(url: URL, component: str, value: str) -> URL | None:
    has_tail = url.raw_query_string or url.raw_fragment  # which a new path drops, by design
    if component == "segment":
        return None if has_tail else url / value
    if component == "path":
        if not has_tail:
            return url.with_path(value)
        can_keep = "keep_query" in inspect.signature(URL.with_path).parameters  # from 1.18
        return url.with_path(value, keep_query=True, keep_fragment=True) if can_keep else None
    if component == "query":
        return url.with_query({"k": value})
    if component == "host":
        return url.with_host(value[1:-1] if re.fullmatch(r"\[.*:.*\]", value) else value)
    if component == "port":
        return url.with_port(int(value)) if value.isascii() and value.isdigit() else None
    built: URL = getattr(url, f"with_{component}")(value)
    return built


def build(url: str, component: str, value: str) -> dict[str, object] | None:
    built = _set(URL(url), component, value)
    return None if built is None else _components(built)
