"""Asks the panel about small cases of triage's own making, and remembers the answers.

A lane is one parser held against the case as written, or two parsers held against each other.
Its effects on a case are bits: the components in which it departs, and its faults. The effects of
the panel's own lanes are packed into one integer, so that most inputs are placed with a few ANDs.
Every answer depends on its question alone, so a cache never changes a result.
"""

from collections import OrderedDict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from urlrift.compare.comparison import (
    HANG,
    UNSTABLE,
    Comparer,
    Comparison,
    literal_forms,
    members,
    release_difference,
)
from urlrift.compare.forms import (
    ACCEPT,
    HOST,
    ApiShape,
    Form,
    difference,
    normal_form,
    written_form,
)
from urlrift.compare.verdict import Verdict, judge
from urlrift.model import Case
from urlrift.parsers.panel import Panel
from urlrift.parsers.references import reference_readings
from urlrift.triage.marks import with_plain_host

Lane = tuple[int, ...]
RESPELLED, HOST_LOST = 1 << 14, 1 << 15
WIDTH = 16
LANE_BITS = (1 << WIDTH) - 1
REAL = LANE_BITS & ~RESPELLED
_REMEMBERED = 6000
_LONGEST_REMEMBERED = 400


class Probe(NamedTuple):
    comparison: Comparison
    effects: int
    apart: int  # one bit for each pair of parsers that differ


def _departure(form: Form, literal: Form) -> int:
    bits = difference(form, literal)
    return bits ^ HOST | HOST_LOST if bits & HOST and not form[3] else bits


class Prober:
    def __init__(self, panel: Panel) -> None:
        self.panel = panel
        self.comparer = Comparer(panel.info)
        self._size = len(panel.info)
        self.lanes: list[Lane] = [(seat,) for seat in range(self._size)]
        self.lanes += self.comparer.releases
        self.respelled = sum(RESPELLED << WIDTH * n for n in range(len(self.lanes)))
        self._probes: OrderedDict[Case, Probe] = OrderedDict()
        self._short_lane_effects = lru_cache(maxsize=16_384)(self._lane_effects)
        self._spread = lru_cache(maxsize=4096)(self._spread_over_lanes)
        self._follows = lru_cache(maxsize=4096)(self._standards_followed)
        self._pairs = lru_cache(maxsize=4096)(self._pairs_between)
        self.own_pairs = 0
        for seat, spec in enumerate(panel.specs):
            self.own_pairs |= spec.own * self._pairs(1 << seat, (1 << self._size) - 1)

    def probe(self, case: Case) -> Probe:
        if case in self._probes:
            self._probes.move_to_end(case)
            return self._probes[case]
        [readings] = self.panel.read([case], round_trip=True)
        return self.remember(Comparison(self.comparer, case, readings))

    def confirms(self, case: Case) -> bool:
        """Whether each hang on a probe outlasts the whole deadline."""
        readings = self.probe(case).comparison.readings
        hung = [seat for seat, reading in enumerate(readings) if reading.outcome == "hang"]
        return all(self.panel.read_with(seat, [case], False)[0].outcome == "hang" for seat in hung)

    def prefetch(self, cases: Iterable[Case]) -> None:
        """One exchange with each child process instead of one for each case."""
        wanted = [case for case in dict.fromkeys(cases) if case not in self._probes]
        for case, readings in zip(wanted, self.panel.read(wanted, round_trip=True), strict=True):
            self.remember(Comparison(self.comparer, case, readings))

    def remember(self, comparison: Comparison) -> Probe:
        """The readings must include round trips."""
        probe = Probe(comparison, self.effects(comparison), self.apart(comparison))
        if comparison.case.length <= _LONGEST_REMEMBERED:
            self._probes[comparison.case] = probe
            if len(self._probes) > _REMEMBERED * 6 // max(6, self._size // 2):
                self._probes.popitem(last=False)
        return probe

    def effects(self, comparison: Comparison) -> int:
        normalise = self.comparer.normalise
        written, literal = literal_forms(comparison.case, comparison.normal, normalise)
        packed = 0
        for form, parsers in comparison.written.items():
            if form[0] != "ok":
                packed |= ACCEPT * self._spread(parsers)
            elif bits := _departure(comparison.normal.get(form) or normalise(form), literal):
                packed |= bits * self._spread(parsers)
            elif difference(form, written):
                packed |= RESPELLED * self._spread(parsers)
        for left, right, bits, _ in comparison.splits:
            if not right:
                packed |= bits * self._spread(left)
        for n, (i, j) in enumerate(self.comparer.releases, self._size):
            packed |= (
                release_difference(comparison.readings[i], comparison.readings[j]) << WIDTH * n
            )
        return packed

    def _spread_over_lanes(self, parsers: int) -> int:
        return sum(1 << WIDTH * seat for seat in members(parsers))

    def apart(self, comparison: Comparison) -> int:
        pairs = 0
        for left, right, _, _ in comparison.splits:
            pairs |= self._pairs(left, right)
        return pairs

    def _pairs_between(self, left: int, right: int) -> int:
        size = self._size
        return sum(1 << min(i, j) * size + max(i, j) for i in members(left) for j in members(right))

    def pairs_in(self, apart: int) -> Iterator[Lane]:
        return (divmod(bit, self._size) for bit in members(apart))

    def lanes_in(self, packed: int) -> Iterator[tuple[int, int]]:
        """The number and the bits of each lane that has any."""
        number = 0
        while packed:
            if bits := packed & LANE_BITS:
                yield number, bits
            packed >>= WIDTH
            number += 1

    def lane_effects(self, lane: Lane, case: Case, wanted: int, round_trip: bool = True) -> int:
        """Those of the `wanted` bits that one lane shows. Only its own parsers are run."""
        find = self._lane_effects if case.length > 100 else self._short_lane_effects
        wanted &= ~0 if round_trip else ~UNSTABLE
        return find(lane, case, bool(wanted & UNSTABLE)) & wanted

    def _lane_effects(self, lane: Lane, case: Case, round_trip: bool) -> int:
        known = self._probes.get(case)
        readings = [
            known.comparison.readings[seat]
            if known
            else self.panel.read_with(seat, [case], round_trip)[0]
            for seat in lane
        ]
        if lane in self.comparer.releases:
            return release_difference(*readings)
        if len(lane) == 1:
            fault = self.comparer.fault(lane[0], case, readings[0])
            if readings[0].outcome not in ("ok", "reject"):
                return fault
            form = self.comparer.form(lane[0], case, readings[0])
            return fault | _departure(form, literal_forms(case, None, self.comparer.normalise)[1])
        if any(reading.outcome not in ("ok", "reject") for reading in readings):
            return 0
        a, b = (self.comparer.form(s, case, r) for s, r in zip(lane, readings, strict=True))
        return difference(a, b)

    def verdict(self, comparison: Comparison) -> Verdict:
        return judge(comparison, reference_readings(comparison.case))

    def _standards_followed(self, case: Case) -> list[tuple[str, ...]]:
        return list(self.verdict(self.probe(case).comparison).follows.values())

    def strays(self, seat: int, case: Case, bits: int) -> bool:
        """Whether the user's own parser has one of these effects, and follows no standard."""
        if not self.panel.specs[seat].own or self.comparer.hops or case.build:
            return False
        if not self.lane_effects((seat,), case, bits & ~HANG):  # a hang is too dear to look into
            return False
        form = self.comparer.form(seat, case, self.panel.read_with(seat, [case], False)[0])
        standards = (
            written_form(one, ApiShape(), case) for one in reference_readings(case).values()
        )
        return all(difference(form, normal_form(standard)) for standard in standards)

    def inherits(self, seat: int, case: Case) -> bool:
        """Whether a parser follows no standard only because of what the case normalises to.

        One that strips a host's last dot also misreads `a.example%2E`, but not for the escape. And
        one that decodes `%2F` in a path also misreads `http:a%2Fb`, but not for lack of slashes.
        """
        if case.build or self.comparer.hops or self._follows(case)[seat]:
            return False
        if (hosted := with_plain_host(case)) and not self._follows(hosted)[seat]:
            return True
        href = reference_readings(case)["whatwg"].href
        if href is None or href == case.input:
            return False
        own, normalised = (
            self.comparer.form(seat, one, self.probe(one).comparison.readings[seat])
            for one in (case, Case(href))
        )
        same = own[0] == "ok" and not difference(own, normalised)
        return same and not self._follows(Case(href))[seat]

    def breaks_standard(self, seat: int, whole: Case, parts: Iterable[Case]) -> bool:
        """A parser that follows a standard on every part but not on the whole has a new bug."""
        reading = self.probe(whole).comparison.readings[seat]
        if whole.build or reading.outcome == "abstain" or self._follows(whole)[seat]:
            return False
        followed = set.intersection(*(set(self._follows(part)[seat]) for part in parts))
        return bool(followed) and not self.inherits(seat, whole)
