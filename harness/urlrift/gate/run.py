"""Writes a baseline, or holds today's parsers against one."""

import os
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from urlrift import config
from urlrift.campaign.bench import DEFAULT_DEADLINE, Setup
from urlrift.campaign.engine import Budget
from urlrift.campaign.events import Listener, Notice
from urlrift.campaign.examine import Batch, examine
from urlrift.campaign.pool import LocalPool, all_cores
from urlrift.campaign.scan import batched
from urlrift.campaign.tasks import read_round_trip
from urlrift.chain import targets
from urlrift.chain.plan import Plan
from urlrift.chain.pool import ChainPool
from urlrift.compare.comparison import Comparer
from urlrift.gate import search, subject
from urlrift.gate.changes import Change, grouped
from urlrift.gate.moves import moves
from urlrift.model import Case, Finding, Reading, at_least
from urlrift.store import baseline as store
from urlrift.store.baseline import Accepted, Baseline, Release, essence
from urlrift.triage.ledger import Ledger


class Gate(NamedTuple):
    """What is left out comes from the configuration."""

    path: Path | None = None
    parsers: Sequence[str] = ()
    fail_on: str | None = None
    budget: Budget | None = None  # for fuzzing
    seed: int | None = None
    jobs: int | None = None
    deadline: float | None = None
    chain: Plan | None = None  # its hops are then the parsers

    @property
    def file(self) -> Path:
        return self.path or config.current().path(config.current().baseline or store.DEFAULT_NAME)

    def recalling(self, baseline: Baseline | None, listen: Listener) -> "Gate":
        """With the baseline's chain, unless the flags name what to watch."""
        plan = self.chain
        if baseline and baseline.chain and not (plan or self.parsers):
            plan = Plan.from_json(baseline.chain, self.file.parent)
        if plan and self.budget:
            listen(Notice("a chain is checked on its sweep alone; `urlrift chain` fuzzes it"))
        return self._replace(chain=plan, budget=None) if plan else self

    def setup(self, baseline: Baseline | None) -> Setup:
        if self.chain:
            return self.chain.setup(guards=True)
        deadline = self.deadline or config.current().deadline or DEFAULT_DEADLINE
        return Setup(tuple(subject.panel(self.parsers, baseline, self.file.parent)), deadline)

    def pool(self, setup: Setup, listen: Listener) -> LocalPool:
        if self.chain:
            return ChainPool(self.chain, listen, guards=True)
        return LocalPool(setup, self.jobs or config.current().jobs or all_cores())

    def fuzz(self, pool: LocalPool, listen: Listener) -> list[Finding]:
        seed = secrets.randbelow(10**6) if self.seed is None else self.seed
        return search.fuzz(pool, self.budget, seed, listen) if self.budget else []


@dataclass(frozen=True)
class Result:
    baseline: Baseline
    releases: dict[str, Release]
    changes: list[Change]  # the worst first, and the fixed last
    ignored: list[tuple[Change, config.Ignore]]
    fail_on: str
    setup: Setup
    comparer: Comparer

    @property
    def failures(self) -> list[Change]:
        return [
            c for c in self.changes if c.status != "fixed" and at_least(c.severity, self.fail_on)
        ]


def _read(pool: LocalPool, cases: Iterable[Case]) -> dict[Case, tuple[Reading, ...]]:
    unique = list(dict.fromkeys(cases))
    rows = (row for batch in pool.map(read_round_trip, batched(unique)) for row in batch)
    return {case: tuple(map(essence, row)) for case, row in zip(unique, rows, strict=True)}


def _cases_of(findings: Iterable[Finding]) -> list[Case]:
    return [case for f in findings for case in (f.case, *(one.case for one in f.behaviours))]


def _previous(gate: Gate) -> Baseline | None:
    """A damaged file is replaced only when the panel does not have to come from it."""
    try:
        return store.load(gate.file) if gate.file.exists() else None
    except store.Damaged:
        if gate.parsers or gate.chain or config.current().panel:
            return None
        raise


def _chain_baseline(gate: Gate, plan: Plan, listen: Listener) -> Baseline:
    with gate.pool(gate.setup(None), listen) as pool:
        baseline = Baseline(pool.call(subject.releases, None))
        baseline.readings = _read(pool, targets.sweep(plan.deny))
    baseline.chain = plan._replace(folder=os.path.relpath(plan.folder, gate.file.parent))._asdict()
    store.save(gate.file, baseline)
    return baseline


def update(gate: Gate, listen: Listener = lambda _: None) -> Baseline:
    previous = _previous(gate)
    gate = gate.recalling(previous, listen)
    if gate.chain:
        return _chain_baseline(gate, gate.chain, listen)
    with gate.pool(gate.setup(previous), listen) as pool:
        baseline, ledger = Baseline(pool.call(subject.releases, None)), Ledger()
        cases = subject.cases(pool)
        fuzzed = {*(previous.fuzzed if previous else ()), *_cases_of(gate.fuzz(pool, listen))}
        baseline.fuzzed = fuzzed.difference(cases)
        cases += sorted(baseline.fuzzed, key=repr)
    # Fresh workers: one that has fuzzed holds back the findings that it has sent before.
    with gate.pool(gate.setup(previous), listen) as pool:
        for outcome in pool.map(examine, map(Batch, batched(cases))):
            for finding in outcome.findings:
                ledger.add(finding)
        findings = ledger.findings()
        baseline.readings = _read(pool, cases + _cases_of(findings))
    for finding in findings:
        behaviours = {
            parser: sorted({one.component for one in finding.behaviours if one.parser == parser})
            for parser in sorted({one.parser for one in finding.behaviours})
        }
        baseline.findings[finding.id] = Accepted(finding.severity, finding.case, behaviours)
    store.save(gate.file, baseline)
    return baseline


def check(gate: Gate, listen: Listener = lambda _: None) -> Result:
    settings, baseline = config.current(), store.load(gate.file)
    gate = gate.recalling(baseline, listen)
    setup = gate.setup(baseline)
    subject.require_same(setup.specs, baseline)
    with gate.pool(setup, listen) as pool:
        releases, comparer = pool.call(subject.releases, None), Comparer(pool.parsers)
        moved = [
            move
            for case, now in _read(pool, baseline.readings).items()
            if now != baseline.readings[case]
            for move in moves(comparer, case, baseline.readings[case], now)
        ]
        found = list(grouped(moved, baseline))
        suspects = {name for name in releases if releases[name] != baseline.parsers[name]}
        suspects |= {move.parser for move in moved}
        if gate.budget and not suspects:
            listen(Notice("no parser's version, source or readings have changed: nothing to fuzz"))
        elif gate.budget:
            told = {(change.id, change.parser) for change in found if change.status != "fixed"}
            fresh = search.unexplained(gate.fuzz(pool, listen), baseline, suspects, pool)
            found += [change for change in fresh if (change.id, change.parser) not in told]
    found.sort(
        key=lambda c: (c.status == "fixed", -c.moves[0].severity, -len(c.moves), c.id, c.parser)
    )
    changes, ignored = [], []
    for change in found:
        rules = [rule for rule in settings.ignores if rule.covers(change.id, change.parser)]
        ignored += [(change, rule) for rule in rules]
        changes += [] if rules else [change]
    for rule in settings.ignores:
        if all(rule != used for _, used in ignored):
            listen(Notice(f"the ignore of {rule} matches no change"))
    fail_on = gate.fail_on or settings.fail_on or "medium"
    return Result(baseline, releases, changes, ignored, fail_on, setup, comparer)
