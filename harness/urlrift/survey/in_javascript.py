"""The imports, exports and function headings of JavaScript and TypeScript."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from ast_grep_py import SgNode

from urlrift.survey.grammar import Grammar, above, all_of, text_at
from urlrift.survey.outline import Heading, Parameter

_FUNCTIONS = ("function_declaration", "function_expression", "arrow_function", "method_definition")
_TRANSPARENT = ("parenthesized_expression", "as_expression", "satisfies_expression")
# A compiler may put a helper of its own around the call.
_REQUIRED = re.compile(
    r"""(?:[\w$.]+\(|await )?(?:require|import)\(\s*["']([^"']+)["']\s*\)\)?((?:\.[\w$]+)*)"""
)
_EXPORTS = re.compile(r"(?:module\.)?exports(?:\.([\w$]+))?")
_NAME = re.compile(r"[\w$]+")


def _module(text: str) -> str:
    return text.strip("\"'").removeprefix("node:")


def _members(node: SgNode) -> Iterator[tuple[str, str]]:
    """Each key of an object or of a pattern for one, with its value's text."""
    for one in node.named_children():
        if one.kind().startswith("shorthand"):
            yield one.text(), one.text()
        elif one.kind().startswith("pair"):
            yield text_at(one, "key").strip("\"'"), text_at(one, "value")


def _imports(root: SgNode) -> tuple[dict[str, str], set[str]]:
    aliases, modules = {}, set()
    for node in all_of(root, "import_statement", "variable_declarator"):
        if node.kind() == "import_statement" and not node.text().startswith("import type "):
            modules.add(module := _module(node.find_all(kind="string")[-1].text()))
            for one in all_of(node, "identifier"):
                is_member = (parent := one.parent()) and parent.kind() == "import_specifier"
                name = text_at(parent, "name") if is_member else "default"
                local = text_at(parent, "alias") if is_member else ""
                aliases[local or one.text()] = f"{module}.{name}".removesuffix(".default")
        elif (found := _REQUIRED.match(text_at(node, "value"))) and (left := node.field("name")):
            modules.add(module := _module(found[1]) + found[2].removesuffix(".default"))
            aliases |= {local: f"{module}.{key}" for key, local in _members(left)}
            aliases[left.text()] = module
    return aliases, modules


def _exports(root: SgNode) -> dict[str, str]:
    """From a name in the file to the name that it has outside."""
    found: dict[str, str] = {}
    for node in all_of(root, "export_statement", "assignment_expression"):
        value, outside = node.field("value"), "default"
        if node.kind() == "assignment_expression":
            if not (target := _EXPORTS.fullmatch(text_at(node, "left"))):
                continue
            value, outside = node.field("right"), target[1] or "default"
        elif declared := node.field("declaration"):
            is_default = node.text().startswith("export default")
            for one in (declared, *declared.named_children()):
                if one is declared or one.kind() == "variable_declarator":
                    found[text_at(one, "name")] = "default" if is_default else text_at(one, "name")
        elif not (value or node.field("source")):
            for one in node.find_all(kind="export_specifier"):
                found[text_at(one, "name")] = text_at(one, "alias", "name")
        if value and value.kind() == "object":
            prefix = "" if outside == "default" else f"{outside}."
            found |= {local: prefix + key for key, local in _members(value)}
        elif value and value.kind() == "identifier":
            found.setdefault(value.text(), outside)
    # As esbuild writes them, in a call at the top of the file.
    for node in root.find_all(kind="pair", regex=r"^[\w$]+: \(\) => [\w$]+$"):
        if any(text_at(one, "function") == "__export" for one in above(node, 3)):
            found[node.text().rpartition(" ")[2]] = text_at(node, "key")
    found.pop("", None)
    return found


def _parameters(node: SgNode) -> Iterator[Parameter]:
    listed = node.field("parameters")
    for one in listed.named_children() if listed else filter(None, [node.field("parameter")]):
        text = text_at(one, "pattern", "left") or one.text()
        is_optional = one.kind() in ("assignment_pattern", "optional_parameter")
        if one.kind() != "comment" and text != "this" and not text.startswith("..."):
            yield Parameter(" ".join(text.split())[:60], not (is_optional or one.field("value")))


def _holder(node: SgNode) -> SgNode | None:
    return next((one for one in above(node, 4) if one.kind() not in _TRANSPARENT), None)


def _bound(node: SgNode, exports: dict[str, str]) -> tuple[str, str, str]:
    """For a function, a class or an object: its name, its owner's, and its name outside."""
    holder, name = _holder(node), text_at(node, "name")
    kind = holder.kind() if holder else ""
    if holder and kind in ("pair", "field_definition", "public_field_definition"):
        node, name = holder, text_at(holder, "key", "property", "name").strip("\"'")
    elif node.kind() != "method_definition":
        if kind == "assignment_expression":
            left = text_at(holder, "left")
            if exported := _EXPORTS.fullmatch(left):
                return exported[1] or name or "default", "", exported[1] or "default"
            owner, _, name = left.rpartition(".")
            if owner:
                outside = exports.get(owner)
                return name, owner.removesuffix(".prototype"), f"{outside}.{name}" * bool(outside)
        name = text_at(holder, "name") if kind == "variable_declarator" else name
        if kind == "export_statement" and holder and holder.field("value"):
            return name or "default", "", "default"
        return name, "", exports.get(name, "")
    body = node.parent()
    is_in_class = bool(body and body.kind() == "class_body")
    around = body.parent() if body and is_in_class else body
    owner, _, outside = _bound(around, exports) if around else ("", "", "")
    is_callable = outside and (
        not is_in_class or any(c.kind() == "static" for c in node.children())
    )
    return name, owner.replace("default", ""), f"{outside}.{name}" * bool(is_callable)


def _comment_above(node: SgNode) -> str:
    for one in (node, *above(node, 3)):
        if (before := one.prev()) and before.kind() == "comment":
            return before.text()
        if one.kind().endswith(("statement", "definition")):
            break
    return ""


def _heading(exports: dict[str, str], node: SgNode) -> Heading:
    name, owner, attribute = _bound(node, exports)
    is_nested = any(one.kind() in _FUNCTIONS for one in above(node))
    obstacle = ""
    if is_nested or not name:
        obstacle = "it is defined inside other code"
    elif not re.fullmatch(r"[\w$.]+", attribute):
        obstacle = f"it is a method of {owner}" if owner else "it is not exported"
    attribute = "" if obstacle else attribute.removeprefix("default.")
    name = name if _NAME.fullmatch(name.lstrip("#")) else ""
    return Heading(name, owner, tuple(_parameters(node)), attribute, obstacle, _comment_above(node))


def _headings(root: SgNode) -> Callable[[SgNode], Heading]:
    return partial(_heading, _exports(root))


JAVASCRIPT = Grammar(
    functions=_FUNCTIONS,
    calls=("call_expression", "new_expression"),
    conditionals=("if_statement", "ternary_expression"),
    comparisons=("binary_expression", "unary_expression"),
    strings=("string", "template_string", "regex"),
    raises=("throw_statement",),
    results={
        **dict.fromkeys(("true", "false", "binary_expression", "unary_expression"), "boolean"),
        **dict.fromkeys(("object", "array"), "record"),
        **dict.fromkeys(("string", "template_string"), "text"),
        "ternary_expression": "choice",
    },
    assignments={
        "variable_declarator": ("name", "value"),
        "assignment_expression": ("left", "right"),
    },
    loops=("for_in_statement",),
    imports=_imports,
    headings=_headings,
)
