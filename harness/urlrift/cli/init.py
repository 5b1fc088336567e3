import json
import os
from pathlib import Path

import click

from urlrift.cli import options
from urlrift.text import visible


@click.command()
@click.argument(
    "root",
    default=".",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="[DIR]",
)
@options.as_json
def command(root: Path, as_json: bool) -> None:
    """Find a repository's parsers, clients and URL checks, and write urlrift.toml. Runs nothing."""
    from urlrift.survey import configuration, repository, summary

    found, written = repository.survey(root), None
    text = configuration.text_of(found)
    if existing := configuration.existing(root):
        outcome = (
            f"Wrote nothing, since that would replace or hide {os.path.relpath(existing)}. "
            "--json has the text that it would have written."
        )
    elif found.panel or found.checks:
        written = str(configuration.write(root, text))
        outcome = f"Wrote {written}."
    else:
        outcome = "Wrote nothing, since there is nothing to configure."
    commands = summary.next_commands(found, root, bool(written))
    if as_json:
        record = found.to_json() | {"written": written, "toml": text, "next": commands}
        click.echo(json.dumps(record, indent=1))
        click.echo(visible(outcome), err=True)
        return
    closing = [outcome]
    if written and any(one.is_unfinished for one in found.checks):
        closing.append(
            "`urlrift audit` cannot pass until each entry that has `needs` is finished or removed."
        )
    if commands:
        closing += [
            "Next, if you trust this repository:",
            *(f"  {one}" for one in commands),
        ]
    for line in (*summary.lines(found), "", *closing):
        click.echo(visible(line))
