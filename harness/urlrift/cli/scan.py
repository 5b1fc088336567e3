from pathlib import Path

import click

from urlrift.campaign.scan import FileSource
from urlrift.cli import options
from urlrift.cli.running import run_campaign
from urlrift.store.run_folder import Run


@click.command()
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, allow_dash=True)
)
@options.parsers
@options.jobs
@options.out
@options.fail_on
@options.raw
@options.deadline
def command(
    files: tuple[str, ...],
    parsers: tuple[str, ...],
    jobs: int | None,
    out: Path | None,
    fail_on: str | None,
    raw: bool,
    deadline: float,
) -> int:
    """Compare the parsers on the URLs in FILES, and log each disagreement."""
    run = Run("scan", masked=not raw)
    setup = options.setup(parsers, deadline)
    return run_campaign(
        run, setup, lambda _, listen: FileSource(files, run, listen), jobs, out, fail_on
    )
