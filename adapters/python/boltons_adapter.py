"""boltons.urlutils.URL. Its attributes decode, so components come from the parser that it calls."""

from __future__ import annotations

import re
import socket
from typing import Any

from boltons.urlutils import URL, URLParseError, parse_url

DISTRIBUTION = "boltons"
REFUSALS = (URLParseError,)
SETTERS = ("scheme", "password", "host", "port", "path")
# It checks no attribute, and these have no escapes: its caller must give valid text.
_SYNTAX = {
    "scheme": "[A-Za-z][A-Za-z0-9+.-]*",
    "host": r"[\w.-]+|\[[0-9A-Fa-f:.]+\]",
    "port": "[0-9]{1,5}",
}


def _written(url: Any) -> str | None:
    """In the form for the network. Its default form is for people, and leaves spaces bare."""
    try:
        return str(url.to_text(full_quote=True))
    except UnicodeError:  # IDNA refuses the host, which is no fault of the split
        return None


def parse(url: str) -> dict[str, object]:
    raw, whole = parse_url(url), URL(url)
    user, password = raw["username"], raw["password"]
    return {
        "scheme": raw["scheme"],
        "userinfo": f"{user}:{password}" if password else user,
        "host": f"[{raw['host']}]" if raw["family"] == socket.AF_INET6 else raw["host"] or None,
        "port": raw["port"],
        "path": raw["path"],
        "query": raw["query"],
        "fragment": raw["fragment"],
        "params": whole.query_params.items(multi=True),
        "href": _written(whole),
    }


def join(base: str, url: str) -> str:
    return str(URL(base).navigate(url).to_text(full_quote=True))


def build(url: str, component: str, value: str) -> str | None:
    built = URL(url)
    is_valid = re.fullmatch(_SYNTAX.get(component, "(?s).*"), value)
    if not (is_valid and (built.host or component in ("query", "fragment"))):
        return None
    if component == "query":
        built.query_params.clear()
        built.query_params["k"] = value
    elif component == "segment":
        *folders, last = built.path_parts
        built.path_parts = (*(built.path_parts if last or not folders else folders), value)
    elif component == "host":
        built.family = socket.AF_INET6 if value.startswith("[") else None
        built.host = value.strip("[]")
    elif component == "port":
        built.port = int(value)
    else:
        setattr(built, "username" if component == "user" else component, value)
    return str(built.to_text(full_quote=True))
