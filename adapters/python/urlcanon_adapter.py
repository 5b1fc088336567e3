"""urlcanon.parse_url, the splitter of web archives. It refuses nothing, and changes nothing."""

from __future__ import annotations

import re

from urlcanon import parse_url

DISTRIBUTION = "urlcanon"
REFUSALS = ()


def parse(url: str) -> dict[str, object] | None:
    if re.search("[\ud800-\udfff]", url):
        return None  # it works on bytes, and this has no UTF-8
    parts = parse_url(url)
    return {
        "scheme": parts.scheme.decode() or None,
        "userinfo": parts.userinfo.decode() if parts.at_sign else None,
        "host": parts.host.decode() if parts.host or parts.slashes else None,
        "port": parts.port.decode() if parts.colon_before_port else None,
        "path": parts.path.decode(),
        "query": parts.query.decode() if parts.question_mark else None,
        "fragment": parts.fragment.decode() if parts.hash_sign else None,
        "href": str(parts),
    }
