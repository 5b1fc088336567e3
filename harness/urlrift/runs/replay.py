"""Whether stored findings still hold, on today's subjects."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from urlrift.compare.comparison import Comparer
from urlrift.compare.opinions import by_name
from urlrift.compare.roster import WIDE
from urlrift.engine.bench import Bench
from urlrift.engine.discretion import LABEL, revealed
from urlrift.engine.events import Listener, Notice
from urlrift.engine.question import Question
from urlrift.engine.redaction import Redaction, text_of
from urlrift.engine.tasks import harvest, secrets
from urlrift.engine.work import Ground
from urlrift.errors import UsageError
from urlrift.model import Finding, Reading
from urlrift.report.progress import ProgressView
from urlrift.report.table import brief_rows, case_text, summary
from urlrift.runs.stage import pool_of
from urlrift.store.run import Run
from urlrift.text import visible


class Retest(NamedTuple):
    finding: Finding
    holds: bool
    readings: dict[str, Reading]  # today's

    def lines(self, only_changed: bool = False, is_full: bool = True) -> Iterator[str]:
        before = self.finding.readings if only_changed else {}
        told = {name: one for name, one in self.readings.items() if one != before.get(name)}
        if is_full or len(told) <= WIDE:
            for name, reading in told.items():
                yield f"{visible(name)}: {summary(reading, [self.finding.component])}"
            return
        for names, words in brief_rows(replace(self.finding, readings=told)):
            yield f"{visible(names)}: {words}"
        yield "Add --full for every reading and every name."


def _retest(question: Question, ground: Ground, bench: Bench, finding: Finding) -> Retest:
    whole = replace(finding, case=revealed(finding.case, ground.hints))
    if lost := LABEL.search(text_of(whole.case)):
        raise UsageError(f"{finding.id} needs the string at {lost[0]}, which is no longer there")
    holds, redaction = question.holds(whole, bench), Redaction(ground.secrets)
    if whole.case != finding.case:  # its readings would show the string that was withheld
        return Retest(finding, holds, {})
    readings = question.readings(finding, bench.panel.subjects)
    if question.reads_urls:  # what a parser never gives is not a component that it found missing
        comparer = Comparer(bench.panel.info)
        readings = by_name(comparer, [readings[name] for name in comparer.names])
    told = {name: redaction.reading(one, finding.case) for name, one in readings.items()}
    return Retest(finding, holds, told)


def retest(
    run: Run, question: Question, findings: Sequence[Finding], listen: Listener
) -> list[Retest]:
    with pool_of(run, question, listen) as pool:
        for name, version, *_ in pool.parsers:
            if version != run.parsers.get(name, version):
                listen(Notice(f"{name} was {run.parsers[name]}, and is now {version}"))
        ground = Ground(hints=pool.call(harvest, None), secrets=pool.call(secrets, None))
        return list(pool.map(partial(_retest, question, ground), findings))


def show_retest(run: Run, question: Question, finding: Finding) -> int:
    """For a script that cannot stand alone: prints the readings, and gives its exit status."""
    [result] = retest(run, question, [finding], ProgressView())
    ending = "The finding holds." if result.holds else "The finding no longer holds."
    sys.stdout.write("\n".join([f"input {case_text(finding.case)}", *result.lines(), ending, ""]))
    return int(result.holds)
