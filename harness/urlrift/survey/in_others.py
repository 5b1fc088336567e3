"""What a file of Go, Java, PHP or Ruby imports and calls, as dotted names."""

import re
from collections.abc import Callable, Iterator

from ast_grep_py import SgNode

from urlrift.survey.grammar import all_of, text_at, written_out


def _go(root: SgNode) -> Iterator[str]:
    aliases = {}
    for node in all_of(root, "import_spec"):
        yield (path := text_at(node, "path").strip('"`'))
        aliases[text_at(node, "name") or path.rpartition("/")[2]] = path
    for node in all_of(root, "selector_expression", "qualified_type"):
        yield written_out(node.text()[:100], aliases)


def _java(root: SgNode) -> Iterator[str]:
    imported = [one.text() for one in all_of(root, "import_declaration")]
    everything = [found[1] for one in imported if (found := re.search(r"([\w.]+)\.\*", one))]
    for node in all_of(root, "scoped_identifier", "scoped_type_identifier", "field_access"):
        yield node.text()[:100]
    for node in all_of(root, "method_invocation", "type_identifier"):
        yield (name := text_at(node, "name") or node.text())
        yield from (f"{package}.{text_at(node, 'object')[:100] or name}" for package in everything)


def _php(root: SgNode) -> Iterator[str]:
    for node in all_of(root, "function_call_expression", "qualified_name", "namespace_use_clause"):
        name = text_at(node, "function") or node.text().removeprefix("function ")
        yield name[:100].lstrip("\\").replace("\\", ".")


def _ruby(root: SgNode) -> Iterator[str]:
    for node in all_of(root, "call"):
        method, receiver = text_at(node, "method"), text_at(node, "receiver")[:100]
        if method == "require":
            yield text_at(node, "arguments").strip("()\"' ")
        elif (name := (receiver or method).lstrip(":"))[:1].isupper():
            yield name.replace("::", ".")


USED: dict[str, Callable[[SgNode], Iterator[str]]] = {
    "go": _go,
    "java": _java,
    "php": _php,
    "ruby": _ruby,
}
