"""Makes specialised statements read as a person would write them, with the same meaning."""

import ast
import keyword
import re
from collections.abc import Sequence

from urlrift.report.excerpt import defined_by
from urlrift.report.short.adapter import names_in

_WIDEST = 88
_MAY_NOT_RUN = (ast.IfExp, ast.BoolOp, ast.ListComp, ast.DictComp, ast.SetComp, ast.GeneratorExp)


def may_raise(node: ast.AST) -> bool:
    """Whether it can reach the library."""
    return any(isinstance(one, ast.Attribute | ast.Call | ast.BinOp) for one in ast.walk(node))


def _only_assigns(statement: ast.stmt) -> bool:
    for node in ast.walk(statement):
        is_store = isinstance(getattr(node, "ctx", None), ast.Store)
        if is_store and isinstance(node, ast.Attribute | ast.Subscript):
            return False
        if isinstance(node, ast.Expr | ast.Raise | ast.Assert | ast.Return):
            return False
    return True


def _hands_over(statement: ast.stmt, url: str) -> bool:
    """Whether it gives the URL to the library, which may come to refuse it there."""
    match statement:
        case ast.Assign(value=ast.Call(function, [ast.Name(name)])) if name == url:
            return not ast.unparse(function).endswith((".search", ".match", ".fullmatch"))
    return False


def needed(statements: Sequence[ast.stmt], url: str, keeps_calls: bool) -> list[ast.stmt]:
    """With `keeps_calls`, any call stays though its result is unused, since it may raise."""
    read, kept = set[str](), list[ast.stmt]()
    for statement in reversed(statements):
        is_unused = _only_assigns(statement) and read.isdisjoint(defined_by(statement))
        if not is_unused or _hands_over(statement, url) or (keeps_calls and may_raise(statement)):
            read.update(names_in(statement))
            kept.insert(0, statement)
    return kept


class _Replace(ast.NodeTransformer):
    def __init__(self, name: str, value: ast.expr) -> None:
        self._name, self._value = name, value

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self._value if node.id == self._name else node


def _always_reads(node: ast.AST, name: str) -> bool:
    if isinstance(node, ast.BoolOp):
        return _always_reads(node.values[0], name)
    if isinstance(node, _MAY_NOT_RUN):
        return False
    is_it = isinstance(node, ast.Name) and node.id == name
    return is_it or any(_always_reads(one, name) for one in ast.iter_child_nodes(node))


def _inline_one(statements: list[ast.stmt]) -> bool:
    """Moves the value of a variable to its only use, if only plain assignments lie between."""
    for at, statement in reversed([*enumerate(statements)]):
        match statement:
            case ast.Assign([ast.Name(name)], value):
                later = statements[at + 1 :]
            case _:
                continue
        if names_in(*later).count(name) != 1 or any(name in defined_by(one) for one in later):
            continue
        for user in later:
            is_simple = isinstance(user, ast.Assign | ast.Expr | ast.Return)
            if is_simple and _always_reads(user, name):
                width = len(ast.unparse(user)) + len(ast.unparse(value)) - len(name)
                is_listed = isinstance(getattr(user, "value", None), ast.List)  # which is wrapped
                is_small = isinstance(value, ast.Dict) or (
                    is_listed and len(ast.unparse(value)) < 30
                )
                if width > _WIDEST and not is_small:
                    break
                _Replace(name, value).visit(user)
                del statements[at]
                return True
            if not (is_simple and _only_assigns(user)):
                break
    return False


def _identifier(node: ast.expr | None) -> str | None:
    text = getattr(node, "value", None) if isinstance(node, ast.Constant) else None
    is_name = isinstance(text, str) and text.isidentifier() and not keyword.iskeyword(text)
    return str(text) if is_name else None


class _Direct(ast.NodeTransformer):
    """`getattr(a, "b")` is `a.b`, and `f(**{"a": b})` is `f(a=b)`."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        self.generic_visit(node)
        match node.value:
            case ast.Call(ast.Name("setattr"), [owner, name, value]) if word := _identifier(name):
                return ast.Assign([ast.Attribute(owner, word, ast.Store())], value, lineno=0)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name("getattr"), [owner, name]) if word := _identifier(name):
                return ast.Attribute(owner, word, ast.Load())
            case ast.Call(keywords=[ast.keyword(None, ast.Dict(keys, values))]):
                if all(words := [*map(_identifier, keys)]):
                    node.keywords = [*map(ast.keyword, words, values)]
        return node


def _unnumbered(statements: Sequence[ast.stmt], reserved: set[str]) -> None:
    """`url_2` is `url` again, where the first one has gone."""
    nodes = [one for each in statements for one in ast.walk(each) if isinstance(one, ast.Name)]
    for name in sorted({name for one in statements for name in defined_by(one)}):
        plain = re.sub(r"_\d+$", "", name)
        if name not in reserved and plain not in reserved | {one.id for one in nodes}:
            for node in nodes:
                node.id = plain if node.id == name else node.id


def tidied(statements: Sequence[ast.stmt], reserved: set[str]) -> list[ast.stmt]:
    found = [_Direct().visit(one) for one in statements]
    while _inline_one(found):
        found = [_Direct().visit(one) for one in found]
    _unnumbered(found, reserved)
    return found
