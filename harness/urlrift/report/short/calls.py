"""One library's side of a short script: a function that makes its calls, and says how they went.

The function returns a verdict, which is "gives", "refuses" or "crashes", and a value or the error.
"""

import ast
import re
from collections.abc import Mapping, Sequence
from textwrap import indent, wrap
from typing import Any, NamedTuple

from urlrift.model import Case, Reading
from urlrift.report.short.adapter import Adapter, TooInvolved, names_in
from urlrift.report.short.specialise import Lone, Pick, Specialiser
from urlrift.report.short.tidy import needed, tidied

VERDICTS = {"ok": "gives", "reject": "refuses", "crash": "crashes"}
REFUSED = "(refused)"  # stands for a component whose own accessor raises
_SCHEME, _AUTHORITY = "(?:[^:/?#]+:)?", "(?://[^/?#]*)?"
_HOST = r"[^/?#]*\][^:/?#]*|[^/?#]*\[[^/?#]*|[^:/?#]*"
# A rewriter's components are those of its URL as written. Each pattern matches any text.
AS_WRITTEN = {
    "scheme": "(?:([^:/?#]+):)?",
    "userinfo": f"{_SCHEME}(?://([^/?#]*)@)?",
    "host": f"{_SCHEME}(?://(?:[^/?#]*@)?({_HOST}))?",
    "port": f"{_SCHEME}(?://(?:[^/?#]*@)?(?:{_HOST})(?::([^/?#]*))?)?",
    "path": f"{_SCHEME}{_AUTHORITY}([^?#]*)",
    "query": r"[^?#]*(?:\?([^#]*))?",
    "fragment": "(?s)[^#]*(?:#(.*))?",
}
_GLUE = (
    *(ast.Attribute, ast.Name, ast.Constant, ast.IfExp, ast.BoolOp, ast.Compare),
    *(ast.JoinedStr, ast.FormattedValue),
)


class Look(NamedTuple):
    """What the function returns. With no fields it reads them all, for the verdict alone."""

    fields: tuple[str, ...] = ()  # more than one come as a list
    is_exact: bool = False  # whether values must have the types that a reading gives them
    rereads: bool = True  # whether the URL that a setter or a join writes is parsed again
    has_brackets: bool = False  # whether an IPv6 address is among the hosts
    is_strict: bool = False  # whether to refuse one accessor is to refuse the URL
    reads_all: bool = False  # whether it also reads the other fields, any of which may refuse

    def at(self, reading: Reading) -> Reading:
        return reading if self.rereads else reading.built or reading

    def verdict(self, reading: Reading) -> str:
        reading = self.at(reading)
        if reading.outcome not in VERDICTS or (reading.error or "").startswith("Exit:"):
            raise TooInvolved("it hangs or dies, so it needs a process of its own")
        return "refuses" if self.is_strict and reading.refused else VERDICTS[reading.outcome]

    def lone_refusal(self, reading: Reading) -> Lone:
        if self.fields:
            return "catch" if self.at(reading).refused else "raise"
        return "raise" if self.is_strict else "catch" if reading.outcome == "crash" else "skip"

    def value(self, reading: Reading) -> Any:
        """What the function returned in the run."""
        reading, values = self.at(reading), []
        for name in self.fields:
            value = REFUSED if name in reading.refused else getattr(reading, name)
            if name == "params":
                value = list(value or ())
            values.append(str(value) if name == "port" and self.is_exact else value)
        return values if len(values) > 1 else values[0]


def _code(template: str, *values: ast.expr) -> ast.expr:
    return ast.parse(template.format(*(f"({ast.unparse(one)})" for one in values)), "", "eval").body


def _unbracketed(node: ast.expr) -> ast.expr:
    """Less the adapter's own step that puts an IPv6 address in brackets."""
    is_it = isinstance(node, ast.IfExp) and re.match(r"""f['"]\[\{""", ast.unparse(node.body))
    return node.orelse if is_it and isinstance(node, ast.IfExp) else node


def _field(fields: Mapping[str, ast.expr], name: str, look: Look, reading: Reading) -> ast.expr:
    node = fields.get(name, ast.Constant(None))
    if name == "host" and not look.has_brackets:
        return _unbracketed(node)
    if name in reading.refused:
        node = _code(f"{REFUSED!r} if {{}} else {{}}", fields["refused"], node)
    return node


def _typed(node: ast.expr, name: str) -> ast.expr:
    templates = {"port": "str({})", "params": "list(map(tuple, {} or ()))"}
    return _code(templates.get(name, "{}"), node)


def _picking(look: Look, reading: Reading) -> Pick:
    def pick(fields: Mapping[str, ast.expr]) -> ast.expr:
        nodes = [_field(fields, name, look, reading) for name in look.fields]
        value = ast.List(nodes, ast.Load()) if len(nodes) > 1 else nodes[0]
        others = {name: one for name, one in fields.items() if name not in look.fields}
        return ast.Set([_everything(False)(others), value]) if look.reads_all else value

    return pick


def _accessors(node: ast.expr) -> list[ast.expr]:
    """The reads within the adapter's own glue, such as `user if password is None else ...`."""
    nodes = [one for one in ast.walk(node) if isinstance(one, ast.expr)]
    reads = [one for one in nodes if isinstance(one, ast.Attribute)]
    owners = [one.value for one in reads]
    names = [one for one in nodes if isinstance(one, ast.Name) and one not in owners]
    is_guarded = {*map(ast.unparse, owners)} & {*map(ast.unparse, (*names, *reads))}
    if is_guarded or not all(isinstance(one, _GLUE) for one in nodes):
        return [node.values[0] if isinstance(node, ast.BoolOp) else node]
    return [*reads, *names]


def _everything(with_params: bool) -> Pick:
    """A library may refuse or crash only when an accessor is read. The last item is `href`."""

    def pick(fields: Mapping[str, ast.expr]) -> ast.expr:
        skipped = ("href", "refused", *["params"] * (not with_params))
        nodes = (_unbracketed(node) for name, node in fields.items() if name not in skipped)
        reads = {ast.unparse(one): one for node in nodes for one in _accessors(node)}
        return ast.List([*reads.values(), fields.get("href", _NONE)], ast.Load())

    return pick


_NONE = ast.Constant(None)
_HREF = _picking(Look(("href",)), Reading("ok"))


class Caller(NamedTuple):
    adapter: Adapter
    shape: str
    names: tuple[str, str, str]  # of the script's constants: the input, the base and the value

    def _result(self, engine: Specialiser, case: Case, look: Look, reading: Reading) -> ast.expr:
        url, base, value = (ast.Name(name, ast.Load()) for name in self.names)
        arguments: list[ast.expr] = [url] if case.base is None else [base, url]
        operation = "parse" if case.base is None else "join"
        if case.build:
            operation, arguments = "build", [url, ast.Constant(case.build.component), value]
        has_failed = look.at(reading).outcome != "ok"
        has_query = "?" in repr(case) or bool(case.build and case.build.component == "query")
        pick = _picking(look, look.at(reading))
        pick = pick if look.fields else _everything(has_failed and has_query)
        if look.fields and self.shape == "rewriter":
            href = engine.stored("written", engine.operate(operation, arguments, _HREF))
            pick = _picking(look._replace(reads_all=False), reading)
            parts = {n: _code(f"re.match({p!r}, {{}})[1]", href) for n, p in AS_WRITTEN.items()}
            return pick(parts | {"href": href})
        if not (look.rereads and (case.build or self.adapter.gives_text(operation))):
            return engine.operate(operation, arguments, pick)
        if has_failed and not reading.built and not look.fields:  # before it wrote anything
            held = engine.operate(operation, arguments, pick)
            href, pick = _code("{}[-1]", engine.stored("held", held)), _everything(False)
        else:
            href = engine.operate(operation, arguments, _HREF)
            engine.body = needed([*engine.body, ast.Return(href)], url.id, keeps_calls=False)[:-1]
        return engine.operate("parse", [href], pick)

    def _handler(self, look: Look) -> list[str]:
        refusals, leaks = map(self.adapter.exceptions, ("REFUSALS", "LEAKS"))
        if look.fields:  # any other error ends the script, since a crash is no mend
            caught = _classes([*dict.fromkeys([*refusals, "ValueError"])])
            return [f"except {caught} as error:", "    return 'refuses', repr(error)"]
        test = f"isinstance(error, {_classes(refusals)})"
        test += f" and not isinstance(error, {_classes(leaks)})" * bool(leaks)
        verdict = f"'refuses' if {test} else 'crashes'" if refusals else "'crashes'"
        return ["except Exception as error:", f"    return {verdict}, repr(error)"]

    def body(self, case: Case, look: Look, reading: Reading, is_input_known: bool) -> list[str]:
        """The lines of the function."""
        texts = (case.input, case.base or "", case.build.value if case.build else "")
        inputs = dict(zip(self.names, texts, strict=True)) if is_input_known else {}
        engine = Specialiser(self.adapter, inputs, look.lone_refusal(reading))
        result = self._result(engine, case, look, reading)
        if isinstance(result, ast.Set):  # a pair: what is only read, and what is returned
            others, result = result.elts
            engine.body += [ast.Expr(ast.List(reads))] if (reads := _reads_in(others)) else []
        elif look.reads_all and self.shape != "rewriter":
            raise TooInvolved("the adapter has several results")
        elif isinstance(result, ast.List) and not look.fields:
            result.elts = [*_reads_in(ast.List(result.elts[:-1])), result.elts[-1]]
        if look.is_exact and len(look.fields) == 1:
            result = _typed(result, look.fields[0])
        elif look.is_exact and isinstance(result, ast.List):
            result.elts = [*map(_typed, result.elts, look.fields)]
        elif look.is_exact and {"port", "params"} & {*look.fields}:
            raise TooInvolved("the adapter has several results")
        reserved = {*self.adapter.names, *self.names, "error"}
        statements = needed([*engine.body, ast.Return(result)], self.names[0], not look.fields)
        *steps, last = tidied(statements, reserved)
        assert isinstance(last, ast.Return) and last.value
        imports = [one for one in steps if isinstance(one, ast.Import | ast.ImportFrom)]
        calls = [_written(one) for one in steps if one not in imports] + [_giving(last.value)]
        attempt = "\n".join(["try:", indent("\n".join(calls), "    "), *self._handler(look)])
        used = names_in(ast.parse(attempt))
        prelude = [ast.unparse(one) for one in (*self.adapter.prelude(used), *imports)]
        if "re" in used and "import re" not in prelude:
            prelude.insert(0, "import re")
        return [line for line in "\n".join([*prelude, attempt]).splitlines() if line]


def _classes(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"({', '.join(names)})"


def _reads_in(node: ast.expr) -> list[ast.expr]:
    return [one for one in getattr(node, "elts", ()) if not isinstance(one, ast.Constant)]


def _written(statement: ast.stmt) -> str:
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.List):
        return _listing("", statement.value) + "  # any of these may refuse"
    return ast.unparse(statement)


def _giving(value: ast.expr) -> str:
    start = "return 'gives', "
    return _listing(start, value) if isinstance(value, ast.List) else start + ast.unparse(value)


def _listing(start: str, node: ast.List) -> str:
    """Broken into lines between its items only."""
    first, *rest = (ast.unparse(one).replace(" ", "\0") for one in node.elts)
    text = ", ".join([start.replace(" ", "\0") + f"[{first}", *rest]) + "]"
    lines = wrap(text, 92, break_long_words=False, break_on_hyphens=False)
    return "\n    ".join(lines).replace("\0", " ")
