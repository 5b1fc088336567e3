"""Turns whatever a Python adapter does into a reading. Standard library only: see serve.py."""

from __future__ import annotations

import traceback
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Callable  # noqa: UP035 - older interpreters run this file

from urlrift.parsers.components import COMPONENTS, is_refusal

_NONE: frozenset[str] = frozenset()


def describe(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}"[:300]
    except BaseException:  # the parser's own `__str__` ran
        return type(error).__name__


_NO_PAIRS = ()


class WrongType(Exception):
    """An adapter broke its contract. That is a crash, whatever it counts as a refusal."""


def _text(value: Any, name: str) -> str | None:
    """A subclass may compare, hash or pickle in its own way, so only its characters are taken."""
    if value is None or type(value) is str:
        return value
    if issubclass(type(value), str):
        return str.__str__(value)
    raise WrongType(f"{name} must be a string or None, not {type(value).__name__}")


def _port(port: Any) -> str | None:
    is_number = issubclass(type(port), int) and type(port) is not bool
    return int.__repr__(port) if is_number else _text(port, "port")


def _pair(pair: Any) -> tuple[Any, Any]:
    if not isinstance(pair, (tuple, list)) or len(pair) != 2 or pair[0] is None:
        raise WrongType("params must be pairs of a name and a value")
    return _text(pair[0], "a name in params"), _text(pair[1], "a value in params")


def _pairs(params: Any) -> tuple[tuple[Any, Any], ...]:
    if type(params) is not list and not hasattr(params, "__iter__"):
        raise WrongType(f"params must be pairs, not {type(params).__name__}")
    pairs = tuple(params)
    for pair in pairs:
        if not (type(pair) is tuple and len(pair) == 2 and type(pair[0]) is type(pair[1]) is str):
            return tuple(map(_pair, pairs))
    return pairs


def _refused(names: Any) -> frozenset[str]:
    if not isinstance(names, (tuple, list)) or not all(name in COMPONENTS for name in names):
        raise WrongType("refused must be a list of components")
    return frozenset(name for name in COMPONENTS if name in names)


def _exceptions(adapter: Any, name: str) -> tuple[type[BaseException], ...]:
    found = getattr(adapter, name, ())
    kinds = tuple(found) if isinstance(found, (tuple, list, set, frozenset)) else (found,)
    if not all(isinstance(kind, type) and issubclass(kind, BaseException) for kind in kinds):
        raise WrongType(f"{name} must be a tuple of exception classes")
    return kinds


def traits_of(adapter: Any) -> list[str] | None:
    """None if they are not a collection of strings."""
    traits = getattr(adapter, "TRAITS", ())
    if isinstance(traits, (tuple, list, set, frozenset)) and all(type(t) is str for t in traits):
        return list(traits)
    return None


def _failed(outcome: str, error: str | None) -> tuple[Any, ...]:
    return (outcome, *(None,) * 9, error, None, _NONE, _NONE, None)


# Made beforehand, since there may be no memory for it when it is needed.
_OUT_OF_MEMORY = _failed("crash", "MemoryError: the parser ran out of memory")
_NO_OPERATION = _failed("abstain", "its API has no such operation")
_FIRST_SETTERS = ("segment", "query", "user", "fragment")
_NEWER_SETTERS = {
    "scheme": "https",
    "password": "p",
    "host": "b.example",
    "port": "81",
    "path": "/y",
}


def _known_setters(adapter: Any) -> set[str]:
    """An adapter that raises on any other component abstains: it may never have heard of it.

    It knows a newer one that it lists in SETTERS, or sets to a plain value. If it knows any, it
    also knows one on which it gets as far as its library, and crashes there.
    """
    works, breaks = set(), set()
    for component, value in _NEWER_SETTERS.items():
        try:
            if adapter.build("http://u:q@a.example/x", component, value) is not None:
                works.add(component)
        except Exception as error:
            file = traceback.extract_tb(error.__traceback__)[-1].filename
            if not is_refusal(error) and file != getattr(adapter, "FILE", file):
                breaks.add(component)
    return works | breaks if works else works


def reader(adapter: Any, record: Any = tuple) -> Callable[[str, str | None, Any], tuple[Any, ...]]:
    """A function from input, base and build to the fields of a reading, in their order.

    `record` makes the inner reading of a build from its fields. Whatever the adapter does,
    the function raises nothing and returns only plain types.
    """
    parse = adapter.parse
    join, build = getattr(adapter, "join", None), getattr(adapter, "build", None)
    try:
        is_strict = hasattr(adapter, "REFUSALS")
        refusals = _exceptions(adapter, "REFUSALS" if is_strict else "ALSO_REFUSALS")
        leaks = _exceptions(adapter, "LEAKS")
        leaks += (WrongType,)
        if traits_of(adapter) is None:
            raise WrongType("TRAITS must be a tuple of strings")
    except WrongType as error:
        crash = _failed("crash", describe(error))
        return lambda text, base, built: crash

    declared = {*_FIRST_SETTERS, *getattr(adapter, "SETTERS", ())}
    shown = lru_cache(None)(
        lambda: set() if hasattr(adapter, "SETTERS") else _known_setters(adapter)
    )

    def read_built(text: str, component: str, value: str) -> tuple[Any, ...]:
        def set_it(url: str) -> Any:
            made = build(url, component, value) if build else None
            if made is None or isinstance(made, Mapping):
                return made
            return {"href": _text(made, "the built URL")}

        held = read(text, None, None, set_it)
        if held[0] != "ok":
            return held if component in declared or component in shown() else _NO_OPERATION
        if held[9] is None:
            return _failed("crash", "WrongType: the built components have no href")
        return with_built(held)

    def with_built(held: tuple[Any, ...]) -> tuple[Any, ...]:
        return (*read(held[9], None, None)[:-1], record(held))

    def read(text: str, base: str | None, built: Any, parse: Any = parse) -> tuple[Any, ...]:
        if built:
            return read_built(text, *built)
        try:
            parts = parse(text) if base is None else join(base, text) if join else None
            if type(parts) is not dict:
                if parts is None:
                    return _NO_OPERATION
                if base is not None and isinstance(parts, str):  # a resolver of strings
                    return with_built(read(parts, None, None, lambda url: {"href": url}))
                if not isinstance(parts, Mapping):
                    raise WrongType(f"the result must be a mapping, not {type(parts).__name__}")
            get = parts.get
            # Spelled out, as a call for each field would cost more than some parsers do.
            return (
                "ok",
                v if (v := get("scheme")) is None or type(v) is str else _text(v, "scheme"),
                v if (v := get("userinfo")) is None or type(v) is str else _text(v, "userinfo"),
                v if (v := get("host")) is None or type(v) is str else _text(v, "host"),
                v if (v := get("port")) is None or type(v) is str else _port(v),
                v if (v := get("path")) is None or type(v) is str else _text(v, "path"),
                v if (v := get("query")) is None or type(v) is str else _text(v, "query"),
                v if (v := get("fragment")) is None or type(v) is str else _text(v, "fragment"),
                v if (v := get("params")) is None or v is _NO_PAIRS else _pairs(v),
                v if (v := get("href")) is None or type(v) is str else _text(v, "href"),
                None,
                None,
                _NONE if (v := get("refused")) is None else _refused(v),
                _NONE,
                None,
            )
        except MemoryError:
            return _OUT_OF_MEMORY
        except leaks as error:
            return _failed("crash", describe(error))
        except refusals as error:
            return _failed("reject", describe(error))
        except BaseException as error:  # SystemExit too: a parser must not end the run
            refuses = not is_strict and is_refusal(error)
            return _failed("reject" if refuses else "crash", describe(error))

    return read
