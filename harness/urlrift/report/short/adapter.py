"""A built-in Python adapter, read as text: a report never imports a parser."""

import ast
import builtins
import copy
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from types import SimpleNamespace
from typing import Any

from urlrift.parsers.toolchains import ADAPTERS
from urlrift.report.excerpt import defined_by, is_set_up

_PURE = "all any bool int isinstance len max min range sorted str tuple".split()
UNKNOWN = object()


class TooInvolved(Exception):
    """No short script can say it truly, so the finding gets a long one."""


def names_in(*nodes: ast.AST) -> list[str]:
    """Those that are read, once for each time."""
    names = (one for node in nodes for one in ast.walk(node) if isinstance(one, ast.Name))
    return [one.id for one in names if isinstance(one.ctx, ast.Load)]


def value_of(node: ast.expr, known: Mapping[str, Any]) -> Any:
    """UNKNOWN, unless it takes only known values and pure built-ins. So no library runs."""
    scope = {name: getattr(builtins, name) for name in _PURE} | dict(known)
    if scope.keys() >= set(names_in(node)):
        with suppress(Exception):  # the script will raise it, at the same place
            code = compile(ast.unparse(node), "<adapter>", "eval")
            return eval(code, scope | {"__builtins__": {}})
    return UNKNOWN


class _Bare(ast.NodeTransformer):
    """Takes out annotations and docstrings."""

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        return node.value and ast.Assign([node.target], node.value, lineno=0)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        self.generic_visit(node)
        node.body = node.body or [ast.Pass()]
        return node


class Adapter:
    def __init__(self, source: str, version: str = "") -> None:
        module = ast.parse(source)
        self.functions = {one.name: one for one in module.body if isinstance(one, ast.FunctionDef)}
        self._results = {
            name: ast.unparse(one.returns) if one.returns else ""
            for name, one in self.functions.items()
        }
        self._statements: list[ast.stmt] = _Bare().visit(module).body
        self.names = {name for one in self._statements for name in defined_by(one)}
        self._assigned = {
            one.targets[0].id: one.value
            for one in self._statements
            if isinstance(one, ast.Assign) and isinstance(one.targets[0], ast.Name)
        }
        self.constants = self._constants(version)

    def _constants(self, version: str) -> dict[str, Any]:
        """An adapter may branch on its library's version, which the run has recorded."""
        release = SimpleNamespace(VERSION=version, __version__=version)
        imports = (one for one in self._statements if isinstance(one, ast.Import))
        modules = {name: release for one in imports for name in defined_by(one) if version}
        found: dict[str, Any] = {"re": re}
        for name, node in self._assigned.items():
            value = value_of(node, modules | found)
            is_filled_later = isinstance(value, dict | list | set) and not value
            if value is not UNKNOWN and value is not release and not is_filled_later:
                found[name] = value
        return found

    def gives_text(self, function: str, result: ast.expr | None = None) -> bool:
        """Whether `join` or `build` gives a URL, rather than its components."""
        is_cast = isinstance(result, ast.Call) and ast.unparse(result.func) == "str"
        return function != "parse" and (is_cast or "dict" not in self._results[function])

    def exceptions(self, name: str) -> list[str]:
        """The classes of REFUSALS or LEAKS, as the adapter spells them."""
        node = self._assigned.get(name)
        if isinstance(node, ast.Tuple):
            return [ast.unparse(one) for one in node.elts]
        if node or name == "REFUSALS":
            raise TooInvolved(f"{name} is not a plain tuple")
        return []

    def prelude(self, names: Iterable[str]) -> list[ast.stmt]:
        """The imports and definitions that these names need, and no others."""
        set_up = [one for one in self._statements if is_set_up(one)]
        wanted = {*names, *names_in(*set_up)}

        def needed() -> list[ast.stmt]:
            return [one for one in self._statements if one in set_up or wanted & {*defined_by(one)}]

        while more := set(names_in(*needed())) - wanted:
            wanted |= more
        found = copy.deepcopy(needed())
        for one in found:
            if isinstance(one, ast.Import | ast.ImportFrom):
                one.names = [alias for alias in one.names if wanted & {*defined_by(alias)}]
        return found


@cache
def adapter_of(library: str, version: str) -> Adapter:
    file = ADAPTERS / "python" / f"{library.replace('-', '_')}_adapter.py"
    return Adapter(file.read_text("utf-8"), version)
