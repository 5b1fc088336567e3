"""The subject under test: what it can do, its habits, and its readings."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from urlrift.compare.literal import split
from urlrift.compare.spelling import DEFAULT_PORTS
from urlrift.errors import UsageError
from urlrift.generate.home import Home
from urlrift.laws import rewrites
from urlrift.laws.features import PLAIN_VALUES
from urlrift.model import URL_COMPONENTS, VALUE_COMPONENTS, Build, Case, ParserInfo, Reading
from urlrift.reference.rfc3986 import Reference
from urlrift.text import quoted

ReadAll = Callable[[Sequence[Case]], list[Reading]]
_MOST_READINGS = 10_000
_AS_IN_A_REQUEST = re.compile("(/(?!/)|[^/?#:]*://)[^#]*")


@dataclass(frozen=True)
class Abilities:
    """What only the running subject can tell."""

    shape: str = "parser"
    joins: bool = False
    setters: tuple[str, ...] = ()


@dataclass(frozen=True)
class Manner:
    """What a subject does to every URL, and so does on purpose."""

    habits: tuple[str, ...] = ()
    added: tuple[str, ...] = ()  # names in the query
    picks: tuple[str, ...] = ()  # of "scheme" and "host": those of which it takes only its own
    offered: tuple[str, ...] = ()  # rewrites that it makes, but that count only once declared


def parts_in(reading: Reading) -> Reference:
    return Reference._make(reading[1:8])._replace(path=reading.path or "")


def _names(query: str | None) -> set[str]:
    return {pair.partition("=")[0] for pair in query.split("&")} if query else set()


class Subject:
    def __init__(self, read_all: ReadAll, info: ParserInfo, manner: Manner | None = None) -> None:
        self.read_all, self.shape, self.manner = read_all, info.shape, manner or Manner()
        self.habits = self.manner.habits
        self._lacks = frozenset(one for one in URL_COMPONENTS if f"no-{one}" in info.traits)
        self._reads_targets = "request-target" in info.traits
        self._readings: dict[Case, Reading] = {}

    def read(self, case: Case) -> Reading:
        if case not in self._readings:
            self._readings[case] = self.read_all([case])[0]
        return self._readings[case]

    def read_ahead(self, cases: Sequence[Case]) -> None:
        """In two batches, as a subject in a child is slow to ask case by case."""
        if len(self._readings) > _MOST_READINGS:
            self._readings.clear()
        self._read_new(cases)
        hrefs = (self._readings[case].href for case in cases if not case.build)
        self._read_new(Case(href) for href in hrefs if href is not None)

    def _read_new(self, cases: Iterable[Case]) -> None:
        if new := [case for case in dict.fromkeys(cases) if case not in self._readings]:
            self._readings.update(zip(new, self.read_all(new), strict=True))

    def is_meant_for(self, case: Case) -> bool:
        """As a request's target, `//x` is a path and `x` is a host, and there is no fragment."""
        return not self._reads_targets or bool(_AS_IN_A_REQUEST.fullmatch(case.input))

    def lacks(self, reading: Reading) -> frozenset[str]:
        return self._lacks | reading.lacks

    def without_added(self, reading: Reading, case: Case) -> Reading:
        """Less the pairs that it adds to every query. Any that the case gave stand in for them."""
        if not (self.manner.added and reading.href and reading.query):
            return reading
        given = split(case.input).query
        if _names(given) & {*self.manner.added}:
            query = given
        else:
            kept = [
                one for one in reading.query.split("&") if _names(one).isdisjoint(self.manner.added)
            ]
            query = "&".join(kept) or (given and None)
        return reading._replace(
            query=query, href=split(reading.href)._replace(query=query).recompose()
        )

    def fills_in(self, got: Reference, case: Case) -> bool:
        """Whether the port is the library's own default for a scheme that has no standard one."""
        if not got.port or (got.scheme or "").lower() in DEFAULT_PORTS:
            return False
        texts = case.input, case.base or ""
        if any(split(one).port for one in texts):
            return False
        if not any(got.port in one for one in texts):
            return True
        plain = Reference(got.scheme, None, "a.example", None, "/", None, None)
        return self.read(Case(plain.recompose())).port == got.port  # else it took it from the text


def _setters(subject: Subject, url: str) -> tuple[str, ...]:
    """An adapter from before the newer setters may take one of those for its last."""

    def result(component: str, value: str) -> Reading:
        return subject.read(Case(url, None, Build(component, value)))

    def is_known(component: str, value: str) -> bool:
        reading = result(component, value)
        if reading.outcome != "ok" or component in VALUE_COMPONENTS:
            return reading.outcome != "abstain"
        others = [one for one in VALUE_COMPONENTS if (one, component) != ("segment", "path")]
        return reading.href == url or all(result(one, value).href != reading.href for one in others)

    return tuple(name for name, value in PLAIN_VALUES.items() if is_known(name, value))


def _has_habit(subject: Subject, name: str, home: Home) -> bool:
    for url in rewrites.probe_urls(name):
        case = home.place(Case(url))
        reading = subject.without_added(subject.read(case), case)
        if reading.outcome != "ok" or reading.is_bare_consent:
            return False
        if reading.href is None and rewrites.REWRITES[name].component in subject.lacks(reading):
            return False
        result = parts_in(reading) if reading.href is None else split(reading.href)
        if not rewrites.is_made(name, split(case.input), result):
            return False
    return bool(rewrites.probe_urls(name))


def _picks(subject: Subject, home: Home) -> Iterator[str]:
    others = {
        "scheme": [home._replace(scheme=one) for one in ("app", "other")],
        "host": [home._replace(host=one) for one in ("c.example", "example.org", "example.net")],
    }
    for component, homes in others.items():
        if all(subject.read(Case(str(one))).outcome == "reject" for one in homes):
            yield component


def manner_of(subject: Subject, home: Home) -> Manner:
    """A parser that loses something on every URL has a bug, unless that is the password."""
    picks, reading = tuple(_picks(subject, home)), subject.read(Case(str(home)))
    if subject.shape != "rewriter":
        names = ("drop-password", "mask-password")
        return Manner(tuple(one for one in names if _has_habit(subject, one, home)), picks=picks)
    subject.manner = Manner(
        added=(*sorted(_names(reading.query) - _names(split(str(home)).query)),)
    )
    found = [name for name in rewrites.REWRITES if _has_habit(subject, name, home)]
    # What drops a whole component makes every lesser rewrite of it too.
    dropped = {name.removeprefix("drop-") for name in found}
    made = [
        one
        for one in found
        if (c := rewrites.REWRITES[one].component) not in dropped or one == f"drop-{c}"
    ]
    offered = tuple(one for one in made if one in rewrites.ONLY_OFFERED)
    habits = tuple(one for one in made if one not in offered)
    return Manner(habits, subject.manner.added, picks, offered)


def abilities_of(subject: Subject, home: Home) -> Abilities:
    href = subject.read(Case(str(home))).href or ""
    if subject.shape == "rewriter" and split(href).host is None:
        raise UsageError(
            f"for {home} it returns {quoted(href)}, which is no URL with a host; if that is one "
            'component, wrap it in a function that names it, by returning {"host": ...} for example'
        )
    if subject.shape != "parser":
        return Abilities(subject.shape)
    joins = subject.read(Case("x", str(home))).outcome != "abstain"
    return Abilities(subject.shape, joins, _setters(subject, str(home)))
