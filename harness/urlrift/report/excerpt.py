"""Cuts from Python files the definitions that a repro script needs, with their comments.

What they import from urlrift is cut out in turn, so that the result needs only other libraries.
"""

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple


class _Statement(NamedTuple):
    defined: frozenset[str]
    used: frozenset[str]
    text: str
    origin: str | None  # for an import from urlrift, the module


def _defined_by(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        yield statement.name
    elif isinstance(statement, ast.Import | ast.ImportFrom):
        yield from ((alias.asname or alias.name).partition(".")[0] for alias in statement.names)
    else:
        names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
        yield from (name.id for name in names if isinstance(name.ctx, ast.Store))


@cache
def _statements(path: Path) -> list[_Statement]:
    source = path.read_text(encoding="utf-8")
    lines, found = source.splitlines(), []
    for statement in ast.parse(source).body:
        used = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        start = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
        gap = "\n" if isinstance(statement, ast.FunctionDef | ast.ClassDef) else ""
        text = gap + "\n".join(lines[start - 1 : statement.end_lineno])
        module = statement.module if isinstance(statement, ast.ImportFrom) else None
        origin = module if (module or "").startswith(("urlrift.", "urlrift_adapters.")) else None
        found.append(_Statement(frozenset(_defined_by(statement)), frozenset(used), text, origin))
    return found


def _needed(path: Path, names: Iterable[str]) -> Iterator[tuple[_Statement, set[str]]]:
    wanted, statements = set(names), _statements(path)
    while more := {n for one in statements if one.defined & wanted for n in one.used} - wanted:
        wanted |= more
    return ((one, wanted & one.defined) for one in statements if one.defined & wanted)


def source_of(module: str) -> Path:
    found = find_spec(module)
    assert found and found.origin
    return Path(found.origin)


def excerpt(path: Path, names: Iterable[str]) -> str:
    """From one file, with its imports as they are."""
    return "\n".join(statement.text for statement, _ in _needed(path, names))


@cache
def bundle(*wanted: tuple[str, str]) -> str:
    """Each is a module and a name in it. What a definition needs stands before it."""

    def texts(module: str, names: Iterable[str]) -> Iterator[str]:
        for statement, used in _needed(source_of(module), names):
            yield from texts(statement.origin, used) if statement.origin else [statement.text]

    return "\n".join(
        dict.fromkeys(text for module, name in wanted for text in texts(module, [name]))
    )
