"""Finds the causes of the disagreements in one input. docs/triage.md explains the method.

1. Transplant: each mark of the input is tried alone in the plain URL. A mark is a cause where its
   probe shows an effect that the input shows too.
2. Combine: an effect that no mark has alone is tried on pairs of marks, and failing that reduced.
3. Peel: the causes found are taken out and the parser is asked again, as one may hide another.
4. Contrast: two parsers that agree on every mark alone must agree on the whole input.

Steps 3 and 4 cost further readings, so a search runs them on a share of its inputs. The user's own
parsers, where new bugs are likeliest, are contrasted on every input.
"""

from collections.abc import Iterable

from urlrift.compare.comparison import COSMETIC, CRASH, HANG, Comparison
from urlrift.model import Case
from urlrift.triage import marks, rulebook
from urlrift.triage.combine import Combiner
from urlrift.triage.evidence import VARIANT, Witness
from urlrift.triage.marks import Mark
from urlrift.triage.probes import REAL, WIDTH, Prober
from urlrift.triage.reduce import reduce
from urlrift.triage.transplant import LISTED_KEYS, Alone, Transplanter

_MOST_PEELS = 6
_MOST_CONTRASTS = 3


class Attributor:
    def __init__(self, prober: Prober) -> None:
        self._prober = prober
        self._alone = Transplanter(prober).alone
        self._combiner = Combiner(prober, self._alone)
        self._stock: dict[str, Alone] = {}
        # Faults, and any effect of the user's own parser or between two releases.
        self._always_chased = sum(
            (REAL if len(lane) > 1 or prober.panel.specs[lane[0]].own else CRASH | HANG)
            << WIDTH * n
            for n, lane in enumerate(prober.lanes)
        )

    def causes(self, comparison: Comparison, thorough: bool) -> tuple[list[Witness], int]:
        """A witness or more for each cause, and the panel's packed effects on the input."""
        case, prober = comparison.case, self._prober
        effects = prober.effects(comparison)
        in_input, in_base = marks.marks_of(case)
        found: list[Witness] = []
        covered = apart = 0
        for key, probe, token, _, _, _ in (marks.PLAIN_MARK, *in_input, *in_base):
            if thorough or key in LISTED_KEYS:
                alone = self._alone(key, probe, token)
            else:  # there is no end to hosts and ports, so the kind's stock instance stands in
                alone = self._stock.get(key) or self._try_stock(key)
            apart |= alone[1]
            if alone[0] & effects:
                covered |= alone[0]
                found += [witness for witness in alone[2] if witness[2] & effects]
        unexplained = effects & ~covered & ~prober.respelled
        if unexplained and not thorough:
            unexplained = self._try_own_probes(unexplained, in_input + in_base, found)
        for lane, bits in prober.lanes_in(unexplained):
            together = self._combiner.explain(prober.lanes[lane], bits, case, in_input, in_base)
            apart |= together.apart
            found += together.witnesses
        if thorough:
            for lane, bits in prober.lanes_in(effects & ~prober.respelled):
                found += self._peel(lane, bits, case, in_input, in_base)
            found += self._contrast(prober.apart(comparison) & ~apart, case)
        elif prober.own_pairs:
            found += self._contrast(prober.apart(comparison) & ~apart & prober.own_pairs, case)
        if comparison.severity > COSMETIC and all(witness.cosmetic for witness in found):
            if not thorough:
                return self.causes(comparison, thorough=True)
            found += self._contrast(prober.apart(comparison), case)
        elif not found:
            self._try_own_probes(effects, in_input + in_base, found)
            found = found or self._respelling(comparison)
        return found, effects

    def prefetch(self, cases: Iterable[Case]) -> None:
        parts = (part for case in cases for part in marks.marks_of(case))
        self._prober.prefetch(mark.probe for part in parts for mark in part)

    def _try_stock(self, key: str) -> Alone:
        first, *others = (self._alone(*sample[:3]) for sample in marks.samples(key))
        for other in others:  # the first IPv6 address has only one spelling
            if not first.effects and not other.effects & ~self._prober.respelled:
                first = other
        self._stock[key] = first
        return first

    def _try_own_probes(self, unexplained: int, present: list[Mark], found: list[Witness]) -> int:
        """The stock instances left something over, so try the input's own."""
        for key, probe, token, _, _, _ in present:
            # Once a boundary has moved, every later token is in another slot than it seems.
            shifts = found and rulebook.rule_for(key).role == "shift"
            chased = unexplained & self._always_chased if shifts else unexplained
            if (chased or key.startswith("frame:")) and unexplained and key not in LISTED_KEYS:
                alone = self._alone(key, probe, token)
                found += [witness for witness in alone.witnesses if witness.focus & unexplained]
                chased &= ~alone.effects
            unexplained = chased
        return unexplained

    def _peel(
        self, number: int, bits: int, case: Case, in_input: list[Mark], in_base: list[Mark]
    ) -> list[Witness]:
        lane, shift = self._prober.lanes[number], WIDTH * number
        always = self._alone(*marks.PLAIN_MARK[:3]).effects >> shift
        found: list[Witness] = []
        for _ in range(_MOST_PEELS):
            left = bits & ~always
            guilty: set[Mark] = set()
            for mark in in_input + in_base:
                alone = self._alone(*mark[:3])
                if alone.effects >> shift & bits:
                    guilty.add(mark)
                    left &= ~(alone.effects >> shift)
                    found += [
                        witness for witness in alone.witnesses if witness.focus >> shift & bits
                    ]
            if left:
                together = self._combiner.explain(lane, left, case, in_input, in_base)
                found += together.witnesses
                involved = [mark for mark in in_input + in_base if mark.key in together.keys]
                guilty.update([mark for mark in involved if mark.kind != "present"] or involved)
            peeled = marks.peel(case, guilty.intersection(in_input), guilty.intersection(in_base))
            if peeled == case or not (bits := self._prober.lane_effects(lane, peeled, REAL, False)):
                break
            case, (in_input, in_base) = peeled, marks.marks_of(peeled)
        return found

    def _contrast(self, surprising: int, case: Case) -> list[Witness]:
        found: list[Witness] = []
        for _ in range(_MOST_CONTRASTS):
            pair = next(self._prober.pairs_in(surprising), None)
            if pair is None:
                break
            surprising &= surprising - 1
            if bits := self._prober.lane_effects(pair, case, REAL, False):
                together = self._combiner.explain(pair, bits, case, *marks.marks_of(case))
                surprising &= ~together.apart
                found += together.witnesses
        return found

    def _respelling(self, comparison: Comparison) -> list[Witness]:
        """A cosmetic difference that no one mark explains."""
        prober = self._prober

        def holds(case: Case) -> bool:
            return prober.probe(case).comparison.severity == COSMETIC

        if not holds(comparison.case):  # with round trips it is more than cosmetic
            return self.causes(prober.probe(comparison.case).comparison, thorough=True)[0]
        rule, case = rulebook.rules()["spelling"], reduce(comparison.case, holds)
        return [Witness(rule, case, prober.respelled, VARIANT, cosmetic=True, compound=True)]
