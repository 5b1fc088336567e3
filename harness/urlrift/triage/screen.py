"""Spares a wide panel most of a reduction's candidates.

A candidate must leave every parser doing what it did, so one parser that does otherwise is enough
to refuse it. The screen asks one member of each group that acts alike, and then whoever objected
to a candidate that those let through. It refuses only what the whole panel would refuse, so it
changes no result.
"""

from urlrift.compare.comparison import UNSTABLE
from urlrift.model import Case
from urlrift.parsers.spec import InProcess
from urlrift.triage.probes import REAL, WIDTH, Pairing, Probe, Prober
from urlrift.triage.reduce import Holds

_ON_FIRST_READING = REAL & ~UNSTABLE


class Screen:
    """`ignored` masks the effects that may change. With `pairs_matter`, who differs may not."""

    def __init__(self, prober: Prober, like: Probe, ignored: int, pairs_matter: bool) -> None:
        self._prober, self._like, self._pairs_matter = prober, like, pairs_matter
        specs, clients = prober.panel.specs, prober.comparer.clients
        # A client's or a setter's effects depend on more than its own reading.
        self._eligible = [
            seat
            for seat in sorted(range(len(specs)), key=lambda n: not isinstance(specs[n], InProcess))
            if not (clients >> seat & 1 or ignored >> WIDTH * seat & REAL or like.case.build)
        ]
        spokesmen: dict[int, Pairing] = {}
        for seat in self._eligible:
            spokesmen.setdefault(self._effects(like, seat), (seat,))
        self._asked = [spokesmen[effects] for effects in sorted(spokesmen, reverse=True)]

    @staticmethod
    def _effects(probe: Probe, seat: int) -> int:
        return probe.effects >> WIDTH * seat & _ON_FIRST_READING

    def before(self, holds: Holds) -> Holds:
        """The same test, put to the whole panel only where the screen has no objection."""

        def screened(case: Case) -> bool:
            if self._refuses(case):
                return False
            if not (does_hold := holds(case)):
                self._learn(self._prober.probe(case))
            return does_hold

        return screened

    def _refuses(self, case: Case) -> bool:
        if case.build or self._prober.knows(case):
            return False
        objector = next((one for one in self._asked if self._objects(one, case)), None)
        if objector:
            self._ask_first(objector)
        return bool(objector)

    def _learn(self, refused: Probe) -> None:
        """From a candidate that the whole panel has refused."""
        for seat in self._eligible:
            if self._effects(refused, seat) != self._effects(self._like, seat):
                return self._ask_first((seat,))
        changed = (refused.differing ^ self._like.differing) * self._pairs_matter
        for pair in self._prober.pairs_in(changed):
            if set(pair) <= set(self._eligible) and pair not in self._prober.comparer.releases:
                return self._ask_first(pair)

    def _objects(self, pairing: Pairing, case: Case) -> bool:
        before, after = (
            self._prober.shows(pairing, one, _ON_FIRST_READING) for one in (self._like.case, case)
        )
        return before != after if len(pairing) == 1 else bool(before) != bool(after)

    def _ask_first(self, pairing: Pairing) -> None:
        self._asked = [pairing, *(one for one in self._asked if one != pairing)]
