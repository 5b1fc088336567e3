"""Step 1: tries one mark alone at the home.

A mark's effects are those of its probe, less those of its control: the same slot with nothing odd
in it. If `/x;y` upsets furl and `/x` does not, the semicolon is a cause.
"""

from functools import lru_cache, partial
from typing import NamedTuple

from urlrift.model import Case, Clutter
from urlrift.triage import marks, naming, rulebook, tokens
from urlrift.triage.anatomy import PLAIN
from urlrift.triage.constructs import SAMPLE_TEXTS
from urlrift.triage.evidence import Witness, disputes, has_dispute
from urlrift.triage.marks import Mark
from urlrift.triage.probes import ALL_EFFECTS, RESPELLED, WIDTH, Pairing, Probe, Prober
from urlrift.triage.reduce import reduce, without_incidental_marks
from urlrift.triage.rulebook import Rule
from urlrift.triage.screen import Screen
from urlrift.triage.standards import Standards

_MOST_TRIES = 200  # each asks the whole panel


class Alone(NamedTuple):
    """What one mark does at the home."""

    effects: int
    differing: int
    witnesses: tuple[Witness, ...]


class Transplanter:
    """`is_away` says that the prober's home lacks a part of the run's, such as its folder."""

    def __init__(self, prober: Prober, standards: Standards, is_away: bool) -> None:
        self._prober, self._standards, self._is_away = prober, standards, is_away
        self._known = lru_cache(maxsize=8192)(self._try_alone)

    def alone(self, mark: Mark) -> Alone:
        return self._known(mark.key, mark.probe, mark.token)

    def _try_alone(self, key: str, case: Case, token: str) -> Alone:
        prober, mark = self._prober, Mark(key, case, token)
        probe = prober.probe(case)
        effects = probe.effects
        for control in marks.controls(key):
            effects &= ~prober.probe(control).effects
        for number, bits in prober.unpacked(effects & ~prober.respelled):
            if self._is_incidental(mark, prober.pairings[number], bits):
                effects &= ~(ALL_EFFECTS << WIDTH * number)
        focus = effects & ~prober.respelled or effects
        by_rule: dict[Rule, int] = {}
        for number, bits in prober.unpacked(focus):
            rule = self._rule_for(mark, number, bits)
            by_rule[rule] = by_rule.get(rule, 0) | ALL_EFFECTS << WIDTH * number
        witnesses: list[Witness] = []
        for rule, pairings in by_rule.items():
            if has_dispute(prober, probe.comparison, focus & pairings):
                others = sum(by_rule.values()) & ~pairings
                samples = naming.samples_like(mark)
                witnesses += self._witnesses(rule, samples, probe, focus & pairings, others)
        return Alone(effects, probe.differing, tuple(witnesses))

    def _is_incidental(self, mark: Mark, pairing: Pairing, bits: int) -> bool:
        """Whether a bug in the user's parser shows just as well without the mark."""
        if len(pairing) > 1 or mark.key not in SAMPLE_TEXTS:  # a token's probe holds nothing else
            return False
        is_bug = partial(self._standards.is_own_bug, pairing[0], effects=bits)
        return is_bug(mark.probe) and mark.key not in marks.keys_of(
            without_incidental_marks(mark.probe, is_bug)
        )

    def _rule_for(self, mark: Mark, number: int, bits: int) -> Rule:
        prober, pairing = self._prober, self._prober.pairings[number]
        if self._is_away and mark == marks.PLAIN_MARK:
            return rulebook.rule_for(marks.OTHER_HOST)
        if bits == RESPELLED:
            return rulebook.rule_for(mark.key, mark.token)
        is_bug = partial(self._standards.is_own_bug, pairing[0], effects=bits)

        def acts_alike(case: Case) -> bool | None:
            probe = prober.probe(case)
            if probe.effects >> WIDTH * number & bits == bits:
                return is_bug(case) == is_bug(mark.probe)
            outcomes = [probe.comparison.readings[parser].outcome for parser in pairing]
            return None if "abstain" in outcomes else False

        return naming.name_mark(mark, acts_alike)

    def _witnesses(
        self, rule: Rule, samples: list[Mark], like: Probe, focus: int, others: int
    ) -> list[Witness]:
        """The plainest case that acts like this probe, then its worst form if it has one.

        `others` masks the pairings that are here for another cause.
        """
        prober = self._prober
        cosmetic = bool(focus & prober.respelled)

        def acts_alike(case: Case) -> bool:
            probe = prober.probe(case)
            if (probe.effects ^ like.effects) & ~others & ~(prober.respelled & ~focus):
                return False
            if not (others or cosmetic):
                if probe.differing != like.differing:
                    return False
                if probe.comparison.splits == like.comparison.splits:
                    return True
            return has_dispute(prober, probe.comparison, focus)

        prober.prefetch(sample.probe for sample in samples)
        if same := [sample for sample in samples if acts_alike(sample.probe)]:
            clutter = Clutter(distance=samples.index(same[0]))
            alike = tuple(sample.token for sample in same)
            plainest = Witness(rule, same[0].probe, focus, clutter, alike, cosmetic)
            return [plainest, *self._worst_form(plainest, same[0])]
        case = like.case
        if samples[0].kind not in tokens.SAMPLE_TOKENS:  # a token's probe is as small as can be
            screen = Screen(prober, like, others, pairs_matter=not (others or cosmetic))
            case = reduce(
                case, screen.before(acts_alike) if prober.is_wide else acts_alike, _MOST_TRIES
            )
            if samples[0].key not in marks.keys_of(case):
                return []  # the doing of another mark within this construct
        clutter = self._clutter_of(case, samples, like.effects if others else None)
        return [Witness(rule, case, focus, clutter, (), cosmetic, compound=clutter.impure)]

    def _clutter_of(self, case: Case, samples: list[Mark], affected: int | None) -> Clutter:
        """For a case that acts like no sample. One that shows a new bug ranks right after them."""
        prober = self._prober
        if len(naming.causes_in(case)) > 1:
            return Clutter(impure=True)
        parsers = set(range(len(prober.comparer.names)))
        if affected is not None:
            parsers = {one for n, _ in prober.unpacked(affected) for one in prober.pairings[n]}
        if any(self._standards.is_new_bug(parser, case, [samples[0].probe]) for parser in parsers):
            return Clutter(distance=len(samples))
        return Clutter(variant=True)

    def _worst_form(self, witness: Witness, sample: Mark) -> list[Witness]:
        """Userinfo that looks like a host shows whether any parser takes it for one."""
        if sample.slot != "userinfo" or sample.kind not in tokens.SAMPLE_TOKENS or witness.cosmetic:
            return []
        worst = Case(str(PLAIN._replace(userinfo=f"a.example{sample.token}", host="b.example")))
        found = disputes(self._prober, self._prober.probe(worst).comparison, witness.focus)
        if not any(one.reach == 2 for one in found):
            return []
        return [witness._replace(case=worst, clutter=witness.clutter._replace(worst_form=True))]
