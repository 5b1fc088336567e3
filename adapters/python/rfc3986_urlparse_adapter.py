"""rfc3986.urlparse. Where uri_reference finds a bad authority, this splits it leniently."""

from __future__ import annotations

from rfc3986 import urlparse
from rfc3986.exceptions import RFC3986Exception

DISTRIBUTION = "rfc3986"
REFUSALS = (RFC3986Exception,)


def parse(url: str) -> dict[str, object]:
    parts = urlparse(url)
    return {
        "scheme": parts.scheme,
        "userinfo": parts.userinfo,
        "host": parts.host,
        "port": parts.port,
        "path": parts.path or "",
        "query": parts.query,
        "fragment": parts.fragment,
        "href": parts.geturl(),
    }
