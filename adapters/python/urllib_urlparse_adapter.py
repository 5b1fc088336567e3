"""urllib.parse.urlparse. Unlike urlsplit, it moves `;x` out of the last segment of the path."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urljoin, urlparse

DISTRIBUTION = "python"
REFUSALS = (ValueError,)
LEAKS = (UnicodeError,)  # a ValueError, but not meant as a refusal
TRAITS = ("empty-is-absent",)
SETTERS = ("scheme", "path")
_SCHEME = re.compile("[A-Za-z][A-Za-z0-9+.-]*")
_IPV6 = re.compile(r"[0-9a-f:.]{0,45}(::|(:[0-9a-f]{1,4}){6})[0-9a-f:.]{0,45}(%.*)?", re.I | re.S)


def _components(parts: Any) -> dict[str, object]:
    host, password = parts.hostname, parts.password
    try:
        port, refused = parts.port, None
    except ValueError:  # a caller that reads only the host never meets this
        port, refused = None, ["port"]
    return {
        "scheme": parts.scheme or None,
        "userinfo": parts.username if password is None else f"{parts.username}:{password}",
        "host": f"[{host}]" if host and ":" in host and _IPV6.fullmatch(host) else host,
        "port": port,
        "path": parts.path,
        "query": parts.query or None,
        "fragment": parts.fragment or None,
        "params": parse_qsl(parts.query, keep_blank_values=True) if parts.query else (),
        "href": parts.geturl(),
        "refused": refused,
    }


def parse(url: str) -> dict[str, object]:
    return _components(urlparse(url))


def join(base: str, url: str) -> str:
    return urljoin(base, url)


def build(url: str, component: str, value: str) -> dict[str, object] | None:
    """Through `_replace`. It checks nothing, so escaping is the caller's job."""
    parts = urlparse(url)
    if component == "scheme" and _SCHEME.fullmatch(value):
        return _components(parts._replace(scheme=value))
    if component == "path":
        return _components(parts._replace(path=quote(value), params=""))
    if component == "query":
        return _components(parts._replace(query=urlencode({"k": value})))
    if component == "fragment":
        return _components(parts._replace(fragment=quote(value, safe="")))
    return None  # nothing replaces one part of the netloc or of the path
