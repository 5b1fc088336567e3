import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from urlrift import config
from urlrift.agreement.narrowing import narrowed
from urlrift.errors import UsageError
from urlrift.parsers.built_in import PANELS
from urlrift.questions import open_results
from urlrift.report import formats, parquet, ticket
from urlrift.store.outputs import check_output, write_output
from urlrift.store.run import Run
from urlrift.text import listed, visible


def _members(run: Run, name: str, within: tuple[str, ...] = ()) -> Iterator[str]:
    """The run's parsers that a name stands for. They need not be installed here."""
    if name in run.parsers:
        yield name
    elif name not in within:
        for member in config.current().panels.get(name) or PANELS.get(name, ()):
            yield from _members(run, member, (*within, name))


def _chosen(run: Run, names: Sequence[str]) -> list[str]:
    found: list[str] = []
    for name in names:
        if not (members := list(_members(run, name))):
            is_panel = name in PANELS or name in config.current().panels
            what = f"parser of the panel {name}" if is_panel else f"parser {name}"
            hint = "" if is_panel else config.suggestion(name, run.parsers)
            raise UsageError(f"the run had no {what}, but {listed(list(run.parsers), 8)}{hint}")
        found += members
    return list(dict.fromkeys(found))


@click.command()
@click.argument("folder", type=click.Path(path_type=Path), metavar="DIR")
@click.option(
    "--format",
    "given",
    type=click.Choice([*formats.FORMATS, "parquet"]),
    help="[default: by the suffix of -o, or else md]",
)
@click.option("--finding", metavar="ID", help="Only this one, as Markdown for a bug tracker.")
@click.option(
    "-p",
    "--parser",
    "names",
    multiple=True,
    metavar="PARSER",
    help="Narrow the run to these parsers or panels. With --finding, the first is the library "
    "whose tracker it is for, and may stand alone.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="A file instead of stdout; for parquet, a folder.",
)
def command(
    folder: Path,
    given: str | None,
    finding: str | None,
    names: tuple[str, ...],
    output: Path | None,
) -> None:
    """Render a run folder for people or for CI."""
    results = open_results(folder)
    run = results.run
    if output and given != "parquet":
        check_output(output, [one.file for one in run.files])
    name = formats.chosen(given, output)
    if finding is not None and name != "md":
        raise UsageError(f"--finding writes Markdown, not {name}")
    chosen = _chosen(run, names)
    if len(chosen) > (finding is not None):
        if finding is not None:
            results.finding(finding)  # a mistyped id is another error than the next
        results = narrowed(results, chosen)
        if finding is not None and all(one.id != finding for one in results.findings):
            raise UsageError(f"no stored case of {finding} sets {listed(chosen)} apart")
    if name == "parquet":
        if chosen and not output:
            raise UsageError("give -o with -p, or these tables would replace the whole run's")
        for path in parquet.write_tables(results.folder, output or folder / "tables"):
            click.echo(visible(str(path)))
        return
    if finding is None:
        content = formats.export(results, name)
    else:
        content = ticket.render(
            results, results.finding(finding), next(iter(chosen), None)
        ).encode()
    if output:
        write_output(output, content)
    else:
        sys.stdout.buffer.write(content)
