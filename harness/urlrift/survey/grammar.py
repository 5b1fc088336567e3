"""Outlines a syntax tree in one pass. A language supplies a `Grammar`: its own kinds of node."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ast_grep_py import SgNode

from urlrift.survey import matches
from urlrift.survey.outline import Function, Heading, Match, Outline

_SHORT_CALLBACK = 600
_LONGEST_PIECE = 4000
_PREDICATE = re.compile(
    r"(?i)(?:^|\.)(?:(?:starts|ends)with|includes|has|test|(?:full|fn)?match|search|some|every|any"
    r"|all|bool|boolean)$|(?:^|\.)_?(?-i:is[_A-Z])"
)
_SEARCH = re.compile(r"\.(indexOf|find|exec)$")
_REFUSALS = ("Promise.reject", "reject", "abort", "flask.abort")
_DOTTED = re.compile(r"[\w$#@/.-]+")


class Grammar(NamedTuple):
    functions: tuple[str, ...]
    calls: tuple[str, ...]
    conditionals: tuple[str, ...]  # nodes that have a `condition`
    comparisons: tuple[str, ...]
    strings: tuple[str, ...]
    raises: tuple[str, ...]
    results: Mapping[str, str]  # from a returned node's kind to "boolean", "record" or "text"
    assignments: Mapping[str, tuple[str, str]]  # with the fields of their name and their value
    loops: tuple[str, ...]  # nodes in which `left` takes each value of `right`
    imports: Callable[[SgNode], tuple[dict[str, str], set[str]]]  # aliases, and all modules
    headings: Callable[[SgNode], Callable[[SgNode], Heading]]  # for a file, then for a function


def all_of(root: SgNode, *kinds: str) -> list[SgNode]:
    """In the order of the source, the outer before the inner."""
    return root.find_all(any=[{"kind": kind} for kind in kinds])


def above(node: SgNode, most: int = 100) -> list[SgNode]:
    """Its nearest ancestors. All of them would cost the square of its depth."""
    found: list[SgNode] = []
    while len(found) < most and (parent := node.parent()):
        found.append(node := parent)
    return found


def text_at(node: SgNode | None, *fields: str) -> str:
    """The text of the first of these fields that the node has."""
    found = next(filter(None, map(node.field, fields)), None) if node else None
    return found.text() if found else ""


def written_out(name: str, aliases: Mapping[str, str]) -> str:
    first, dot, rest = name.partition(".")
    return aliases.get(first, first) + dot + rest


def _callee(node: SgNode) -> str:
    """Of `a(b).c(d)`, `.c`. A compiler writes `(0, a.b)(c)` for `a.b(c)`."""
    text = text_at(node, "function", "constructor").replace("?.", ".")[-200:]
    text = re.sub(r"^\(0, ([\w$.]+)\)$", r"\1", text)
    found = _DOTTED.match(text[::-1])
    return found[0][::-1] if found else ""


@dataclass
class _Open:
    """A function whose end the pass has not reached."""

    function: Function
    resumes: int  # where its own code goes on
    end: int
    pieces: list[str] = field(default_factory=list)
    condition: range = range(0)  # the place of the latest


class _Pass:
    def __init__(self, outline: Outline, text: str, root: SgNode, grammar: Grammar) -> None:
        self._outline, self._text, self._grammar = outline, text, grammar
        self._aliases, outline.used = grammar.imports(root)
        self._heading = grammar.headings(root)
        self._open: list[_Open] = []

    def close_before(self, place: int) -> None:
        while self._open and self._open[-1].end <= place:
            last = self._open.pop()
            last.function.code = "".join([*last.pieces, self._text[last.resumes : last.end]])

    def _leave_out(self, start: int, end: int) -> None:
        if self._open and start >= (last := self._open[-1]).resumes:
            last.pieces.append(self._text[last.resumes : start])
            last.resumes = end

    def _begin(self, node: SgNode, start: int, end: int) -> None:
        heading, body = self._heading(node), node.field("body")
        if self._open and not heading.name and end - start < _SHORT_CALLBACK:
            return
        self._leave_out(start, end)
        function = Function(self._outline.file, node.range().start.line + 1, heading)
        function.notes = heading.notes
        self._outline.functions.append(function)
        self._open.append(_Open(function, start, end))
        if body and body.kind() not in ("block", "statement_block"):
            function.results.add(self._result(body))

    def _result(self, node: SgNode) -> str:
        while node.kind() in ("parenthesized_expression", "await", "await_expression"):
            node = (node.named_children() or node.children())[-1]
        if node.kind() in self._grammar.calls:
            return "boolean" if _PREDICATE.search(_callee(node)) else "call"
        if node.kind() == "attribute" and text_at(node, "attribute").startswith("is_"):
            return "boolean"
        kind = self._grammar.results.get(node.kind(), "value")
        if kind == "boolean" and text_at(node, "operator") in ("+", "??", "-"):
            return "value"
        is_verdict = kind != "record" or re.search(r"(?i)\b(true|false)\b", node.text())
        return kind if is_verdict else "collection"

    def _note(self, node: SgNode, kind: str, start: int, end: int) -> None:
        grammar, function = self._grammar, self._open[-1].function
        text = self._text[start : min(end, start + _LONGEST_PIECE)]
        is_statement = kind == "string" and (up := node.parent()) and "expression_st" in up.kind()
        if kind == "comment" or is_statement:
            function.notes += f"\n{text}"
            self._leave_out(start, end)
        elif kind in grammar.strings:
            function.strings.append(text)
        elif kind in grammar.conditionals:
            condition = node.field("condition") or node.named_children()[1]  # as in `a if b else c`
            place = condition.range()
            self._open[-1].condition = range(place.start.index, place.end.index)
            function.tests.append(condition.text()[:_LONGEST_PIECE])
        elif kind in grammar.raises:
            function.results.add("raises")
        elif kind == "return_statement":
            function.results.update(map(self._result, node.named_children()[:1]))
        elif kind in grammar.comparisons and text_at(node, "operator") not in ("+", "??", "||"):
            function.tests.append(text)
            if matches.is_an_equality(node):
                function.matches.append(Match(text, matches.accepts(node)))
        elif kind in grammar.loops:
            function.variables.append((text_at(node, "left"), text_at(node, "right")))

    def _call(self, node: SgNode, callee: str, start: int) -> None:
        function, text = self._open[-1].function, node.text()[:_LONGEST_PIECE]
        function.calls.append(callee)
        function.results.update(["raises"] * (callee in _REFUSALS))
        if is_tested := start in self._open[-1].condition:
            function.tested.add(callee)
        if is_a_predicate := _PREDICATE.search(callee):
            function.tests.append(text)
        is_a_match = is_tested or is_a_predicate or _SEARCH.search(callee)
        if is_a_match and callee not in ("bool", "Boolean"):
            function.matches.append(Match(text, matches.accepts(node)))

    def _assign(self, name: SgNode | None, value: SgNode | None) -> None:
        if not (name and value) or value.kind() in self._grammar.functions:
            return
        source = value.text()[:_LONGEST_PIECE]
        # A file that is wrapped in a function without a name has its constants in there.
        if self._open and self._open[-1].function.heading.name:
            self._open[-1].function.variables.append((name.text(), source))
        else:
            self._outline.constants[name.text().rpartition(".")[2]] = source

    def take(self, node: SgNode) -> None:
        grammar, kind, place = self._grammar, node.kind(), node.range()
        start, end = place.start.index, place.end.index
        self.close_before(start)
        if kind in grammar.functions:
            self._begin(node, start, end)
        elif kind in grammar.calls:
            self._outline.used.add(callee := written_out(_callee(node), self._aliases))
            if self._open:
                self._call(node, callee, start)
        elif kind in grammar.assignments:
            self._assign(*map(node.field, grammar.assignments[kind]))
        elif self._open:
            self._note(node, kind, start, end)


def fill(outline: Outline, text: str, root: SgNode, grammar: Grammar) -> None:
    walk = _Pass(outline, text, root, grammar)
    kinds = [*grammar.functions, *grammar.calls, *grammar.conditionals, *grammar.comparisons]
    kinds += [*grammar.strings, *grammar.raises, *grammar.loops]
    for node in all_of(root, *kinds, *grammar.assignments, "comment", "return_statement"):
        walk.take(node)
    walk.close_before(len(text) + 1)
