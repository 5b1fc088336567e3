"""hyperlink.URL, which keeps components raw. Its DecodedURL decodes and builds."""

from __future__ import annotations

from typing import Any

import hyperlink

DISTRIBUTION = "hyperlink"
REFUSALS = (ValueError,)
LEAKS = (UnicodeError,)  # a ValueError, but not meant as a refusal
TRAITS = ("empty-is-absent", "fills-port")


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


def build(url: str, component: str, value: str) -> str | None:
    if not hasattr(hyperlink, "DecodedURL"):
        return None
    built = hyperlink.DecodedURL.from_text(url)
    if component == "segment":
        built = built.child(value)
    elif component == "query":
        built = built.set("k", value)
    elif component == "user":
        built = built.replace(userinfo=(value,))
    else:
        built = built.replace(fragment=value)
    return built.to_text(True)
