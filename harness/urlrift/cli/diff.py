import json
from collections.abc import Sequence
from pathlib import Path

import click
from rich.text import Text

from urlrift import config
from urlrift.cli import options
from urlrift.cli.running import budget
from urlrift.cli.test import DEFAULT_BUDGET, standard_option
from urlrift.errors import UsageError
from urlrift.laws.folders import Change, changes_between
from urlrift.laws.intended import checked
from urlrift.laws.question import Releases
from urlrift.model import STATUSES
from urlrift.parsers.catalogue import resolve
from urlrift.questions import open_results
from urlrift.report import notes, terminal
from urlrift.report.progress import ProgressView
from urlrift.runs.ask import Launch, Request, ask
from urlrift.runs.verdict import INCONCLUSIVE, VIOLATED, exit_status
from urlrift.text import visible


def _show(changes: Sequence[Change]) -> None:
    out = terminal.console()
    for change in changes:
        out.print(Text(change.status + ", not confirmed" * (not change.is_confirmed), "bold"))
        terminal.show_finding(out, change.finding)
    statuses = [change.status for change in changes]
    counts = ", ".join(f"{statuses.count(one)} {one}" for one in STATUSES)
    out.print(f"\n{counts}." if changes else "No change.")
    if not all(change.is_confirmed for change in changes):
        out.print("One that is not confirmed may just have been out of the other run's reach.")


def _folders(old: Path, new: Path, as_json: bool, fail_on: str | None) -> int:
    runs = open_results(old), open_results(new)
    with ProgressView() as view:
        changes = changes_between(*runs, view)
    if as_json:
        click.echo(json.dumps([change.to_json() for change in changes]))
    else:
        _show(changes)
    for results in runs:
        for warning in notes.warnings(results.run):
            click.echo(visible(f"{results.folder.path}: {warning}"), err=True)
    if fail_on and any(change.status == "regressed" for change in changes):
        return VIOLATED
    return INCONCLUSIVE if fail_on and not all(one.run.conclusive for one in runs) else 0


@click.command()
@click.argument("old")
@click.argument("new")
@standard_option
@options.python
@options.as_json
@click.option("--fail-on", type=click.Choice(["regressed"]), help="Exit 1 on a regression.")
@options.budget("[default: 30, or as long as the essential cases take]")
@options.together(options.deadline, options.home, options.jobs, options.out)
def command(
    old: str,
    new: str,
    standard: str | None,
    as_json: bool,
    fail_on: str | None,
    seconds: float | None,
    runs: int | None,
    seed: int | None,
    deadline: float | None,
    home: str | None,
    jobs: int | None,
    out: Path | None,
) -> int:
    """Show what was fixed, regressed or changed between two SPECs, or two run folders."""
    if folders := sum((Path(one) / "run.json").is_file() for one in (old, new)):
        if folders == 1:
            raise UsageError("give two run folders, or two SPECs, not one of each")
        return _folders(Path(old), Path(new), as_json, fail_on)
    question = Releases(standard, checked(config.current().intended_by(new)))
    specs = [resolve(old), resolve(new)]
    if old == new:
        raise UsageError("give two different SPECs, such as yarl==1.9.4 and yarl==1.9.5")
    request = Request(
        "diff", question, specs, budget(seconds, runs, DEFAULT_BUDGET), seed, home, deadline
    )
    with ProgressView() as view:
        results = ask(request, Launch(jobs, out=out), view)
        status = exit_status(results, fail_on and "medium", view)
    if not as_json:
        terminal.show_run(results)
        return status
    click.echo(json.dumps([finding.to_json() for finding in results.findings]))
    for warning in notes.warnings(results.run):
        click.echo(visible(warning), err=True)
    return status
