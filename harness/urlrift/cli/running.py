"""What the commands that write a run folder share."""

import math
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from urlrift import config
from urlrift.cli import options
from urlrift.engine.results import Results
from urlrift.engine.search import Budget
from urlrift.errors import UsageError
from urlrift.model import Json
from urlrift.parsers.recipes import python_in
from urlrift.report import parquet, terminal
from urlrift.report.progress import ProgressView
from urlrift.runs import resume
from urlrift.runs.ask import Launch, Request, ask
from urlrift.runs.verdict import exit_status
from urlrift.store.run import Run
from urlrift.text import counted, visible


def budget(seconds: float | None, runs: int | None, default: Budget) -> Budget:
    if seconds and runs:
        raise UsageError("give --time or --runs, not both")
    return Budget(seconds or math.inf, runs or math.inf) if seconds or runs else default


# None when it is left out, as in the folders from before this option, so that those resume.
readings_option = click.option(
    "--readings",
    is_flag=True,
    default=None,
    help="Keep every parser's reading of every input, and write the run as Parquet tables.",
)


def carry_out(request: Request, launch: Launch, fail_on: str | None = None) -> tuple[Results, int]:
    """Runs it, shows the results, and gives them with the exit status."""
    with ProgressView() as view:
        results = ask(request, launch, view)
        status = exit_status(results, fail_on, view)
    terminal.show_run(results)
    return results, status


def asks(make_request: Callable[..., Request]) -> Callable[..., int]:
    """Makes a command of a function from options to a request, and adds the options of a launch."""

    @options.home
    @options.jobs
    @options.out
    @options.resume
    @wraps(make_request)
    def command(jobs: int | None, out: Path | None, resumes: bool, **given: Any) -> int:
        cluster, fail_on = given.pop("cluster", None), given.pop("fail_on", None)
        export = given.pop("export", None)
        if resumes and not out:
            raise UsageError("--resume needs --out, the run folder to continue")
        if resumes and out and (earlier := resume.earlier_run(out)):
            _recall(earlier, out, given)
        home = given.pop("home")
        request = make_request(**given)._replace(home=home)
        if export:
            from urlrift.laws.export import check_export

            check_export(export, request.parsers[0].recipe)
        if request.keeps_readings:
            parquet.require()
        # The base of a scan is never stored: it may hold a password.
        private = ("seed", "base") if request.files else ("seed",)
        kept = {name: value for name, value in given.items() if name not in private} | {
            "home": home
        }
        results, status = carry_out(request, Launch(jobs, cluster, out, resumes, kept), fail_on)
        if export:
            _export(results, export)
        if request.keeps_readings and results.run.complete:
            parquet.write_tables(results.folder, tables := results.folder.path / "tables")
            click.echo(visible(f"Tables:   {tables}"))
        return status

    return command


def _export(results: Results, path: Path) -> None:
    from urlrift.laws.export import export

    done = export(results, path)
    notes = [
        counted(done.added, "case") + " added, and all that it held is kept" * (not done.is_new)
    ]
    notes += [f"{done.held_already} there already"] * bool(done.held_already)
    notes += [f"{done.left_out} left out, as slow, very long or withheld"] * bool(done.left_out)
    notes += ["undeclared-rewrites left out, as it looks deliberate"] * done.has_rewrites
    click.echo(visible(f"Tests:    {path} ({'; '.join(notes)})"))


def _recall(earlier: Run, out: Path, given: Json) -> None:
    """Fills in the options that `--resume` leaves to the folder."""
    context = click.get_current_context()
    if earlier.command != context.info_name or earlier.settings.options is None:
        raise UsageError(f"cannot resume {out}: it was not written by {context.info_name}")
    if earlier.settings.bytes is None:
        raise UsageError(f"cannot resume {out}: its input was stdin or a pipe")
    typed = {n for n in given if context.get_parameter_source(n) is ParameterSource.COMMANDLINE}
    if all(given[name] == () for name in typed - {"base"}):
        given |= {name: one for name, one in earlier.settings.options.items() if name in given}
    context.with_resource(config.python_chosen(python_in(*earlier.recipes.values())))
    if given.get("seed", 0) is None:
        given["seed"] = earlier.seed
