"""What a run may claim: its gaps, and what fails it once the configured ignores are taken out."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache

from urlrift import config
from urlrift.engine.events import Listener, Notice
from urlrift.engine.question import Question
from urlrift.engine.results import Results
from urlrift.engine.search import Search
from urlrift.model import Finding, at_least
from urlrift.runs.stage import pool_of
from urlrift.store.run import Run
from urlrift.store.run_folder import LOG
from urlrift.text import counted, listed

VIOLATED, INCONCLUSIVE, INTERRUPTED = 1, 3, 130


def gaps_of(run: Run, question: Question, search: Search) -> Iterator[str]:
    if search.state.swept < search.essential:
        yield (
            f"Only {search.state.swept:,} of the {search.essential:,} essential cases were tried; "
            f"give more --time, or --runs {search.essential}."
        )
    elif not search.has_read_its_files:
        yield "The budget ran out before the files were read to their end; give more."
    lost = search.files.mostly_lost if search.files else []
    if unread := [f.file for f in run.files if (f.problem and f.skipped) or f.file in lost]:
        yield (
            f"{counted(len(unread), 'file')} could not be read whole ({listed(unread)}); "
            "mend or move each, or scan it alone with --format or --column."
        )
    if unconfirmed := run.settings.unconfirmed:
        yield (
            f"{counted(unconfirmed, 'finding')} showed during the search, but not in a fresh "
            "process; make the code's answer depend on the URL alone."
        )
    if run.unplaced and question.gives_verdict:
        yield (
            f"{counted(sum(run.unplaced.values()), 'failing input')} could not be reduced in "
            "time; see disagreements.jsonl."
        )
    yield from question.gaps(run)


def remaining_grades(results: Results, listen: Listener) -> dict[str, set[str]]:
    """For each finding that an ignore covers, the grades that are left of it."""
    run, question, rules = results.run, results.question, config.current().ignores
    left, used = {}, set[config.Ignore]()
    with ExitStack() as stack:
        pool = cache(lambda: stack.enter_context(pool_of(run, question, lambda _: None)))
        for finding in results.findings:
            hits = {name: [r for r in rules if r.covers(finding.id, name)] for name in run.parsers}
            if ignored := {name for name in hits if hits[name]}:
                used.update(*hits.values())
                is_whole = ignored == hits.keys()
                left[finding.id] = (
                    set() if is_whole else question.grades_without(finding, ignored, pool)
                )
    for rule in rules:
        fate = f"applies: {rule.reason}" if rule in used else "matches no finding"
        listen(Notice(f"the ignore of {rule} {fate}"))
    return left


def failing(results: Results, listen: Listener) -> list[Finding]:
    left = remaining_grades(results, listen)
    return [f for f in results.findings if results.question.fails(f) and left.get(f.id, True)]


def _grades(results: Results, listen: Listener) -> set[str]:
    """An input under a finding may be worse than the finding's own case."""
    left = remaining_grades(results, listen)
    if not left:
        return {*results.run.graded, *(finding.severity for finding in results.findings)}
    seen = set(results.run.unplaced).union(*left.values())
    for finding in (one for one in results.findings if one.id not in left):
        seen |= finding.grades
    logged = results.folder.records(LOG)
    return seen | {line["severity"] for line in logged if left.keys().isdisjoint(line["findings"])}


def exit_status(results: Results, fail_on: str | None, listen: Listener) -> int:
    run, question = results.run, results.question
    if fail_on and any(at_least(grade, fail_on) for grade in _grades(results, listen)):
        return VIOLATED
    if not fail_on and question.gives_verdict and failing(results, listen):
        return VIOLATED
    if not run.complete:
        return INTERRUPTED
    return INCONCLUSIVE if run.gaps and (fail_on or question.gives_verdict) else 0
