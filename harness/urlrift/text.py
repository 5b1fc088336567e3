"""Hostile strings as visible text, and lists as prose."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

_SHORT = {"\t": "\\t", "\n": "\\n", "\r": "\\r"}
# Letters and symbols by category, yet drawn as nothing.
_BLANK = "\u115f\u1160\u2800\u3164\uffa0"
_RIGHT_TO_LEFT = ("R", "AL", "AN")
_OUR_PUNCTUATION = "…§·→"  # what urlrift's own sentences hold
_PLAINLY_OTHER = "ßæøþðłđœÆØÞÐŁĐŒ"  # Latin letters that have no accent to tell them by
# Greek and Cyrillic letters that are drawn like Latin ones, in either case.
_LIKE_LATIN = "αβγεζηικμνορτυχϲϳавгекмнопрстухьѕіјһѵүӏԁԛԝ"
_ALL_LIKE_LATIN = ("LATIN", "ARMENIAN", "CANADIAN", "CHEROKEE", "COPTIC", "LISU", "MODIFIER")
_WORD = re.compile(r"[^\W\d_]+")
_LOOKS_LIKE_AN_ESCAPE = re.compile(r"\\(?=[tnr]|u\{)")


def _is_drawn(character: str) -> bool:
    return (
        character.isprintable()
        and character not in _BLANK
        and unicodedata.category(character) not in ("Mn", "Me")
        and unicodedata.bidirectional(character) not in _RIGHT_TO_LEFT
    )


def escaped(character: str) -> str:
    return _SHORT.get(character) or f"\\u{{{ord(character):X}}}"


def visible(text: str) -> str:
    """Escape whatever is invisible, moves a cursor or reorders its neighbours."""
    if text.isascii() and text.isprintable():
        return text
    return "".join(one if _is_drawn(one) else escaped(one) for one in text)


def _is_foreign_word(word: str) -> bool:
    """All of one other script, and not to be taken for a Latin word."""
    scripts = {unicodedata.name(letter, "").partition(" ")[0] for letter in word}
    is_telling = any(letter not in _LIKE_LATIN for letter in word.lower())
    return (
        len(word) > 1 and len(scripts) == 1 and is_telling and scripts.isdisjoint(_ALL_LIKE_LATIN)
    )


def _is_unmistakable(character: str) -> bool:
    """An accented Latin letter, an East Asian letter or a picture."""
    category, bare = unicodedata.category(character), unicodedata.normalize("NFD", character)[0]
    if category == "So":
        return "\u2600" <= character <= "\u26ff" or character >= "\U0001f300"
    if category in ("Lo", "Lm"):
        return unicodedata.east_asian_width(character) == "W"
    return character in _PLAINLY_OTHER or (bare.isascii() and bare.isalpha())


def disguised(text: str) -> list[int]:
    """Where the text has a character that cannot be seen, or that could pass for another.

    A one-dot leader passes for a full stop, a full-width letter for a plain one, and a Cyrillic
    letter among Latin ones for its twin. `bücher` and a whole Russian word pass for nothing.
    """
    if text.isascii() and text.isprintable():
        return []
    words = (word for word in _WORD.finditer(text) if _is_foreign_word(word[0]))
    foreign = {place for word in words for place in range(*word.span())}

    def is_plain(place: int, character: str) -> bool:
        if not (_is_drawn(character) and unicodedata.is_normalized("NFKC", character)):
            return False
        return character.isascii() or place in foreign or _is_unmistakable(character)

    return [place for place, character in enumerate(text) if not is_plain(place, character)]


def marked(text: str, keep: str = "") -> str:
    """With each `disguised` character, but those to `keep`, as an escape: `a\\u{2024}b`."""
    if not (places := set(disguised(text))):
        return text
    return "".join(
        escaped(one) if place in places and one not in keep else one
        for place, one in enumerate(text)
    )


def prose(sentence: str) -> str:
    """`marked`, for a stored sentence. An earlier release left the lookalikes in it bare."""
    return marked(sentence, _OUR_PUNCTUATION)


def clipped(text: str, limit: int = 120) -> str:
    """`marked`, with the middle of a long text left out."""
    if len(text) <= limit:
        return marked(text)
    kept = limit // 3
    return f"{marked(text[:kept])}…({len(text) - 2 * kept} more)…{marked(text[-kept:])}"


@lru_cache(maxsize=256)  # a wide panel gives the same few values over and over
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
