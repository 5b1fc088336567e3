"""Puts text that is drawn from a validator's source where it may belong in a URL.

A pattern does not say what it is matched against. So text that looks like a URL, a path, a query
or a host is tried as that, and any other text is tried in several places.
"""

import random
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

from urlrift.audit import patterns
from urlrift.audit.policy import Policy, is_reachable
from urlrift.errors import UsageError
from urlrift.generate.home import Home

_MOST_PATHS, _MOST_QUERIES = 6, 3  # that are tried together
_MOST_VALUES, _MOST_NAMES = 6, 25
_SCHEME = re.compile(r"(?i)[a-z]+:")


def _is_host(text: str) -> bool:
    return "." in text and is_reachable(text.partition(":")[0])


def _tails(text: str, folder: str) -> list[str]:
    if _SCHEME.match(text):
        with suppress(UsageError):
            return [Home.of(text).tail]
        return []
    if text.startswith("/"):
        return [text]
    if "=" in text:
        return [f"{folder}?{text.lstrip('?&')}"]
    return [folder + "x" * text.startswith(".") + text]


def tails(texts: Sequence[str], policy: Policy) -> list[str]:
    """Each alone, and then paths with queries, for a flaw that lies behind two patterns."""
    folder = (policy.path_prefix or "").rstrip("/") + "/"
    found = [tail for text in texts for tail in _tails(text, folder) if tail != "/"]
    found = [tail for tail in dict.fromkeys(found) if not re.search(r"[\x00- \\]|^//", tail)]
    paths = [tail for tail in found if "?" not in tail][:_MOST_PATHS]
    queries = [tail.partition("?")[2] for tail in found if "?" in tail][:_MOST_QUERIES]
    both = (f"{path}?{query}" for path, query in product(paths, queries))
    return list(dict.fromkeys((*found, *both)))


def tails_with_words(texts: Sequence[str], words: Sequence[str]) -> list[str]:
    """For a pattern that is matched against one segment, one parameter or the fragment."""
    values = [text for text in texts if re.fullmatch(r"[\w.~-]+", text)][:_MOST_VALUES]
    names = [word.strip("/") for word in words if re.fullmatch(r"/?\w[\w/-]*", word)]
    found = [f"/#{value}" for value in values]
    for name, value in product(names[:_MOST_NAMES], values):
        found += (f"/{name}/{value}", f"/?{name}={value}", f"/{value}/{name}")
    return list(dict.fromkeys(found))


def origins(texts: Sequence[str]) -> Iterator[Home]:
    for text in texts:
        with suppress(UsageError):
            if _SCHEME.match(text) or _is_host(text):
                home = Home.of(text if "://" in text else f"https://{text}")
                yield from [home] if is_reachable(home.host) else ()


def placed(text: str, homes: Sequence[Home]) -> Iterator[str]:
    """As it is, and as the part of a URL that it looks like."""
    yield text
    home = next(one for one in homes if one.host)
    if _SCHEME.match(text):
        yield text.removesuffix("/") + home.tail
    elif text.startswith("/"):
        yield str(home._replace(tail=text))
    else:
        yield from (home.at(text), home.at("evil" + text))
        yield from (str(home._replace(tail=tail)) for tail in _tails(text, "/"))


def filled(sources: Sequence[str], fillers: Sequence[str], depth: int) -> Iterator[str]:
    """From the first `depth` draws of each pattern."""
    for rank, pattern in product(range(depth), sources):
        for pieces in patterns.draws(pattern)[rank : rank + 1]:
            yield from patterns.filled(pieces, fillers)


def mutant(chooser: random.Random, sources: Sequence[str], fillers: Sequence[str]) -> str:
    """A fresh draw, in which any slot may hold a filler."""
    pieces = patterns.draw(chooser.choice(sources), chooser)
    for at, (_, slot) in enumerate(pieces):
        if slot and chooser.randrange(2):
            offered = chooser.choices(fillers, k=8)
            pieces[at] = patterns.Piece(next(filter(slot.fullmatch, offered), pieces[at].text))
    return patterns.text_of(pieces)
