"""Finds a URL's components in what the user's code returns. Standard library only: see serve.py."""

from __future__ import annotations

import builtins
import re
from collections.abc import Mapping
from typing import Any

COMPONENTS = ("scheme", "userinfo", "host", "port", "path", "query", "fragment")
# The usual attribute names for each field of a user's result, in order of preference.
ALIASES = {
    "scheme": ("scheme",),
    "userinfo": ("userinfo", "auth"),
    "user": ("raw_user", "username", "user"),
    "password": ("raw_password", "password"),
    "host": ("raw_host", "hostname", "host"),
    "port": ("port",),
    "path": ("raw_path", "path", "pathname"),
    "query": ("raw_query_string", "query"),
    "fragment": ("raw_fragment", "fragment"),
    "href": ("href", "url", "geturl"),
}
_IPV6 = re.compile(r"[0-9a-f:.]{0,45}(::|(:[0-9a-f]{1,4}){6})[0-9a-f:.]{0,45}(%.*)?", re.I | re.S)
_OTHER_NAMES = {name for names in ALIASES.values() for name in names} - {*COMPONENTS, "href"}


def _field(result: Any, name: str) -> Any:
    """A field under any of its usual names; `...` if the result has none."""
    for alias in ALIASES[name]:
        is_mapping = isinstance(result, Mapping)
        value = result.get(alias, ...) if is_mapping else getattr(result, alias, ...)
        if value is not ...:
            value = value() if callable(value) else value
            if name == "query" and isinstance(value, Mapping):
                continue  # decoded already, so the query as it was written is not there
            if isinstance(value, bytes):
                return value.decode("utf-8", "surrogateescape")
            return None if value is None else str(value)
    return ...


def is_refusal(error: BaseException) -> bool:
    """In the user's code: any ValueError, and any exception that a library defines itself."""
    is_built_in = getattr(builtins, type(error).__name__, None) is type(error)
    return isinstance(error, ValueError) or (isinstance(error, Exception) and not is_built_in)


def _fields(result: Any) -> dict[str, Any]:
    """An accessor may refuse on its own, as the port of `urlsplit` does."""
    found: dict[str, Any] = {}
    for name in ALIASES:
        try:
            if (value := _field(result, name)) is not ...:
                found[name] = value
        except Exception as error:
            if name == "href" or not is_refusal(error):
                raise
            component = name if name in COMPONENTS else "userinfo"
            found[component] = None
            found.setdefault("refused", []).append(component)
    return found


def _is_bare_address(host: Any) -> bool:
    return isinstance(host, str) and ":" in host and bool(_IPV6.fullmatch(host))


def components_of(result: Any, may_be_empty: bool = False) -> dict[str, Any]:
    """The fields that a user's mapping or object has."""
    found = _fields(result)
    if not (found or (may_be_empty and isinstance(result, Mapping))):
        raise TypeError(f"the result, a {type(result).__name__}, has no URL component")
    if "userinfo" not in found and ("user" in found or "password" in found):
        user, password = found.get("user"), found.get("password")
        found["userinfo"] = f"{user or ''}:{password}" if password else user
    if _is_bare_address(host := found.get("host")):
        found["host"] = f"[{host}]"
    if isinstance(result, Mapping) and result.get("params") is not None:
        found["params"] = [(str(k), None if v is None else str(v)) for k, v in result["params"]]
    return found


def is_canonical(result: Any) -> bool:
    """Whether it is a mapping that uses the names of a reading, and none of the others."""
    return isinstance(result, Mapping) and _OTHER_NAMES.isdisjoint(result)


def adapter_components(result: Any) -> Any:
    """What an adapter returns, under the names of a reading. The reader judges anything else."""
    if is_canonical(result):
        host = result.get("host")
        return {**result, "host": f"[{host}]"} if _is_bare_address(host) else result
    if result is None or not _fields(result):
        return result
    found = components_of(result)
    if isinstance(result, Mapping) and result.get("refused"):
        found["refused"] = result["refused"]
    return found
