"""The deterministic part of a search: every token in every slot, then typical ones in pairs."""

import random
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations, product

from urlrift.generate import vocabulary as words
from urlrift.model import VALUE_COMPONENTS, Build, Case

# A part is a slot and a text for it. The text includes its delimiter.
Part = tuple[str, str]

_PLAIN = {
    "lead": "",
    "scheme": "http:",
    "slashes": "//",
    "userinfo": "",
    "host": "a.example",
    "port": "",
    "path": "/",
    "query": "",
    "fragment": "",
    "trail": "",
}
# Where a token goes in each slot: the middle first.
_PLACES = {
    "userinfo": ("u{}v@", "u:p{}@"),
    "host": ("a{}b.example", "{}a.example", "a.example{}"),
    "path": ("/x{}y", "/{}"),
    "query": ("?k=x{}y", "?{}y=v"),
    "fragment": ("#x{}y",),
    "port": (":8{}1",),
    "scheme": ("ht{}tp:",),
}
_WHOLE = {
    "scheme": ("{}:", words.SCHEMES),
    "slashes": ("{}", words.SLASHES),
    "userinfo": ("{}@", words.USERINFOS),
    "host": ("{}", words.HOSTS),
    "port": (":{}", words.PORTS),
    "path": ("{}", words.PATHS),
    "query": ("?{}", words.QUERIES),
    "fragment": ("#{}", words.FRAGMENTS),
}
_WORD_PLACES = {
    "scheme": ("{}:",),
    "userinfo": ("{}@", "u:{}@"),
    "host": ("{}", "a{}", "a.{}", "{}a.example", "{}.example"),
    "port": (":{}",),
    "path": ("{}", "/{}", "/x/{}/y", "/x{}"),
    "query": ("?{}", "?{}=v", "?k={}"),
    "fragment": ("#{}",),
}
_LONGEST_LIMIT = 10_000
_BUILD_INPUT = "http://a.example/p"
_BASE = words.BASES.typical[0]


def _url(*parts: Part) -> str:
    return "".join((_PLAIN | dict(parts)).values())


def _typical_tokens(slot: str) -> tuple[str, ...]:
    return words.TYPICAL_TOKENS + (words.TYPICAL_HOST_TOKENS if slot == "host" else ())


def _typical_parts() -> list[Part]:
    parts = [("lead", " "), ("trail", " ")]
    for slot, (form, texts) in _WHOLE.items():
        parts += [(slot, form.format(text)) for text in texts.typical]
    for slot in ("userinfo", "host", "path", "query", "fragment"):
        parts += [(slot, _PLACES[slot][0].format(token)) for token in _typical_tokens(slot)]
    return parts


def _singles() -> Iterator[Case]:
    """The most telling come first, for runs that end early."""
    yield Case(_url())
    yield from (Case(_url(part)) for part in _typical_parts())
    for slot, (form, texts) in _WHOLE.items():
        yield from (Case(_url((slot, form.format(text)))) for text in texts.every)
    for opening, rest in product(words.OPENINGS.every, ("", "p", "b.example/p")):
        yield Case(opening + rest)
    for scheme, rest in product(words.SCHEMES.every, (":p", ":/p", "://a.example")):
        yield Case(scheme + rest)
    for token in words.TYPICAL_TOKENS:
        yield Case("r", _url(("path", f"/x{token}y/q")))
    yield from (Case(reference, _BASE) for reference in words.REFERENCES.every)
    yield from (Case(*pair) for pair in product(words.REFERENCES.typical[:4], words.BASES.every))
    for component, value in product(VALUE_COMPONENTS, words.BUILD_VALUES):
        yield Case(_BUILD_INPUT, None, Build(component, value))
    for blank in words.BLANKS:
        yield from map(
            Case, (blank + _url(), _url(("path", "/x" + blank)), f"http:/{blank}/a.example")
        )
    for depth in range(3):
        for slot, places in _PLACES.items():
            sparse = depth > 0 or slot in ("port", "scheme")
            chosen = words.ASCII + _typical_tokens(slot) if sparse else words.TOKENS
            for place, token in product(places[depth : depth + 1], chosen):
                yield Case(_url((slot, place.format(token))))


@cache
def singles() -> tuple[Case, ...]:
    return tuple(dict.fromkeys(_singles()))


def _pairs() -> Iterator[Case]:
    parts = _typical_parts()
    for first, second in combinations(parts, 2):
        if first[0] != second[0]:
            yield Case(_url(first, second))
    for slot in ("userinfo", "host", "path", "query", "fragment"):
        for one, other in combinations(_typical_tokens(slot), 2):
            yield Case(_url((slot, _PLACES[slot][0].format(one + other))))
    for opening, (slot, text) in product(words.OPENINGS.typical, parts):
        if slot in ("path", "query", "fragment"):
            yield Case(opening + (text[1:] if slot == "path" else "p" + text))
    yield from (Case(*pair) for pair in product(words.REFERENCES.every, words.BASES.typical))
    for reference, part in product(words.REFERENCES.typical[:4], parts):
        yield Case(
            reference, _url(("path", "/p/q"), (part[0], part[1] + "/q" * (part[0] == "path")))
        )
    for slot, text in parts:
        yield Case(_url(("scheme", ""), (slot, text)), _BASE)
        if slot in ("path", "query", "fragment"):
            yield Case(text.removeprefix("/"), _BASE)


@cache
def pairs() -> tuple[Case, ...]:
    """Shuffled once and for all, so that any prefix is a fair sample."""
    found = list(dict.fromkeys(_pairs()))
    random.Random(0).shuffle(found)
    return tuple(found)


def of_words(harvested: Iterable[str]) -> Iterator[Case]:
    """Each string from a user's own parser, wherever that parser might look for it."""
    for word in harvested:
        yield from map(Case, (word, word + _url(), _url() + word, word + "a.example/"))
        for slot, places in _WORD_PLACES.items():
            yield from (Case(_url((slot, place.format(word)))) for place in places)
        if word.isascii() and word.isdigit() and 8 < int(word) < _LONGEST_LIMIT:  # perhaps a limit
            for slot in ("userinfo", "host", "path", "query", "fragment"):
                yield Case(_url((slot, _PLACES[slot][0].format("x" * int(word)))))
