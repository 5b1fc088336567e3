"""The paths that a user's app has, as far as its route tables and its source show them."""

import ast
import gc
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

_PARAMETER = re.compile(r"\(\?P<\w+>(?:[^()]|\([^()]*\))*\)|<[^<>]+>|\{[^{}]+\}")
_UUID = "00000000-0000-4000-8000-000000000000"


def path_for(pattern: str) -> str:
    """A path that a route of Flask, Django or Starlette is likely to match."""
    path = _PARAMETER.sub(lambda one: _UUID if "uuid" in one[0] else "1", pattern)
    return "/" + re.sub(r"\\Z|[\\^$?]", "", path).lstrip("/")


def _instances(module: str, name: str) -> list[Any]:
    """Middleware may hide the app, so it is looked for among all objects."""
    kind = getattr(sys.modules.get(module), name, None)
    return [one for one in gc.get_objects() if issubclass(type(one), kind)] if kind else []


def _django(patterns: Any, prefix: str = "") -> Iterator[str]:
    for one in patterns:
        if hasattr(one, "url_patterns"):
            yield from _django(one.url_patterns, prefix + str(one.pattern))
        else:
            yield prefix + str(one.pattern)


def _starlette(routes: Any, prefix: str = "") -> Iterator[str]:
    for one in routes:
        yield (path := prefix + getattr(one, "path", ""))
        yield from _starlette(getattr(one, "routes", ()), path)


def _patterns(location: str) -> Iterator[str]:
    for table in _instances("werkzeug.routing", "Map"):
        yield from (rule.rule for rule in table.iter_rules())
    for router in _instances("starlette.routing", "Router"):
        yield from _starlette(router.routes)
    if urls := sys.modules.get("django.urls"):
        with suppress(Exception):  # Django may be imported, and yet not be the app
            yield from _django(urls.get_resolver().url_patterns)
    file = getattr(sys.modules.get(location), "__file__", location)
    with suppress(OSError, SyntaxError, TypeError):
        for node in ast.walk(ast.parse(Path(file).read_bytes())):
            if isinstance(node, ast.Constant) and re.fullmatch(r"/[\w./-]+", str(node.value)):
                yield str(node.value)


def paths_of(location: str) -> list[str]:
    return list(dict.fromkeys(map(path_for, _patterns(location))))
