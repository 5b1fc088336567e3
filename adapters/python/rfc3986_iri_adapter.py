"""rfc3986.iri_reference, encoded to the URI that would go on the wire."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import quote, urlencode

from rfc3986 import iri_reference
from rfc3986.exceptions import RFC3986Exception

DISTRIBUTION = "rfc3986"
REFUSALS = (RFC3986Exception,)
SETTERS = ("scheme", "path")
_SCHEME = re.compile("[A-Za-z][A-Za-z0-9+.-]*")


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


def build(url: str, component: str, value: str) -> dict[str, object] | None:
    """Through `copy_with`. It checks nothing, so escaping is the caller's job."""
    if re.search("[\ud800-\udfff]", value):
        return None  # the caller could not escape it
    given = iri_reference(url)
    if component == "scheme" and _SCHEME.fullmatch(value):
        text = value
    elif component == "path" and given.authority and value[:1] in "/":
        text = quote(value)
    elif component == "query":
        text = urlencode({"k": value})
    elif component == "fragment":
        text = quote(value, safe="")
    else:
        return None  # nothing replaces one part of the authority or of the path
    return _components(given.copy_with(**{component: text}).encode())
