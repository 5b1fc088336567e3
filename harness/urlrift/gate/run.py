"""Writes a baseline, or holds today's parsers against one."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from urlrift import config
from urlrift.agreement.question import Agreement
from urlrift.chain import targets
from urlrift.chain.plan import Plan
from urlrift.chain.rig import surveys_of
from urlrift.compare.comparison import Comparer
from urlrift.compare.released import ADAPTER_REVISION, had_other_builder, is_same_reading
from urlrift.compare.verdict import PLAIN_REFERENCE
from urlrift.engine.discretion import LABEL, Discretion
from urlrift.engine.events import Listener, Notice
from urlrift.engine.examine import public_cases
from urlrift.engine.pool import LocalPool
from urlrift.engine.redaction import Redaction
from urlrift.engine.search import Budget
from urlrift.engine.tasks import read_round_trip
from urlrift.engine.work import batched
from urlrift.errors import UsageError
from urlrift.gate import search, subject
from urlrift.gate.changes import Entry, grouped
from urlrift.gate.moves import moves_since
from urlrift.gate.question import Change, fixed_cases
from urlrift.generate.home import PLAIN_HOME
from urlrift.model import Case, Finding, Reading, at_least
from urlrift.runs.stage import Stage, staged
from urlrift.store import baseline as store
from urlrift.store.baseline import Accepted, Baseline, Release, essence
from urlrift.store.run import Run
from urlrift.text import listed

_Rows = dict[Case, tuple[Reading, ...]]
_STATUSES = {"new": 0, "changed": 0, "found": 1, "fixed": 2}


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
        newcomers: list[str] = []

        def is_watched(member: str) -> bool:
            """A panel such as `all` grows with urlrift and the machine. That changes no reading."""
            if baseline and question.keeps_home and member not in baseline.parsers:
                newcomers.append(member)
            return member not in newcomers

        folder = self.file.parent
        named = [] if question.chain else subject.panel(self.parsers, baseline, folder, is_watched)
        if baseline and question.keeps_home:
            subject.require_same(question.subjects(named, lambda _: None), baseline)
        if newcomers:
            listen(Notice(f"not checked until --update adds them: {listed(newcomers, 8)}"))
        home = self.home or (baseline.home if baseline else None)
        return staged(question, named, listen, home, self.deadline, self.jobs)

    def fuzz(self, stage: Stage, listen: Listener) -> list[Finding] | None:
        if self.budget and not stage.named:
            listen(Notice("a chain is checked on its sweep alone; `urlrift chain` fuzzes it"))
        return (
            search.fuzz(stage, self.budget, self.seed, listen)
            if self.budget and stage.named
            else None
        )


@dataclass(frozen=True)
class Result:
    baseline: Baseline
    releases: dict[str, Release]
    entries: list[Entry]  # the worst first, and the fixed last
    ignored: list[tuple[Entry, config.Ignore]]
    question: Change
    run: Run
    comparer: Comparer
    on_a_plain_reference: tuple[Reading, ...]  # which a verdict may need

    @property
    def failures(self) -> list[Entry]:
        threshold = self.question.fail_on
        return [
            e
            for e in self.entries
            if e.status in ("new", "changed") and at_least(e.severity, threshold)
        ]


def _read(stage: Stage, cases: Iterable[Case]) -> _Rows:
    unique = list(dict.fromkeys(cases))
    rows = (row for batch in stage.pool.map(read_round_trip, batched(unique)) for row in batch)
    found = dict(zip(unique, rows, strict=True))
    if late := [case for case, row in found.items() if _hangs(row)]:
        # A stall of the machine looks like a hang. Once one is real, the rest are believed.
        with LocalPool(stage.setup) as fresh:
            for case in late:
                [found[case]] = fresh.call(read_round_trip, [case])
                if _hangs(found[case]):
                    break
    return _storable(stage, found)


def _storable(stage: Stage, rows: _Rows) -> _Rows:
    redaction = Redaction(stage.ground.secrets)
    return {
        case: tuple(redaction.reading(essence(one), case) for one in row)
        for case, row in rows.items()
    }


def _as_read_today(before: _Rows, now: _Rows, comparer: Comparer, revision: int) -> _Rows:
    """A mend in urlrift's own adapter is no change in the parser."""
    names = [one.name if ">" in one.name else one.library or one.name for one in comparer.parsers]

    def is_unchanged(name: str, case: Case, old: Reading, new: Reading) -> bool:
        if old == new or had_other_builder(case, old):
            return True
        return revision < 2 and is_same_reading(name, case, old, new)

    return {
        case: tuple(
            new if is_unchanged(name, case, old, new) else old
            for name, old, new in zip(names, row, now[case], strict=True)
        )
        for case, row in before.items()
    }


def _hangs(readings: Iterable[Reading]) -> bool:
    return any((reading.reread or reading).outcome == "hang" for reading in readings)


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
    baseline, ground = Baseline({}, survey=fixed_cases().digest), stage.ground
    cases = [ground.home.place(case) for case in fixed_cases().stored]
    borrowed = [hint for hint in ground.hints if not hint.own]
    discretion = Discretion(borrowed, partial(public_cases, Agreement("guided"), ground))
    earlier = (
        case for case in (previous.fuzzed if previous else ()) if not discretion.spells(case)
    )
    baseline.fuzzed = {*earlier, *_cases_of(gate.fuzz(stage, listen) or ())}.difference(cases)
    kept = tuple(sorted(baseline.fuzzed, key=repr))
    findings = search.survey(stage, kept)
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
            sweep = targets.sweep(
                stage.pool.call(partial(surveys_of, plan), None), stage.ground.home
            )
            baseline = Baseline({}, readings=_read(stage, sweep))
            baseline.chain = asdict(plan) | {
                "folder": os.path.relpath(plan.folder, gate.file.parent)
            }
        else:
            baseline = _survey(gate, stage, previous, listen)
        baseline.parsers = subject.releases(stage)
        baseline.home = None if stage.ground.home == PLAIN_HOME else str(stage.ground.home)
    store.save(gate.file, baseline)
    return baseline


def check(gate: Gate, listen: Listener = lambda _: None) -> Result:
    baseline, rules = store.load(gate.file), config.current().ignores
    if gate.home and gate.home != (baseline.home or str(PLAIN_HOME)):
        raise UsageError("--home is not the baseline's; change it with --update")
    question = gate.question(baseline)
    with gate.staged(question, baseline, listen) as stage:
        releases, comparer = subject.releases(stage, baseline), Comparer(stage.pool.parsers)
        now, run = _read(stage, baseline.readings), stage.new_run("check")
        before = _storable(stage, baseline.readings)  # a string may have become a setting since
        if baseline.adapters < ADAPTER_REVISION and not question.chain:
            before = _as_read_today(before, now, comparer, baseline.adapters)
        moves = list(moves_since(before, now, comparer, stage.ground.home))
        plain = () if question.chain else _read(stage, [PLAIN_REFERENCE])[PLAIN_REFERENCE]
        found = list(grouped(moves, baseline, stage))
        if (findings := gate.fuzz(stage, listen)) is not None:
            told = {(entry.id, entry.parser) for entry in found if entry.status != "fixed"}
            new, undated = search.dated(findings, baseline, stage, _moved(releases, baseline))
            found += [entry for entry in new + undated if (entry.id, entry.parser) not in told]
    found.sort(
        key=lambda e: (_STATUSES[e.status], -e.moves[0].severity, -len(e.moves), e.id, e.parser)
    )
    ignored = [(one, rule) for one in found for rule in rules if rule.covers(one.id, one.parser)]
    for rule in rules:
        if all(rule != used for _, used in ignored):
            listen(Notice(f"the ignore of {rule} matches no change"))
    entries = [one for one in found if all(one is not entry for entry, _ in ignored)]
    result = Result(baseline, releases, entries, ignored, question, run, comparer, plain)
    run.gaps = list(_gaps(result, now.values()))
    run.conclusive = not run.gaps
    return result


def _moved(releases: dict[str, Release], baseline: Baseline) -> set[str]:
    return {name for name, now in releases.items() if now != baseline.parsers[name]}


def _gaps(result: Result, rows: Collection[tuple[Reading, ...]]) -> Iterator[str]:
    for seat, parser in enumerate(result.comparer.parsers):
        if all(row[seat].outcome == "abstain" for row in rows) and "bypass" not in parser.traits:
            yield f"{parser.name} abstains on every case, so it was not checked; mend its adapter."
    moved = _moved(result.releases, result.baseline)
    for entry in result.entries:
        matters = at_least(entry.severity, result.question.fail_on)
        if entry.status == "found" and entry.parser in moved and matters:
            yield (
                f"{entry.parser} is not the release in the baseline, and {entry.id} is of unknown "
                "age; mend it, or accept it by adding --update to the same --time and --seed."
            )
