"""Explains an effect that no mark has alone, and decides whether it is a cause of its own."""

from collections.abc import Callable
from functools import lru_cache, partial
from itertools import combinations
from typing import NamedTuple

from urlrift.compare.comparison import CRASH, HANG, LEAD_ORDER, UNSTABLE
from urlrift.model import Case
from urlrift.triage import marks, rulebook
from urlrift.triage.assemble import Place, assemble, places_of, stand_ins, swaps_in
from urlrift.triage.evidence import IMPURE, VARIANT, Witness, disputes
from urlrift.triage.identity import causes_in, identify, listed_combination
from urlrift.triage.marks import Mark
from urlrift.triage.probes import HOST_LOST, REAL, WIDTH, Lane, Prober
from urlrift.triage.reduce import reduce, shed
from urlrift.triage.transplant import Alone

_EFFECT_ORDER = (*LEAD_ORDER[:3], HOST_LOST, *LEAD_ORDER[3:])
_MOST_PAIRED = 12
_COMPOUND = 100  # clutter


def _leading(bits: int) -> int:
    return next(bit for bit in _EFFECT_ORDER if bits & bit)


class Together(NamedTuple):
    """What a set of marks does to one lane."""

    keys: frozenset[str]
    effects: int  # of that lane
    apart: int
    witnesses: tuple[Witness, ...]  # none where the whole panel does the same


class Combiner:
    def __init__(self, prober: Prober, alone: Callable[[str, Case, str], Alone]) -> None:
        self._prober, self._alone = prober, alone
        self._from_stock = lru_cache(maxsize=4096)(self._from_case)
        self._named = lru_cache(maxsize=4096)(self._name)
        self._innocent = lru_cache(maxsize=8192)(self._is_innocent)
        self._holds = lru_cache(maxsize=32_768)(self._holds_for_stock)

    def explain(
        self, lane: Lane, bits: int, case: Case, in_input: list[Mark], in_base: list[Mark]
    ) -> Together:
        """For the effect that matters most. Peeling finds any that do not follow from it."""
        bit = _leading(bits)
        if not case.build and (
            stock := self._by_pairs(lane, bit, *places_of(case, in_input, in_base))
        ):
            return self._from_stock(lane, bit, stock)
        return self._from_case(lane, bit, case)

    def _by_pairs(self, lane: Lane, bit: int, form: str | None, places: list[Place]) -> Case | None:
        """Stock instances of two kinds mostly suffice, and the answers for those are cached."""
        places = [place for place in places if self._innocent(lane, bit, place[0])][:_MOST_PAIRED]
        for size in (1, 2) if form else (2,):
            for chosen in combinations(places, size):
                if stock := self._holds(lane, bit, form, chosen):
                    return stock
        return None

    def _is_innocent(self, lane: Lane, bit: int, key: str) -> bool:
        return not self._prober.lane_effects(lane, marks.samples(key)[0].probe, bit)

    def _holds_for_stock(
        self, lane: Lane, bit: int, form: str | None, places: tuple[Place, ...]
    ) -> Case | None:
        stock = assemble(form, places)
        return stock if stock and self._prober.lane_effects(lane, stock, bit) else None

    def _from_case(self, lane: Lane, bit: int, case: Case) -> Together:
        return self._named(lane, bit, self._reduce(lane, bit, case), False)

    def _reduce(self, lane: Lane, bits: int, case: Case) -> Case:
        return reduce(
            case, lambda candidate: bool(self._prober.lane_effects(lane, candidate, bits))
        )

    def _generalise(self, lane: Lane, bit: int, case: Case) -> Case:
        """A cause that needs "some escape" is named for that, not for the one the search met."""
        if case.build:
            return case
        for _ in range(_MOST_PAIRED):
            swaps = (swapped for key, swapped in swaps_in(case) if self._innocent(lane, bit, key))
            holding = (
                swapped for swapped in swaps if self._prober.lane_effects(lane, swapped, bit)
            )
            if (swapped := next(holding, None)) is None:
                break
            case = self._reduce(lane, bit, swapped)
        form, places = places_of(case, *marks.marks_of(case))
        slots = [(key.partition(":")[0], in_base) for key, in_base in places]
        places = [
            place
            for place, slot in zip(places, slots, strict=True)
            if not place[0].endswith(":present") or slots.count(slot) == 1
        ]
        general = None
        for at in [*range(len(places))] * 2:  # one replacement may make room for another
            for key in stand_ins(places[at][0]):
                trial = [*places[:at], (key, places[at][1]), *places[at + 1 :]]
                fit = len(places) + bool(form) > 1 and self._innocent(lane, bit, key)
                if fit and (stock := self._holds(lane, bit, form, tuple(trial))):
                    general, places = stock, trial
                    break
        return self._reduce(lane, bit, general) if general else case

    def _name(self, lane: Lane, bit: int, reduced: Case, is_core: bool) -> Together:
        prober = self._prober
        hosted = marks.with_plain_host(reduced)
        if hosted and len(lane) == 1 and prober.strays(lane[0], hosted, bit):
            # The odd frame only moved text into the path, where one token may do it alone.
            tried = (self._alone(*mark[:3]) for mark in marks.marks_of(hosted)[0])
            focus = bit << WIDTH * lane[0]
            if found := tuple(w for alone in tried for w in alone.witnesses if w.focus & focus):
                return Together(marks.keys_of(reduced), bit, 0, found)
            return self._from_case(lane, bit, hosted)
        case = self._generalise(lane, bit, reduced)
        for seat in lane:
            strays = partial(prober.strays, seat, bits=REAL & ~UNSTABLE)
            if strays(case) and prober.lane_effects(lane, bare := shed(case, strays), bit):
                case = bare
        present = [mark for part in marks.marks_of(case) for mark in part]
        shifted = any(rulebook.rule_for(mark.key).role == "shift" for mark in present)
        contrasted = lane not in prober.lanes
        # The least of the case that upsets this lane in any way at all.
        core = case if is_core else self._reduce(lane, REAL & ~UNSTABLE | bit, case)
        parts = [marks.PLAIN_MARK.probe, *(mark.probe for mark in present), *{core} - {case}]
        # What a parser that misses the shift may take for the path.
        relocated = marks.in_path(case.input.removeprefix("http:"))
        parts += [relocated] * shifted
        lesser: tuple[Witness, ...] = ()
        clutter = _COMPOUND + len(present)
        if listed := listed_combination(case):
            rule = listed
        elif bit & (CRASH | HANG) and not (shifted and prober.lane_effects(lane, relocated, bit)):
            rule = identify(case)
        elif any(prober.breaks_standard(seat, case, parts) for seat in lane):
            rule = identify(case, keep_context=True)
        else:
            rule = identify(core, fold=shifted or contrasted)
            if core != case:  # more of that part's doing, and no cause of its own
                bits = prober.lane_effects(lane, core, REAL)
                lesser = self._named(lane, _leading(bits), core, True).witnesses
                rule = (lesser[0].rule if lesser else rule)._replace(what=identify(case).what)
            if len(causes_in(case)) > rule.id.count("-and-") + 1:
                clutter += IMPURE
            elif core != case or rule.id in rulebook.rules():
                clutter += VARIANT
        effects = prober.lane_effects(lane, case, REAL)
        if contrasted:
            focus = sum(effects << WIDTH * seat for seat in lane)
        else:
            own = effects
            for mark in present:
                own &= ~prober.lane_effects(lane, mark.probe, REAL)
            focus = (own | bit) << WIDTH * prober.lanes.index(lane)
        probe = prober.probe(case)
        if disputes(prober, probe.comparison, focus):
            lesser = (Witness(rule, case, focus, clutter, compound=True), *lesser)
        return Together(frozenset(marks.keys_of(reduced)), effects, probe.apart, lesser)
