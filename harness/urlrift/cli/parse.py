import json
import sys
from collections.abc import Iterator

import click

from urlrift.campaign.pool import LocalPool
from urlrift.campaign.scan import batched
from urlrift.campaign.tasks import read
from urlrift.cli import options
from urlrift.errors import UsageError
from urlrift.model import Case
from urlrift.store import readers
from urlrift.text import visible

_MOST_NOTICES = 20


def _cases(file: str, how: readers.ReadOptions) -> Iterator[Case]:
    """Says on stderr what is read and skipped. Raises UsageError where the reading ends early."""
    notices = 0
    for item in readers.read_source(file, how):
        if isinstance(item, readers.Row):
            yield item.case
        elif isinstance(item, readers.FileRead):
            if item.problem and item.file == file:
                raise UsageError(str(item))
            # A program that pipes cases in leaves nothing to choose, and nothing to tell.
            if item != readers.FileRead("-", "jsonl", "input", item.used, 0):
                click.echo(visible(str(item)), err=True)
        elif isinstance(item, readers.Broken) and item.source.rpartition(":")[0] == file:
            raise UsageError(str(item))  # going on would pair later answers with the wrong lines
        elif not isinstance(item, readers.Aside | readers.Abandoned):
            notices += 1
            if notices <= _MOST_NOTICES:
                click.echo(visible(f"skipped {item}"), err=True)


@click.command()
@click.argument("file", default="-", type=click.Path(exists=True, allow_dash=True))
@options.parsers
@click.option(
    "--format",
    "file_format",
    type=click.Choice(readers.FORMATS),
    metavar="NAME",
    help=f"Read the file as one of: {', '.join(readers.FORMATS)} [default: recognise it].",
)
@click.option("--column", metavar="NAME", help="The column or field that holds the URLs.")
@click.option("--base", metavar="URL", help="The site of a log, and the base of relative URLs.")
@options.deadline
def command(
    file: str,
    parsers: tuple[str, ...],
    file_format: str | None,
    column: str | None,
    base: str | None,
    deadline: float,
) -> None:
    """Print each parser's reading of each case, in order, as JSON Lines. Reads as `scan` does."""
    faults: list[UsageError] = []

    def cases() -> Iterator[Case]:
        try:
            yield from _cases(file, readers.ReadOptions(column, base, file_format))
        except UsageError as error:  # the cases before it are still answered
            if not (file == "-" and isinstance(error, readers.NoUrls)):
                faults.append(error)

    with LocalPool(options.setup(parsers, deadline)) as pool:
        names = [parser.name for parser in pool.parsers]
        for results in pool.map(read, batched(cases())):
            for case, found in results:
                readings = {name: one.to_json() for name, one in zip(names, found, strict=True)}
                sys.stdout.write(json.dumps(case.to_json() | {"readings": readings}) + "\n")
    if faults:
        raise faults[0]
