"""rfc3986.uri_reference. It validates only on request, and callers seldom ask."""

from __future__ import annotations

from typing import Any

from rfc3986 import uri_reference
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
    return _components(uri_reference(url))


def join(base: str, url: str) -> dict[str, object]:
    return _components(uri_reference(url).resolve_with(base))


def build(url: str, component: str, value: str) -> str | None:
    try:
        from rfc3986.builder import URIBuilder
    except ImportError:  # before 1.0
        return None
    if not hasattr(URIBuilder, "extend_path"):  # before 1.5
        return None
    builder = URIBuilder.from_uri(url)
    if component == "segment":
        builder = builder.extend_path(value)
    elif component == "query":
        builder = builder.add_query_from({"k": value})
    elif component == "user":
        builder = builder.add_credentials(value, None)
    else:
        builder = builder.add_fragment(value)
    return str(builder.finalize().unsplit())
