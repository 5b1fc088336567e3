from pathlib import Path

import click

from urlrift.cli import options
from urlrift.questions import open_results
from urlrift.report.progress import ProgressView
from urlrift.report.table import case_text
from urlrift.runs.replay import retest


@click.command()
@click.argument("folder", type=click.Path(path_type=Path), metavar="DIR")
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option(
    "--full", "is_full", is_flag=True, help="Give each parser a line, on a wide panel too."
)
@options.python
def command(folder: Path, ids: tuple[str, ...], is_full: bool) -> int:
    """Run the findings of a run folder again. Exits 1 if one no longer reproduces."""
    results = open_results(folder, will_ask=True)
    findings = [*map(results.finding, ids)] or results.findings
    retests = retest(results.run, results.question, findings, ProgressView())
    for one in retests:
        word = "reproduces" if one.holds else "GONE"
        click.echo(f"{word:<11}{one.finding.id}  {case_text(one.finding.case)}")
        for line in one.lines(not ids, is_full) if ids or not one.holds else ():
            click.echo(f"{'':<11}{line}")
    holding = sum(one.holds for one in retests)
    click.echo(f"{holding} of {len(retests)} findings reproduce")
    return int(holding < len(retests))
