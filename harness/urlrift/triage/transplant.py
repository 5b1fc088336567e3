"""Tries one mark alone in the plain URL."""

from functools import lru_cache, partial
from typing import NamedTuple

from urlrift.compare.comparison import COSMETIC
from urlrift.model import Case
from urlrift.triage import marks, rulebook, tokens
from urlrift.triage.anatomy import PLAIN
from urlrift.triage.constructs import STOCK_TEXTS
from urlrift.triage.evidence import IMPURE, VARIANT, Witness, disputes
from urlrift.triage.identity import causes_in
from urlrift.triage.probes import LANE_BITS, RESPELLED, WIDTH, Lane, Probe, Prober
from urlrift.triage.reduce import reduce, shed
from urlrift.triage.rulebook import Rule

# The kinds whose every token is among their samples.
LISTED_KEYS = frozenset(
    f"{slot}:{kind}" for slot in marks.SLOTS for kind in tokens.ASCII_KINDS if slot != "port"
)
_WORST_FORM = 50  # clutter
_MOST_TRIES = 200  # each asks the whole panel


class Alone(NamedTuple):
    """What one mark does in the plain URL."""

    effects: int
    apart: int
    witnesses: tuple[Witness, ...]


class Transplanter:
    def __init__(self, prober: Prober) -> None:
        self._prober = prober
        self.alone = lru_cache(maxsize=8192)(self._try_alone)

    def _try_alone(self, key: str, case: Case, token: str) -> Alone:
        prober = self._prober
        probe, carrier = prober.probe(case), marks.carrier(key)
        effects = probe.effects
        if carrier:  # what happens to any query is not this token's doing
            effects &= ~(
                prober.probe(carrier).effects | prober.probe(marks.PLAIN_MARK.probe).effects
            )
        for lane, bits in prober.lanes_in(effects & ~prober.respelled):
            if self._is_incidental(key, case, prober.lanes[lane], bits):
                effects &= ~(LANE_BITS << WIDTH * lane)
        focus = effects & ~prober.respelled or effects
        own = rulebook.rule_for(key, token)
        kin = [s for s in marks.samples(key) if rulebook.rule_for(key, s.token) is own]
        by_rule: dict[Rule, int] = {}
        for lane, bits in prober.lanes_in(focus):
            rule = self._rule_in_lane(own, kin, case, lane, bits)
            by_rule[rule] = by_rule.get(rule, 0) | LANE_BITS << WIDTH * lane
        witnesses: list[Witness] = []
        for rule, lanes in by_rule.items():
            if disputes(prober, probe.comparison, focus & lanes):
                others = sum(by_rule.values()) & ~lanes
                witnesses += self._witnesses(rule, kin, probe, focus & lanes, others)
        return Alone(effects, probe.apart, tuple(witnesses))

    def _is_incidental(self, key: str, case: Case, lane: Lane, bits: int) -> bool:
        """Whether a bug in the user's parser shows just as well without the mark."""
        if len(lane) > 1 or key not in STOCK_TEXTS:  # a token's probe holds nothing else
            return False
        strays = partial(self._prober.strays, lane[0], bits=bits)
        return strays(case) and key not in marks.keys_of(shed(case, strays))

    def _rule_in_lane(
        self, own: Rule, kin: list[marks.Mark], case: Case, lane: int, bits: int
    ) -> Rule:
        """The kind's rule, unless this parser singles out some of its tokens."""
        if kin[0].key in LISTED_KEYS and own.by_token and bits != RESPELLED:
            first, seat = True, self._prober.lanes[lane][0]
            stray = self._prober.strays(seat, case, bits)
            for sample in kin:
                probe = self._prober.probe(sample.probe)
                same = probe.effects >> WIDTH * lane & bits == bits
                if same and stray == self._prober.strays(seat, sample.probe, bits):
                    return own if first else rulebook.rule_for_token(sample.key, sample.token)
                outcomes = [probe.comparison.readings[s].outcome for s in self._prober.lanes[lane]]
                first = first and "abstain" in outcomes
        return own

    def _witnesses(
        self, rule: Rule, kin: list[marks.Mark], like: Probe, focus: int, others: int
    ) -> list[Witness]:
        """The plainest case that acts like this probe, then its worst form if it has one.

        `others` masks the lanes that are here for another cause.
        """
        prober = self._prober
        cosmetic = bool(focus & prober.respelled)

        def alike(case: Case) -> bool:
            probe = prober.probe(case)
            if (probe.effects ^ like.effects) & ~others & ~(prober.respelled & ~focus):
                return False
            if others or cosmetic:
                return bool(disputes(prober, probe.comparison, focus))
            return probe.apart == like.apart and probe.comparison.severity > COSMETIC

        prober.prefetch(sample.probe for sample in kin)
        same = [sample for sample in kin if alike(sample.probe)]
        if not same:
            case = like.comparison.case
            if kin[0].kind not in tokens.STOCK_TOKENS:  # a token's probe is as small as can be
                case = reduce(case, alike, _MOST_TRIES)
                if kin[0].key not in marks.keys_of(case):
                    return []  # the doing of another mark within this construct
            seats = {
                seat for lane, _ in prober.lanes_in(like.effects) for seat in prober.lanes[lane]
            }
            seats = seats if others else set(range(len(prober.comparer.names)))
            news = any(prober.breaks_standard(seat, case, [kin[0].probe]) for seat in seats)
            clutter = IMPURE if len(causes_in(case)) > 1 else len(kin) if news else VARIANT
            return [Witness(rule, case, focus, clutter, (), cosmetic, compound=clutter == IMPURE)]
        first, place = same[0], kin.index(same[0])
        found = [Witness(rule, first.probe, focus, place, tuple(s.token for s in same), cosmetic)]
        if first.slot == "userinfo" and first.kind in tokens.STOCK_TOKENS and not cosmetic:
            # Userinfo that looks like a host shows whether any parser takes it for one.
            worst = Case(str(PLAIN._replace(userinfo=f"a.example{first.token}", host="b.example")))
            if any(
                one.reach == 2 for one in disputes(prober, prober.probe(worst).comparison, focus)
            ):
                found.append(found[0]._replace(case=worst, clutter=place + _WORST_FORM))
        return found
