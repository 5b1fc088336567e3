from typing import Any

import click

from urlrift.agreement.question import ENGINES, Agreement
from urlrift.cli import options
from urlrift.cli.running import asks, budget, readings_option
from urlrift.engine.search import Budget
from urlrift.runs.ask import Request
from urlrift.store.readers import ReadOptions

DEFAULT_BUDGET = Budget(30)


@click.command()
@options.parsers
@options.budget("[default: 30]")
@click.option(
    "--corpus",
    "corpora",
    multiple=True,
    type=click.Path(exists=True, allow_dash=True),
    metavar="FILE",
    help="Also try the cases of this file or folder, and mutate them; repeat it.",
)
@options.reading
@click.option("--engine", type=click.Choice(ENGINES), default="guided", show_default=True)
@click.option("--log-all", is_flag=True, help="Log every disagreeing input.")
@readings_option
@options.raw
@options.deadline
@options.cluster
@options.fail_on
@asks
def command(
    parsers: tuple[str, ...],
    seconds: float | None,
    runs: int | None,
    seed: int | None,
    corpora: tuple[str, ...],
    engine: Any,
    log_all: bool,
    readings: bool | None,
    raw: bool,
    deadline: float | None,
    **reading: str | None,
) -> Request:
    """Search for inputs on which the parsers disagree."""
    if any(reading.values()) and not corpora:
        raise click.UsageError("--format, --column and --base say how to read --corpus")
    question = Agreement(engine)
    question.check_engine()
    request = Request(
        "fuzz", question, options.panel(parsers), budget(seconds, runs, DEFAULT_BUDGET), seed
    )
    return request._replace(
        keeps_readings=bool(readings),
        deadline=deadline,
        files=corpora,
        reading=ReadOptions(**reading),
        raw=raw,
        log_all=log_all,
    )
