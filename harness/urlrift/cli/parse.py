import json
import sys
from collections.abc import Iterator

import click

from urlrift.cli import options
from urlrift.engine.pool import LocalPool
from urlrift.engine.tasks import read
from urlrift.engine.work import batched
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
@options.reading
@options.deadline
def command(
    file: str,
    parsers: tuple[str, ...],
    deadline: float | None,
    **reading: str | None,
) -> None:
    """Print each parser's reading of each case, in order, as JSON Lines. Reads as `scan` does."""
    faults: list[UsageError] = []

    def cases() -> Iterator[Case]:
        try:
            yield from _cases(file, readers.ReadOptions(**reading))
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
