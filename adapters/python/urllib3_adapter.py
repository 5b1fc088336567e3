"""urllib3.util.parse_url. It takes input without a scheme for an authority."""

from __future__ import annotations

from urllib3.exceptions import LocationParseError
from urllib3.util import parse_url

DISTRIBUTION = "urllib3"
REFUSALS = (LocationParseError,)


def parse(url: str) -> dict[str, object]:
    parts = parse_url(url)
    return {
        "scheme": parts.scheme,
        "userinfo": parts.auth,
        "host": parts.host,
        "port": parts.port,
        "path": parts.path or "",
        "query": parts.query,
        "fragment": parts.fragment,
        "href": parts.url,
    }
