"""urllib.parse.urlparse. Unlike urlsplit, it moves `;x` out of the last segment of the path."""

from __future__ import annotations

import re
from urllib.parse import parse_qsl, urljoin, urlparse

DISTRIBUTION = "python"
REFUSALS = (ValueError,)
LEAKS = (UnicodeError,)  # a ValueError, but not meant as a refusal
TRAITS = ("empty-is-absent",)
_IPV6 = re.compile(r"[0-9a-f:.]{0,45}(::|(:[0-9a-f]{1,4}){6})[0-9a-f:.]{0,45}(%.*)?", re.I | re.S)


def parse(url: str) -> dict[str, object]:
    parts = urlparse(url)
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


def join(base: str, url: str) -> dict[str, object]:
    return parse(urljoin(base, url))
