"""httpx.URL, through its raw accessors: the plain ones decode."""

from __future__ import annotations

from typing import Any

from httpx import URL, InvalidURL

DISTRIBUTION = "httpx"
REFUSALS = (InvalidURL,)


def _components(url: Any) -> dict[str, object]:
    href = str(url)
    _, hash_mark, fragment = href.partition("#")  # no accessor has the raw fragment
    host = url.raw_host.decode() if hasattr(URL, "raw_host") else url.host  # before 0.18
    path, question_mark, query = url.raw_path.decode().partition("?")
    return {
        "scheme": url.scheme or None,
        "userinfo": url.userinfo.decode() or None,
        "host": f"[{host}]" if ":" in host and not host.startswith("[") else host or None,
        "port": url.port,
        "path": path,  # never empty, as in .path
        "query": query if question_mark else None,
        "fragment": fragment if hash_mark else None,
        "params": url.params.multi_items() if hasattr(URL, "params") else None,
        "href": href,
    }


def parse(url: str) -> dict[str, object]:
    return _components(URL(url))


def join(base: str, url: str) -> dict[str, object]:
    return _components(URL(base).join(url))


def build(url: str, component: str, value: str) -> str | None:
    if component == "query" and hasattr(URL, "copy_set_param"):
        return str(URL(url).copy_set_param("k", value))
    if component == "user":
        return str(URL(url).copy_with(username=value))
    return None  # its path and fragment arguments take URL text, not a plain value
