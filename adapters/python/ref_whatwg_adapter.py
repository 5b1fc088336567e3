"""The project's parser for the WHATWG URL Standard."""

import re

from urlrift.reference import whatwg

VERSION = whatwg.REVISION
REFUSALS = (whatwg.Failure,)
SETTERS = ("scheme", "password", "host", "port", "path")
_ATTRIBUTES = {
    "scheme": "protocol",
    "user": "username",
    "password": "password",
    "host": "hostname",
    "port": "port",
    "path": "pathname",
    "query": "search",
    "fragment": "hash",
}
# The standard's setters take URL text. That is the plain value, unless it holds one of these.
_NOT_PLAIN = {"user": "%", "password": "%", "fragment": "^#|[%\t\n\r]"}


def _components(url: whatwg.URL) -> dict[str, object]:
    return {
        "scheme": url.scheme,
        "userinfo": f"{url.username}:{url.password}" if url.password else url.username or None,
        "host": url.host,
        "port": url.port,
        "path": url.pathname,
        "query": url.query,
        "fragment": url.fragment,
        "params": whatwg.parse_form(url.query) if url.query else (),
        "href": url.href,
    }


def parse(url: str) -> dict[str, object]:
    return _components(whatwg.parse(url))


def join(base: str, url: str) -> dict[str, object]:
    return _components(whatwg.parse(url, base))


def build(url: str, component: str, value: str) -> dict[str, object] | None:
    if component == "segment":
        return None
    if component in _NOT_PLAIN and re.search(_NOT_PLAIN[component], value):
        return None
    if component in ("query", *_NOT_PLAIN) and re.search("[\ud800-\udfff]", value):
        return None  # its API takes scalar values, so this one would never reach the setter
    if component == "query":
        value = whatwg.serialize_form([("k", value)])
    return _components(whatwg.set_attribute(whatwg.parse(url), _ATTRIBUTES[component], value))
