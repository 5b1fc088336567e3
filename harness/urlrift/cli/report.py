import sys
from pathlib import Path

import click

from urlrift.errors import UsageError
from urlrift.questions import open_results
from urlrift.report import formats, parquet, ticket
from urlrift.store.outputs import check_output, write_output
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
    results = open_results(folder)
    run = results.run
    if parser and parser not in run.parsers:
        raise UsageError(f"the run had no parser {parser}, but {listed(list(run.parsers), 8)}")
    if name == "parquet":
        for path in parquet.write_tables(results.folder, output or folder / "tables"):
            click.echo(visible(str(path)))
        return
    if output:
        check_output(output, [one.file for one in run.files])
    if finding is None:
        content = formats.export(results, name)
    else:
        content = ticket.render(results, results.finding(finding), parser).encode()
    if output:
        write_output(output, content)
    else:
        sys.stdout.buffer.write(content)
