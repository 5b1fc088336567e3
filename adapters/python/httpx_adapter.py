"""httpx.URL, through its raw accessors: the plain ones decode."""

from __future__ import annotations

import re
from typing import Any

from httpx import URL, InvalidURL

DISTRIBUTION = "httpx"
REFUSALS = (InvalidURL,)
SETTERS = ("scheme", "password", "host", "port", "path")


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


def build(url: str, component: str, value: str) -> dict[str, object] | None:
    argument: object = value
    if component == "segment" or (component == "fragment" and re.search(r"[%\0-\x1f\x7f]", value)):
        return None  # its path and fragment arguments take URL text, not a plain value
    if component == "query":
        if not hasattr(URL, "copy_set_param"):  # before 0.18
            return None
        component, argument = "params", {"k": value}
    elif component == "user":
        component = "username"
    elif component == "host" and re.fullmatch(r"\[.*:.*\]", value):
        argument = value[1:-1]
    elif component == "port":
        if not (value.isascii() and value.isdigit()):
            return None
        argument = int(value)
    return _components(URL(url).copy_with(**{component: argument}))
