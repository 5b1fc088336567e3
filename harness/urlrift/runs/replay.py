"""Whether stored findings still hold, on today's subjects."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from urlrift.engine.bench import Bench
from urlrift.engine.discretion import revealed
from urlrift.engine.events import Listener, Notice
from urlrift.engine.question import Question
from urlrift.engine.tasks import harvest
from urlrift.model import Finding, Hint, Reading
from urlrift.report.progress import ProgressView
from urlrift.report.table import case_text, summary
from urlrift.runs.stage import pool_of
from urlrift.store.run import Run
from urlrift.text import visible


class Retest(NamedTuple):
    finding: Finding
    holds: bool
    readings: dict[str, Reading]  # today's

    def lines(self, only_changed: bool = False) -> Iterator[str]:
        for name, reading in self.readings.items():
            if not (only_changed and reading == self.finding.readings.get(name)):
                yield f"{visible(name)}: {summary(reading, [self.finding.component])}"


def _retest(question: Question, hints: Sequence[Hint], bench: Bench, finding: Finding) -> Retest:
    whole, subjects = replace(finding, case=revealed(finding.case, hints)), bench.panel.subjects
    holds = question.holds(whole, bench)
    if whole.case != finding.case:  # its readings would show the string that was withheld
        return Retest(finding, holds, {})
    return Retest(finding, holds, question.readings(finding, subjects))


def retest(
    run: Run, question: Question, findings: Sequence[Finding], listen: Listener
) -> list[Retest]:
    with pool_of(run, question, listen) as pool:
        for name, version, *_ in pool.parsers:
            if version != run.parsers.get(name, version):
                listen(Notice(f"{name} was {run.parsers[name]}, and is now {version}"))
        return list(pool.map(partial(_retest, question, pool.call(harvest, None)), findings))


def show_retest(run: Run, question: Question, finding: Finding) -> int:
    """For a script that cannot stand alone: prints the readings, and gives its exit status."""
    [result] = retest(run, question, [finding], ProgressView())
    ending = "The finding holds." if result.holds else "The finding no longer holds."
    sys.stdout.write("\n".join([f"input {case_text(finding.case)}", *result.lines(), ending, ""]))
    return int(result.holds)
