"""Cuts from a Python file the definitions that a repro script needs, with their comments."""

import ast
from collections.abc import Iterable
from functools import cache
from pathlib import Path


def _defined_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}
    return {
        n.id
        for n in ast.walk(statement)
        if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
    }


@cache
def _statements(path: Path) -> list[tuple[set[str], set[str], str]]:
    """For each top-level statement: the names that it defines, those it uses, and its text."""
    source = path.read_text(encoding="utf-8")
    lines = source.splitlines()
    found = []
    for statement in ast.parse(source).body:
        used = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        text = "\n".join(lines[statement.lineno - 1 : statement.end_lineno])
        gap = "\n" if isinstance(statement, ast.FunctionDef | ast.ClassDef) else ""
        found.append((_defined_by(statement), used, gap + text))
    return found


def excerpt(path: Path, names: Iterable[str]) -> str:
    wanted, statements = set(names), _statements(path)
    while (
        more := {name for defined, used, _ in statements if defined & wanted for name in used}
        - wanted
    ):
        wanted |= more
    return "\n".join(text for defined, _, text in statements if defined & wanted)
