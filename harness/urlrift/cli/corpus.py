from functools import partial
from pathlib import Path

import click

from urlrift.agreement import minimise
from urlrift.agreement.question import Agreement
from urlrift.cli import options
from urlrift.engine.files import Files
from urlrift.parsers.catalogue import resolve_panel
from urlrift.report.notes import what_was_read
from urlrift.report.progress import ProgressView
from urlrift.runs.stage import staged
from urlrift.store.outputs import check_output, write_output
from urlrift.store.readers import ReadOptions
from urlrift.store.run import Run
from urlrift.store.run_folder import json_lines
from urlrift.text import counted, visible


@click.group()
def command() -> None:
    """Work on a corpus of URLs."""


@command.command("minimise")
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, allow_dash=True))
@options.parsers
@click.option("-o", "--output", type=click.Path(path_type=Path), help="A file, instead of stdout.")
@options.reading
@options.home
@options.jobs
@options.raw
@options.deadline
def minimise_command(
    files: tuple[str, ...],
    parsers: tuple[str, ...],
    output: Path | None,
    home: str | None,
    jobs: int | None,
    raw: bool,
    deadline: float | None,
    **reading: str | None,
) -> None:
    """Print, as JSON Lines, the few cases of FILES that keep every behaviour."""
    run, view = Run("minimise", masked=not raw), ProgressView()
    source = Files(files, ReadOptions(**reading), run, view)
    if output:
        check_output(output, source.paths)
    candidates: minimise.Candidates = {}
    with staged(Agreement(), resolve_panel(parsers), view, home, deadline, jobs) as stage:
        for found in stage.pool.map(partial(minimise.survey, stage.ground.home), source.batches()):
            for shown, case in found.items():
                minimise.offer(candidates, shown, case)
    kept = minimise.cover(candidates)
    text = json_lines(case.to_json() for case in kept)
    if output:
        write_output(output, text.encode())
    else:
        click.echo(text, nl=False)
    for line in what_was_read(run):
        click.echo(visible(line), err=True)
    behaviours = sum(len(shown) > 1 for shown in set().union(*candidates))
    click.echo(
        f"kept {counted(len(kept), 'case')} for {counted(behaviours, 'behaviour')}", err=True
    )
