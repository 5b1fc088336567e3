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
from urlrift.store.readers import Row, Skip, TooLong, read_rows
from urlrift.text import visible


@click.command()
@click.argument("file", default="-", type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@options.parsers
@options.deadline
def command(file: str, parsers: tuple[str, ...], deadline: float) -> None:
    """Print each parser's reading of each case: JSON Lines in and out, in order."""
    broken: list[Skip] = []

    def cases() -> Iterator[Case]:
        for row in read_rows(file, json_lines=file == "-"):
            if isinstance(row, Row):
                yield row.case
            elif isinstance(row, TooLong):
                click.echo(visible(f"skipped {row}"), err=True)
            else:
                broken.append(row)  # the lines before it are still answered
                return

    with LocalPool(options.setup(parsers, deadline)) as pool:
        names = [parser.name for parser in pool.parsers]
        for results in pool.map(read, batched(cases())):
            for case, found in results:
                readings = {name: one.to_json() for name, one in zip(names, found, strict=True)}
                sys.stdout.write(json.dumps(case.to_json() | {"readings": readings}) + "\n")
    if broken:
        raise UsageError(str(broken[0]))
