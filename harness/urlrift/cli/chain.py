from pathlib import Path

import click

from urlrift.chain import targets
from urlrift.chain.plan import Plan
from urlrift.chain.question import AccessRule
from urlrift.chain.stack import APPS, PROXIES
from urlrift.cli import options
from urlrift.cli.running import asks, budget
from urlrift.engine.search import Budget
from urlrift.runs.ask import Request

DEFAULT_MUTANTS = 1000
servers = options.together(
    click.option(
        "--proxy",
        "proxies",
        multiple=True,
        metavar="NAME",
        help=f"{', '.join(PROXIES)}, or PROGRAM:FILE for your own rules; repeat it.",
    ),
    click.option(
        "--app",
        "apps",
        multiple=True,
        metavar="NAME",
        help=f"{', '.join(APPS)}, or MODULE:APP or FILE.py:APP for your own; repeat it.",
    ),
    click.option("--deny", metavar="PATH", help="A path that the proxy refuses and the app has."),
    click.option("--exact", is_flag=True, help="Deny that path alone, not what is under it."),
)


def plan_of(proxies: tuple[str, ...], apps: tuple[str, ...], deny: str | None, exact: bool) -> Plan:
    unique = tuple(dict.fromkeys(proxies)), tuple(dict.fromkeys(apps))
    return Plan(*unique, deny, exact, str(Path.cwd()))


@click.command()
@servers
@click.option("--limits", is_flag=True, help="Also find the longest target that each hop takes.")
@options.budget(f"[default: as long as the sweep and {DEFAULT_MUTANTS:,} more targets take]")
@asks
def command(
    proxies: tuple[str, ...],
    apps: tuple[str, ...],
    deny: str | None,
    exact: bool,
    limits: bool,
    seconds: float | None,
    runs: int | None,
    seed: int | None,
) -> Request:
    """Send targets through a real proxy and app on 127.0.0.1. Exits 1 on a bypass."""
    limit = budget(seconds, runs, Budget(runs=len(targets.sweep(deny)) + DEFAULT_MUTANTS))
    question = AccessRule(plan_of(proxies, apps, deny, exact), limits)
    return Request("chain", question, budget=limit, seed=seed)
