from pathlib import Path

import click

from urlrift.campaign import minimise
from urlrift.campaign.pool import LocalPool, all_cores
from urlrift.campaign.scan import FileSource
from urlrift.cli import options
from urlrift.errors import UsageError
from urlrift.report.progress import ProgressView
from urlrift.store.readers import ReadOptions
from urlrift.store.run_folder import Run, json_lines, write_whole
from urlrift.text import counted


@click.group()
def command() -> None:
    """Work on a corpus of URLs."""


@command.command("minimise")
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, allow_dash=True))
@options.parsers
@click.option("-o", "--output", type=click.Path(path_type=Path), help="A file, instead of stdout.")
@click.option("--column", metavar="NAME", help="The column or field that holds the URL.")
@options.base
@options.jobs
@options.raw
@options.deadline
def minimise_command(
    files: tuple[str, ...],
    parsers: tuple[str, ...],
    output: Path | None,
    column: str | None,
    base: str | None,
    jobs: int | None,
    raw: bool,
    deadline: float,
) -> None:
    """Print, as JSON Lines, the few cases of FILES that keep every behaviour."""
    if output and output.exists() and any(f != "-" and output.samefile(f) for f in files):
        raise UsageError(f"-o {output} is one of the inputs, and would be overwritten")
    candidates: minimise.Candidates = {}
    pool = LocalPool(options.setup(parsers, deadline), jobs or all_cores())
    with pool, ProgressView() as view:
        source = FileSource(files, Run("minimise", masked=not raw), view, ReadOptions(column, base))
        for found in pool.map(minimise.survey, source.batches()):
            for shown, case in found.items():
                minimise.offer(candidates, shown, case)
    kept = minimise.cover(candidates)
    text = json_lines(case.to_json() for case in kept)
    if output:
        write_whole(output, text)
    else:
        click.echo(text, nl=False)
    behaviours = sum(len(shown) > 1 for shown in set().union(*candidates))
    click.echo(
        f"kept {counted(len(kept), 'case')} for {counted(behaviours, 'behaviour')}", err=True
    )
