"""Whether a function accepts or refuses what one of its tests matches.

`return host not in A` and `if host in A: raise` both refuse the hosts of A, and
`if host not in A: return False` accepts them. So the negations between a test and the function's
answer are counted. The kinds of node are those of Python and of JavaScript.
"""

import re

from ast_grep_py import SgNode

_MOST_STEPS = 30
_NEGATIVE = {"not", "!", "!=", "!==", "not in", "is not"}
_EQUALITIES = {"==", "===", "in", "is", *_NEGATIVE} - {"not", "!"}
# Compared with one of these, a search has found nothing.
_NOTHING = re.compile(r"""None|False|null|undefined|false|-1|""|''""")
_REFUSES = re.compile(r"(raise|throw)\b|(\w+\.)?(abort|reject)\(")
_CONDITIONALS = ("if_statement", "elif_clause")
_ENDS = ("conditional_expression", "ternary_expression", "assignment", "variable_declarator")


def _operator(node: SgNode) -> str:
    if not node.kind().endswith(("_operator", "unary_expression", "binary_expression")):
        return ""
    return next((" ".join(one.text().split()) for one in node.children() if not one.is_named()), "")


def _is_against_nothing(node: SgNode) -> bool:
    return bool(_NOTHING.fullmatch(node.named_children()[-1].text()))


def is_an_equality(node: SgNode) -> bool:
    return _operator(node) in _EQUALITIES and not _is_against_nothing(node)


def _negates(node: SgNode) -> bool:
    if (operator := _operator(node)) in _EQUALITIES:
        return (operator in _NEGATIVE) != _is_against_nothing(node)
    return operator in _NEGATIVE or (operator == "<" and node.named_children()[-1].text() == "0")


def _answer(branch: SgNode | None) -> bool | None:
    """True if it ends by accepting, and False if by refusing."""
    if branch and branch.kind() in ("block", "statement_block"):
        statements = [one for one in branch.named_children() if one.kind() != "comment"]
        branch = statements[-1] if statements else None
    text = branch.text().rstrip(";") if branch else ""
    if _REFUSES.match(text) or _NOTHING.fullmatch(text.removeprefix("return ")):
        return False
    return True if text in ("return True", "return true") else None


def accepts(test: SgNode) -> bool | None:
    """None if the way to the answer is not plain."""
    node, is_kept = test, True
    for _ in range(_MOST_STEPS):
        is_kept ^= _negates(node)
        if not (parent := node.parent()) or (kind := parent.kind()) in _ENDS:
            break
        if kind in _CONDITIONALS:
            answer = _answer(parent.field("consequence"))
            return None if answer is None else answer == is_kept
        is_a_body = kind in ("arrow_function", "lambda")
        # A callback answers to `some` or the like, and not for the function.
        is_a_callback = is_a_body and (holder := parent.parent()) and "argument" in holder.kind()
        if kind in ("return_statement", "assert_statement") or (is_a_body and not is_a_callback):
            return is_kept
        if kind.endswith("statement"):
            break
        node = parent
    return None
