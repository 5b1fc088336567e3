"""What is kept of a source file once its syntax tree is gone. It is the same for every language."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple


class Parameter(NamedTuple):
    name: str
    is_required: bool


class Heading(NamedTuple):
    """How a function is declared."""

    name: str
    owner: str = ""  # its class or object
    parameters: tuple[Parameter, ...] = ()
    attribute: str = ""  # what follows the colon in its SPEC, if it can be called from outside
    obstacle: str = ""  # if not, why not
    notes: str = ""  # the comment above it


class Match(NamedTuple):
    """One comparison, or one call that is tested."""

    text: str
    accepts: bool | None  # whether the function says yes to what it matches, if that is plain


@dataclass
class Function:
    """A named function inside it is another one. A short callback is a part of it."""

    file: str
    line: int
    heading: Heading
    code: str = ""  # without comments
    notes: str = ""
    calls: list[str] = field(default_factory=list)  # with import aliases written out
    tests: list[str] = field(default_factory=list)  # conditions and comparisons
    tested: set[str] = field(default_factory=set)  # the calls that stand in a condition
    matches: list[Match] = field(default_factory=list)
    variables: list[tuple[str, str]] = field(default_factory=list)  # each name, and its value
    strings: list[str] = field(default_factory=list)  # regular expressions too
    results: set[str] = field(default_factory=set)  # see `Grammar.results`, and "raises"


@dataclass
class Outline:
    file: str
    language: str
    used: set[str] = field(default_factory=set)  # what it imports and calls
    functions: list[Function] = field(default_factory=list)
    constants: dict[str, str] = field(default_factory=dict)  # from a name to its value's source
    problem: str = ""  # why some or all of it was not read


def words_in(name: str) -> str:
    """`isSafeURL` and `is_safe_url` both give `is safe url`."""
    return " ".join(re.findall(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+|[A-Z]", name)).lower()
