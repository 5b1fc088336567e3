from pathlib import Path
from typing import Any

import click

from urlrift import config
from urlrift.cli import options
from urlrift.cli.chain import plan_of, servers
from urlrift.engine.search import Budget
from urlrift.errors import UsageError
from urlrift.gate import output, run
from urlrift.model import SEVERITIES
from urlrift.report.progress import ProgressView
from urlrift.report.table import panel_text
from urlrift.runs.verdict import INCONCLUSIVE, VIOLATED
from urlrift.store.baseline import DEFAULT_NAME
from urlrift.store.run_folder import RunFolder
from urlrift.text import counted, visible


@click.command()
@options.parsers
@servers
@click.option(
    "--baseline",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help=f"The file of accepted readings [default: {DEFAULT_NAME}].",
)
@click.option("--update", is_flag=True, help="Accept today's readings: write the baseline.")
@click.option(
    "--fail-on",
    type=click.Choice(SEVERITIES[::-1]),
    help="Exit 1 on a change at this severity or above [default: medium].",
)
@click.option(
    "--time",
    "seconds",
    type=options.Seconds(0),
    metavar="SECONDS",
    help="Also fuzz for this long [default: 0].",
)
@options.seed
@options.home
@options.jobs
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Write what is new or changed as a run folder, for `urlrift report`.",
)
@options.deadline
def command(
    parsers: tuple[str, ...],
    baseline: Path | None,
    update: bool,
    fail_on: str | None,
    seconds: float | None,
    seed: int | None,
    home: str | None,
    jobs: int | None,
    out: Path | None,
    deadline: float | None,
    **chain: Any,
) -> int:
    """Fail if a parser's readings have changed since the baseline."""
    if update and out:
        raise UsageError("give --update or --out, not both")
    plan = plan_of(chain) if any(chain.values()) else None
    if plan and parsers:
        raise UsageError("give -p or a chain, not both")
    RunFolder.check_free(out)
    if seconds is None and not update:
        seconds = config.current().time
    budget = Budget(seconds) if seconds else None
    gate = run.Gate(baseline, parsers, fail_on, budget, seed, jobs, deadline, plan, home)
    with ProgressView() as view:
        result = run.update(gate, view) if update else run.check(gate, view)
    if not isinstance(result, run.Result):
        held = (
            f"{counted(len(result.findings), 'finding')}, {counted(len(result.readings), 'case')}"
        )
        click.echo(visible(f"Wrote {gate.file}: {held}, {panel_text(list(result.parsers))}"))
        return 0
    if out:
        output.write_folder(result, out)
    click.echo("\n".join(output.lines(result)))
    return VIOLATED if result.failures else INCONCLUSIVE if result.run.gaps else 0
