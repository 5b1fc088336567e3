"""rfc3986.iri_reference, encoded to the URI that would go on the wire."""

from __future__ import annotations

from typing import Any

from rfc3986 import iri_reference
from rfc3986.exceptions import RFC3986Exception

DISTRIBUTION = "rfc3986"
REFUSALS = (RFC3986Exception,)


def _components(uri: Any) -> dict[str, object]:
    return {
        "scheme": uri.scheme,
        "userinfo": uri.userinfo,
        "host": uri.host,
        "port": uri.port,
        "path": uri.path or "",
        "query": uri.query,
        "fragment": uri.fragment,
        "href": uri.unsplit(),
    }


def parse(url: str) -> dict[str, object]:
    return _components(iri_reference(url).encode())


def join(base: str, url: str) -> dict[str, object]:
    # Encoded first: an IRIReference inherits resolve_with, but lacks a method that it calls.
    return _components(iri_reference(url).encode().resolve_with(iri_reference(base).encode()))
