"""Works an adapter's code through for one case, so that only the library's own calls are left.

A script is derived from the adapter and never written beside it, so the two cannot drift apart.
For the host of a parse, urllib's adapter goes like this:

    return _components(urlsplit(url))                     the adapter
    parts = urlsplit(URL); host = parts.hostname; ...     its helper put in place, one key picked
    urlsplit(URL).hostname                                after tidy.py

A test that depends only on the case is decided here. One that depends on the library stays, unless
it only keeps the adapter from a join or a setter: the run has shown that this case gets past it.
"""

import ast
import copy
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Literal

from urlrift.model import URL_COMPONENTS
from urlrift.report.excerpt import defined_by
from urlrift.report.short.adapter import UNKNOWN, Adapter, TooInvolved, names_in, value_of

Pick = Callable[[Mapping[str, ast.expr]], ast.expr]  # from the fields of an adapter's result
Lone = Literal["raise", "skip", "catch"]
_IMMUTABLE = (str, int, tuple, re.Match, type(None))
_DEEPEST = 8
ABSTAINS = "gives no answer"


@dataclass
class _Frame:
    """One call of an adapter's function."""

    function: ast.FunctionDef
    values: dict[str, ast.expr]  # each local name, as a constant or a variable of the script
    operation: str = ""
    pick: Pick | None = None
    none_abstains: bool = False
    depth: int = 0
    changing: set[str] = field(default_factory=set)  # names that a branch or a loop assigns

    def branch(self) -> "_Frame":
        return replace(self, values=dict(self.values))


def _is_none(node: ast.AST | None) -> bool:
    return node is None or (isinstance(node, ast.Constant) and node.value is None)


def _returns(*nodes: ast.AST) -> bool:
    return any(isinstance(one, ast.Return) for node in nodes for one in ast.walk(node))


def _abstains(block: Sequence[ast.stmt]) -> bool:
    return len(block) == 1 and isinstance(block[0], ast.Return) and _is_none(block[0].value)


def _assignment(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(name, ast.Store())], value, lineno=0)


def _variable(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _refuses_one_accessor(statement: ast.Try) -> bool:
    """Whether its handler lists a component as refused."""
    lists = (one for one in ast.walk(statement) if isinstance(one, ast.List))
    return any(getattr(one, "value", "") in URL_COMPONENTS for each in lists for one in each.elts)


def _without_returns(statement: ast.Try) -> list[ast.stmt]:
    """A `try` whose every way out returns or raises, as one that assigns its result."""
    for block in (statement.body, *(one.body for one in statement.handlers)):
        if isinstance(last := block[-1], ast.Return):
            block[-1] = _assignment("result", last.value or ast.Constant(None))
        elif not isinstance(last, ast.Raise):
            raise TooInvolved("a handler goes on after a return")
    return [statement, ast.Return(_variable("result"))]


class Specialiser:
    """`inputs` are the script's constants. `lone_refusal` is for an accessor that may refuse on
    its own: the script lets it raise, or skips it, or catches its error as the adapter does.
    """

    def __init__(self, adapter: Adapter, inputs: Mapping[str, str], lone_refusal: Lone) -> None:
        self.body: list[ast.stmt] = []
        self._adapter, self._lone_refusal = adapter, lone_refusal
        self._known: dict[str, Any] = adapter.constants | dict(inputs)
        self._taken = {*adapter.names, *inputs, "error", "re"}
        self._is_conditional = False

    def operate(self, operation: str, arguments: Sequence[ast.expr], pick: Pick) -> ast.expr:
        """Adds statements to `body`, and gives the expression that follows them."""
        if operation not in self._adapter.functions:
            raise TooInvolved(f"the adapter has no function {operation}")
        frame = _Frame(self._adapter.functions[operation], {}, operation, pick, none_abstains=True)
        return self._enter(frame, arguments)

    def stored(self, name: str, value: ast.expr) -> ast.expr:
        """A constant or a variable that stands for the value."""
        if isinstance(value, ast.Constant | ast.Name):
            return value
        self.body.append(_assignment(name := self._fresh(name), value))
        if isinstance(known := value_of(value, self._known), _IMMUTABLE):
            self._known[name] = known
        return _variable(name)

    def _fresh(self, name: str) -> str:
        names = (f"{name}_{number}" if number > 1 else name for number in count(1))
        self._taken.add(found := next(one for one in names if one not in self._taken))
        return found

    def _enter(self, frame: _Frame, arguments: Sequence[ast.expr]) -> ast.expr:
        names = [one.arg for one in frame.function.args.args]
        if len(names) != len(arguments) or frame.depth > _DEEPEST:
            raise TooInvolved(f"{frame.function.name} is not called in a plain way")
        frame.values = {n: self.stored(n, one) for n, one in zip(names, arguments, strict=True)}
        return self._block(copy.deepcopy(frame.function.body), frame)

    # Statements.

    def _block(self, statements: Sequence[ast.stmt], frame: _Frame) -> ast.expr:
        """Gives what the statements return."""
        for at, statement in enumerate(statements):
            rest = statements[at + 1 :]
            match statement:
                case ast.Return(ast.IfExp(test, one, other)):
                    choice = ast.If(test, [ast.Return(one)], [ast.Return(other)])
                    return self._block([choice], frame)
                case ast.Return(value):
                    return self._result(value or ast.Constant(None), frame)
                case ast.If(test, body, orelse):
                    test = self._test(test, frame)
                    if isinstance(test, ast.Constant):
                        return self._block([*(body if test.value else orelse), *rest], frame)
                    if frame.none_abstains and (_abstains(body) or _abstains(orelse)):
                        if frame.operation == "parse":
                            self._abstain(test if _abstains(body) else ast.UnaryOp(ast.Not(), test))
                        return self._block([*(orelse if _abstains(body) else body), *rest], frame)
                    if _returns(statement):
                        return self._either(test, [*body, *rest], [*orelse, *rest], frame)
                    self._compound(statement, frame, test)
                case ast.Try(body, _, orelse, []) if self._is_idle(statement, frame):
                    return self._block([*body, *orelse, *rest], frame)
                case ast.Try(handlers=[handler]) if self._is_lone(statement, "skip"):
                    return self._block([*handler.body, *rest], frame)
                case ast.Try(body=[*_, ast.Return()]):
                    return self._block(_without_returns(statement), frame)
                case ast.Assign([target], value):
                    self._assign(target, value, frame)
                case ast.Expr() | ast.Raise() | ast.Assert() | ast.Import() | ast.ImportFrom():
                    self.body.append(self._children(statement, frame))
                case _:
                    self._compound(statement, frame)
        return ast.Constant(None)

    def _abstain(self, test: ast.expr) -> None:
        verdict = ast.Tuple([ast.Constant(ABSTAINS), ast.Constant(None)], ast.Load())
        self.body.append(ast.If(test, [ast.Return(verdict)], []))

    def _is_idle(self, statement: ast.Try, frame: _Frame) -> bool:
        abstains = frame.none_abstains and all(_abstains(one.body) for one in statement.handlers)
        return abstains or self._is_lone(statement, "raise")

    def _is_lone(self, statement: ast.Try, treatment: Lone) -> bool:
        return self._lone_refusal == treatment and _refuses_one_accessor(statement)

    def _apart(self, block: Sequence[ast.stmt], frame: _Frame) -> tuple[list[ast.stmt], ast.expr]:
        outer, self.body = self.body, []
        try:
            return self.body, self._block(copy.deepcopy(block), frame)
        finally:
            self.body = outer

    def _either(
        self, test: ast.expr, one: list[ast.stmt], other: list[ast.stmt], frame: _Frame
    ) -> ast.expr:
        (first, a), (second, b) = (self._apart(block, frame.branch()) for block in (one, other))
        if not (first or second):
            return ast.IfExp(test, a, b)
        name = self._fresh("result")
        branches = [*first, _assignment(name, a)], [*second, _assignment(name, b)]
        self.body.append(ast.If(test, *branches))
        return _variable(name)

    def _compound(self, statement: ast.stmt, frame: _Frame, test: ast.expr | None = None) -> None:
        """It stays a branch, a loop or a `try`, so what it assigns must be a real variable."""
        if _returns(statement) or not isinstance(statement, ast.If | ast.Try | ast.With | ast.For):
            raise TooInvolved(f"a {type(statement).__name__} statement")
        outer = frame.changing
        for name in sorted({*defined_by(statement)} - outer - self._imported(statement)):
            variable = self._fresh(name)
            if name in frame.values:
                self.body.append(_assignment(variable, frame.values[name]))
            frame.values[name] = _variable(variable)
        frame.changing = outer | {*defined_by(statement)}
        for part in (statement, *getattr(statement, "handlers", ())):
            for name, value in ast.iter_fields(part):
                if name in ("body", "orelse", "finalbody") and value:
                    setattr(part, name, self._apart(value, frame)[0] or [ast.Pass()])
                elif name in ("test", "target", "iter"):
                    setattr(part, name, test or self._expression(value, frame))
                elif name == "items":
                    setattr(part, name, [self._children(one, frame) for one in value])
        frame.changing = outer
        self.body.append(statement)

    @staticmethod
    def _imported(statement: ast.stmt) -> set[str]:
        aliases = (one for one in ast.walk(statement) if isinstance(one, ast.alias))
        return {name for one in aliases for name in defined_by(one)}

    def _assign(self, target: ast.expr, value: ast.expr, frame: _Frame) -> None:
        if isinstance(target, ast.Name):
            tests = rf"return None if {target.id} is None|if {target.id} is None:\s+return None"
            is_tested = frame.none_abstains and bool(re.search(tests, ast.unparse(frame.function)))
            self._bind(target.id, self._expression(value, frame, is_tested), frame)
            return
        value, targets = self._expression(value, frame), getattr(target, "elts", [])
        is_plain = all(isinstance(one, ast.Name) for one in targets) and not frame.changing
        if is_plain and isinstance(value, ast.Tuple) and 0 < len(targets) == len(value.elts):
            for one, its_value in zip(targets, value.elts, strict=True):
                self._bind(one.id, its_value, frame)
            return
        for name in (one for one in defined_by(target) if one not in frame.changing):
            frame.values[name] = _variable(name if name == "_" else self._fresh(name))
        self.body.append(ast.Assign([self._expression(target, frame)], value, lineno=0))

    def _bind(self, name: str, value: ast.expr, frame: _Frame) -> None:
        if name in frame.changing:
            self.body.append(_assignment(ast.unparse(frame.values[name]), value))
        else:
            frame.values[name] = self.stored(name, value)

    def _result(self, node: ast.expr, frame: _Frame) -> ast.expr:
        if self._is_helper(node):
            assert isinstance(node, ast.Call)
            if (found := self._inlined(node, frame, frame.none_abstains, frame.pick)) is not None:
                return found
        if not frame.pick:
            return self._expression(node, frame)
        if isinstance(node, ast.Dict) and all(isinstance(one, ast.Constant) for one in node.keys):
            keys = (str(getattr(one, "value", "")) for one in node.keys)
            picked = frame.pick(dict(zip(keys, node.values, strict=True)))
            return self._expression(copy.deepcopy(picked), frame)
        if self._adapter.gives_text(frame.operation, node):
            return frame.pick({"href": self._expression(node, frame)})
        found = self.stored("parts", self._expression(node, frame))
        gets = {n: f"{ast.unparse(found)}.get({n!r})" for n in (*URL_COMPONENTS, "params", "href")}
        return frame.pick({name: ast.parse(one, mode="eval").body for name, one in gets.items()})

    # Expressions.

    def _is_helper(self, node: ast.expr) -> bool:
        return (
            isinstance(node, ast.Call)
            and ast.unparse(node.func) in self._adapter.functions
            and not (node.keywords or self._is_conditional)
        )

    def _inlined(
        self, call: ast.Call, frame: _Frame, none_abstains: bool, pick: Pick | None = None
    ) -> ast.expr | None:
        """None for a helper that must stay a function."""
        function, size = self._adapter.functions[ast.unparse(call.func)], len(self.body)
        inner, taken = _Frame(function, {}, frame.operation, pick, none_abstains), set(self._taken)
        inner.depth = frame.depth + 1
        try:
            arguments = [self._expression(copy.deepcopy(one), frame) for one in call.args]
            return self._enter(inner, arguments)
        except TooInvolved:
            del self.body[size:]
            for name in self._taken - taken:
                self._known.pop(name, None)
            self._taken = taken
            return None

    def _test(self, node: ast.expr, frame: _Frame) -> ast.expr:
        """As a condition: a constant, if the case decides it."""
        if isinstance(node, ast.BoolOp):
            decisive, open_ones = isinstance(node.op, ast.Or), list[ast.expr]()
            for one in node.values:
                one = self._maybe(self._test, one, frame, bool(open_ones))
                if not isinstance(one, ast.Constant):
                    open_ones.append(one)
                elif bool(one.value) == decisive:
                    return one
            if len(open_ones) > 1:
                return ast.BoolOp(node.op, open_ones)
            return open_ones[0] if open_ones else ast.Constant(not decisive)
        node = self._expression(node, frame)
        value = value_of(node, self._known)
        return node if value is UNKNOWN else ast.Constant(bool(value))

    def _maybe(
        self, work: Callable[[Any, _Frame], ast.expr], node: ast.expr, frame: _Frame, may_skip: bool
    ) -> ast.expr:
        """No statement may be lifted out of an expression that does not always run."""
        outer, self._is_conditional = self._is_conditional, self._is_conditional or may_skip
        try:
            return work(node, frame)
        finally:
            self._is_conditional = outer

    def _expression(self, node: ast.expr, frame: _Frame, none_abstains: bool = False) -> ast.expr:
        match node:
            case ast.Name(name, context) if name in frame.values:
                found = copy.deepcopy(frame.values[name])
                return ast.Name(found.id, context) if isinstance(found, ast.Name) else found
            case ast.IfExp(test, one, other):
                if isinstance(test := self._test(test, frame), ast.Constant):
                    return self._expression(one if test.value else other, frame, none_abstains)
                branches = (self._maybe(self._expression, it, frame, True) for it in (one, other))
                return ast.IfExp(test, *branches)
            case ast.Call() if self._is_helper(node):
                if (inlined := self._inlined(node, frame, none_abstains)) is not None:
                    return inlined
            case ast.Lambda() | ast.NamedExpr():
                raise TooInvolved("an expression with names of its own")
            case ast.ListComp() | ast.DictComp() | ast.SetComp() | ast.GeneratorExp():
                frame = frame.branch()
                frame.values |= {name: _variable(self._fresh(name)) for name in defined_by(node)}
        may_skip = isinstance(node, ast.BoolOp) or hasattr(node, "generators")
        return self._folded(self._maybe(self._children, node, frame, may_skip))

    def _children(self, node: Any, frame: _Frame) -> Any:
        def worked(child: Any) -> Any:
            if isinstance(child, ast.expr):
                return self._expression(child, frame)
            return self._children(child, frame) if isinstance(child, ast.AST) else child

        for name, value in ast.iter_fields(node):
            setattr(node, name, [*map(worked, value)] if isinstance(value, list) else worked(value))
        return node

    def _folded(self, node: ast.expr) -> ast.expr:
        """Text that comes from the case stays under its name, so that a reader can change it."""
        if isinstance(node, ast.JoinedStr | ast.Subscript | ast.Name | ast.Call | ast.Compare):
            value = value_of(node, self._known)
            is_fixed = self._adapter.constants.keys() >= set(names_in(node))
            is_spec = isinstance(node, ast.JoinedStr) and len(node.values) < 2
            if isinstance(value, bool) or (is_fixed and isinstance(value, str) and not is_spec):
                return ast.Constant(value)
        return node
