"""sqlalchemy.engine.make_url, for a database's URL. It has no raw accessors and no fragment."""

from __future__ import annotations

import re
from typing import Any

from sqlalchemy.engine.url import make_url
from sqlalchemy.exc import ArgumentError

DISTRIBUTION = "sqlalchemy"
REFUSALS = (ArgumentError, ValueError)  # the second for a port that is no number
LEAKS = (UnicodeError,)  # a ValueError, but not meant as a refusal
TRAITS = ("empty-is-absent", "no-query", "no-fragment")
SETTERS = ("scheme", "password", "host", "port", "path")
_FIELDS = {"scheme": "drivername", "user": "username", "path": "database"}
# `set` checks only types, and these have no escapes: its caller must give valid text.
_SYNTAX = {
    "scheme": "[A-Za-z][A-Za-z0-9+]*",
    "host": r"[\w.-]+|\[[0-9A-Fa-f.]*:[0-9A-Fa-f:.]+\]",
    "port": "[0-9]{1,5}",
    "path": "(?s)/.*",
}
_IPV6 = re.compile(r"[0-9a-f:.]{0,45}(::|(:[0-9a-f]{1,4}){6})[0-9a-f:.]{0,45}(%.*)?", re.I | re.S)


def _params(query: Any) -> list[tuple[str, str]] | None:
    """None where the mapping has forgotten the order, as it groups the values of one name."""
    pairs = [(k, one) for k, v in query.items() for one in ([v] if isinstance(v, str) else v)]
    return None if len(pairs) > len(query) > 1 else pairs


def _components(url: Any) -> dict[str, object]:
    user, password, host = url.username, url.password, url.host
    return {
        "scheme": url.drivername,
        "userinfo": user if password is None else f"{user or ''}:{password}",
        "host": f"[{host}]" if host and ":" in host and _IPV6.fullmatch(host) else host,
        "port": url.port,
        "path": "" if url.database is None else f"/{url.database}",
        "params": _params(url.query),
        "href": url.render_as_string(hide_password=False),
    }


def parse(url: str) -> dict[str, object] | None:
    """A database's URL has no fragment. Only in a password or a user does it expect a `#`."""
    return None if "#" in url.rpartition("@")[2] else _components(make_url(url))


def build(url: str, component: str, value: str) -> str | None:
    if component in ("segment", "query", "fragment") or "#" in url:
        return None
    if not re.fullmatch(_SYNTAX.get(component, "(?s).*"), value):
        return None
    forms = {"host": value.strip("[]"), "path": value[1:]}
    given: Any = int(value) if component == "port" else forms.get(component, value)
    field = {_FIELDS.get(component, component): given}
    return make_url(url).set(**field).render_as_string(hide_password=False)
