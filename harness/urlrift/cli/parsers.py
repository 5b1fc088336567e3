import json

import click

from urlrift.campaign.pool import LocalPool
from urlrift.cli import options


@click.command()
@options.as_json
def command(as_json: bool) -> None:
    """List the parsers that urlrift knows."""
    with LocalPool(options.setup(())) as pool:
        rows = [
            {"name": one.name, "language": "python", "version": one.version, "available": True}
            for one in pool.parsers
        ]
    if as_json:
        click.echo(json.dumps(rows))
    else:
        for row in rows:
            click.echo(f"{row['name']:<12}{row['language']:<8}{row['version']}")
