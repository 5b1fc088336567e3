"""Chooses the restrictions that these consumers need.

It starts from all of them, and tries to drop each in turn. A restriction stays if the consumers
object to a trial URL that it alone refuses, and that URL is then its evidence. So every trial URL
with an objection stays refused, and every rule that stays has a reason of its own.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import NamedTuple

from urlrift.audit import required as required_urls
from urlrift.audit.claims import seal_around
from urlrift.audit.inputs import OUTSIDER
from urlrift.audit.internal_hosts import LOOPBACK
from urlrift.audit.policy import Policy
from urlrift.engine.bench import Bench
from urlrift.generate.home import Home
from urlrift.guard import inputs, promises
from urlrift.guard.objections import (
    BYPASS,
    DIFFERENCE,
    DIVERSION,
    REFUSAL,
    Consumers,
    Objection,
    finding_id,
    remembering,
)
from urlrift.guard.policy_rules import only_agreement
from urlrift.guard.restrictions import JUNK, RESTRICTIONS
from urlrift.guard.subset import Rule, Subset
from urlrift.text import quoted

_PATIENCE = 60  # further trials, for a plainer or a graver example of what is known already


class Brief(NamedTuple):
    policy: Policy
    given: Subset  # what the policy asks for
    homes: tuple[Home, ...]
    required: Mapping[str, str]  # from each URL that has to keep working to its place
    lessons: tuple[str, ...] = ()  # URLs on which an earlier draft failed


class Draft(NamedTuple):
    subset: Subset
    unsafe: list[str]  # a sentence for each required URL that it refuses
    blind: list[str]  # consumers that find no host in any ordinary URL


class _Tailor:
    def __init__(self, bench: Bench, brief: Brief) -> None:
        self._brief, self._policy = brief, brief.policy
        subjects = remembering(bench.panel.subjects)
        self.consumers = Consumers(bench.panel.info, subjects, brief.policy)
        self.objection = cache(self._objection)

    def _objection(self, text: str) -> Objection | None:
        bypass = None if only_agreement(self._policy) else self.consumers.bypass(text)
        return bypass or self.consumers.disagreement(text)

    def _weight(self, text: str) -> int:
        found = self.objection(text)
        return -1 if found is None else found.weight

    def _witness(self, texts: Sequence[str], least: int) -> str | None:
        """The gravest, and of those the first."""
        enough = DIVERSION if only_agreement(self._policy) else BYPASS
        best, best_weight, end = None, least - 1, len(texts)
        for number, text in enumerate(texts):
            if number >= end or best_weight >= enough:
                break
            if (weight := self._weight(text)) > best_weight:
                best, best_weight = text, weight
                end = number + _PATIENCE if weight > REFUSAL else end
        return best

    def _with_evidence(self, rule: Rule, witness: str, others: Subset) -> Rule:
        found, alone = self.objection(witness), Subset((rule,))
        assert found

        def acts_alike(text: str) -> bool:
            is_its_own = others.admits(text) and not alone.admits(text)
            return is_its_own and self._weight(text) >= min(found.weight, DIFFERENCE)

        closes = found.id or finding_id(witness, self._brief.homes[0], acts_alike)
        evidence = f"in {quoted(witness, 90)}, {found}"
        return replace(rule, closes=closes, evidence=evidence, witness=witness)

    def _needed(self, texts: Sequence[str]) -> list[Rule]:
        given, every = self._brief.given, Subset(tuple(RESTRICTIONS.values()))
        refusers = {text: set(every.refusing(text)) for text in filter(given.admits, texts)}
        spared = {rule for url in self._brief.required for rule in every.refusing(url)}
        kept, found = list(every.rules), list[Rule]()
        for rule in reversed(every.rules):
            kept.remove(rule)
            its_own = [t for t, by in refusers.items() if rule in by and by.isdisjoint(kept)]
            least = REFUSAL if rule in JUNK and rule not in spared else DIFFERENCE
            if (witness := self._witness(its_own, least)) is not None:
                others = replace(given, rules=(*given.rules, *kept))
                found.insert(0, self._with_evidence(rule, witness, others))
                kept.append(rule)
        return found

    def _explained(self, rule: Rule, subset: Subset, texts: Sequence[str]) -> Rule:
        """A rule of the policy stays whatever the trials show, but they may show why."""
        others = replace(subset, rules=tuple(one for one in subset.rules if one != rule))
        refused = sorted((one for one in texts if not Subset((rule,)).admits(one)), key=_plainness)
        its_own = list(filter(others.admits, refused))
        least = DIFFERENCE if only_agreement(self._policy) else BYPASS
        shown = (one for one in its_own[: 3 * _PATIENCE] if self._weight(one) >= least)
        examples = {text: self.objection(text) for text in islice(shown, _PATIENCE // 3)}
        if not examples:
            return replace(rule, witness=next(iter(its_own or refused), None))
        typical = (text for text, one in examples.items() if one and one.id == rule.closes)
        return self._with_evidence(rule, next(typical, next(iter(examples))), others)

    def subset(self) -> Subset:
        given, brief = self._brief.given, self._brief
        texts = [*inputs.trials(self._policy, brief.homes), *brief.lessons]
        needed = self._needed(texts)
        whole = replace(given, rules=(*given.rules, *needed))
        explained = [self._explained(rule, whole, texts) for rule in given.rules]
        return replace(given, rules=(*explained, *needed))

    def danger(self, url: str) -> str | None:
        """Why no guard could admit it."""
        if reason := required_urls.objection(url, self._policy):
            return f"it is outside the policy, as {reason}"
        found = self.objection(url)
        return str(found) if found and found.weight > REFUSAL else None


def _plainness(text: str) -> tuple[bool, int]:
    """One that names an outsider's host or loopback shows the harm best."""
    return OUTSIDER not in text and LOOPBACK not in text, len(text)


def tailor(bench: Bench, brief: Brief) -> Draft:
    seal_around(brief.policy)
    cutter = _Tailor(bench, brief)
    subset, unsafe = promises.kept(cutter.subset(), brief.required, cutter.danger)
    homes = inputs.with_a_host(brief.homes, brief.policy)
    seen = [cutter.consumers.readings(str(home)) for home in homes]
    blind = [name for name in bench.panel.subjects if not any(one[name].host for one in seen)]
    return Draft(subset, unsafe, blind)
