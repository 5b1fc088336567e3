"""A case exactly as it is written: split at its delimiters, with nothing refused or repaired.

This is the yardstick that does not depend on the panel. Where two parsers differ, at least one
of them has departed from it.
"""

import re
from urllib.parse import quote

from urlrift.model import Build, Case, Reading
from urlrift.reference import rfc3986
from urlrift.reference.whatwg import parse_form

_PARTS = re.compile(r"(?:([^:/?#]+):)?(?://([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?", re.DOTALL)
_NONE: frozenset[str] = frozenset()
BUILD_KEY = "k"  # the query key under which builders put their value


def split_authority(authority: str) -> tuple[str | None, str, str | None]:
    """Userinfo up to the last `@`; the port from the first colon after any `]`."""
    userinfo, at, rest = authority.rpartition("@")
    colon = rest.find(":", rest.rfind("]") + 1)
    if colon < 0 or ("[" in rest and "]" not in rest):
        return userinfo if at else None, rest, None
    return userinfo if at else None, rest[:colon], rest[colon + 1 :]


def components_as_written(url: str) -> tuple[str | None, ...]:
    match = _PARTS.match(url)
    assert match  # every part is optional
    scheme, authority, path, query, fragment = match.groups()
    userinfo, host, port = (None, None, None) if authority is None else split_authority(authority)
    return scheme, userinfo, host, port, path, query, fragment


def split(url: str) -> rfc3986.Reference:
    return tuple.__new__(rfc3986.Reference, components_as_written(url))


def _built(url: rfc3986.Reference, build: Build) -> rfc3986.Reference:
    if build.component in ("scheme", "host", "port"):
        return url._replace(**{build.component: build.value})
    if build.component == "path":
        path = build.value.replace("?", "%3F").replace("#", "%23")
        needs_slash = url.host is not None and path[:1] not in "/"  # or it would run into the host
        return url._replace(path="/" * needs_slash + path)
    value = quote(build.value, safe="", errors="surrogatepass")
    user, colon, password = (url.userinfo or "").partition(":")
    if build.component == "password":
        return url._replace(userinfo=f"{user}:{value}")
    if build.component == "segment":
        return url._replace(path=f"{url.path.rstrip('/')}/{value.replace('.', '%2E')}")
    if build.component == "query":
        return url._replace(query=f"{BUILD_KEY}={value}")
    if build.component == "user":
        return url._replace(userinfo=value + colon + password)
    return url._replace(fragment=value)


def as_written(case: Case) -> Reading:
    url = split(case.input)
    if case.build:
        url = _built(url, case.build)
    elif case.base is not None:
        url = rfc3986.transform(split(case.base), url)
    params = tuple(parse_form(url.query)) if url.query else ()
    return tuple.__new__(Reading, ("ok", *url, params, None, None, None, _NONE, _NONE, None))
