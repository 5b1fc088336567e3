"""Writes a baseline, or holds today's parsers against one."""

import os
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from urlrift import config
from urlrift.agreement.question import Agreement
from urlrift.chain import targets
from urlrift.chain.plan import Plan
from urlrift.compare.comparison import Comparer
from urlrift.engine.discretion import LABEL, Discretion
from urlrift.engine.events import Listener, Notice
from urlrift.engine.examine import public_cases
from urlrift.engine.search import Budget
from urlrift.engine.tasks import read_round_trip
from urlrift.engine.work import batched
from urlrift.errors import UsageError
from urlrift.gate import search, subject
from urlrift.gate.changes import Entry, grouped
from urlrift.gate.moves import moves
from urlrift.gate.question import Change, Survey
from urlrift.generate.home import PLAIN_HOME
from urlrift.model import Case, Finding, Reading, at_least
from urlrift.runs.ask import chosen_seed, findings_of
from urlrift.runs.stage import Stage, staged
from urlrift.store import baseline as store
from urlrift.store.baseline import Accepted, Baseline, Release, essence
from urlrift.store.run import Run


class Gate(NamedTuple):
    """What is left out comes from the configuration, and then from the baseline."""

    path: Path | None = None
    parsers: Sequence[str] = ()
    fail_on: str | None = None
    budget: Budget | None = None  # for fuzzing
    seed: int | None = None
    jobs: int | None = None
    deadline: float | None = None
    chain: Plan | None = None  # its hops are then the parsers
    home: str | None = None

    @property
    def file(self) -> Path:
        return self.path or config.current().path(config.current().baseline or store.DEFAULT_NAME)

    def question(self, baseline: Baseline | None) -> Change:
        plan = self.chain
        if baseline and baseline.chain and not (plan or self.parsers):
            plan = Plan.from_json(baseline.chain, self.file.parent)
        return Change(self.fail_on or config.current().fail_on or "medium", plan)

    def staged(
        self, question: Change, baseline: Baseline | None, listen: Listener
    ) -> AbstractContextManager[Stage]:
        named = [] if question.chain else subject.panel(self.parsers, baseline, self.file.parent)
        if baseline and question.keeps_home:
            subject.require_same(question.subjects(named, lambda _: None), baseline)
        home = self.home or (baseline.home if baseline else None)
        return staged(question, named, listen, home, self.deadline, self.jobs)

    def fuzz(self, stage: Stage, listen: Listener) -> list[Finding]:
        if self.budget and not stage.named:
            listen(Notice("a chain is checked on its sweep alone; `urlrift chain` fuzzes it"))
        elif self.budget:
            return findings_of(
                stage, Agreement("guided"), self.budget, chosen_seed(self.seed), listen
            )
        return []


@dataclass(frozen=True)
class Result:
    baseline: Baseline
    releases: dict[str, Release]
    entries: list[Entry]  # the worst first, and the fixed last
    ignored: list[tuple[Entry, config.Ignore]]
    question: Change
    run: Run
    comparer: Comparer

    @property
    def failures(self) -> list[Entry]:
        threshold = self.question.fail_on
        return [e for e in self.entries if e.status != "fixed" and at_least(e.severity, threshold)]


def _read(stage: Stage, cases: Iterable[Case]) -> dict[Case, tuple[Reading, ...]]:
    unique = list(dict.fromkeys(cases))
    rows = (row for batch in stage.pool.map(read_round_trip, batched(unique)) for row in batch)
    return {case: tuple(map(essence, row)) for case, row in zip(unique, rows, strict=True)}


def _cases_of(findings: Iterable[Finding]) -> list[Case]:
    cases = (case for f in findings for case in (f.case, *(one.case for one in f.behaviours)))
    return [case for case in cases if not LABEL.search(repr(case))]


def _previous(gate: Gate) -> Baseline | None:
    """A damaged baseline is replaced only when the panel does not have to come from it."""
    if not gate.file.exists() or not gate.file.stat().st_size:
        return None
    if not store.is_baseline(gate.file):
        raise UsageError(f"{gate.file} is not a baseline, and is never overwritten")
    try:
        return store.load(gate.file)
    except store.Damaged:
        if gate.parsers or gate.chain or config.current().panel:
            return None
        raise


def _survey(gate: Gate, stage: Stage, previous: Baseline | None, listen: Listener) -> Baseline:
    """Harvested strings take part in the search, but only a finding's own case is stored."""
    baseline, ground = Baseline({}), stage.ground
    cases = Survey("guided").sweep(ground._replace(hints=()))
    borrowed = [hint for hint in ground.hints if not hint.own]
    discretion = Discretion(borrowed, partial(public_cases, Agreement("guided"), ground))
    earlier = (
        case for case in (previous.fuzzed if previous else ()) if not discretion.spells(case)
    )
    baseline.fuzzed = {*earlier, *_cases_of(gate.fuzz(stage, listen))}.difference(cases)
    kept = tuple(sorted(baseline.fuzzed, key=repr))
    findings = findings_of(stage, Survey("guided", kept), Budget(), None, lambda _: None)
    baseline.readings = _read(stage, [*cases, *kept, *_cases_of(findings)])
    for finding in findings:
        behaviours = {
            parser: sorted({one.component for one in finding.behaviours if one.parser == parser})
            for parser in sorted({one.parser for one in finding.behaviours})
        }
        baseline.findings[finding.id] = Accepted(finding.severity, finding.case, behaviours)
    return baseline


def update(gate: Gate, listen: Listener = lambda _: None) -> Baseline:
    previous = _previous(gate)
    question = replace(gate.question(previous), keeps_home=False)
    with gate.staged(question, previous, listen) as stage:
        if plan := question.chain:
            gate.fuzz(stage, listen)
            baseline = Baseline(
                {}, readings=_read(stage, targets.sweep(plan.deny, stage.ground.home))
            )
            baseline.chain = asdict(plan) | {
                "folder": os.path.relpath(plan.folder, gate.file.parent)
            }
        else:
            baseline = _survey(gate, stage, previous, listen)
        baseline.parsers = stage.pool.call(subject.releases, None)
        baseline.home = None if stage.ground.home == PLAIN_HOME else str(stage.ground.home)
    store.save(gate.file, baseline)
    return baseline


def check(gate: Gate, listen: Listener = lambda _: None) -> Result:
    baseline, rules = store.load(gate.file), config.current().ignores
    if gate.home and gate.home != (baseline.home or str(PLAIN_HOME)):
        raise UsageError("--home is not the baseline's; change it with --update")
    question = gate.question(baseline)
    with gate.staged(question, baseline, listen) as stage:
        releases, comparer = stage.pool.call(subject.releases, None), Comparer(stage.pool.parsers)
        moved = [
            move
            for case, now in _read(stage, baseline.readings).items()
            if now != baseline.readings[case]
            for move in moves(comparer, case, baseline.readings[case], now)
        ]
        found = list(grouped(moved, baseline, stage))
        suspects = {name for name in releases if releases[name] != baseline.parsers[name]}
        suspects |= {move.parser for move in moved}
        if gate.budget and not suspects:
            listen(Notice("no parser's version, source or readings have changed: nothing to fuzz"))
        else:
            told = {(entry.id, entry.parser) for entry in found if entry.status != "fixed"}
            fresh = search.unexplained(gate.fuzz(stage, listen), baseline, suspects, stage.pool)
            found += [entry for entry in fresh if (entry.id, entry.parser) not in told]
        run = stage.new_run("check")
    found.sort(
        key=lambda e: (e.status == "fixed", -e.moves[0].severity, -len(e.moves), e.id, e.parser)
    )
    ignored = [(one, rule) for one in found for rule in rules if rule.covers(one.id, one.parser)]
    for rule in rules:
        if all(rule != used for _, used in ignored):
            listen(Notice(f"the ignore of {rule} matches no change"))
    entries = [one for one in found if all(one is not entry for entry, _ in ignored)]
    return Result(baseline, releases, entries, ignored, question, run, comparer)
