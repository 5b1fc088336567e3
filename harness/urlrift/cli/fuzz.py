import math
import secrets
from importlib import import_module

import click

from urlrift.campaign.engine import Budget, Engine, Search
from urlrift.campaign.events import Listener
from urlrift.campaign.pool import LocalPool
from urlrift.campaign.resume import Inputs
from urlrift.campaign.scan import FileSource
from urlrift.campaign.tasks import harvest
from urlrift.cli import options
from urlrift.cli.running import Launch, campaign, run_campaign
from urlrift.errors import UsageError
from urlrift.store.run_folder import Run

DEFAULT_SECONDS = 30
ENGINES = {"guided": "guided", "hypothesis": "hypothesis_engine", "atheris": "atheris_engine"}


@click.command()
@options.parsers
@click.option("--time", "seconds", type=options.POSITIVE, metavar="SECONDS", help="[default: 30]")
@click.option("--runs", type=click.IntRange(1), metavar="N", help="Stop after N inputs instead.")
@options.seed
@click.option(
    "--corpus",
    "corpora",
    multiple=True,
    type=click.Path(exists=True, allow_dash=True),
    metavar="FILE",
    help="Also try the cases of this file or folder, and mutate them; repeat it.",
)
@click.option("--engine", type=click.Choice(list(ENGINES)), default="guided", show_default=True)
@click.option("--log-all", is_flag=True, help="Log every disagreeing input.")
@options.raw
@options.deadline
@campaign
def command(
    launch: Launch,
    parsers: tuple[str, ...],
    seconds: float | None,
    runs: int | None,
    seed: int | None,
    corpora: tuple[str, ...],
    engine: str,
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

    engine_class: type[Engine] = getattr(
        import_module(f"urlrift.campaign.{ENGINES[engine]}"), f"{engine.title()}Engine"
    )
    engine_class.check()
    run.settings["engine"] = engine
    setup = options.setup(parsers, deadline)

    def source(pool: LocalPool, listen: Listener) -> Engine:
        given = FileSource(corpora, run, listen).batches()
        words = pool.call(harvest, None)
        return engine_class(Search(chosen_seed, budget, log_all, given, setup, words))

    return run_campaign(run, setup, source, Inputs(corpora), launch)
