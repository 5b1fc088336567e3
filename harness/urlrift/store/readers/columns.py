"""Finds the column, or the field, that holds the URL."""

import re
from collections.abc import Sequence

from urlrift.text import listed

URL_LIKE = re.compile(r"\s*(?:[A-Za-z][\w+.-]*:[/\\]|//|www\.)")
_SURE = ("input", "url", "urls", "uri")
_LIKELY = re.compile(r"(?i:(?<![a-z])(?:ur[li]s?|href|links?)(?![a-z]))|[a-z]U(?:rl|RL|ri|RI)")
_LABEL = re.compile(r"[^\W\d](?:[^\W\d]|[ .-]){0,30}\d?")


def _plain(name: str) -> str:
    return name.strip().casefold()


def named(names: Sequence[str], column: str | None) -> list[int]:
    """The places of the names that leave no doubt."""
    if column in names:
        return [n for n, name in enumerate(names) if name == column]
    for wanted in [_plain(column)] if column else _SURE:
        if found := [n for n, name in enumerate(names) if _plain(name) == wanted]:
            return found
    return []


def choose(names: Sequence[str], column: str | None, with_urls: Sequence[int] = ()) -> int:
    """Raises ValueError with the candidates. A name that may be data is given by number."""
    found = named(names, column)
    if not found and column and column.isdecimal() and 0 < int(column) <= len(names):
        return int(column) - 1
    likely = [n for n, name in enumerate(names) if len(name) < 40 and _LIKELY.search(name)]
    candidates = found or list(with_urls) or likely
    if len(candidates) == 1 and (found or not column):
        return candidates[0]
    labels = [f'"{names[n]}"' if _LABEL.fullmatch(names[n]) else str(n + 1) for n in candidates]
    if column and not found:
        problem = f'no column or field "{column}"'
    else:
        problem = "several columns may hold the URL" if labels else "no URL column or field"
    among = f" (candidates: {listed(labels, 8)})" if labels else ""
    raise ValueError(f"{problem}{among}; choose one with --column")
