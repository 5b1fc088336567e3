"""hyperlink.URL, which keeps components raw. Its DecodedURL decodes and builds."""

from __future__ import annotations

import re
from typing import Any

import hyperlink

DISTRIBUTION = "hyperlink"
REFUSALS = (ValueError,)
LEAKS = (UnicodeError,)  # a ValueError, but not meant as a refusal
TRAITS = ("empty-is-absent", "fills-port")
SETTERS = ("scheme", "password", "host", "port", "path")


def _params(url: Any) -> Any:
    if not hasattr(hyperlink, "DecodedURL"):  # before 18
        return None
    try:
        return hyperlink.DecodedURL(url, lazy=True).query
    except UnicodeError:  # it decodes strictly, which is no fault of the raw URL
        return None


def _components(url: Any) -> dict[str, object]:
    query = "&".join(key if value is None else f"{key}={value}" for key, value in url.query)
    return {
        "scheme": url.scheme or None,
        "userinfo": url.userinfo or None,
        "host": f"[{url.host}]" if ":" in url.host else url.host or None,
        "port": url.port,
        "path": "/".join(("", *url.path) if url.rooted else url.path),
        "query": query or None,
        "fragment": url.fragment or None,
        "params": _params(url),
        "href": url.to_text(True),  # with the password
    }


def parse(url: str) -> dict[str, object]:
    return _components(hyperlink.URL.from_text(url))


def join(base: str, url: str) -> dict[str, object] | None:
    try:
        return _components(hyperlink.URL.from_text(base).click(url))
    except NotImplementedError:  # a scheme with a rootless path
        return None


def _set_plain(url: Any, component: str, value: str) -> Any:
    """On a DecodedURL, which escapes what it is given."""
    if component == "segment":
        return url.child(value)
    if component == "query":
        return url.replace(query=()).set("k", value)
    if component == "fragment":
        return url.replace(fragment=value)
    if component == "path":
        rooted = value.startswith("/")
        return url.replace(path=value[rooted:].split("/") if value else (), rooted=rooted)
    user, *password = url.userinfo  # it sets both at once
    return url.replace(userinfo=(value, *password) if component == "user" else (user, value))


def build(url: str, component: str, value: str) -> dict[str, object] | None:
    given = hyperlink.URL.from_text(url)
    if component == "scheme":
        return _components(given.replace(scheme=value))
    if component == "host":
        is_ipv6 = re.fullmatch(r"\[.*:.*\]", value)
        return _components(given.replace(host=value[1:-1] if is_ipv6 else value))
    if component == "port":
        is_number = value.isascii() and value.isdigit()
        return _components(given.replace(port=int(value))) if is_number else None
    if not hasattr(hyperlink, "DecodedURL"):
        return None
    if component == "segment" and given.fragment:
        return None  # `child` drops it, by design
    try:
        built = _set_plain(hyperlink.DecodedURL(given), component, value)
    except UnicodeDecodeError:  # it decodes the URL strictly, which is no fault of the setter
        return None
    return _components(built.encoded_url)
