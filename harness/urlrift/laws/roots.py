"""Reduces a breach to its *root*: the plainest case with the same cause.

A step may drop features, trade a token for a commoner one of its kin, or take a simpler operation.
It never adds a kin, so it cannot slip into another bug. It keeps the symptom, unless the plainer
case is already broken in a way that explains it: if `[::1]` loses its brackets, what becomes of
`[::1]:81` is the same bug.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from urlrift.compare.literal import as_written, split
from urlrift.generate.home import Home
from urlrift.laws.breach import REFUSALS, SLIGHT, Breach
from urlrift.laws.features import (
    PLAIN,
    PLAIN_BASE,
    PLAIN_REFERENCE,
    PLAIN_VALUES,
    Piece,
    features_in,
    pieces_of,
    samples,
    table,
    with_slots,
    written,
)
from urlrift.laws.standards import UNESCAPED, validity_of
from urlrift.model import Build, Case
from urlrift.reference.rfc3986 import Reference
from urlrift.triage.passes import cut_down, simpler_text
from urlrift.triage.reduce import reduce

_PLAIN_URLS = {"input": PLAIN, "base": PLAIN_BASE, "reference": PLAIN_REFERENCE}
_ANYWHERE = {"present", "segments", "rootless"}  # a step may bring these in
_MOST_STEPS = 100
LONG = 1000  # if a case this long cannot be cut down at once, its length is the cause
_MOST_TRIES = 300


class Root(NamedTuple):
    case: Case  # around the plain URL
    breach: Breach


def _operation(case: Case) -> int:
    return 2 if case.build else case.base is not None


@lru_cache(maxsize=20_000)
def weight(case: Case) -> tuple[int, ...]:
    """The order of cases: parsing first, then fewer and commoner features, then plainer text."""
    pieces = pieces_of(case)
    features = [one for piece in pieces for one in piece.features if one.name not in _ANYWHERE]
    return (
        _operation(case),
        len(pieces) + len(features),
        sum(100 * one.rarity + one.position for one in features),
        [*PLAIN_VALUES].index(case.build.component) if case.build else 0,
        sum(piece.order for piece in pieces),
    )


def _kins(slot: str, text: str | None) -> set[str]:
    return {one.kin for one in features_in(slot, text)} - _ANYWHERE


def _size(case: Case) -> tuple[int, int]:
    pieces = pieces_of(case)
    return _operation(case), sum(1 + len(_kins(one.slot, one.text)) for one in pieces)


@lru_cache(maxsize=4096)
def _samples_within(slot: str, kins: frozenset[str]) -> list[str | None]:
    return [text for text in samples(slot) if _kins(slot, text) <= kins]


def commoner_tokens(piece: Piece) -> Iterator[tuple[str, str]]:
    """Each token of a kin that the piece has, and the piece's text with that one instead."""
    for feature in piece.features:
        if piece.text and (old := next((one for one in feature.tokens if one in piece.text), None)):
            kin = (one for one in table()[piece.slot] if one.kin == feature.kin)
            start, _, end = piece.text.rpartition(old)
            yield from ((new, start + new + end) for one in kin for new in one.tokens)


def _texts(piece: Piece) -> Iterator[str | None]:
    _, slot, text = piece
    for sample in _samples_within(slot, frozenset(_kins(slot, text))):
        yield str(sample).removeprefix("/") if piece.is_relative_path else sample
    if not text or piece.is_sample:
        return
    if mark := {"path": "/", "query": "&", "host": "."}.get(slot):
        units = text.split(mark)
        for at in range(min(len(units) - text.endswith(".example"), 24)):
            yield mark.join(units[:at] + units[at + 1 :])
            yield mark.join([*units[:at], "k=v" if mark == "&" else "x", *units[at + 1 :]])
    yield from (changed for _, changed in commoner_tokens(piece))
    stem, ending = (text[:-8], text[-8:]) if text.endswith(".example") else (text, "")
    eroded = (one + ending for one in simpler_text(stem, []))
    yield from (one for one in eroded if _kins(slot, one) <= _kins(slot, text))


def with_text(case: Case, piece: Piece, text: str | None) -> Iterator[Case]:
    if piece.place != "value":
        yield from _with_slots(case, piece.place, **{piece.slot: text})
    elif case.build and text is not None:
        yield case._replace(build=case.build._replace(value=text))


def _with_slots(case: Case, place: str, **texts: str | None) -> Iterator[Case]:
    url = with_slots(split(str(case.base) if place == "base" else case.input), texts)
    if (text := written(url)) is not None:
        yield case._replace(base=text) if place == "base" else case._replace(input=text)


def _as_plain_url(url: Reference) -> dict[str, str | None]:
    path = url.path if url.path.startswith("/") else f"/{url.path}"
    return {"scheme": PLAIN.scheme, "host": url.host or PLAIN.host, "path": path}


def _simpler_operations(case: Case) -> Iterator[Case]:
    if case.base is None and not case.build:
        return
    yield Case(case.input)
    yield Case(case.base or case.input)
    if (text := written(Reference._make(as_written(case)[1:8]))) is not None:
        yield Case(text)
    reference = split(case.input)
    yield from _with_slots(Case(case.input), "input", **_as_plain_url(reference))
    if case.build:
        name, value = case.build
        if value == PLAIN_VALUES[name]:
            yield from (case._replace(build=Build(*other)) for other in PLAIN_VALUES.items())
        elif name == "password":
            yield case._replace(build=Build("user", value))


def _without(case: Case, piece: Piece) -> Iterator[Case]:
    if piece.place == "value" and case.build:
        return with_text(case, piece, PLAIN_VALUES[case.build.component])
    return with_text(case, piece, getattr(_PLAIN_URLS[piece.place], piece.slot))


def _resets(case: Case, pieces: tuple[Piece, ...]) -> Iterator[Case]:
    for place in dict.fromkeys(one.place for one in pieces if one.place != "value"):
        url, plain = split(str(case.base) if place == "base" else case.input), _PLAIN_URLS[place]
        yield from _with_slots(case, place, **plain._asdict())
        if place == "reference":
            for path in (url.path.removeprefix("/"), url.path):
                yield from _with_slots(
                    case, place, scheme=None, userinfo=None, host=None, port=None, path=path
                )
            yield from _with_slots(case, place, host=url.host and "b.example")
        else:
            yield from _with_slots(case, place, **_as_plain_url(url))
            yield from _with_slots(case, place, path=_as_plain_url(url)["path"])
    for piece in reversed(pieces):
        yield from _without(case, piece)


def _into_the_path(case: Case, pieces: tuple[Piece, ...]) -> Iterator[Case]:
    """An `@` that moves the host does so from the query as it does from the path."""
    for piece in (one for one in pieces if one.slot in ("query", "fragment") and one.text):
        path = "/" + str(piece.text).removeprefix("k=")
        if piece.place == "input" and path in samples("path") and split(case.input).path == "/":
            yield from _with_slots(case, piece.place, **{"path": path, piece.slot: None})


def simpler_cases(case: Case) -> Iterator[Case]:
    """The boldest first."""
    if case.length >= LONG:
        yield cut_down(case)
        return
    pieces = pieces_of(case)
    yield from _resets(case, pieces)
    yield from _simpler_operations(case)
    for piece in pieces:
        for text in _texts(piece):
            yield from with_text(case, piece, text)


class Roots:
    def __init__(self, judge: Callable[[Case], tuple[Breach, ...]], home: Home) -> None:
        self._judge, self.home = judge, home
        self._step = lru_cache(maxsize=30_000)(self._one_step)

    def breaches(self, case: Case) -> tuple[Breach, ...]:
        return self._judge(self.home.place(case))

    def root_of(self, case: Case, breach: Breach) -> Root:
        """One step at a time, as most cases soon reach one whose next step is remembered."""
        root = Root(case, breach)
        for _ in range(_MOST_STEPS if breach.symptom != "slow" else 0):
            if (plainer := self._step(root)) == root:
                break
            root = plainer
        return root

    def _is_refused(self, case: Case) -> bool:
        return any(one.symptom in REFUSALS for one in self.breaches(case))

    def _is_refused_anyway(self, case: Case, candidate: Case) -> bool:
        """Refusals all look alike. If the query was to blame, it must still be to blame."""
        if case.base is not None and candidate.base is None and not split(candidate.input).scheme:
            return True  # many a parser takes a relative reference only with its base
        return any(
            self._is_refused(other)
            for piece in set(pieces_of(case)).intersection(pieces_of(candidate))
            if piece.slot in ("query", "fragment")
            for plainer, other in zip(
                _without(case, piece), _without(candidate, piece), strict=False
            )
            if not self._is_refused(plainer)
        )

    def _like(self, root: Root, candidate: Case) -> Breach | None:
        if validity_of(candidate) > max(validity_of(root.case), UNESCAPED):
            return None
        if root.breach.symptom in REFUSALS and self._is_refused_anyway(root.case, candidate):
            return None
        found = self.breaches(candidate)
        same = (one for one in found if one.identity == root.breach.identity)
        is_smaller = _size(candidate) < _size(root.case) or root.breach.nature == SLIGHT
        explaining = (one for one in found if is_smaller and one.explains(root.breach))
        return next(same, None) or next(explaining, None)

    def _one_step(self, root: Root) -> Root:
        def passes(case: Case) -> Iterator[Case]:
            if case == root.case:
                yield from simpler_cases(case)

        case = reduce(
            root.case,
            lambda candidate: bool(self._like(root, candidate)),
            _MOST_TRIES,
            passes,
            lambda candidate, than: weight(candidate) < weight(than),
        )
        if case != root.case:
            return Root(case, self._like(root, case) or root.breach)
        if root.breach.component in ("host", "port", "userinfo", "scheme"):
            for moved in _into_the_path(case, pieces_of(case)):
                if breach := self._like(root, moved):
                    return Root(moved, breach)
        return root
