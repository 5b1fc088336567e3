"""The regular expressions in a validator's source, and text that is drawn from them.

A draw is a list of pieces. A piece that came from a class of characters is a *slot*, which other
text may fill: in `https://[^/]+\\.app\\.example`, the slot `[^/]+` takes `evil.test#` too.
"""

import ast
import random
import re
import string
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from urlrift.model import PATTERN_LABEL, Hint
from urlrift.parsers import script_sources

# Libraries that draw from a pattern do not say where its slots are, so this walks the parse tree.
_PARSER, _COMPILER = import_module("re._parser"), import_module("re._compiler")
_IS_PATTERN = re.compile(r"\[.+\]|\\[dwsS.]|\(.*\|.*\)|[.)][*+?]|\{\d|\A\^|\$\Z")
_PLAINEST_FIRST = "a1" + string.ascii_letters + string.digits + "-_./" + string.punctuation + " "
_UNKNOWN = "[^/]*"  # stands for a part that is only known when the code runs
_MOST_PATTERNS, _LONGEST_PATTERN, _LONGEST_DRAW, _DRAWS = 40, 2000, 300, 12


class Piece(NamedTuple):
    text: str
    slot: re.Pattern[str] | None = None


def _folded(node: ast.AST, known: Mapping[str, str]) -> str | None:
    """The string that an expression puts together, as far as the source shows it."""
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.Constant(bytes(data)):
            return data.decode("latin-1")
        case ast.Name(name):
            return known.get(name)
        case ast.FormattedValue(value):
            return _folded(value, known)
        case ast.Call(ast.Attribute(attr="escape"), [argument]):
            return (inner := _folded(argument, known)) and re.escape(inner)
        case ast.JoinedStr(values):
            parts = [_folded(one, known) for one in values]
        case ast.BinOp(left, ast.Add(), right):
            parts = [_folded(left, known), _folded(right, known)]
        case ast.BinOp(left, ast.Mod(), right) if form := _folded(left, known):
            return form.replace("%s", _folded(right, known) or _UNKNOWN)
        case _:
            return None
    return "".join(_UNKNOWN if one is None else one for one in parts) if any(parts) else None


def _strings(node: ast.AST, known: dict[str, str]) -> Iterator[str]:
    """Not docstrings, and not the messages of exceptions."""
    if isinstance(node, ast.Assign) and (value := _folded(node.value, known)):
        known.update((one.id, value) for one in node.targets if isinstance(one, ast.Name))
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if is_docstring or isinstance(node, ast.Raise):
        return
    if (text := _folded(node, known)) and _IS_PATTERN.search(text.replace(_UNKNOWN, "")):
        yield text
    else:
        for child in ast.iter_child_nodes(node):
            yield from _strings(child, known)


def _in_file(file: str) -> Iterator[str]:
    if script_sources.is_script(file):
        for _, text in script_sources.named_constants(file):
            if _IS_PATTERN.search(text):
                yield re.sub(r"\(\?<(?=\w)", "(?P<", re.sub(r"\$\{[^}]*\}", _UNKNOWN, text))
    elif file.endswith(".py"):
        try:
            yield from _strings(ast.parse(Path(file).read_bytes()), {})
        except SyntaxError:  # it is for a later Python, whose quotes are still quotes
            texts = (text for _, text in script_sources.named_constants(file))
            yield from filter(_IS_PATTERN.search, texts)


def harvest(files: Mapping[str, bool]) -> tuple[Hint, ...]:
    """Those of the subject's own file (True) first."""
    found: dict[str, Hint] = {}
    for file in sorted(files, key=lambda one: not files[one]):
        for text in _in_file(file):
            if len(text) <= _LONGEST_PATTERN and _tree(text):
                label = f"{{{Path(file).name}:{PATTERN_LABEL}.{len(found)}}}"
                found.setdefault(text, Hint(text, label, files[file]))
    return tuple(islice(found.values(), _MOST_PATTERNS))


@cache
def _tree(pattern: str) -> Any:
    """A pattern of several lines is taken to be verbose. None if it is no pattern."""
    with suppress(re.error, OverflowError, RecursionError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return _PARSER.parse(pattern, re.VERBOSE if "\n" in pattern else 0)
    return None


_SLOTS: dict[str, tuple[re.Pattern[str], str]] = {}


def _slot(repeat: Any, one: Any) -> tuple[re.Pattern[str], str]:
    """What fits a repeat of one class of characters, and the plainest of those characters."""
    if (key := repr(repeat)) not in _SLOTS:
        whole, single = (
            _COMPILER.compile(_PARSER.SubPattern(_PARSER.State(), [node])) for node in (repeat, one)
        )
        _SLOTS[key] = whole, "".join(filter(single.match, _PLAINEST_FIRST))
    return _SLOTS[key]


def _is_class(nodes: Any) -> bool:
    return len(nodes) == 1 and nodes[0][0].name in ("IN", "ANY", "NOT_LITERAL")


def _pieces(nodes: Any, chooser: random.Random, groups: dict[int, str]) -> Iterator[Piece]:
    """Anchors and look-arounds give nothing, so a draw may fail its pattern. The check decides."""
    for node in nodes:
        kind, value = node[0].name, node[1]
        if kind == "LITERAL":
            yield Piece(chr(value))
        elif _is_class([node]):
            slot, characters = _slot(node, node)
            yield Piece("." if kind == "ANY" else characters[:1], slot)
        elif kind.endswith("_REPEAT"):
            least, most, inner = value
            if _is_class(inner):
                slot, characters = _slot(node, inner[0])
                yield Piece(characters[:1] * min(max(least, 1), most, _LONGEST_DRAW), slot)
            else:
                for _ in range(min(least or chooser.randrange(2), most, _LONGEST_DRAW)):
                    yield from _pieces(inner, chooser, groups)
        elif kind == "BRANCH":
            yield from _pieces(chooser.choice(value[1]), chooser, groups)
        elif kind == "SUBPATTERN":
            inside = list(islice(_pieces(value[3], chooser, groups), _LONGEST_DRAW))
            groups[value[0]] = text_of(inside)
            yield from inside
        elif kind == "ATOMIC_GROUP":
            yield from _pieces(value, chooser, groups)
        elif kind == "GROUPREF":
            yield Piece(groups.get(value, ""))


def text_of(pieces: Iterable[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def draw(pattern: str, chooser: random.Random) -> list[Piece]:
    return list(islice(_pieces(_tree(pattern), chooser, {}), _LONGEST_DRAW))


@cache
def draws(pattern: str) -> list[list[Piece]]:
    """Several ways through its branches, the same each time, and the shortest first."""
    chooser = random.Random(0)
    found = {text_of(one): one for one in (draw(pattern, chooser) for _ in range(5 * _DRAWS))}
    texts = [text for text in found if 0 < len(text) <= _LONGEST_DRAW][:_DRAWS]
    return [found[text] for text in sorted(texts, key=len)]


def plain_texts(patterns: Sequence[str]) -> list[str]:
    """The first draw of each pattern, then the second, and so on."""
    ranked = [(rank, one) for pattern in patterns for rank, one in enumerate(draws(pattern))]
    return list(dict.fromkeys(text_of(one) for _, one in sorted(ranked, key=lambda one: one[0])))


def filled(pieces: Sequence[Piece], fillers: Sequence[str]) -> Iterator[str]:
    """With one slot at a time holding each filler that fits it."""
    for at, (_, slot) in enumerate(pieces):
        for filler in filter(slot.fullmatch, fillers) if slot else ():
            yield text_of(pieces[:at]) + filler + text_of(pieces[at + 1 :])
