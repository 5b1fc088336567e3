import click

from urlrift.campaign.events import Listener
from urlrift.campaign.pool import LocalPool
from urlrift.campaign.resume import Inputs, Skipping
from urlrift.campaign.scan import FileSource
from urlrift.cli import options
from urlrift.cli.running import Launch, campaign, run_campaign
from urlrift.errors import UsageError
from urlrift.store.readers import ReadOptions
from urlrift.store.run_folder import Run


@click.command()
@click.argument("files", nargs=-1, metavar="FILE...", type=click.Path(exists=True, allow_dash=True))
@options.parsers
@click.option("--column", metavar="NAME", help="The column or field that holds the URLs.")
@options.base
@options.raw
@options.deadline
@campaign
def command(
    launch: Launch,
    files: tuple[str, ...],
    parsers: tuple[str, ...],
    column: str | None,
    base: str | None,
    raw: bool,
    deadline: float,
) -> int:
    """Compare the parsers on the URLs in files or folders, and log each disagreement."""
    if not files:
        raise UsageError("Missing argument 'FILE...': a file, a folder, or - for stdin")
    run = Run("scan", masked=not raw)

    def source(_: LocalPool, listen: Listener) -> Skipping:
        return Skipping(FileSource(files, run, listen, ReadOptions(column, base)))

    return run_campaign(run, options.setup(parsers, deadline), source, Inputs(files, base), launch)
