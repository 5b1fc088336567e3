"""Finds the causes of the disagreements in one input. docs/triage.md works through an example.

1. Transplant: each mark of the input is tried alone at the home. A mark is a cause where its probe
   shows an effect that the input shows too.
2. Combine: an effect that no mark has alone is tried on pairs of marks, and failing that reduced.
3. Peel: the causes found are taken out and the parser is asked again, as one may hide another.
4. Contrast: two parsers that agree on every mark alone must agree on the whole input.

Steps 3 and 4 cost further readings, so a search runs them on a share of its inputs. The user's own
parsers, where new bugs are likeliest, are contrasted on every input. A very long input is cut down
before step 1.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from urlrift.compare.comparison import AGREED, COSMETIC, CRASH, HANG, UNSTABLE, Comparison, members
from urlrift.compare.forms import FRAGMENT, PARAMS, PATH, QUERY
from urlrift.generate.home import PLAIN_HOME, Home
from urlrift.model import Case, Clutter, Finding
from urlrift.parsers.panel import Panel
from urlrift.triage import marks, rulebook
from urlrift.triage.anatomy import PLAIN, dissect
from urlrift.triage.combine import Combiner
from urlrift.triage.evidence import Witness, finding_from, has_dispute
from urlrift.triage.marks import Mark
from urlrift.triage.naming import LISTED_KEYS
from urlrift.triage.passes import VERY_LONG, cut_down
from urlrift.triage.probes import REAL, WIDTH, Prober
from urlrift.triage.reduce import reduce
from urlrift.triage.rulebook import Rule
from urlrift.triage.standards import Standards
from urlrift.triage.transplant import Alone, Transplanter

_MOST_PEELS = 6
_MOST_CONTRASTS = 3
_ON_FIRST_READING = REAL & ~UNSTABLE
_NOTHING = Alone(0, 0, ())
_COMPONENTS_OF = {"path": PATH, "query": QUERY | PARAMS, "fragment": FRAGMENT}


def _falls_short(found: list[Witness], comparison: Comparison) -> bool:
    return comparison.severity > COSMETIC and all(witness.cosmetic for witness in found)


class Attributor:
    def __init__(self, panel: Panel, home: Home = PLAIN_HOME, is_away: bool = False) -> None:
        self.prober = prober = Prober(panel, home)
        self._standards = Standards(prober)
        self._alone = Transplanter(prober, self._standards, is_away).alone
        self._combiner = Combiner(prober, self._standards, self._alone)
        self._by_kind: dict[str, Alone] = {}
        self._prefetched: set[str] = set()  # the kinds whose samples have been read
        # Faults, and any effect of the user's own parser or between two releases.
        self._always_chased = sum(
            (REAL if len(pairing) > 1 or panel.specs[pairing[0]].own else CRASH | HANG) << WIDTH * n
            for n, pairing in enumerate(prober.pairings)
        )
        self._likely_effects = {
            slot: prober.for_every_pairing(bits) | self._always_chased
            for slot, bits in _COMPONENTS_OF.items()
        }

    def finding(self, witness: Witness) -> Finding:
        return finding_from(self.prober, self._standards, witness)

    def prefetch(self, cases: Iterable[Case]) -> None:
        parts = (part for case in cases for part in marks.marks_of(case))
        found = [mark for part in parts for mark in part]
        keys = {mark.key: None for mark in found if mark.key not in self._prefetched}
        self._prefetched.update(keys)
        found += [sample for key in keys for sample in marks.samples(key)]
        self.prober.prefetch(mark.probe for mark in found)

    def causes(
        self, case: Case, comparison: Comparison, thorough: bool
    ) -> tuple[list[Witness], int]:
        """A witness or more for each cause, and the panel's packed effects on the input.

        `case` is the input as `Home.lift` gives it.
        """
        prober = self.prober
        all_effects = prober.effects(comparison)
        if case.length >= VERY_LONG and (found := self._of_long(case, comparison, all_effects)):
            return found, all_effects
        elsewhere = self._on_another_host(case) if self._hosts_matter else _NOTHING
        found = [witness for witness in elsewhere.witnesses if witness.focus & all_effects]
        effects, expected_pairs = all_effects & ~elsewhere.effects, elsewhere.differing
        in_input, in_base = marks.marks_of(case)
        explained = 0
        for mark in (marks.PLAIN_MARK, *in_input, *in_base):
            if thorough or mark.key in LISTED_KEYS:
                alone = self._alone(mark)
            else:  # there is no end to hosts and ports, so a sample of the kind stands in
                alone = self._by_kind.get(mark.key) or self._try_kind(mark.key)
            expected_pairs |= alone.differing
            if alone.effects & effects:
                explained |= alone.effects
                found += [witness for witness in alone.witnesses if witness.focus & effects]
        unexplained = effects & ~explained & ~prober.respelled
        if unexplained and not thorough:
            in_input, in_base = (self._suspects(unexplained, part) for part in (in_input, in_base))
            unexplained = self._try_own_probes(unexplained, in_input + in_base, found)
        for together in self._combiner.explain_each(unexplained, case, in_input, in_base):
            expected_pairs |= together.differing
            found += together.witnesses
        if thorough:
            for number, bits in self._spokesmen(effects & ~prober.respelled, comparison):
                found += self._peel(number, bits, case, in_input, in_base)
        if contrasted := -1 if thorough else prober.own_pairs:
            surprising = prober.differing(comparison) & ~expected_pairs & contrasted
            found += self._contrast(surprising, case)
        if _falls_short(found, comparison):
            if not thorough:
                return self.causes(case, comparison, thorough=True)
            found += self._contrast(prober.differing(comparison), case)
        elif not found:
            in_input, in_base = marks.marks_of(case)  # not only the suspects
            self._try_own_probes(effects, in_input + in_base, found)
            found = found or self._respelling(case)
        return found, all_effects

    def _of_long(self, case: Case, comparison: Comparison, effects: int) -> list[Witness]:
        """A parser may take seconds over a very long input, so a cut of it stands in.

        What only the whole shows is put to the parser that shows it, and to no other.
        """
        prober, short = self.prober, cut_down(case)
        if short.length >= case.length:
            return []
        probe, hangs = prober.probe(short), 0
        disagrees = probe.comparison.severity > AGREED
        found = self.causes(short, probe.comparison, thorough=True)[0] if disagrees else []
        of_the_whole = effects & ~probe.effects & ~prober.respelled
        for number, bits in prober.unpacked(of_the_whole):
            pairing = prober.pairings[number]
            if any(comparison.readings[parser].outcome == "hang" for parser in pairing):
                hangs |= bits << WIDTH * number  # to reduce it would only home in on the deadline
        for one in self._combiner.explain_each(of_the_whole & ~hangs, case, *marks.marks_of(case)):
            found += one.witnesses
        if hangs and has_dispute(prober, prober.probe(case).comparison, hangs):
            rule = Rule("long-input", f"an input of {case.length:,} characters")
            found.append(Witness(rule, case, hangs, Clutter(), compound=True))
        return [] if _falls_short(found, comparison) else found

    @cached_property
    def _hosts_matter(self) -> bool:
        return any(self._alone(mark).effects for mark in marks.samples(marks.OTHER_HOST))

    def _on_another_host(self, case: Case) -> Alone:
        """A parser that takes one host refuses all others for that one reason."""
        host = dissect(case.input).host
        if host is None and case.base is not None:
            host = dissect(case.base).host
        if not host or host == PLAIN.host:
            return _NOTHING
        in_the_zone, outside_it = marks.samples(marks.OTHER_HOST)
        return self._alone(in_the_zone if host.endswith(".example") else outside_it)

    def _try_kind(self, key: str) -> Alone:
        first, *others = map(self._alone, marks.samples(key))
        for other in others:  # the first IPv6 address has only one spelling
            if not first.effects and not other.effects & ~self.prober.respelled:
                first = other
        self._by_kind[key] = first
        return first

    def _suspects(self, effects: int, present: list[Mark]) -> list[Mark]:
        """Behind the authority, a mark seldom upsets any component but its own.

        Where one does, no suspect explains the effect, and the reduction finds it.
        """
        return [mark for mark in present if effects & self._likely_effects.get(mark.slot, effects)]

    def _try_own_probes(self, unexplained: int, present: list[Mark], found: list[Witness]) -> int:
        """The samples left something over, so try the input's own texts."""
        for mark in present:
            # A missing slash moves the host into the path. Any other oddity in that URL is then
            # filed under the missing slash, unless it is one that is always chased.
            shifts = found and rulebook.rule_for(mark.key).role == "shift"
            chased = unexplained & self._always_chased if shifts else unexplained
            if (chased or mark.slot == "frame") and unexplained and mark.key not in LISTED_KEYS:
                alone = self._alone(mark)
                found += [witness for witness in alone.witnesses if witness.focus & unexplained]
                chased &= ~alone.effects
            unexplained = chased
        return unexplained

    def _spokesmen(self, effects: int, comparison: Comparison) -> list[tuple[int, int]]:
        """The number and effects of each pairing, or on a wide panel of one for each group.

        Parsers that read the input alike take turns, from input to input.
        """
        prober = self.prober
        if not prober.is_wide:
            return list(prober.unpacked(effects))
        chased = {number for number, _ in prober.unpacked(effects & self._always_chased)}
        form_of = {
            seat: comparison.normal.get(form, form)[:-1]  # many decode no query
            for form, parsers in comparison.written.items()
            for seat in members(parsers)
        }
        groups: defaultdict[tuple[int, object], list[int]] = defaultdict(list)
        for number, bits in prober.unpacked(effects):
            groups[bits, number if number in chased else form_of.get(number)].append(number)
        turn = comparison.case.length
        return [(group[turn % len(group)], bits) for (bits, _), group in groups.items()]

    def _peel(
        self, number: int, bits: int, case: Case, in_input: list[Mark], in_base: list[Mark]
    ) -> list[Witness]:
        pairing, shift = self.prober.pairings[number], WIDTH * number
        always = self._alone(marks.PLAIN_MARK).effects >> shift
        found: list[Witness] = []
        for _ in range(_MOST_PEELS):
            left = bits & ~always
            guilty: set[Mark] = set()
            for mark in in_input + in_base:
                alone = self._alone(mark)
                if alone.effects >> shift & bits:
                    guilty.add(mark)
                    left &= ~(alone.effects >> shift)
                    found += [one for one in alone.witnesses if one.focus >> shift & bits]
            if left:
                together = self._combiner.explain(pairing, left, case, in_input, in_base)
                found += together.witnesses
                involved = [mark for mark in in_input + in_base if mark.key in together.keys]
                guilty.update([mark for mark in involved if mark.kind != "present"] or involved)
            peeled = marks.peel(case, guilty.intersection(in_input), guilty.intersection(in_base))
            if peeled == case:
                break
            case, bits = peeled, self.prober.shows(pairing, peeled, _ON_FIRST_READING)
            if self._hosts_matter:
                bits &= ~(self._on_another_host(case).effects >> shift)
            if not bits:
                break
            in_input, in_base = marks.marks_of(case)
        return found

    def _contrast(self, surprising: int, case: Case) -> list[Witness]:
        found: list[Witness] = []
        for _ in range(_MOST_CONTRASTS):
            pair = next(self.prober.pairs_in(surprising), None)
            if pair is None:
                break
            surprising &= surprising - 1
            if bits := self.prober.shows(pair, case, _ON_FIRST_READING):
                together = self._combiner.explain(pair, bits, case, *marks.marks_of(case))
                surprising &= ~together.differing
                found += together.witnesses
        return found

    def _respelling(self, case: Case) -> list[Witness]:
        """A cosmetic difference that no one mark explains."""
        prober = self.prober

        def is_cosmetic(candidate: Case) -> bool:
            return prober.probe(candidate).comparison.severity == COSMETIC

        if prober.probe(case).comparison.severity == AGREED:
            return []  # a parser has read it in two ways
        if not is_cosmetic(case):  # with round trips it is more than cosmetic
            return self.causes(case, prober.probe(case).comparison, thorough=True)[0]
        rule, case = rulebook.rules()["spelling"], reduce(case, is_cosmetic)
        clutter = Clutter(variant=True)
        return [Witness(rule, case, prober.respelled, clutter, cosmetic=True, compound=True)]
