"""ada_url.URL, the WHATWG parser of Node."""

from __future__ import annotations

from typing import Any

import ada_url

DISTRIBUTION = "ada-url"
REFUSALS = (ValueError,)
LEAKS = (UnicodeError,)  # a ValueError, but not meant as a refusal


def _params(search: str) -> Any:
    if not hasattr(ada_url, "URLSearchParams"):  # as in the first releases
        return None
    try:
        return list(ada_url.URLSearchParams(search).items())
    except UnicodeError:  # the binding decodes strictly, which is no fault of the raw URL
        return None


def _components(url: Any) -> dict[str, object]:
    href, password, search = url.href, url.password, url.search
    rest, hash_mark, _ = href.partition("#")  # only href shows an empty query or fragment
    return {
        "scheme": url.protocol[:-1],
        "userinfo": f"{url.username}:{password}" if password else url.username or None,
        "host": url.hostname or None,
        "port": url.port or None,
        "path": url.pathname,
        "query": search[1:] if "?" in rest else None,
        "fragment": url.hash[1:] if hash_mark else None,
        "params": _params(search),
        "href": href,
    }


def parse(url: str) -> dict[str, object]:
    return _components(ada_url.URL(url))


def join(base: str, url: str) -> dict[str, object]:
    return _components(ada_url.URL(url, base))


def build(url: str, component: str, value: str) -> str | None:
    if component != "query" or not hasattr(ada_url, "URLSearchParams"):
        return None  # the standard's setters take URL text, not a plain value
    built = ada_url.URL(url)
    params = ada_url.URLSearchParams(built.search)
    params.set("k", value)
    built.search = str(params)
    return str(built.href)
