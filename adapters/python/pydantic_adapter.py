"""pydantic.AnyUrl, as a model validates it: a regular expression in 1.x, Rust's url crate since."""

from __future__ import annotations

import re
from typing import Any

import pydantic

DISTRIBUTION = "pydantic"
REFUSALS = (pydantic.ValidationError,)

_IS_FIRST = str(pydantic.VERSION).startswith(("0.", "1."))
TRAITS = ("empty-is-absent",) if _IS_FIRST else ("fills-port",)
SETTERS = ("scheme", "password", "host", "port", "path")

_MODEL: Any = pydantic.create_model("Model", url=(pydantic.AnyUrl, ...))
# Its builder takes URL text. That is the plain value, unless it holds one of these.
_NOT_PLAIN = {
    "user": r"[%:@/?#\\\s\ud800-\udfff]",
    "password": r"[%@/?#\\\s\ud800-\udfff]",
    "query": r"[%&+#\0- \ud800-\udfff]",
    "fragment": r"[%\0- \ud800-\udfff]",
}


def _validated(url: str) -> Any:
    return _MODEL(url=url).url


def _components(parts: Any) -> dict[str, object]:
    user, password = parts.user if _IS_FIRST else parts.username, parts.password
    return {
        "scheme": parts.scheme,
        "userinfo": user if password is None else f"{user or ''}:{password}",
        "host": parts.host,
        "port": parts.port,
        "path": parts.path or "",
        "query": parts.query,
        "fragment": parts.fragment,
        "params": None if _IS_FIRST else parts.query_params(),
        "href": str(parts),
    }


def parse(url: str) -> dict[str, object]:
    return _components(_validated(url))


def build(url: str, component: str, value: str) -> dict[str, object] | str | None:
    """Through `AnyUrl.build`, which takes all the components at once."""
    if component == "segment" or re.search(_NOT_PLAIN.get(component, "(?!)"), value):
        return None
    if component == "port" and not (value.isascii() and value.isdigit() and len(value) < 6):
        return None
    parts = _validated(url)
    if not parts.host:  # which it requires
        return None
    user = "user" if _IS_FIRST else "username"
    names = ("scheme", user, "password", "host", "port", "path", "query", "fragment")
    fields = {name: getattr(parts, name) for name in names}
    fields[user if component == "user" else component] = value
    if component == "query":
        fields["query"] = f"k={value}"
    if _IS_FIRST:  # it gives a string, and writes no slash before the path
        is_rooted = (fields["path"] or "/").startswith("/")
        return str(pydantic.AnyUrl.build(**fields)) if is_rooted else None
    if component == "port":
        if int(value) > 0xFFFF:  # its port is a 16-bit number
            return None
        fields["port"] = int(value)
    elif not re.match(
        r"[^/]*//[^/?#]*:\d+([/?#]|$)", str(parts)
    ):  # a default that its accessor filled in
        fields["port"] = None
    # It writes the slash before the path itself.
    fields["path"] = re.sub("^/", "", fields["path"]) if fields["path"] else None
    return _components(pydantic.AnyUrl.build(**fields))
