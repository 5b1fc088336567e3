"""Finds the column, or the field, that holds the URL. Where two may, the user is asked."""

import re
from collections.abc import Container, Sequence

from urlrift.store.readers.rows import NeedsOption, Unreadable
from urlrift.store.readers.shapes import ABSOLUTE, PATH, is_reference
from urlrift.text import listed

SURE = ("input", "url", "urls", "uri")
_URL_WORDS = frozenset("url urls uri uris href link links".split())
_HEADING_WORDS = _URL_WORDS | frozenset(
    "input page pages address adresse location loc path site website domain host from to source "
    "target destination redirect referer referrer endpoint canonical homepage".split()
)
_QUALIFIERS = frozenset("top landing old new final full original request web image".split())
_KEY_WORDS = frozenset(
    "base callback data event home http item long meta next origin response result service short "
    "start upstream".split()
)
_LABEL = re.compile(r"[^\W\d](?:[^\W\d]|[ .()-]){0,38}\d?")
_WORD = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[^\W\dA-Z_]+")


class NoColumn(Unreadable):
    """Nothing here looks like a URL, though another sheet or later records may."""


def _plain(name: str) -> str:
    return name.strip().casefold()


def _words(name: str) -> set[str]:
    is_label = _LABEL.fullmatch(name.strip())
    return {word.lower() for word in _WORD.findall(name)} if is_label else set()


def names_a_url(name: str) -> bool:
    """As `page_url` and `link` do."""
    return bool(_words(name) & _URL_WORDS)


def is_heading(cell: str) -> bool:
    """Whether it reads like the name of a column of URLs, as `Landing page` does."""
    return bool(_words(cell) & _HEADING_WORDS) and not is_reference(cell)


def is_quotable(cell: str) -> bool:
    """Whether it is a name for certain. A first row may be data, and data may be secret."""
    words = _words(cell)
    return bool(words) and words <= _HEADING_WORDS | _QUALIFIERS


def _known_words_of(name: str) -> str:
    """For a key that one object alone has. That may be data, such as a session's id."""
    known = _HEADING_WORDS | _QUALIFIERS | _KEY_WORDS
    kept = _WORD.sub(lambda word: word[0] if word[0].lower() in known else "*", name)
    return re.sub(r"[*\d]+", "*", kept)


def label(
    names: Sequence[str], index: int, column: str | None, declared: bool, lone: Container[str] = ()
) -> str:
    """A column for messages. Declared names are a schema's or an object's, not a first row's."""
    name = names[index].strip()
    is_title = is_quotable(name) or (len(names) > 1 and names_a_url(name))
    is_name = _LABEL.fullmatch(name) if declared else is_title
    if column and not column.isdecimal():  # the user typed it
        return name
    if is_name:
        return _known_words_of(name) if names[index] in lone else name
    return f"column {index + 1}"


def named(names: Sequence[str], column: str | None) -> list[int]:
    """The places of `column`, or without it, of the names that mean a URL."""
    if column in names:
        return [n for n, name in enumerate(names) if name == column]
    wanted = [_plain(column)] if column else SURE
    return [n for n, name in enumerate(names) if len(name) < 200 and _plain(name) in wanted]


def _candidates(names: Sequence[str], samples: Sequence[Sequence[str]]) -> list[int]:
    def holding(pattern: re.Pattern[str]) -> set[int]:
        return {n for n, values in enumerate(samples) if any(map(pattern.match, values))}

    references = {n for n, values in enumerate(samples) if any(map(is_reference, values))}
    absolute, sure = holding(ABSOLUTE), set(named(names, None))
    likely = {n for n, name in enumerate(names) if names_a_url(name)}
    headed = {n for n, name in enumerate(names) if _words(name) & _HEADING_WORDS}
    if sure:  # `input` may be a search term, beside the real `url`
        return sorted(sure & references or sure | absolute)
    if absolute:  # a referrer must not win unasked over the paths beside it
        return sorted(absolute | (likely & references) | holding(PATH))
    return sorted(likely & references or headed & references or likely)


def choose(
    names: Sequence[str],
    column: str | None,
    samples: Sequence[Sequence[str]] = (),
    declared: bool = False,
    lone: Container[str] = (),
) -> int:
    """`samples` holds the first values of each column."""
    found = named(names, column) if column else []
    if not found and column and column.isdecimal() and 0 < int(column) <= len(names):
        return int(column) - 1
    candidates = found or _candidates(names, samples)
    if not candidates and not declared:
        candidates = [n for n, values in enumerate(samples) if any(map(is_reference, values))]
    if len(candidates) == 1 and (found or not column):
        return candidates[0]
    labels = [label(names, n, None, declared, lone) for n in candidates]
    labels = [one if re.fullmatch(r"column \d+", one) else f'"{one}"' for one in labels]
    ask = (f" (candidates: {listed(labels, 8)})" if labels else "") + "; choose one with --column"
    if column and not found:
        raise NoColumn(f'no column or field "{column}"{ask}')
    if not labels:
        raise NoColumn(f"no URL column or field{ask}")
    raise NeedsOption(f"several columns may hold the URL{ask}")
