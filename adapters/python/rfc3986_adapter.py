"""rfc3986.uri_reference. It validates only on request, and callers seldom ask."""

from __future__ import annotations

from typing import Any
from urllib.parse import unquote_to_bytes

from rfc3986 import uri_reference
from rfc3986.exceptions import InvalidPort, RFC3986Exception

DISTRIBUTION = "rfc3986"
REFUSALS = (RFC3986Exception,)
SETTERS = ("scheme", "password", "host", "port", "path")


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


def _add(builder: Any, component: str, value: str) -> Any:
    if component == "segment":
        return builder.extend_path(value) if hasattr(builder, "extend_path") else None  # from 1.5
    if component == "query":
        return builder.add_query_from({"k": value})
    if component in ("user", "password"):  # it sets both at once, from plain values
        user, *password = map(unquote_to_bytes, (builder.userinfo or "").split(":", 1))
        if component == "password":
            return builder.add_credentials(user, value)
        return builder.add_credentials(value, password[0] if password else None)
    if component == "port":
        try:
            return builder.add_port(value)
        except ValueError as error:  # here, unlike in parsing, this is how it refuses
            raise InvalidPort(value) from error
    return getattr(builder, f"add_{component}")(value)


def build(url: str, component: str, value: str) -> dict[str, object] | None:
    try:
        from rfc3986.builder import URIBuilder
    except ImportError:  # before 1.0
        return None
    if not hasattr(URIBuilder, "from_uri"):  # as in the early releases of 1.x
        return None
    builder = _add(URIBuilder.from_uri(url), component, value)
    return None if builder is None else _components(builder.finalize())
