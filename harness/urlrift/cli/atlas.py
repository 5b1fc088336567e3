import re
import time
from pathlib import Path

import click

from urlrift import config
from urlrift.agreement.question import Agreement
from urlrift.cli import options
from urlrift.engine.events import Listener, Notice
from urlrift.engine.results import Results
from urlrift.engine.search import Budget
from urlrift.errors import UsageError
from urlrift.laws.intended import checked
from urlrift.laws.question import Laws
from urlrift.model import REFERENCES
from urlrift.report import formats
from urlrift.report.progress import ProgressView
from urlrift.report.study.atlas import Atlas
from urlrift.report.study.kinship import require_libraries
from urlrift.report.study.profiles import LAWS
from urlrift.runs.ask import Launch, Request, ask
from urlrift.store.run_folder import default_parent, write_whole
from urlrift.text import counted, visible


def _completed(request: Request, launch: Launch, listen: Listener) -> Results:
    results = ask(request, launch._replace(options={"runs": int(request.budget.runs)}), listen)
    if not results.run.complete:
        raise click.Abort
    return results


def _test_each(request: Request, out: Path, resumes: bool, listen: Listener) -> None:
    """One parser that cannot be tested must not cost the rest."""
    for number, spec in enumerate(request.parsers, 1):
        question = Laws(None, checked(config.current().intended_by(spec.name)))
        folder = out / LAWS / f"{number:03}-{re.sub(r'[^A-Za-z0-9.-]+', '_', spec.name)[-60:]}"
        test = request._replace(command="test", question=question, parsers=[spec])
        try:
            results = _completed(test, Launch(1, None, folder, resumes), lambda _: None)
            news = f"{counted(results.run.inputs, 'case')} tried"
        except UsageError as error:
            news = f"not tested: {error}"
        listen(Notice(f"{number}/{len(request.parsers)} {spec.name}: {news}"))


@click.command()
@options.parsers
@click.option(
    "--runs",
    type=click.IntRange(1),
    default=4000,
    show_default=True,
    metavar="N",
    help="Inputs on which the parsers are compared.",
)
@click.option(
    "--test-runs",
    type=click.IntRange(0),
    default=2000,
    show_default=True,
    metavar="N",
    help="Cases on which each parser is tested for bugs; 0 for none.",
)
@click.option("--seed", type=int, default=1, show_default=True, metavar="N")
@options.deadline
@options.jobs
@options.out
@options.resume
def command(
    parsers: tuple[str, ...],
    runs: int,
    test_runs: int,
    seed: int,
    deadline: float | None,
    jobs: int | None,
    out: Path | None,
    resumes: bool,
) -> None:
    """Compare and test every parser, or those named, and write one page on them all."""
    if resumes and not out:
        raise UsageError("--resume needs --out, the run folder to continue")
    require_libraries()
    out = out or default_parent() / time.strftime("atlas-%Y%m%d-%H%M%S")
    panel = options.panel([*(parsers or ["all"]), *REFERENCES])
    request = Request("fuzz", Agreement("guided"), panel, Budget(runs=runs), seed, None, deadline)
    with ProgressView() as view:
        results = _completed(request, Launch(jobs, None, out, resumes), view)
    if test_runs:
        _test_each(request._replace(budget=Budget(runs=test_runs)), out, resumes, view)
    atlas = Atlas(results)
    for line in (*atlas.headlines(), "", *atlas.versions(), ""):
        click.echo(visible(line))
    for label, name, content in (
        ("Atlas:", "atlas.html", atlas.page()),
        ("Picture:", "atlas.svg", atlas.picture.encode()),
        ("Table:", "atlas.csv", formats.export(results, "csv")),
    ):
        write_whole(out / name, content)
        click.echo(visible(f"{label:<10}{out / name}"))
