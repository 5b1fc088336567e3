"""rfc3987.parse. It splits the authority only where the package regex is installed."""

from __future__ import annotations

import rfc3987

DISTRIBUTION = "rfc3987"
REFUSALS = (ValueError,)


def parse(url: str) -> dict[str, object]:
    parts = rfc3987.parse(url, rule="IRI_reference")
    return {
        "scheme": parts["scheme"],
        "userinfo": parts["iuserinfo"],
        "host": parts["ihost"],
        "port": parts["port"],
        "path": parts["path"],
        "query": parts["query"],
        "fragment": parts["fragment"],
        "href": rfc3987.compose(**parts),
    }


def join(base: str, url: str) -> str:
    return str(rfc3987.resolve(base, url))
