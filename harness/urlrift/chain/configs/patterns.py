"""From the patterns of a configuration to paths that match them.

`^/v[12]/(.*)\\.json$` gives the entrance `/v1/` … `.json`. Each run of arbitrary characters is the
free part in turn, and so is each end that the pattern does not anchor.
"""

import re
import warnings
from collections.abc import Iterator
from importlib import import_module
from itertools import islice
from typing import Any

from urlrift.chain.configs.layout import Entrance

_PARSER, _COMPILER = import_module("re._parser"), import_module("re._compiler")
_START, _END, _FREE, _FREE_AND_FILLED = "\1\2\3\4"  # marks within a spelling
_PLAINEST_FIRST = "xa1XA0-_./~" + "".join(map(chr, range(33, 127)))
_MOST_SPELLINGS, _LONGEST = 24, 300
_CLASSES = {"alnum": "a-zA-Z0-9", "alpha": "a-zA-Z", "digit": "0-9", "xdigit": "0-9a-fA-F"}


def compiled(pattern: str) -> re.Pattern[str] | None:
    """None where PCRE has syntax that Python lacks."""
    pattern = re.sub(r"\(\?(?:P?<\w+>|'\w+')", "(", pattern).replace(r"\z", r"\Z")
    pattern = re.sub(r"\[:(\w+):\]", lambda found: _CLASSES.get(found[1], found[0]), pattern)
    if "(?i)" in pattern:
        pattern = "(?i)" + pattern.replace("(?i)", "")
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(pattern)
    except (re.error, OverflowError, RecursionError):
        return None


def _taken_by(node: Any, state: Any) -> str:
    one = _COMPILER.compile(_PARSER.SubPattern(state, [node]))
    return "".join(filter(one.fullmatch, _PLAINEST_FIRST))


def _choices(node: Any, state: Any) -> list[str]:
    kind, value = str(node[0]), node[1]
    if kind == "LITERAL":
        return [chr(value)]
    if kind in ("ANY", "IN", "NOT_LITERAL"):
        return [_taken_by(node, state)[:1]]
    if kind == "AT":
        return [_START if "BEGINNING" in str(value) else _END * ("END" in str(value))]
    if kind in ("SUBPATTERN", "ATOMIC_GROUP"):
        return _spellings(value[-1] if kind == "SUBPATTERN" else value, state)
    if kind == "BRANCH":
        return [text for branch in value[1] for text in _spellings(branch, state)]
    if not kind.endswith("_REPEAT"):  # a look around, which the finished path is tested against
        return [""]
    least, most, inner = value
    is_class = len(inner) == 1 and str(inner[0][0]) in ("ANY", "IN", "NOT_LITERAL")
    if is_class and most > _LONGEST and least < 2 and "x" in _taken_by(inner[0], state):
        return [_FREE_AND_FILLED if least else _FREE]
    once = _spellings(inner, state)
    return [text * min(least, _LONGEST) for text in once] if least else ["", *once]


def _spellings(nodes: Any, state: Any) -> list[str]:
    """The plainest, then each other choice once: all their products would be too many."""
    choices = [_choices(node, state) for node in nodes]
    plainest = [one[0] for one in choices]
    others = (
        "".join([*plainest[:at], other, *plainest[at + 1 :]])
        for at, one in enumerate(choices)
        for other in one[1:]
    )
    return ["".join(plainest), *islice(others, _MOST_SPELLINGS)]


def _marked(pattern: re.Pattern[str]) -> Iterator[str]:
    tree = _PARSER.parse(pattern.pattern)
    for text in _spellings(tree, tree.state):
        text = text.partition(_START)[2] if _START in text else _FREE + text
        text = text.partition(_END)[0] if _END in text else text + _FREE
        if len(text) <= _LONGEST:
            yield text


def _plain(text: str, free: str = "") -> str:
    return text.replace(_FREE, free).replace(_FREE_AND_FILLED, "x")


def _rooted(text: str) -> str:
    """A bare extension gets a name before it."""
    return {"/": "", ".": "/x"}.get(text[:1], "/") + text


def samples(pattern: re.Pattern[str]) -> list[str]:
    """Paths that match, the plainest first."""
    texts = (_rooted(_plain(text, free)) for free in ("", "x") for text in _marked(pattern))
    return [
        text
        for text in dict.fromkeys(texts)
        if pattern.search(text) and not re.search(r"[\0- ]", text)
    ]


def entrances(pattern: re.Pattern[str]) -> list[Entrance]:
    found = []
    for text in _marked(pattern):
        free = [at for at, mark in enumerate(text) if mark in (_FREE, _FREE_AND_FILLED)]
        found += [Entrance(_rooted(_plain(text[:at])), _plain(text[at + 1 :])) for at in free]
        found += [Entrance(_rooted(text))] * (not free)
    return list(dict.fromkeys(found))


def entrances_in(word: str) -> list[Entrance]:
    """For a word of a configuration that may be a path, an extension, a glob or a pattern."""
    if re.fullmatch(r"\*?\.\w{1,8}", word):
        return [Entrance("/x", word.lstrip("*"))]
    if re.fullmatch(r"/[\w/.~%*-]*", word) and ".*" not in word:
        before, _, after = word.partition("*")
        return [Entrance(before, after.replace("*", "x"))]
    is_pattern = re.match(r"(\(\?i\))?[(^]*(/|\\\.|\.\*)", word)
    return entrances(regex) if is_pattern and (regex := compiled(word)) else []
