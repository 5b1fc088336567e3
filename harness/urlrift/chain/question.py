"""A target fails this question if it gets past the deny rule, or two hops read it apart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, Self

from urlrift.agreement.inspector import AgreementInspector
from urlrift.chain import bypass, targets
from urlrift.chain.hops import hops_of, is_bypass
from urlrift.chain.plan import Plan, front, name_of
from urlrift.chain.rig import rig_for
from urlrift.chain.stack.chain import EXAMPLE_PORT
from urlrift.chain.targets import ORIGIN, target_of
from urlrift.chain.wording import ChainWording, Limits, Served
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
from urlrift.triage import rulebook
from urlrift.triage.evidence import Witness, disputes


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
            served = pair.proxy, front(pair.proxy), bool(pair.deny), EXAMPLE_PORT
            pairs[name_of(pair)] = Served(*served, chain.configuration())
            limits |= {name_of(pair): chain.limits()} if self.measures_limits else {}
        return replace(self, pairs=pairs, limits=limits)

    @property
    def is_parallel(self) -> bool:
        return False

    def homes(self, bench: Bench, words: Sequence[str], given: Home | None) -> tuple[Home, ...]:
        """Servers see a target alone, so only the path and query of a given home count."""
        return (Home(tail=given.tail) if given else Home(),)

    def sweep(self, ground: Ground) -> Sequence[Case]:
        return targets.sweep(self.chain.deny, ground.home)

    def essential(self, ground: Ground) -> int:
        return len(self.sweep(ground)) if self.chain.guarded else 0

    def later(self, ground: Ground) -> Sequence[Case]:
        return ()

    def invent(self, seed: str, size: int, parents: Sequence[Case], ground: Ground) -> list[Case]:
        texts = [targets.REPEATED, *(parent.input for parent in parents)]
        return targets.mutants(seed, size, self.chain.deny, texts, ground.home)

    def shown(self, case: Case) -> Case:
        return Case(target_of(case))

    def violations(self, case: Case, subjects: Subjects) -> Iterator[Violation]:
        """For each pair whose rule the target gets past, twice running."""
        rig, target = rig_for(self.chain), target_of(case)
        for pair in self.chain.guarded:
            if all(is_bypass(pair, ask(pair, target)) for ask in (rig.observe, rig.send)):
                tricks = ("tricks", *bypass.tricks(target, pair.deny or ""))
                yield Violation(name_of(pair), "path", "bypass", "high", likeness=tricks)

    def explain(self, case: Case, violation: Violation, subjects: Subjects, home: Home) -> Finding:
        return bypass.explain(
            rig_for(self.chain), self.chain.pair(violation.subject), target_of(case)
        )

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
            violation.subject == one.parser
            for one in finding.behaviours
            for violation in self.violations(one.case, bench.panel.subjects)
        )

    def fails(self, finding: Finding) -> bool:
        return finding.kind == "bypass"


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
            found, signature = self._hops.causes(suspect.disagreement, thorough)
        if any(cause.id == "query-repeated-key" for cause in found):
            found += self._numbered_repeat()
        if suspect.bypass:
            found += self._bypasses.causes(suspect.bypass, thorough)[0]
        return found, signature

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
