"""The subject under test: what it can do, its habits, and its readings."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from urlrift.compare.literal import split
from urlrift.compare.spelling import DEFAULT_PORTS
from urlrift.generate.home import Home
from urlrift.laws import rewrites
from urlrift.laws.features import PLAIN_VALUES
from urlrift.model import URL_COMPONENTS, VALUE_COMPONENTS, Build, Case, ParserInfo, Reading
from urlrift.reference.rfc3986 import Reference

ReadAll = Callable[[Sequence[Case]], list[Reading]]
_MOST_READINGS = 10_000


@dataclass(frozen=True)
class Abilities:
    """What only the running subject can tell."""

    shape: str = "parser"
    joins: bool = False
    setters: tuple[str, ...] = ()


def parts_in(reading: Reading) -> Reference:
    return Reference._make(reading[1:8])._replace(path=reading.path or "")


class Subject:
    def __init__(self, read_all: ReadAll, info: ParserInfo, habits: Sequence[str] = ()) -> None:
        self.read_all, self.shape, self.habits = read_all, info.shape, habits
        self._lacks = frozenset(one for one in URL_COMPONENTS if f"no-{one}" in info.traits)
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

    def lacks(self, reading: Reading) -> frozenset[str]:
        return self._lacks | reading.lacks

    def fills_in(self, got: Reference, case: Case) -> bool:
        """Whether the port is the library's own default for a scheme that has no standard one."""
        if not got.port or (got.scheme or "").lower() in DEFAULT_PORTS:
            return False
        return not any(split(one).port or got.port in one for one in (case.input, case.base or ""))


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
        reading = subject.read(case)
        if reading.outcome != "ok" or reading.is_bare_consent:
            return False
        if reading.href is None and rewrites.REWRITES[name].component in subject.lacks(reading):
            return False
        result = parts_in(reading) if reading.href is None else split(reading.href)
        if not rewrites.is_made(name, split(case.input), result):
            return False
    return True


def habits_of(subject: Subject, home: Home) -> tuple[str, ...]:
    return tuple(name for name in rewrites.REWRITES if _has_habit(subject, name, home))


def abilities_of(subject: Subject, home: Home) -> Abilities:
    if subject.shape != "parser":
        return Abilities(subject.shape)
    joins = subject.read(Case("x", str(home))).outcome != "abstain"
    return Abilities(subject.shape, joins, _setters(subject, str(home)))
