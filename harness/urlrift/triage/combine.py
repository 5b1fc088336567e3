"""Step 2: explains an effect that no mark has alone.

The case is cut down to the marks that the effect needs. They are a cause of their own if the
rulebook lists them together, if they crash or hang a parser, or if a parser follows a standard on
each of them but not on the whole. Otherwise they are more of the doing of one part. So a parser
that drops the port only after userinfo gets the finding `port-and-userinfo`, and one that treats a
backslash a little otherwise before a port stays under the backslash.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import combinations
from typing import NamedTuple

from urlrift.compare.comparison import CRASH, HANG, LEAD_ORDER, UNSTABLE
from urlrift.model import Case, Clutter
from urlrift.triage import marks, rulebook
from urlrift.triage.assemble import Place, assemble, places_of, stand_ins, swaps_in
from urlrift.triage.evidence import Witness, has_dispute
from urlrift.triage.marks import Mark
from urlrift.triage.naming import causes_in, identify, listed_combination
from urlrift.triage.passes import VERY_LONG, toward_home
from urlrift.triage.probes import HOST_LOST, REAL, WIDTH, Pairing, Prober
from urlrift.triage.reduce import reduce, without_incidental_marks
from urlrift.triage.rulebook import Rule
from urlrift.triage.standards import Standards
from urlrift.triage.transplant import Alone

_EFFECT_ORDER = (*LEAD_ORDER[:3], HOST_LOST, *LEAD_ORDER[3:])
_MOST_PAIRED = 12


class Effect(NamedTuple):
    """One effect of one pairing."""

    pairing: Pairing
    bit: int

    @classmethod
    def leading(cls, pairing: Pairing, bits: int) -> "Effect":
        return cls(pairing, next(bit for bit in _EFFECT_ORDER if bits & bit))


class Together(NamedTuple):
    """What a set of marks does to one pairing."""

    keys: frozenset[str]
    differing: int
    witnesses: tuple[Witness, ...]  # none where the whole panel does the same
    covers: int = 0  # the packed effects of other parsers that this explains too


def _marks_in(case: Case) -> list[Mark]:
    return [mark for part in marks.marks_of(case) for mark in part]


def _shifts_boundaries(case: Case) -> bool:
    return any(rulebook.rule_for(key).role == "shift" for key in marks.keys_of(case))


class Combiner:
    def __init__(
        self, prober: Prober, standards: Standards, alone: Callable[[Mark], Alone]
    ) -> None:
        self._prober, self._standards, self._alone = prober, standards, alone
        self._reduce = lru_cache(maxsize=2048)(self._reduced)
        self._explain_sample = lru_cache(maxsize=4096)(self._explain_case)
        self._explain_reduced = lru_cache(maxsize=4096)(self._explain_once_reduced)
        self._sample_with = lru_cache(maxsize=32_768)(self._assembled)
        self._is_innocent = lru_cache(maxsize=8192)(self._lacks_alone)

    def explain(
        self, pairing: Pairing, bits: int, case: Case, in_input: list[Mark], in_base: list[Mark]
    ) -> Together:
        """For the effect that matters most. Peeling finds any that do not follow from it."""
        effect = Effect.leading(pairing, bits)
        if not case.build:
            # Samples of two kinds mostly suffice, and the answers for those are cached.
            form, places = places_of(case, in_input, in_base)
            places = [one for one in places if self._is_innocent(effect, one[0])][:_MOST_PAIRED]
            for size in (1, 2) if form else (2,):
                for chosen in combinations(places, size):
                    if sample := self._sample_with(effect, form, chosen):
                        return self._explain_sample(effect, sample)
        return self._explain_case(effect, case)

    def explain_each(
        self, effects: int, case: Case, in_input: list[Mark], in_base: list[Mark]
    ) -> Iterator[Together]:
        """For each pairing with any of the packed effects, unless an earlier answer covers it."""
        covered = 0
        for number, bits in self._prober.unpacked(effects):
            pairing = self._prober.pairings[number]
            if not covered >> WIDTH * number & Effect.leading(pairing, bits).bit:
                together = self.explain(pairing, bits, case, in_input, in_base)
                covered |= together.covers
                yield together

    def _shows(self, effect: Effect, case: Case) -> bool:
        return bool(self._prober.shows(effect.pairing, case, effect.bit))

    def _lacks_alone(self, effect: Effect, key: str) -> bool:
        return not self._shows(effect, marks.samples(key)[0].probe)

    def _assembled(
        self, effect: Effect, form: str | None, places: tuple[Place, ...]
    ) -> Case | None:
        sample = assemble(form, places)
        return sample if sample and self._shows(effect, sample) else None

    def _reduced(self, effect: Effect, case: Case) -> Case:
        def candidates(current: Case) -> Iterator[Case]:
            return self._prober.reading_ahead(effect.pairing, toward_home(current))

        is_one_by_one = effect.bit & (HANG | CRASH | UNSTABLE) == effect.bit
        passes = toward_home if is_one_by_one else candidates
        return reduce(case, partial(self._shows, effect), passes=passes)

    def _explain_case(self, effect: Effect, case: Case) -> Together:
        return self._explain_reduced(effect, self._reduce(effect, case), False)

    def _explain_once_reduced(self, effect: Effect, reduced: Case, is_core: bool) -> Together:
        if together := self._without_its_frame(effect, reduced):
            return together
        prober, case = self._prober, self._generalise(effect, reduced)
        for parser in effect.pairing:
            is_bug = partial(self._standards.is_own_bug, parser, effects=REAL & ~UNSTABLE)
            if is_bug(case) and self._shows(effect, bare := without_incidental_marks(case, is_bug)):
                case = bare
        # The core is the least of the case that upsets this pairing in any way at all.
        upset = effect._replace(bit=REAL & ~UNSTABLE | effect.bit)
        core = case if is_core else self._reduce(upset, case)
        clutter = Clutter(combined=True, distance=len(_marks_in(case)))
        witnesses: tuple[Witness, ...] = ()
        if not (rule := self._rule_of_its_own(effect, case, core)):
            rule, witnesses = self._rule_of_its_core(effect, case, core)
            if len(causes_in(case)) > rule.id.count("-and-") + 1:
                clutter = clutter._replace(impure=True)
            elif core != case or rule.id in rulebook.rules():
                clutter = clutter._replace(variant=True)
        probe, focus, covers = prober.probe(case), self._focus(effect, case), 0
        for peer in self._peers(effect, case, core):
            focus |= self._focus(effect._replace(pairing=(peer,)), case)
            covers |= effect.bit << WIDTH * peer
        if has_dispute(prober, probe.comparison, focus):
            witnesses = (Witness(rule, case, focus, clutter, compound=True), *witnesses)
        return Together(marks.keys_of(reduced), probe.differing, witnesses, covers)

    def _peers(self, effect: Effect, case: Case, core: Case) -> list[int]:
        """On a wide panel, the parsers for which one reduction will do.

        The case has the effect on them too, and they would get the same id for it. Faults, and the
        user's own parsers, are reduced one by one.
        """
        prober, [first, *rival] = self._prober, effect.pairing
        specs = prober.panel.specs
        if rival or not prober.is_wide or specs[first].own or effect.bit & (CRASH | HANG):
            return []
        on_case = prober.probe(case).effects
        alike = [
            parser
            for parser, spec in enumerate(specs)
            if parser != first and not spec.own and on_case >> WIDTH * parser & effect.bit
        ]
        if not alike or core.length >= VERY_LONG:  # a limit on length, which they share
            return alike
        parts = self._parts(case, core)
        prober.prefetch(parts)
        on_core = prober.probe(core).effects

        def grounds(parser: int) -> tuple[bool, bool]:
            is_upset = bool(on_core >> WIDTH * parser & REAL)
            return is_upset, self._standards.is_new_bug(parser, case, parts)

        wanted = grounds(first)
        return [
            parser
            for parser in alike
            if self._needs_them_all(effect._replace(pairing=(parser,)), case, parts)
            if grounds(parser) == wanted
        ]

    def _needs_them_all(self, effect: Effect, case: Case, parts: list[Case]) -> bool:
        return not any(self._shows(effect, part) for part in parts if part != case)

    @staticmethod
    def _moved(case: Case) -> list[Case]:
        """A missing slash moves the host into the path, so that text in a path is a part too."""
        return [marks.in_path(case.input.removeprefix("http:"))] * _shifts_boundaries(case)

    def _parts(self, case: Case, core: Case) -> list[Case]:
        alone = (mark.probe for mark in (marks.PLAIN_MARK, *_marks_in(case)))
        return [*alone, *{core} - {case}, *self._moved(case)]

    def _without_its_frame(self, effect: Effect, case: Case) -> Together | None:
        """In `http:/a,b` the missing slash only moves text into the path. A bug of the user's
        parser that shows on that text in an ordinary URL too is filed under the text.
        """
        [parser, *rival], hosted = effect.pairing, marks.with_plain_host(case)
        if rival or not hosted or not self._standards.is_own_bug(parser, hosted, effect.bit):
            return None
        found = tuple(
            witness
            for mark in _marks_in(hosted)
            for witness in self._alone(mark).witnesses
            if witness.focus & effect.bit << WIDTH * parser
        )
        return (
            Together(marks.keys_of(case), 0, found) if found else self._explain_case(effect, hosted)
        )

    def _rule_of_its_own(self, effect: Effect, case: Case, core: Case) -> Rule | None:
        if listed := listed_combination(case):
            return listed
        moved = self._moved(case)
        if effect.bit & (CRASH | HANG) and not any(self._shows(effect, one) for one in moved):
            return identify(case)
        parts = self._parts(case, core)
        if any(self._standards.is_new_bug(parser, case, parts) for parser in effect.pairing):
            return identify(case, keep_context=True)
        return None

    def _rule_of_its_core(
        self, effect: Effect, case: Case, core: Case
    ) -> tuple[Rule, tuple[Witness, ...]]:
        """The id is the core's and the words are the case's. The core's witnesses come along."""
        is_contrast = effect.pairing not in self._prober.pairings
        rule = identify(core, chief_only=is_contrast or _shifts_boundaries(case))
        if core == case:
            return rule, ()
        of_core = Effect.leading(effect.pairing, self._prober.shows(effect.pairing, core, REAL))
        witnesses = self._explain_reduced(of_core, core, True).witnesses
        rule = witnesses[0].rule if witnesses else rule
        return rule._replace(what=identify(case).what), witnesses

    def _focus(self, effect: Effect, case: Case) -> int:
        """The packed effects that are due to the marks together."""
        prober, pairing = self._prober, effect.pairing
        effects = prober.shows(pairing, case, REAL)
        if pairing not in prober.pairings:
            return sum(effects << WIDTH * parser for parser in pairing)
        for mark in _marks_in(case):
            effects &= ~prober.shows(pairing, mark.probe, REAL)
        return (effects | effect.bit) << WIDTH * prober.pairings.index(pairing)

    def _generalise(self, effect: Effect, case: Case) -> Case:
        """A cause that needs "some escape" is named for that, not for the one the search met."""
        if case.build:
            return case
        for _ in range(_MOST_PAIRED):
            swaps = (swapped for key, swapped in swaps_in(case) if self._is_innocent(effect, key))
            if (swapped := next((one for one in swaps if self._shows(effect, one)), None)) is None:
                break
            case = self._reduce(effect, swapped)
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
                fits = len(places) + bool(form) > 1 and self._is_innocent(effect, key)
                if fits and (sample := self._sample_with(effect, form, tuple(trial))):
                    general, places = sample, trial
                    break
        return self._reduce(effect, general) if general else case
