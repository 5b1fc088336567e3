import math
import secrets
from pathlib import Path

import click

from urlrift.campaign.events import Listener
from urlrift.campaign.guided import Budget, Guided
from urlrift.campaign.loop import Source
from urlrift.campaign.scan import FileSource
from urlrift.cli import options
from urlrift.cli.running import run_campaign
from urlrift.errors import UsageError
from urlrift.store.run_folder import Run

DEFAULT_SECONDS = 30


@click.command()
@options.parsers
@click.option("--time", "seconds", type=options.POSITIVE, metavar="SECONDS", help="[default: 30]")
@click.option("--runs", type=click.IntRange(1), metavar="N", help="Stop after N inputs instead.")
@options.seed
@options.jobs
@click.option(
    "--corpus",
    "corpora",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, allow_dash=True),
    metavar="FILE",
    help="Also try these cases, and mutate them; repeat it.",
)
@options.out
@options.fail_on
@click.option("--log-all", is_flag=True, help="Log every disagreeing input.")
@options.raw
@options.deadline
def command(
    parsers: tuple[str, ...],
    seconds: float | None,
    runs: int | None,
    seed: int | None,
    jobs: int | None,
    corpora: tuple[str, ...],
    out: Path | None,
    fail_on: str | None,
    log_all: bool,
    raw: bool,
    deadline: float,
) -> int:
    """Search for inputs on which the parsers disagree."""
    if seconds and runs:
        raise UsageError("give --time or --runs, not both")
    budget = Budget(math.inf, runs) if runs else Budget(seconds or DEFAULT_SECONDS)
    chosen_seed = secrets.randbelow(10**6) if seed is None else seed
    run = Run("fuzz", chosen_seed, masked=bool(corpora) and not raw)

    def source(listen: Listener) -> Source:
        return Guided(chosen_seed, budget, log_all, FileSource(corpora, run, listen).batches())

    return run_campaign(run, options.setup(parsers, deadline), source, jobs, out, fail_on)
