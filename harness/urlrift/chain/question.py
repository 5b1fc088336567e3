"""A target fails this question if it breaks a guard, or two hops read it apart."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, Self, cast
from urllib.parse import unquote

from urlrift.agreement.inspector import AgreementInspector
from urlrift.chain import bypass, targets
from urlrift.chain.hops import hops_of
from urlrift.chain.plan import Plan, name_of
from urlrift.chain.rig import rig_for
from urlrift.chain.stack import Guard, Survey
from urlrift.chain.targets import ORIGIN, target_of
from urlrift.chain.wording import ChainWording, Limits, Served, effect_of, served
from urlrift.compare.claims import claim_of, still_disagree
from urlrift.compare.comparison import HIGH, Comparison
from urlrift.engine.bench import Bench
from urlrift.engine.events import Listener
from urlrift.engine.pool import LocalPool
from urlrift.engine.question import Question
from urlrift.engine.violations import Violated, Violation
from urlrift.engine.work import Batch, Cause, Ground, Inspector, Outcome
from urlrift.generate.home import Home
from urlrift.model import Case, Clutter, Finding, Subjects
from urlrift.parsers.spec import ParserSpec, SubjectSpec
from urlrift.store.run import Run
from urlrift.triage import families, rulebook
from urlrift.triage.evidence import Witness, disputes
from urlrift.triage.families import Family


@dataclass(frozen=True)
class AccessRule(ChainWording, Question):
    kind: ClassVar[str] = "access-rule"
    deadline: ClassVar[float] = 30  # triage's allowance for a long target; servers have their own
    batch_size: ClassVar[int] = 50  # Ctrl-C waits for the batch in hand
    chain: Plan
    measures_limits: bool = False
    pairs: dict[str, Served] = field(default_factory=dict)
    limits: dict[str, Limits] = field(default_factory=dict)

    @property
    def essence(self) -> object:
        return replace(self.chain, folder="")

    def subjects(self, named: Sequence[ParserSpec], listen: Listener) -> Sequence[SubjectSpec]:
        return hops_of(self.chain, listen)

    def prepared(self, pool: LocalPool, ground: Ground) -> Self:
        return pool.call(self._described, None)

    def _described(self, bench: Bench, _: None) -> Self:
        pairs, limits = {}, dict[str, Limits]()
        for pair, chain in rig_for(self.chain).chains.items():
            pairs[name_of(pair)] = served(chain)
            limits |= {name_of(pair): chain.limits()} if self.measures_limits else {}
        return replace(self, pairs=pairs, limits=limits)

    @property
    def is_parallel(self) -> bool:
        return False

    def homes(self, bench: Bench, words: Sequence[str], given: Home | None) -> tuple[Home, ...]:
        """Servers see a target alone, so only the path and query of a given home count."""
        found = {chain.survey.home for chain in rig_for(self.chain).chains.values()}
        return (Home(tail=given.tail if given else found.pop() if len(found) == 1 else "/"),)

    @property
    def _surveys(self) -> list[Survey]:
        return list(dict.fromkeys(pair.survey for pair in self.pairs.values()))

    def sweep(self, ground: Ground) -> Sequence[Case]:
        return targets.sweep(self._surveys, ground.home)

    def essential(self, ground: Ground) -> int:
        return len(self.sweep(ground)) if any(one.guards for one in self._surveys) else 0

    def later(self, ground: Ground) -> Sequence[Case]:
        return ()

    def invent(self, seed: str, size: int, parents: Sequence[Case], ground: Ground) -> list[Case]:
        texts = [targets.REPEATED, *(parent.input for parent in parents)]
        return targets.mutants(seed, size, self._surveys, texts, ground.home)

    def shown(self, case: Case) -> Case:
        return Case(target_of(case))

    def violations(self, case: Case, subjects: Subjects) -> Iterator[Violation]:
        """One for each pair and each guard of it. Its words are the behaviour's effect."""
        rig, target = rig_for(self.chain), target_of(case)
        for pair, chain in rig.chains.items():
            for guard in rig.broken(pair, target):
                likeness = guard, *bypass.causes(target, guard, chain.survey)
                yield Violation(name_of(pair), "path", "bypass", "high", effect_of(guard), likeness)

    def explain(self, case: Case, violation: Violation, subjects: Subjects, home: Home) -> Finding:
        rig, pair = rig_for(self.chain), self.chain.pair(violation.subject)
        guard, *_ = cast(tuple[Guard], violation.likeness)
        return bypass.explain(rig, pair, guard, target_of(case))

    def inspector(self, bench: Bench, ground: Ground) -> "_Inspector":
        hops = AgreementInspector(bench, ground.home, self._with_targets)
        return _Inspector(hops, super().inspector(bench, ground), ground.home)

    def _with_targets(self, finding: Finding) -> Finding:
        behaviours = tuple(one._replace(case=self.shown(one.case)) for one in finding.behaviours)
        return replace(
            bypass.reworded(finding), case=self.shown(finding.case), behaviours=behaviours
        )

    def holds(self, finding: Finding, bench: Bench) -> bool:
        """A bypass holds while it does for any of its pairs."""
        if finding.kind != "bypass":
            return still_disagree(claim_of(finding), bench.panel.subjects, {})
        return any(
            # The first release did not name the path in an effect.
            violation.subject == one.parser and violation.words.startswith(one.effect)
            for one in finding.behaviours
            for violation in self.violations(one.case, bench.panel.subjects)
        )

    def family(self, finding: Finding) -> Family:
        is_bypass = finding.kind == "bypass"
        return bypass.family_of(finding) if is_bypass else families.of_disagreement(finding)

    def fails(self, finding: Finding) -> bool:
        return finding.kind == "bypass"

    def gaps(self, run: Run) -> Iterable[str]:
        return dict.fromkeys(gap for survey in self._surveys for gap in survey.gaps)


def _letter_or_escape(escape: re.Match[str]) -> str:
    return letter if (letter := unquote(escape[0])).isalnum() else escape[0]


class _Suspect(NamedTuple):
    case: Case
    disagreement: Comparison | None
    bypass: Violated | None

    @property
    def severity(self) -> int:
        return self.disagreement.severity if self.disagreement and not self.bypass else HIGH

    def components(self) -> list[str]:
        return self.disagreement.components() if self.disagreement else ["path"]


class _Inspector:
    """The usual triage of the hops' readings, and the bypasses beside it."""

    def __init__(self, hops: AgreementInspector, bypasses: Inspector[Any], home: Home) -> None:
        self._hops, self._bypasses, self._home = hops, bypasses, home

    def suspects(
        self, cases: Sequence[Case], batch: Batch, outcome: Outcome
    ) -> list[_Suspect | None]:
        found = (part.suspects(cases, batch, outcome) for part in (self._hops, self._bypasses))
        return [_Suspect(*row) if any(row[1:]) else None for row in zip(cases, *found, strict=True)]

    def causes(self, suspect: _Suspect, thorough: bool) -> tuple[list[Cause], int | None]:
        found: list[Cause] = []
        signature = None
        if suspect.disagreement:
            found, signature = self._hops.causes(self._undisguised(suspect.disagreement), thorough)
        if any(cause.id == "query-repeated-key" for cause in found):
            found += self._numbered_repeat()
        if suspect.bypass:
            found += self._bypasses.causes(suspect.bypass, thorough)[0]
        return found, signature

    def _undisguised(self, disagreement: Comparison) -> Comparison:
        """`?a=1&%61=3` is a repeated name, and no fault of its escape."""
        path, mark, query = disagreement.case.input.partition("?")
        plain = path + mark + re.sub(r"%[3-7][0-9A-Fa-f]", _letter_or_escape, query)
        if plain == disagreement.case.input:
            return disagreement
        [other] = self._hops.suspects([Case(plain)], Batch((), thorough=False), Outcome())
        return other if other and other.splits == disagreement.splits else disagreement

    def _numbered_repeat(self) -> list[Cause]:
        """Numbers tell the first value from the last better than triage's letters do."""
        prober = self._hops.attributor(self._home).prober
        probe = prober.probe(Case(ORIGIN + targets.REPEATED))
        witness = Witness(
            rulebook.rule_for("query:repeated-key"), probe.case, probe.effects, Clutter()
        )
        cause = disputes(prober, probe.comparison, probe.effects) and self._hops.cause_of(
            self._home, witness
        )
        return [cause] if cause else []
