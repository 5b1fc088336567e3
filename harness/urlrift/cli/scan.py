import click

from urlrift.agreement.question import Agreement
from urlrift.cli import options
from urlrift.cli.running import asks, readings_option
from urlrift.errors import UsageError
from urlrift.runs.ask import Request
from urlrift.store.readers import ReadOptions


@click.command()
@click.argument("files", nargs=-1, metavar="FILE...", type=click.Path(exists=True, allow_dash=True))
@options.parsers
@options.reading
@readings_option
@options.raw
@options.deadline
@options.cluster
@options.fail_on
@asks
def command(
    files: tuple[str, ...],
    parsers: tuple[str, ...],
    readings: bool | None,
    raw: bool,
    deadline: float | None,
    **reading: str | None,
) -> Request:
    """Compare the parsers on the URLs in files or folders, and log each disagreement."""
    if not files:
        raise UsageError("Missing argument 'FILE...': a file, a folder, or - for stdin")
    request = Request("scan", Agreement(), options.panel(parsers), deadline=deadline, files=files)
    return request._replace(
        reading=ReadOptions(**reading), raw=raw, log_all=True, keeps_readings=bool(readings)
    )
