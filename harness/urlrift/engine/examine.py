"""A worker's main task: from a batch of cases to findings, counts and log lines.

Whatever the question, this is the one way out of a worker. So this is where inputs from files are
masked, and where harvested strings are held back.
"""

import json
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from urlrift.engine import transcript
from urlrift.engine.bench import Bench
from urlrift.engine.discretion import Discretion
from urlrift.engine.question import Question
from urlrift.engine.redaction import Redaction
from urlrift.engine.work import Batch, Cause, Ground, Invention, Outcome, Suspect
from urlrift.model import SEVERITIES, Case, Example
from urlrift.parsers.coverage import Coverage
from urlrift.parsers.pace import LONG_INPUT, OutOfTime
from urlrift.store import masking
from urlrift.triage import marks
from urlrift.triage.ledger import MOST_EXAMPLES

_MOST_SIGNATURES = 10_000
_LONGEST_STRIDE_SECONDS = 30


def public_cases(question: Question, ground: Ground) -> Iterator[Case]:
    bare = ground._replace(hints=())
    yield from (*question.sweep(bare), *map(ground.home.place, marks.every_sample()))
    yield from question.invent("", 500, (), bare) if question.invents else ()


def _masked(case: Case, suspect: Suspect | None, causes: Sequence[Cause]) -> Case:
    host_disputed = bool(suspect and "host" in suspect.components())
    return masking.mask(case, (one.case for one in causes), host_disputed)


class Examiner:
    def __init__(self, bench: Bench, question: Question, ground: Ground) -> None:
        self.question, self.ground, self._bench = question, ground, bench
        self.inspector = question.inspector(bench, ground)
        self._discretion = Discretion(ground.hints, partial(public_cases, question, ground))
        self._redaction = Redaction(ground.secrets)
        self._coverage = Coverage(bench.panel, Case(str(ground.home)), question.traces_built_in)
        self._signatures: set[int] = set()
        self._epoch, self._stride, self._is_settled = bench.epoch, 1, False
        self._shown: defaultdict[str, set[Example]] = defaultdict(set)

    def examine(self, batch: Batch) -> Outcome:
        cases = batch.cases
        if isinstance(cases, Invention):
            cases = self.question.invent(*cases, self.ground)
        if self._epoch != self._bench.epoch or len(self._signatures) > _MOST_SIGNATURES:
            self._epoch, self._signatures = self._bench.epoch, set()
            self._shown.clear()
            self._coverage.forget()
        outcome = Outcome()
        with suppress(OutOfTime):
            for number, suspect in enumerate(self._suspects(cases, batch, outcome)):
                outcome.inputs += 1
                source = batch.sources[number] if batch.sources else None
                causes = self._file(suspect, batch, source, outcome) if suspect else []
                if outcome.compared:
                    self._transcribe(batch, number, suspect, causes, outcome)
            if (
                batch.steered
                and not (batch.masked or outcome.may_hang)
                and time.time() < batch.until
            ):
                outcome.covering = self._storable(self._coverage.new_lines(cases[: outcome.inputs]))
                self._coverage.note_sent(outcome.covering)
        outcome.novel = self._storable(outcome.novel)
        outcome.compared.clear()
        return outcome

    def _suspects(
        self, cases: Sequence[Case], batch: Batch, outcome: Outcome
    ) -> Iterator[Suspect | None]:
        """In strides so short that a slow or hanging subject cannot overrun the time by much."""
        bench, until, done, longest = self._bench, batch.until, 0, 256
        if bench.setup.quarantined:  # time to reach the guilty case again, and record it
            until, longest = max(until, bench.opened + bench.setup.deadline), 8
        bench.panel.pace.cutoff = until + 2 * bench.setup.deadline
        while done < len(cases) and (started := time.time()) < until:
            if self._is_settled and started >= batch.until_settled:
                return
            end = done + self._stride
            stride = batch._replace(expected=batch.expected[done:end])
            yield from self.inspector.suspects(cases[done:end], stride, outcome)
            allowed = max(0.5, (min(until, batch.until_settled) - started) / 20)
            done, quick = end, time.time() - started < min(allowed, _LONGEST_STRIDE_SECONDS)
            self._stride = min(self._stride * 2, longest) if quick else self._stride // 4 + 1

    def _causes(
        self, suspect: Suspect, batch: Batch, outcome: Outcome
    ) -> tuple[list[Cause], int | None]:
        """Also sends the findings that the coordinator lacks."""
        bench, case, pace = self._bench, suspect.case, self._bench.panel.pace
        cutoff, pace.hasty = pace.cutoff, True
        if case.length >= LONG_INPUT:  # reducing a slow input would home in on the deadline
            pace.cutoff = min(cutoff, time.time() + 5 * bench.setup.deadline)
        try:
            causes, signature = self.inspector.causes(suspect, batch.thorough)
            if batch.masked:
                causes = [
                    one for one in causes if one.is_public or not masking.leaks(one.case, case)
                ]
            for cause in causes:
                if cause.sent_in != bench.epoch:
                    finding = self._discretion.finding(self._redaction.finding(cause.finding()))
                    finding = self.question.with_family(finding)
                    cause.id, cause.sent_in = finding.id, bench.epoch
                    outcome.findings.append(finding)
                    self._is_settled |= self.question.settles(finding)
            return list(causes), signature
        except OutOfTime:  # the input is logged as unplaced
            return [], None
        finally:
            pace.cutoff, pace.hasty = cutoff, False

    def _file(
        self, suspect: Suspect, batch: Batch, source: str | None, outcome: Outcome
    ) -> list[Cause]:
        causes, signature = self._causes(suspect, batch, outcome)
        case, severity = self.question.shown(suspect.case), SEVERITIES[suspect.severity]
        if batch.masked:
            case = _masked(case, suspect, causes)
        is_generated = source is None  # a file's own input may be stored, whatever it spells
        outcome.graded[severity] += 1
        names = list(dict.fromkeys([cause.id for cause in causes]))
        for name in names:
            outcome.counts[name] += 1
            examples = outcome.examples.setdefault(name, [])
            if len(self._shown[name]) < MOST_EXAMPLES and not (
                is_generated and self._discretion.spells(case)
            ):
                examples.append(Example(case, source))
                self._shown[name].add(examples[-1])
        if not names:
            outcome.unplaced[severity] += 1
        if batch.log_all or not names:
            line = (self._discretion.masked(case) if is_generated else case).to_json()
            line |= {"source": source, "severity": severity}
            line |= {"components": suspect.components(), "findings": names}
            outcome.log.append(json.dumps(line) + "\n")
        if batch.steered and signature is not None and signature not in self._signatures:
            self._signatures.add(signature)
            outcome.novel.append((signature, case))
        return causes

    def _transcribe(
        self,
        batch: Batch,
        number: int,
        suspect: Suspect | None,
        causes: Sequence[Cause],
        outcome: Outcome,
    ) -> None:
        comparison = outcome.compared.popleft()
        case, source = comparison.case, batch.sources[number] if batch.sources else None
        masked = _masked(case, suspect, causes) if batch.masked else None
        if source is None and self._discretion.spells(case):
            masked = self._discretion.masked(case)
        opening = (masked or case).to_json() | {"source": source}
        if expected := batch.expected and batch.expected[number]:
            transcript.score(comparison, expected, opening, outcome)
        if batch.keeps_readings:
            discretion = None if source else self._discretion
            line = opening | {
                "masked": bool(masked),
                "severity": SEVERITIES[suspect.severity] if suspect else None,
                "findings": list(dict.fromkeys(cause.id for cause in causes)),
                "readings": transcript.readings(comparison, masked, self._redaction, discretion),
            }
            outcome.readings.append(json.dumps(line) + "\n")

    def _storable(self, signed: list[tuple[int, Case]]) -> list[tuple[int, Case]]:
        labelled = ((signature, self._discretion.labelled(case)) for signature, case in signed)
        found = [(signature, case) for signature, case in labelled if case]
        self._signatures -= {one for one, _ in signed} - {one for one, _ in found}
        return found


def examiner_of(bench: Bench, question: Question, ground: Ground) -> Examiner:
    kept = bench.kept
    if not (isinstance(kept, Examiner) and (kept.question, kept.ground) == (question, ground)):
        kept = bench.kept = Examiner(bench, question, ground)
    return kept


def examine(question: Question, ground: Ground, bench: Bench, batch: Batch) -> Outcome:
    return examiner_of(bench, question, ground).examine(batch)
