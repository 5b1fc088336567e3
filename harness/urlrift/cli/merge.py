from pathlib import Path

import click

from urlrift.cli import options
from urlrift.questions import open_results
from urlrift.report import terminal
from urlrift.report.progress import ProgressView
from urlrift.runs.merge import merge


@click.command()
@click.argument("folders", nargs=-1, required=True, type=Path, metavar="DIR...")
@options.out
def command(folders: tuple[Path, ...], out: Path | None) -> None:
    """Join the run folders of several like runs into one."""
    parts = [open_results(folder, from_checkpoint=True) for folder in folders]
    terminal.show_run(merge(parts, out, ProgressView()))
