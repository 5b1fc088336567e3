"""What a URL is made of, by the table in features.toml.

`http://u@a.example/x:8080` has the features `userinfo-present`, `userinfo-no-password`,
`path-present`, `path-colon`, `path-digit` and `path-like-a-port`. The plain URL has none.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from urlrift.compare.literal import split
from urlrift.model import URL_COMPONENTS, Case
from urlrift.reference.rfc3986 import Reference

PLAIN = split("http://a.example/")
PLAIN_BASE = split("http://a.example/p/q")
PLAIN_REFERENCE = split("x")
# An ordinary value for each setter, in the order in which a finding prefers them.
PLAIN_VALUES = {
    **{"port": "8080", "host": "b.example", "user": "v", "password": "v", "path": "/x"},
    **{"query": "v", "fragment": "v", "scheme": "https", "segment": "v"},
}
# Values that a setter must refuse or escape, as they would reach into another component.
ODD_VALUES = {
    "scheme": ("http", "https:", "https://", "http://b.example/#", "", "1a", "a b"),
    "host": ("b.example:81", "u@b.example", "b.example/x", "b.example?x", "b.example#x", "a b"),
    "port": ("81/x", "81@b.example", "-1", "x"),
    "path": ("x", "x/y", "@b.example", ".b.example", "/x?y", "/x#y", "//b.example/x"),
}
EVERYDAY, UNUSUAL, EXOTIC = range(3)
# The slot whose features a setter's value has. A value of the slot `value` is plain text.
VALUE_SLOTS = {
    **{name: name for name in ("port", "host", "path", "scheme")},
    **dict.fromkeys(("user", "password", "query", "fragment", "segment"), "value"),
}
TOKEN_PLACES = {
    "userinfo": ("u:p{}q", "u{}v:p"),
    "path": ("/x{}y",),
    "query": ("k=x{}y", "x{}y=v"),
    "fragment": ("x{}y",),
    "value": ("x{}y",),
}
_ENDINGS = {"userinfo": "/?#", "path": "?#", "query": "#"}  # these would end the slot
_AFTER_SAMPLES = 1000
_ABSENT = "∅"
_GO_WITHOUT_SAYING = ("present", "segments", "rootless")


class Feature(NamedTuple):
    slot: str
    name: str
    position: int  # in the order of its slot
    seniority: int  # among the tokens, or among the slot's other features; the commonest has 0
    pattern: re.Pattern[str]
    samples: tuple[str | None, ...]
    tokens: tuple[str, ...]  # what its samples are made from, if it is a token
    rarity: int
    kin: str
    refusable: str
    uniform: bool
    is_token: bool

    @property
    def group(self) -> str:
        """One character class usually decides on all the escapes."""
        return "escape" if self.is_token and self.name.startswith("escaped-") else self.kin

    @property
    def id(self) -> str:
        return self.slot if self.name == "present" else f"{self.slot}-{self.name}"


def _texts(samples: str) -> list[str | None]:
    words = filter(None, samples.split(" "))
    return [None if one == _ABSENT else one.replace("␣", " ").strip("ε") for one in words]


def _feature(
    slot: str, position: int, seniority: int, name: str, entry: dict[str, Any], is_token: bool
) -> Feature:
    texts, tokens = _texts(entry.get("samples", "")), []
    if is_token:
        tokens = [one for one in texts if one and one not in _ENDINGS.get(slot, "")]
        texts = [place.format(one) for place in TOKEN_PLACES[slot] for one in tokens]
    return Feature(
        slot,
        name,
        position,
        seniority,
        re.compile(entry.get("match", "(?!)"), re.DOTALL),
        tuple(texts),
        tuple(tokens),
        entry.get("rarity", EVERYDAY),
        entry.get("kin", name),
        entry.get("refusable", ""),
        entry.get("uniform", False),
        is_token,
    )


@cache
def table() -> dict[str, tuple[Feature, ...]]:
    """By slot. Its plainest features come first, then the tokens, which are then in one order."""
    slots = tomllib.loads((files(__package__) / "features.toml").read_text("utf-8"))
    tokens, found = slots.pop("token"), {}
    for slot, entries in slots.items():
        rows = [(n, name, entry, False) for n, (name, entry) in enumerate(entries.items())]
        if slot in TOKEN_PLACES:
            every = ((n, name, entry, True) for n, (name, entry) in enumerate(tokens.items()))
            rows[2:2] = (row for row in every if slot not in row[2].get("not_in", ()))
        found[slot] = tuple(_feature(slot, position, *row) for position, row in enumerate(rows, 1))
    return found


@cache
def samples(slot: str) -> dict[str | None, int]:
    """Every sample of a slot, with its place in the order."""
    texts = dict.fromkeys(text for feature in table()[slot] for text in feature.samples)
    return {text: place for place, text in enumerate(texts, 1)}


@lru_cache(maxsize=20_000)
def features_in(slot: str, text: str | None) -> tuple[Feature, ...]:
    if text is None:
        return tuple(one for one in table()[slot] if None in one.samples)
    return tuple(one for one in table()[slot] if one.pattern.search(text))


@cache
def _owners(slot: str) -> dict[str | None, Feature]:
    return {text: one for one in reversed(table()[slot]) for text in one.samples}


class Piece(NamedTuple):
    """One slot of a case."""

    place: str  # "input", "reference", "base" or "value"
    slot: str
    text: str | None

    @property
    def _rooted(self) -> str | None:
        return f"/{self.text}" if self.is_relative_path else self.text

    @property
    def is_relative_path(self) -> bool:
        return self.slot == "path" and bool(self.text) and not str(self.text).startswith("/")

    @property
    def features(self) -> tuple[Feature, ...]:
        return features_in(self.slot, self.text)

    @property
    def order(self) -> int:
        """Any sample comes before any other text, and of those the shorter."""
        if (text := self.text or "") in ("http", "b.example", "/"):  # a reference needs these
            return 0
        if self.place == "value" and text in ODD_VALUES.get(self.slot, ()):
            return _AFTER_SAMPLES - 1
        made_up = _AFTER_SAMPLES + 2 * len(text) - text.count("x")
        return samples(self.slot).get(self._rooted, made_up)

    @property
    def is_sample(self) -> bool:
        return self.order < _AFTER_SAMPLES

    @property
    def telling(self) -> tuple[Feature, ...]:
        """The features to name it by. That `/x:8080` also has a colon goes without saying."""
        if owner := _owners(self.slot).get(self._rooted):
            return (owner,)
        found = [one for one in self.features if one.name not in _GO_WITHOUT_SAYING]
        return tuple(sorted(found, key=lambda one: (one.rarity, one.position))[-2:])


def _pieces(place: str, url: Reference, plain: Reference) -> Iterator[Piece]:
    for slot, text, usual in zip(URL_COMPONENTS, url, plain, strict=True):
        if text != usual:
            yield Piece(place, slot, text)


@lru_cache(maxsize=20_000)
def pieces_of(case: Case) -> tuple[Piece, ...]:
    """The slots in which the case differs from the plain one."""
    if case.base is not None and not case.build:
        reference = _pieces("reference", split(case.input), PLAIN_REFERENCE)
        return (*reference, *_pieces("base", split(case.base), PLAIN_BASE))
    found = [*_pieces("input", split(case.input), PLAIN)]
    if case.build and case.build.value != PLAIN_VALUES[case.build.component]:
        found.append(Piece("value", VALUE_SLOTS[case.build.component], case.build.value))
    return tuple(found)


def with_slots(url: Reference, texts: Mapping[str, str | None]) -> Reference:
    return Reference._make(map(texts.get, URL_COMPONENTS, url))


def written(url: Reference) -> str | None:
    """None if a slot would not stay where it is, as the path `//x` does without a host."""
    text = url.recompose()
    return text if split(text) == url else None
