"""Makes an adapter of whatever a SPEC names. Standard library only: see serve.py.

A function's shape is told from what it returns for its home. If it refuses every URL that is tried,
as it may before a run has found its home, the shape is "unknown" and each result speaks for itself.
"""

from __future__ import annotations

import inspect
import platform
import warnings
from collections.abc import Mapping
from dataclasses import is_dataclass
from types import SimpleNamespace
from typing import Any

from urlrift.parsers.components import adapter_components, components_of
from urlrift.parsers.importing import import_target
from urlrift.parsers.probing import EXAMPLE, Probe, awaited, kind_of_result, probe
from urlrift.parsers.reader import WrongType, traits_of

_OURS = "urlrift_adapters."
_FUNCTION_TRAITS = ("empty-is-absent", "fills-port")  # a function cannot declare these
_DECLARATIONS = ("REFUSALS", "ALSO_REFUSALS", "LEAKS", "SETTERS", "VERSION", "DISTRIBUTION")
_NO_VERDICTS = {"tuple": "a tuple", "message": "an error message", "other": "an object"}


def _as_parser(result: Any, may_be_empty: bool) -> dict[str, Any]:
    if result is None or result is False:
        raise ValueError("refused")
    return components_of(result, may_be_empty)


def _as_rewriter(result: Any) -> dict[str, Any]:
    if result is None or result is False:
        raise ValueError("refused")
    if isinstance(result, bytes):
        return {"href": result.decode("utf-8", "surrogateescape")}
    if isinstance(result, str):
        return {"href": result}
    if isinstance(result, Mapping) or kind_of_result(result, "") != "components":
        raise WrongType(f"a rewriter must return a string, not {type(result).__name__}")
    return {"href": components_of(result).get("href") or str(result)}


def _holds_false(result: Any) -> bool:
    """As `{"valid": False, "url": url}` does, which is itself true."""
    fields = getattr(result, "__dict__", {}) if is_dataclass(result) else result
    values = fields.values() if isinstance(fields, Mapping) else fields
    return isinstance(fields, (Mapping, tuple)) and any(one is False for one in values)


class _Verdicts:
    """Reads a validator's results. `None` accepts only until the function returns anything true."""

    def __init__(self, found: Probe) -> None:
        self._none_accepts = found.none_accepts
        self._gives_no_text = found.accepted in ("true", "none")

    def __call__(self, result: Any, url: str) -> dict[str, Any]:
        if result is None and self._none_accepts:
            return {}
        if not result:
            raise ValueError("refused")
        self._none_accepts = False
        if result is not True:
            kind = kind_of_result(result, url)
            if kind == "tuple" or (kind == "message" and self._gives_no_text):
                raise WrongType(f"a verdict must be true or false, not {_NO_VERDICTS[kind]}")
            if kind == "components" and _holds_false(result):
                raise WrongType("a verdict must be true or false, not a record that holds False")
            if kind == "components":
                href, text = components_of(result).get("href"), str(result)
                return {"href": href or (text if kind_of_result(text, url) == "url" else None)}
            if kind in ("url", "message"):
                return _as_rewriter(result)
        return {}


def _as_it_looks(result: Any, url: str, verdicts: _Verdicts) -> dict[str, Any]:
    kind = kind_of_result(result, url)
    if kind in ("components", "other"):
        return components_of(result)
    if kind in ("url", "message"):
        return _as_rewriter(result)
    return verdicts(result, url)


def _as_joined(result: Any) -> Any:
    return result if isinstance(result, str) else components_of(result)


def _check_arguments(function: Any) -> None:
    try:
        signature = inspect.signature(function, follow_wrapped=False)  # a decorator may supply some
    except (TypeError, ValueError):  # one written in C may have none
        return
    try:
        signature.bind("")
    except TypeError:
        raise TypeError(
            f"it takes ({', '.join(signature.parameters)}); "
            "wrap it in a function that needs only the URL, and name that"
        ) from None


def adapt_function(function: Any, example: str, home: str = "", shape: str | None = None) -> Any:
    """An adapter for a function that takes a URL. Raises TypeError if its verdicts are unclear."""
    _check_arguments(function)
    found = probe(function, example, home, "validator" if shape == "check" else shape)
    if found.unclear == "tuple":
        raise TypeError(
            "it returns a tuple, whose items have no names; wrap it in a function that returns "
            'True or False, a URL, or components such as {"host": ..., "port": ...}'
        )
    if found.unclear:
        raise TypeError(
            f"it returns {_NO_VERDICTS[found.unclear]}, which would count as true; "
            "name a function that returns True or False, a URL, or its components"
        )
    verdicts = _Verdicts(found)
    adapter = SimpleNamespace(
        TOLD_SHAPE=found.shape, TRAITS=[], VERSION=getattr(function, "version", "")
    )
    if found.shape == "rewriter":
        adapter.parse = lambda url: _as_rewriter(awaited(function(url)))
    elif found.shape == "validator":
        adapter.parse = lambda url: verdicts(awaited(function(url)), url)
        adapter.ALSO_REFUSALS = (AssertionError, OSError)  # an `assert`, or a lookup that fails
    else:
        # Once it has given a component, a mapping with no known key is a URL with no parts.
        is_proven = found.accepted == "components"
        adapter.TRAITS = [*_FUNCTION_TRAITS, *(f"no-{name}" for name in found.lacking)]
        adapter.parse = lambda url: _as_parser(awaited(function(url)), is_proven)
        if found.shape == "unknown":
            adapter.parse = lambda url: _as_it_looks(awaited(function(url)), url, verdicts)
        if hasattr(function, "join"):
            adapter.join = lambda base, url: _as_joined(function.join(base, url))
        if hasattr(function, "build"):
            adapter.build = function.build
    return adapter


def _adapt_module(module: Any, example: str) -> Any:
    """The user's adapter, which may give components in any form that a function may."""

    def giving_components(operation: Any) -> Any:
        return lambda *arguments: adapter_components(operation(*arguments))

    adapter = SimpleNamespace(TRAITS=getattr(module, "TRAITS", ()))
    if getattr(module, "__file__", None):
        adapter.FILE = module.__file__
    for name in (*_DECLARATIONS, "parse", "join", "build"):
        if hasattr(module, name):
            value = getattr(module, name)
            setattr(adapter, name, value if name.isupper() else giving_components(value))
    if (traits := traits_of(module)) is not None:
        found = probe(module.parse, example, "", "parser")
        implied = () if found.is_canonical else _FUNCTION_TRAITS
        adapter.TRAITS = sorted({*traits, *implied, *(f"no-{name}" for name in found.lacking)})
    return adapter


def load(target: str, example: str = EXAMPLE, home: str = "", shape: str | None = None) -> Any:
    warnings.simplefilter("ignore")
    found = import_target(target)
    if callable(found):
        return adapt_function(found, example, home, shape)
    if not callable(getattr(found, "parse", None)):
        raise TypeError("it is not a function, and has no function named parse")
    return found if target.startswith(_OURS) else _adapt_module(found, example)


def version_of(adapter: Any) -> str:
    distribution = getattr(adapter, "DISTRIBUTION", None)
    if distribution == "python":
        return platform.python_version()
    if distribution:
        from importlib.metadata import version

        return version(distribution)
    return str(getattr(adapter, "VERSION", ""))
