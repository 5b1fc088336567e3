"""httptools.parse_url, with which Uvicorn and Sanic split a request's target."""

from __future__ import annotations

import re

from httptools import HttpParserInvalidURLError, parse_url

DISTRIBUTION = "httptools"
REFUSALS = (HttpParserInvalidURLError,)
TRAITS = ("empty-is-absent", "request-target")
_IPV6 = re.compile(r"[0-9a-f:.]{0,45}(::|(:[0-9a-f]{1,4}){6})[0-9a-f:.]{0,45}(%.*)?", re.I | re.S)


def _text(value: bytes | None) -> str | None:
    return None if value is None else value.decode(errors="surrogateescape")


def parse(url: str) -> dict[str, object] | None:
    if re.search("[\ud800-\udfff]", url):
        return None  # it takes bytes, and this has no UTF-8
    parts = parse_url(url.encode())
    host = _text(parts.host)
    return {
        "scheme": _text(parts.schema),
        "userinfo": _text(parts.userinfo),
        "host": f"[{host}]" if host and ":" in host and _IPV6.fullmatch(host) else host,
        "port": parts.port,
        "path": _text(parts.path) or "",
        "query": _text(parts.query),
        "fragment": _text(parts.fragment),
    }
