"""Loads a Python adapter and turns its results into readings.

The engine imports this file. Run as a script, it serves one adapter over the protocol of
docs/protocol.md, under any interpreter from 3.8 on. So it uses the standard library alone.
"""

from __future__ import annotations

import builtins
import importlib
import importlib.util
import json
import os
import platform
import re
import signal
import sys
import warnings
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any, Callable  # noqa: UP035 - older interpreters run this file

PROTOCOL = 1
EXAMPLE = "http://u:p@a.example:81/x?k=v#f"  # a URL with every component
EXAMPLE_VARIABLE = "URLRIFT_EXAMPLE"  # gives a child that URL at the run's home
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
_NONE: frozenset[str] = frozenset()
_OURS = "urlrift_adapters."


def import_target(target: str) -> Any:
    """`FILE.py`, `MODULE`, or either followed by `:ATTRIBUTE`."""
    location, _, attribute = target.rpartition(":")
    if not location or target.endswith(".py"):
        location, attribute = target, ""
    if location.endswith(".py"):
        found = _import_file(os.path.abspath(location))
    else:
        if os.getcwd() not in sys.path:
            sys.path.append(os.getcwd())
        found = importlib.import_module(location)
    for name in filter(None, attribute.split(".")):
        found = getattr(found, name)
    return found


def _import_file(path: str) -> Any:
    name = "_urlrift_" + "".join(c if c.isalnum() else "_" for c in path)
    if name not in sys.modules:
        if os.path.dirname(path) not in sys.path:
            sys.path.append(os.path.dirname(path))  # for its neighbours; last, to shadow nothing
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _field(result: Any, name: str) -> Any:
    """A field under any of its usual names; `...` if the result has none."""
    for alias in ALIASES[name]:
        value = (
            result.get(alias, ...) if isinstance(result, Mapping) else getattr(result, alias, ...)
        )
        if value is not ...:
            value = value() if callable(value) else value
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


def components_of(result: Any, may_be_empty: bool = False) -> dict[str, Any]:
    """The fields that a user's mapping or object has."""
    found = _fields(result)
    if not (found or (may_be_empty and isinstance(result, Mapping))):
        raise TypeError(f"the result, a {type(result).__name__}, has no URL component")
    if "userinfo" not in found and ("user" in found or "password" in found):
        user, password = found.get("user"), found.get("password")
        found["userinfo"] = f"{user or ''}:{password}" if password else user
    host = found.get("host") or ""
    if ":" in host and _IPV6.fullmatch(host):
        found["host"] = f"[{host}]"
    if isinstance(result, Mapping) and result.get("params") is not None:
        found["params"] = [(str(k), None if v is None else str(v)) for k, v in result["params"]]
    return found


def adapt_function(function: Any, example: str) -> Any:
    """An adapter for a function that takes a URL, and raises to refuse it."""
    adapter = SimpleNamespace(
        parse=lambda url: components_of(function(url)),
        TRAITS=["empty-is-absent", "fills-port"],
        VERSION=getattr(function, "version", ""),
    )
    if hasattr(function, "join"):
        adapter.join = lambda base, url: components_of(function.join(base, url))
    if hasattr(function, "build"):
        adapter.build = function.build
    lacking = _lacking(lambda url: components_of(function(url), True), example)
    if len(lacking) < len(COMPONENTS):  # then a mapping with no known key is a URL with no parts
        adapter.TRAITS += [f"no-{name}" for name in lacking]
        adapter.parse = lambda url: components_of(function(url), True)
    return adapter


def _keys_missing(parse: Any, example: str) -> list[str]:
    """A parser that refuses credentials, a port or a fragment is asked again without them."""
    url, spared = example, []
    for name, pattern in (
        ("", "^"),
        ("userinfo", "(?<=//)[^/]*@"),
        ("port", r":\d+(?=/)"),
        ("fragment", "#.*"),
    ):
        url = re.sub(pattern, "", url, count=1)
        spared.append(name)
        try:
            present = parse(url)
        except Exception:
            continue
        return [one for one in COMPONENTS if one not in present and one not in spared]
    return []


def _lacking(parse: Any, example: str) -> list[str]:
    """The components that a parser's results never have. If it fails, it is taken to have all.

    No deadline guards loading, so a fork makes the call, and answers in its exit status.
    """
    child = os.fork()
    if not child:
        status = 0
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(2)
            status = 128 + sum(1 << COMPONENTS.index(one) for one in _keys_missing(parse, example))
        finally:
            os._exit(status)
    status = os.waitpid(child, 0)[1] >> 8
    return [name for n, name in enumerate(COMPONENTS) if status & 128 and status >> n & 1]


def load_validator(target: str) -> Any:
    """An adapter that reads no component: a truthy result is `ok`, and any other a refusal."""
    warnings.simplefilter("ignore")
    function = import_target(target)
    if not callable(function):
        raise TypeError("it is not a function")

    def parse(url: str) -> dict[str, Any]:
        verdict = function(url)
        if hasattr(verdict, "__await__"):  # truthy, whatever it would decide
            verdict = importlib.import_module("asyncio").run(verdict)
        if not verdict:
            raise ValueError("refused")
        return {}

    # A check may be an `assert`, or a lookup that fails.
    return SimpleNamespace(
        parse=parse, join=lambda _, url: parse(url), ALSO_REFUSALS=(AssertionError, OSError)
    )


def load(target: str, example: str = EXAMPLE) -> Any:
    warnings.simplefilter("ignore")
    found = import_target(target)
    if callable(found):
        return adapt_function(found, example)
    if not callable(getattr(found, "parse", None)):
        raise TypeError("it is not a function, and has no function named parse")
    traits = traits_of(found)
    if traits is not None and not target.startswith(_OURS):
        lacking = {f"no-{name}" for name in _lacking(found.parse, example)}
        if not lacking.issubset(traits):
            found.TRAITS = sorted(lacking.union(traits))
    return found


def version_of(adapter: Any) -> str:
    distribution = getattr(adapter, "DISTRIBUTION", None)
    if distribution == "python":
        return platform.python_version()
    if distribution:
        from importlib.metadata import version

        return version(distribution)
    return str(getattr(adapter, "VERSION", ""))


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
# An adapter that raises on any other component, and does not list it in SETTERS, abstains.
_FIRST_SETTERS = ("segment", "query", "user", "fragment")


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

    knows = {*_FIRST_SETTERS, *getattr(adapter, "SETTERS", ())}

    def read_built(text: str, component: str, value: str) -> tuple[Any, ...]:
        def set_it(url: str) -> Any:
            made = build(url, component, value) if build else None
            if made is None or isinstance(made, Mapping):
                return made
            return {"href": _text(made, "the built URL")}

        held = read(text, None, None, set_it)
        if held[0] != "ok":
            return held if component in knows else _NO_OPERATION
        if held[9] is None:
            return _failed("crash", "WrongType: the built components have no href")
        return (*read(held[9], None, None)[:-1], record(held))

    def read(text: str, base: str | None, built: Any, parse: Any = parse) -> tuple[Any, ...]:
        if built:
            return read_built(text, *built)
        try:
            parts = parse(text) if base is None else join(base, text) if join else None
            if type(parts) is not dict:
                if parts is None:
                    return _NO_OPERATION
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


def _as_json(fields: tuple[Any, ...]) -> dict[str, Any]:
    names = ("outcome", *COMPONENTS, "params", "href", "error")
    record = {name: fields[n] for n, name in enumerate(names) if fields[n] is not None}
    if fields[14]:
        record["built"] = _as_json(fields[14])
    return {**record, "refused": sorted(fields[12])} if fields[12] else record


def _load_release(target: str, packages: str) -> Any:
    """An adapter whose library must come from the folder `packages`."""
    sys.path.insert(0, packages)
    adapter = load(target)
    origin = importlib.import_module(adapter.DISTRIBUTION.replace("-", "_")).__file__ or ""
    if not origin.startswith(os.path.join(packages, "")):
        raise ImportError(f"{adapter.DISTRIBUTION} came from {origin}, not the pinned release")
    return adapter


def main(target: str, packages: str | None = None) -> None:
    example = os.environ.get(EXAMPLE_VARIABLE, EXAMPLE)
    answer(target, lambda: _load_release(target, packages) if packages else load(target, example))


def answer(target: str, load_adapter: Callable[[], Any]) -> None:
    # The protocol keeps the real pipes; what the parser prints goes to stderr.
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    adapter = load_adapter()
    read = reader(adapter)
    hello = {
        "protocol": PROTOCOL,
        "name": target,
        "version": version_of(adapter),
        "runtime": "Python " + platform.python_version(),
        "capabilities": [
            "nul",
            "surrogates",
            *(c for c in ("join", "build") if hasattr(adapter, c)),
        ],
        "traits": traits_of(adapter) or [],
    }
    print(json.dumps(hello), file=replies, flush=True)
    for line in requests:
        request, readings = json.loads(line), []
        for case in request["cases"]:
            build = case.get("build")
            built = build and (build["component"], build["value"])
            readings.append(_as_json(read(case["input"], case.get("base"), built)))
        print(json.dumps({"seq": request["seq"], "readings": readings}), file=replies, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
