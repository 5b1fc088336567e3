"""Python's imports and function headings."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from urlrift.survey.grammar import Grammar, above, all_of, text_at
from urlrift.survey.outline import Heading, Parameter

# Any other decorator may change what the function takes, or need an application around it.
_HARMLESS = re.compile(r"@(\w+\.)?(staticmethod|classmethod|(lru_)?cache)\b")
_FORMER_HOMES = re.compile(r"^(six\.moves\.urllib[._]parse|urlparse|requests\.compat)(?=\.|$)")


def _imports(root: SgNode) -> tuple[dict[str, str], set[str]]:
    aliases, modules = {}, set()
    for node in all_of(root, "import_statement", "import_from_statement"):
        package = text_at(node, "module_name")
        for one in node.field_children("name"):
            name = text_at(one, "name") if one.kind() == "aliased_import" else one.text()
            full = f"{package.removesuffix('.')}.{name}" if package else name
            modules.add(full := _FORMER_HOMES.sub("urllib.parse", full))
            if "." not in (local := text_at(one, "alias") or name):
                aliases[local] = full
        if package == "urllib.parse" and node.find(kind="wildcard_import"):
            aliases |= {name: f"{package}.{name}" for name in ("urlparse", "urlsplit", "urljoin")}
    return aliases, modules


def _parameters(node: SgNode) -> Iterator[Parameter]:
    listed = node.field("parameters")
    for one in listed.named_children() if listed else ():
        if one.kind() != "comment" and (name := re.match(r"\w+", one.text())):
            yield Parameter(name[0], "default" not in one.kind())


def _heading(node: SgNode) -> Heading:
    parent, parameters = node.parent(), tuple(_parameters(node))
    if node.kind() == "lambda":
        name = text_at(parent, "left") if parent and parent.kind() == "assignment" else ""
    else:
        name = text_at(node, "name")
    beside = parent.children() if parent and parent.kind() == "decorated_definition" else []
    decorators = [one.text() for one in beside if one.kind() == "decorator"]
    scopes = [one for one in above(node) if one.kind() in _SCOPES]
    classes = [text_at(one, "name") for one in scopes if one.kind() == "class_definition"]
    owner = classes[0] if scopes and scopes[0].kind() == "class_definition" else ""
    if owner and "@staticmethod" not in decorators:
        parameters = parameters[1:]
    obstacle = ""
    if len(classes) < len(scopes) or not name.isidentifier():
        obstacle = "it is defined inside other code"
    elif owner and not {"@staticmethod", "@classmethod"} & set(decorators):
        obstacle = f"it is a method of {owner}"
    elif not all(map(_HARMLESS.match, decorators)):
        obstacle = "it has a decorator"
    attribute = "" if obstacle else ".".join([*reversed(classes), name])
    return Heading(name, owner, parameters, attribute, obstacle, "\n".join(decorators))


_SCOPES = ("function_definition", "class_definition", "lambda")
PYTHON = Grammar(
    functions=("function_definition", "lambda"),
    calls=("call",),
    conditionals=("if_statement", "elif_clause", "conditional_expression"),
    comparisons=("comparison_operator", "not_operator"),
    strings=("string",),
    raises=("raise_statement", "assert_statement"),
    results={
        **dict.fromkeys(("true", "false", "comparison_operator", "not_operator"), "boolean"),
        **dict.fromkeys(("tuple", "expression_list", "dictionary", "list"), "record"),
        "boolean_operator": "boolean",
        "conditional_expression": "choice",
        "string": "text",
    },
    assignments={"assignment": ("left", "right")},
    loops=("for_statement", "for_in_clause"),
    imports=_imports,
    headings=lambda _: _heading,
)
