"""Hostile strings as visible text, and lists as prose."""

import re
import unicodedata
from collections.abc import Sequence

_SHORT = {"\t": "\\t", "\n": "\\n", "\r": "\\r"}
# Letters and symbols by category, yet drawn as nothing.
_BLANK = "\u115f\u1160\u2800\u3164\uffa0"
_RIGHT_TO_LEFT = ("R", "AL", "AN")
_LOOKS_LIKE_AN_ESCAPE = re.compile(r"\\(?=[tnr]|u\{)")


def _visible_character(character: str) -> str:
    if (
        character.isprintable()
        and character not in _BLANK
        and unicodedata.category(character) not in ("Mn", "Me")
        and unicodedata.bidirectional(character) not in _RIGHT_TO_LEFT
    ):
        return character
    return _SHORT.get(character) or f"\\u{{{ord(character):X}}}"


def visible(text: str) -> str:
    """Escape whatever is invisible, moves a cursor or reorders its neighbours."""
    if text.isascii() and text.isprintable():
        return text
    return "".join(map(_visible_character, text))


def clipped(text: str, limit: int = 120) -> str:
    """`visible`, with the middle of a long text left out."""
    if len(text) <= limit:
        return visible(text)
    kept = limit // 3
    return f"{visible(text[:kept])}…({len(text) - 2 * kept} more)…{visible(text[-kept:])}"


def quoted(value: str | None, limit: int = 120) -> str:
    """A component in a sentence or a table: absent, empty and blank values stay distinct."""
    if value is None:
        return "none"
    # Parsers differ on both tabs and backslashes, so one must not pass for the other.
    unambiguous = _LOOKS_LIKE_AN_ESCAPE.sub(r"\\u{5C}", value)
    return f'"{clipped(unambiguous, limit)}"'


def listed(names: Sequence[str], most: int = 4) -> str:
    """`a, b and c`, or `a, b, c and 9 more`."""
    if len(names) > most:
        return f"{', '.join(names[: most - 1])} and {len(names) - most + 1} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
