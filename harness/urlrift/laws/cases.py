"""The search of `test`: everyday features alone, then together, and only then the exotic.

"All pairs" means that any two features meet in some case, wherever each stands: in the input, in
the base, or in a setter's value.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, combinations, product, zip_longest

from urlrift.compare.literal import split
from urlrift.generate import corpora, sweep
from urlrift.generate.everyday import everyday_cases
from urlrift.laws import growth
from urlrift.laws.features import (
    EXOTIC,
    ODD_VALUES,
    PLAIN_BASE,
    PLAIN_VALUES,
    VALUE_SLOTS,
    samples,
    table,
    with_slots,
    written,
)
from urlrift.laws.subject import Abilities
from urlrift.model import URL_COMPONENTS, Build, Case
from urlrift.reference.rfc3986 import Reference

Part = tuple[str, str | None]  # a slot, and a text for it
# The kinds of URL. A path goes without its first slash where one ends in `x`.
FRAMES = (
    *("http://a.example/", "https://a.example/", "app://a.example/", "//a.example/", "/", "x"),
    *("app:///", "file:///", "app:/", "app:x", "ftp://a.example/", "wss://a.example/"),
)
_SCHEMELESS = ("a.example", "a.example/x", "a.example:8080/x")  # as people type them
_WHOLE_URLS = (
    *(
        "mailto:u@a.example",
        "mailto:u@a.example?subject=x%20y",
        "urn:example:doc",
        "tel:+1-555-0100",
    ),
    *("data:text/plain,x", "data:text/plain;base64,eA==", "file:///c:/x", "file://a.example/x"),
    *(
        "blob:https://a.example/x",
        "about:blank",
        "jar:file:/x!/y",
        "magnet:?xt=urn:x:y",
        "a.example",
        "a.example/x",
        "a.example:8080",
        "a.example:8080/x",
        "localhost:8080",
    ),
)
_REFERENCE_FRAMES = ("x", "/", "//b.example/", "http://b.example/")
REFERENCES = (
    *(
        "x",
        "/x",
        "",
        "?j=w",
        "#g",
        "?",
        "#",
        "../x",
        "./x",
        "..",
        ".",
        "x/",
        "../../../x",
        "//b.example",
    ),
    *("//b.example/x", "https://b.example/x", "http://a.example/x", "app://b.example/x"),
)
BASES = (
    *("http://a.example/p/q", "http://a.example", "http://a.example/", "http://a.example/p/q/"),
    *("https://u:p@a.example:8443/p/q?k=v#f", "app://a.example/p/q", "file:///p/q", "app:/p/q"),
    *("urn:example:doc", "app:", "app://", "app://a.example", "app:/", "app:p/q", "app:?k=v"),
)
_FULL = "https://u:p@a.example:8443/p/q?j=w#f"  # each feature also stands among all the others
SETTER_INPUTS = (
    *("http://a.example/", _FULL, "http://a.example"),
    *("app://a.example/p", "app:/p", "app:p", "file:///p", "/p", "//a.example/p"),
)
_SEGMENTS = ("x", "..", ".", "", ".y", "y.txt", "c:", "%2e%2e")


@cache
def every_part(slot: str) -> list[Part]:
    return [(slot, text) for text in samples(slot)]


@cache
def _typical(slot: str, key: str = "name") -> list[Part]:
    """One sample of each feature, or of each kin. Tokens stand in each of their places."""
    firsts: dict[str, list[str | None]] = {}
    for feature in (one for one in table()[slot] if one.samples and one.rarity < EXOTIC):
        step = len(feature.tokens) or len(feature.samples)
        firsts.setdefault(getattr(feature, key), [*feature.samples[::step]])
    return [(slot, text) for texts in firsts.values() for text in texts]


def _kinds(slot: str) -> list[Part]:
    return _typical(slot, "kin")


def _all(parts_of: Callable[[str], list[Part]]) -> list[Part]:
    return [part for slot in URL_COMPONENTS for part in parts_of(slot)]


def url_with(frame: Reference, *parts: Part) -> Iterator[str]:
    """At most one: none if the parts do not fit together."""
    url = with_slots(frame, dict(parts))
    if frame.path == "x" and url.host is None:
        url = url._replace(path=url.path.removeprefix("/"))
    if (text := written(url)) is not None:
        yield text


def _urls(frames: Iterable[str], groups: Iterable[Sequence[Part]]) -> Iterator[str]:
    for frame, parts in product(map(split, frames), groups):
        yield from url_with(frame, *parts)


def _alone(parts: Iterable[Part]) -> list[Sequence[Part]]:
    return [(), *((part,) for part in parts)]


def _two_slots(parts: Sequence[Part], others: Sequence[Part] = ()) -> Iterator[Sequence[Part]]:
    pairs = product(parts, others) if others else combinations(parts, 2)
    return (pair for pair in pairs if pair[0][0] != pair[1][0])


@cache
def _dotted_paths() -> list[Part]:
    runs = chain.from_iterable(product(_SEGMENTS, repeat=length) for length in (2, 3))
    longer = ((*run, "x") for run in product(_SEGMENTS[:4], repeat=3))
    return [("path", "/" + "/".join(run)) for run in (*runs, *longer)]


def _within_a_slot() -> Iterator[Part]:
    """Two features in one slot: a token at an edge, by an extension, or by another feature."""
    yield from _dotted_paths()
    tokens = [token for feature in table()["fragment"] for token in feature.tokens]
    typical = [one.tokens[0] for one in table()["fragment"] if one.tokens and one.rarity < EXOTIC]
    for token in tokens:
        paths = ("/x{}y.txt", "/x{}y/z", "/x{}y/", "/{}y", "/x{}")
        yield from (("path", path.format(token)) for path in paths)
        queries = ("k=x{}y&j=w", "x{}y", "k={}", "k=v&k=x{}y")
        yield from (("query", query.format(token)) for query in queries)
        yield from (("userinfo", f"u{token}v"), ("userinfo", f":p{token}"), ("fragment", token))
    for one, other in combinations(typical, 2):
        text = f"x{one}y{other}z"
        yield from (("path", f"/{text}"), ("query", f"k={text}"))
    for slot, mark in (("path", ""), ("query", "&")):
        for (_, first), (_, second) in product(_kinds(slot), repeat=2):
            yield slot, f"{first}{mark}{second}"
    for (_, first), (_, second) in product(_typical("host"), repeat=2):
        if str(first).endswith(".example") and str(second).endswith(".example"):
            yield "host", str(first).removesuffix("example") + str(second)


def _plain_parts() -> list[Part]:
    return [
        ("userinfo", "u:p"),
        ("port", "8080"),
        ("path", ""),
        ("query", "k=v"),
        ("fragment", "f"),
    ]


def _parses() -> Iterator[Iterable[str]]:
    home = FRAMES[:1]
    yield chain(_urls(home, _alone(_all(every_part))), _WHOLE_URLS)
    yield chain(
        _urls(FRAMES, [*_alone(_all(_typical)), *_two_slots(_plain_parts())]),
        _urls([_FULL], _alone(_all(every_part))),
        _urls(_SCHEMELESS, _alone([*_typical("query"), *_typical("fragment")])),
        (f"a.example{path}" for _, path in _typical("path")),
        _urls(home, _alone(_within_a_slot())),
        _urls(home, _two_slots(_plain_parts(), _all(every_part))),
    )
    yield chain(
        _urls(FRAMES, _alone(_all(every_part))),
        _urls(("app:/", "/", "x", "app:x", "file:///"), _alone(_dotted_paths())),
        _urls(home, _two_slots(_all(_kinds))),
    )


def _joins() -> Iterator[Iterable[tuple[str, str]]]:
    base, every, kinds = PLAIN_BASE.recompose(), _alone(_all(every_part)), _alone(_all(_kinds))
    yield product(REFERENCES, BASES)
    yield chain(
        product(_urls(_REFERENCE_FRAMES[:3], every), [base]),
        product(_urls(_REFERENCE_FRAMES[:2], _alone(_dotted_paths())), [base]),
        product(REFERENCES, _urls([base], _alone(_all(_typical)))),
        product(REFERENCES[:5], _urls([_FULL], _alone(_all(_kinds)))),
        product(REFERENCES[:5], _urls(FRAMES, _alone(_plain_parts()))),
        product(REFERENCES[:3], _urls(BASES[3:4], every)),
        product(["x", "../x"], _urls([base], [[(s, f"{t}/q")] for s, t in every_part("path")])),
    )
    references = [*_urls(["x"], kinds), *_urls(["//b.example/"], kinds[:30])]
    yield chain(
        product(_urls(_REFERENCE_FRAMES, kinds), BASES[:9]),
        product(references, _urls([base], kinds)),
    )


def values_for(setter: str, parts_of: Callable[[str], list[Part]]) -> list[Build]:
    texts = [text for _, text in parts_of(VALUE_SLOTS[setter]) if text is not None]
    return [
        Build(setter, text) for text in (PLAIN_VALUES[setter], *texts, *ODD_VALUES.get(setter, ()))
    ]


def _settings(setters: Sequence[str]) -> Iterator[Iterable[tuple[str, Build]]]:
    plain = [Build(one, PLAIN_VALUES[one]) for one in setters]
    every = [build for one in setters for build in values_for(one, every_part)]
    typical = [build for one in setters for build in values_for(one, _typical)]
    yield chain(product(SETTER_INPUTS, plain), product(SETTER_INPUTS[:1], every))
    yield chain(
        product(_urls(SETTER_INPUTS[:1], _alone(_all(every_part))), plain),
        product(_urls([_FULL], _alone(_all(_typical))), plain),
        product(SETTER_INPUTS[1:], typical),
    )
    yield product(_urls(SETTER_INPUTS[:1], _alone(_all(_kinds))), typical[::3])


def can_take(abilities: Abilities, case: Case) -> bool:
    if case.build:
        return case.build.component in abilities.setters
    return case.base is None or abilities.joins


def _in_turns(*streams: Iterable[Case]) -> Iterator[Case]:
    return filter(None, chain.from_iterable(zip_longest(*streams)))


@cache
def _rounds(abilities: Abilities) -> list[list[Case]]:
    """Features alone, then by the commonest others, then in all pairs. Operations take turns."""
    rounds = zip(_parses(), _joins(), _settings(abilities.setters), strict=True)
    return [
        [
            *_in_turns(
                map(Case, texts),
                (Case(*pair) for pair in (joins if abilities.joins else ())),
                (Case(text, None, build) for text, build in settings),
            )
        ]
        for texts, joins, settings in rounds
    ]


@cache
def essential_cases(abilities: Abilities) -> tuple[Case, ...]:
    """Pumps come early: a subject with a slow pattern gets through few cases."""
    alone, together, _ = _rounds(abilities)
    everyday = (case for case in everyday_cases() if can_take(abilities, case))
    return tuple(dict.fromkeys([*alone, *growth.pumps(abilities.joins), *everyday, *together]))


def all_pairs(abilities: Abilities) -> list[Case]:
    tried = set(essential_cases(abilities))
    return [case for case in dict.fromkeys(_rounds(abilities)[-1]) if case not in tried]


def later_cases(abilities: Abilities) -> Iterator[Case]:
    """All pairs of kins, each exotic token alone, and then pairs of all the samples."""
    yield from all_pairs(abilities)
    yield from (one for one in (*sweep.singles(), *corpora.own_cases()) if can_take(abilities, one))
    for text, build in product(
        _urls(FRAMES[:1], _alone(_all(_typical))),
        (build for one in abilities.setters for build in values_for(one, _typical)),
    ):
        yield Case(text, None, build)
    yield from map(Case, _urls(FRAMES[:1], _two_slots(_all(_typical))))
    yield from map(Case, _urls(FRAMES[1:], [*_two_slots(_all(_kinds))]))
    yield from map(Case, _urls(FRAMES[:1], [*_two_slots(_all(every_part))]))
    yield from (case for case in sweep.pairs() if can_take(abilities, case))
