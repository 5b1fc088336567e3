import sys
from difflib import get_close_matches
from pathlib import Path

import click

from urlrift.errors import UsageError
from urlrift.report import formats, parquet, ticket
from urlrift.store.run_folder import RunFolder
from urlrift.text import listed, visible


@click.command()
@click.argument("folder", type=click.Path(path_type=Path), metavar="DIR")
@click.option(
    "--format",
    "name",
    type=click.Choice([*formats.FORMATS, "parquet"]),
    default="md",
    show_default=True,
)
@click.option("--finding", metavar="ID", help="Only this one, as Markdown for a bug tracker.")
@click.option("-p", "--parser", metavar="PARSER", help="With --finding: whose tracker it is for.")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="A file instead of stdout; for parquet, a folder.",
)
def command(
    folder: Path, name: str, finding: str | None, parser: str | None, output: Path | None
) -> None:
    """Render a run folder for people or for CI."""
    if finding is not None and name != "md":
        raise UsageError(f"--finding writes Markdown, not {name}")
    if parser and finding is None:
        raise UsageError("--parser needs --finding")
    stored = RunFolder(folder)
    if name == "parquet":
        for path in parquet.write_tables(stored, output or folder / "tables"):
            click.echo(visible(str(path)))
        return
    content = formats.export(stored, name) if finding is None else _ticket(stored, finding, parser)
    if output:
        output.write_bytes(content)
    else:
        sys.stdout.buffer.write(content)


def _ticket(folder: RunFolder, name: str, parser: str | None) -> bytes:
    run, by_id = folder.run(), {finding.id: finding for finding in folder.findings()}
    if name not in by_id:
        hint = "".join(f"; did you mean {close}?" for close in get_close_matches(name, by_id, 1))
        raise UsageError(f"{folder.path} has no finding {name}{hint}")
    if parser and parser not in run.parsers:
        raise UsageError(f"the run had no parser {parser}, but {listed(list(run.parsers), 8)}")
    return ticket.render(run, by_id[name], parser).encode()
