"""Asks the panel about small cases of triage's own making, and remembers the answers.

Every answer depends on its question alone, so a cache never changes a result.

A *pairing* holds one parser against the case as written, or two parsers against each other. Its
*effects* on a case are bits: the components in which the two differ, and any fault. furl reads
`/x;y` as `/x%3By`, so its pairing has the effect PATH there. The effects of the panel's own
pairings are packed into one integer, WIDTH bits for each, so that a few ANDs place most inputs.

Cases come in around the plain URL, and are placed at the home just before they are read.
"""

from collections import OrderedDict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from urlrift.compare.comparison import (
    UNSTABLE,
    Comparer,
    Comparison,
    literal_forms,
    members,
    release_difference,
)
from urlrift.compare.forms import ACCEPT, HOST, Form, difference
from urlrift.compare.roster import WIDE
from urlrift.generate.home import PLAIN_HOME, Home
from urlrift.model import Case, Reading
from urlrift.parsers.pace import LONG_INPUT
from urlrift.parsers.panel import Panel
from urlrift.parsers.spec import Child

Pairing = tuple[int, ...]  # one or two parsers, by their position on the panel
RESPELLED, HOST_LOST = 1 << 14, 1 << 15
WIDTH = 16
ALL_EFFECTS = (1 << WIDTH) - 1
REAL = ALL_EFFECTS & ~RESPELLED
_REMEMBERED = 6000
_REMEMBERED_WHEN_WIDE = 3000  # each is larger, but every sample must fit
_FIRST_BATCH, _LARGEST_BATCH = 3, 48
_LONGEST_REMEMBERED = 400


class Postponed(Exception):
    """The arguments are cases that the whole panel has yet to read. See rehearsal.py."""


class Probe(NamedTuple):
    case: Case  # around the plain URL; the comparison holds it as it was read
    comparison: Comparison
    effects: int
    differing: int  # one bit for each two parsers that differ


def _departure(form: Form, literal: Form) -> int:
    bits = difference(form, literal)
    _, _, _, host, *_ = form
    return bits ^ HOST | HOST_LOST if bits & HOST and not host else bits


class Prober:
    def __init__(self, panel: Panel, home: Home = PLAIN_HOME) -> None:
        self.panel, self.home = panel, home
        self.comparer = Comparer(panel.info)
        self._size = len(panel.info)
        self.is_wide = self._size > WIDE
        self.pairings: list[Pairing] = [(parser,) for parser in range(self._size)]
        self.pairings += self.comparer.releases
        self.respelled = self.for_every_pairing(RESPELLED)
        self._probes: OrderedDict[Case, Probe] = OrderedDict()
        self._is_postponing = False
        self._ahead: dict[tuple[int, Case], Reading] = {}
        self._latest: Probe | None = None  # of those too long for the cache
        self._short_effects = lru_cache(maxsize=65_536 if self.is_wide else 16_384)(
            self._effects_in
        )
        self.readings_as_it_is = lru_cache(maxsize=4)(self._read_as_it_is)
        self._spread = lru_cache(maxsize=4096)(self._spread_over_pairings)
        self._rows = lru_cache(maxsize=4096)(self._first_bits_of_rows)
        everyone = (1 << self._size) - 1
        self._each_pair_once = sum(everyone >> i << i + i * self._size for i in range(self._size))
        own = sum(spec.own << parser for parser, spec in enumerate(panel.specs))
        self.own_pairs = self._pairs({own: everyone, everyone: own})  # each holds one of the user's

    def for_every_pairing(self, bits: int) -> int:
        return sum(bits << WIDTH * number for number in range(len(self.pairings)))

    def _read_as_it_is(self, case: Case) -> tuple[Reading, ...]:
        """For a case that is not to be placed at the home."""
        return self.panel.read([case], round_trip=False)[0]

    @contextmanager
    def postponing(self) -> Iterator[None]:
        self._is_postponing = True
        try:
            yield
        finally:
            self._is_postponing = False

    def _postpone(self, cases: list[Case]) -> None:
        kept = [case for case in cases if case.length <= _LONGEST_REMEMBERED]
        if kept and self._is_postponing:
            raise Postponed(*kept)

    def knows(self, case: Case) -> bool:
        return case in self._probes

    def probe(self, case: Case) -> Probe:
        if case in self._probes:
            self._probes.move_to_end(case)
            return self._probes[case]
        if self._latest and self._latest.case == case:
            return self._latest
        self._postpone([case])
        placed = self.home.place(case)
        [readings] = self.panel.read([placed], round_trip=True)
        return self.remember(case, Comparison(self.comparer, placed, readings))

    def prefetch(self, cases: Iterable[Case]) -> None:
        """One exchange with each child process instead of one for each case."""
        wanted = [case for case in dict.fromkeys(cases) if case not in self._probes]
        if not wanted:
            return
        self._postpone(wanted)
        placed = [self.home.place(case) for case in wanted]
        for case, real, found in zip(wanted, placed, self.panel.read(placed, True), strict=True):
            self.remember(case, Comparison(self.comparer, real, found))

    def remember(self, case: Case, comparison: Comparison) -> Probe:
        """The readings must include round trips."""
        probe = Probe(case, comparison, self.effects(comparison), self.differing(comparison))
        if case.length > _LONGEST_REMEMBERED:
            self._latest = probe
        else:
            self._probes[case] = probe
            if len(self._probes) > (_REMEMBERED_WHEN_WIDE if self.is_wide else _REMEMBERED):
                self._probes.popitem(last=False)
        return probe

    def reading(self, parser: int, case: Case, round_trip: bool = False) -> Reading:
        """Only this parser is run."""
        if known := self._probes.get(case):
            return known.comparison.readings[parser]
        if not round_trip and (parser, case) in self._ahead:
            return self._ahead[parser, case]
        return self.panel.read_with(parser, [self.home.place(case)], round_trip)[0]

    def reading_ahead(self, pairing: Pairing, cases: Iterable[Case]) -> Iterator[Case]:
        """The same cases, which a child has read in growing batches by the time each is given.

        A reduction tries long runs of candidates in vain, and a browser takes as long over one as
        over fifty.
        """
        children = [one for one in pairing if isinstance(self.panel.specs[one], Child)]
        remaining = iter(cases)
        yield from islice(remaining, _FIRST_BATCH if children and self.is_wide else None)
        size = _FIRST_BATCH
        while batch := list(islice(remaining, size)):
            short = [case for case in batch if case.length < LONG_INPUT]
            columns = self.panel.read_by(children, [*map(self.home.place, short)], False)
            self._ahead = {
                (parser, case): reading
                for parser, readings in zip(children, columns, strict=True)
                for case, reading in zip(short, readings, strict=True)
                if reading.outcome != "hang"
            }
            yield from batch
            size = min(2 * size, _LARGEST_BATCH)

    def confirms(self, case: Case) -> bool:
        """Whether each hang on a probe outlasts the whole deadline."""
        comparison = self.probe(case).comparison
        return all(
            self.panel.read_with(parser, [comparison.case], False)[0].outcome == "hang"
            for parser, reading in enumerate(comparison.readings)
            if reading.outcome == "hang"
        )

    def effects(self, comparison: Comparison) -> int:
        """Those of the panel's own pairings, packed."""
        normalise = self.comparer.normaliser(comparison.case)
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
        readings = comparison.readings
        for n, (old, new) in enumerate(self.comparer.releases, self._size):
            packed |= release_difference(readings[old], readings[new]) << WIDTH * n
        return packed

    def _spread_over_pairings(self, parsers: int) -> int:
        return sum(1 << WIDTH * parser for parser in members(parsers))

    def differing(self, comparison: Comparison) -> int:
        rivals: dict[int, int] = {}
        for left, right, _, _ in comparison.splits:
            if right:
                rivals[left] = rivals.get(left, 0) | right
                rivals[right] = rivals.get(right, 0) | left
        return self._pairs(rivals)

    def _pairs(self, rivals: dict[int, int]) -> int:
        """Bit `i * size + j` stands for parsers i and j, so a product fills many rows at once."""
        pairs = 0
        for parsers, others in rivals.items():
            pairs |= self._rows(parsers) * others
        return pairs & self._each_pair_once

    def _first_bits_of_rows(self, parsers: int) -> int:
        return sum(1 << self._size * parser for parser in members(parsers))

    def pairs_in(self, differing: int) -> Iterator[Pairing]:
        return (divmod(bit, self._size) for bit in members(differing))

    def unpacked(self, packed: int) -> Iterator[tuple[int, int]]:
        """The number and the effects of each pairing that has any."""
        while packed:
            number = ((packed & -packed).bit_length() - 1) // WIDTH
            bits = packed >> WIDTH * number & ALL_EFFECTS
            yield number, bits
            packed ^= bits << WIDTH * number

    def shows(self, pairing: Pairing, case: Case, wanted: int) -> int:
        """Those of the `wanted` effects that one pairing has. Only its own parsers are run."""
        find = self._effects_in if case.length > 100 else self._short_effects
        return find(pairing, case, bool(wanted & UNSTABLE)) & wanted

    def _effects_in(self, pairing: Pairing, case: Case, round_trip: bool) -> int:
        comparer, placed = self.comparer, self.home.place(case)
        readings = [self.reading(parser, case, round_trip) for parser in pairing]
        if pairing in comparer.releases:
            return release_difference(*readings)
        fault = comparer.fault(pairing[0], placed, readings[0]) if len(pairing) == 1 else 0
        if any(reading.outcome not in ("ok", "reject") for reading in readings):
            return fault
        forms = [comparer.form(n, placed, one) for n, one in zip(pairing, readings, strict=True)]
        if len(forms) == 2:
            return difference(*forms)
        return fault | _departure(
            forms[0], literal_forms(placed, None, comparer.normaliser(placed))[1]
        )
