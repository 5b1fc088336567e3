"""Cuts from Python files the definitions that a repro script needs, with their comments.

What they import from urlrift is cut out in turn, so that the result needs only other libraries.
"""

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

_SET_UP = "set-up statements"  # stands for the name that they lack


class _Statement(NamedTuple):
    defined: frozenset[str]
    used: frozenset[str]
    text: str
    origin: str | None  # for an import from urlrift, the module


def defined_by(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        yield node.name
    elif isinstance(node, ast.alias):
        yield (node.asname or node.name).partition(".")[0]
    elif isinstance(node, ast.Name):
        yield from [node.id] * isinstance(node.ctx, ast.Store)
    else:
        for child in ast.iter_child_nodes(node):
            yield from defined_by(child)


def is_set_up(statement: ast.stmt) -> bool:
    """Whether it is there for its effect, as a call that configures a library is."""
    acts = any(isinstance(node, ast.Call) for node in ast.walk(statement))
    return acts and not any(defined_by(statement)) and "__name__" not in ast.unparse(statement)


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
        defined = frozenset([_SET_UP] if is_set_up(statement) else defined_by(statement))
        found.append(_Statement(defined, frozenset(used), text, origin))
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
    return "\n".join(statement.text for statement, _ in _needed(path, [*names, _SET_UP]))


@cache
def bundle(*wanted: tuple[str, str]) -> str:
    """Each is a module and a name in it. What a definition needs stands before it."""

    def texts(module: str, names: Iterable[str]) -> Iterator[str]:
        for statement, used in _needed(source_of(module), names):
            yield from texts(statement.origin, used) if statement.origin else [statement.text]

    return "\n".join(
        dict.fromkeys(text for module, name in wanted for text in texts(module, [name]))
    )
