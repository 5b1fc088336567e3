from pathlib import Path
from typing import Any

import click

from urlrift.audit.policy import Policy
from urlrift.cli import options, policy_options
from urlrift.cli.running import budget
from urlrift.guard.languages import LANGUAGES, language_of
from urlrift.guard.run import DEFAULT_BUDGET, Order, Outcome, make_guard
from urlrift.guard.target import Target
from urlrift.report import terminal
from urlrift.report.progress import ProgressView
from urlrift.runs.verdict import INCONCLUSIVE, VIOLATED
from urlrift.text import counted, visible

_MOST_SHOWN = 20


def _say(text: str) -> None:
    click.echo(visible(text))


def _show(outcome: Outcome, target: Target) -> int:
    subset, run, unsafe, findings, gaps = outcome
    if unsafe:
        for sentence in unsafe[:_MOST_SHOWN]:
            _say(sentence)
        rest = f" (the first {_MOST_SHOWN} are shown)" * (len(unsafe) > _MOST_SHOWN)
        _say(f"No guard was written: {counted(len(unsafe), 'URL')} cannot be made safe{rest}.")
        return VIOLATED
    if findings:
        for finding in findings[:_MOST_SHOWN]:
            terminal.show_finding(terminal.console(), finding)
        _say("No guard was written: urlrift has no restriction that closes what is shown above.")
        return VIOLATED
    if gaps or not run:
        _say(f"Inconclusive, so no guard was written. {' '.join(gaps)}")
        return INCONCLUSIVE
    width = max(len(rule.closes) for rule in subset.rules)
    for rule in subset.rules:
        _say(f"{rule.closes:<{width}}  refuses a URL that {rule.reason}")
    click.echo()
    _say(
        f"No bypass and no disagreement: {counted(run.inputs, 'input')} tried in "
        f"{run.seconds:g} s, {run.settings.accepted:,} admitted."
    )
    _say(f"Guard:    {target.path}")
    _say(f"Tests:    {target.test_path}")
    return 0


@click.command()
@click.option(
    "--language",
    type=click.Choice(list(LANGUAGES)),
    help="The guard's language [default: by its suffix].",
)
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path, dir_okay=False),
    metavar="FILE",
    help="The guard's file. Its tests go beside it.",
)
@options.parsers
@policy_options.policy
@options.budget("for flaws in the guard [default: 15, or as long as the essential cases take]")
@options.home
@options.jobs
@options.deadline
def command(
    language: str | None,
    output: Path,
    parsers: tuple[str, ...],
    must_accept: str | None,
    seconds: float | None,
    runs: int | None,
    seed: int | None,
    home: str | None,
    jobs: int | None,
    deadline: float | None,
    **terms: Any,
) -> int:
    """Write a URL check that is proven against your parsers and clients, and its tests."""
    target, limit = (
        Target.at(output, language_of(language, output)),
        budget(seconds, runs, DEFAULT_BUDGET),
    )
    order = Order(target, Policy(**terms), parsers, must_accept, limit, seed, jobs, deadline, home)
    with ProgressView() as view:
        outcome = make_guard(order, view)
    return _show(outcome, target)
