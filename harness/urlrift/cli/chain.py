import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from urlrift.campaign.engine import Budget
from urlrift.chain.plan import Plan
from urlrift.chain.run import DEFAULT_MUTANTS, run_chain
from urlrift.chain.stack import APPS, PROXIES
from urlrift.cli import options
from urlrift.errors import UsageError
from urlrift.report import chain, terminal
from urlrift.report.progress import ProgressView
from urlrift.text import visible

_SERVERS = (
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


def servers(function: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_SERVERS):
        function = option(function)
    return function


def plan_of(proxies: tuple[str, ...], apps: tuple[str, ...], deny: str | None, exact: bool) -> Plan:
    unique = tuple(dict.fromkeys(proxies)), tuple(dict.fromkeys(apps))
    return Plan(*unique, deny, exact, str(Path.cwd()))


def _show(table: chain.Table) -> None:
    rows = [[visible(cell) for cell in row] for row in table]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
    click.echo()


@click.command()
@servers
@click.option("--limits", is_flag=True, help="Also find the longest target that each hop takes.")
@click.option("--time", "seconds", type=options.POSITIVE, metavar="SECONDS", help="Stop by time.")
@click.option(
    "--runs",
    type=click.IntRange(1),
    metavar="N",
    help=f"Stop after N targets [default: the sweep and {DEFAULT_MUTANTS:,} more].",
)
@options.seed
@options.out
def command(
    proxies: tuple[str, ...],
    apps: tuple[str, ...],
    deny: str | None,
    exact: bool,
    limits: bool,
    seconds: float | None,
    runs: int | None,
    seed: int | None,
    out: Path | None,
) -> int:
    """Send targets through a real proxy and app on 127.0.0.1. Exits 1 on a bypass."""
    if seconds and runs:
        raise UsageError("give --time or --runs, not both")
    budget = Budget(seconds or math.inf, runs or math.inf) if seconds or runs else None
    with ProgressView() as view:
        folder = run_chain(plan_of(proxies, apps, deny, exact), budget, seed, limits, out, view)
    run, findings = folder.run(), folder.findings()
    if limits:
        _show(chain.limits(run))
    terminal.show_run(run, findings, folder.path)
    if any(finding.kind == "bypass" for finding in findings):
        return 1
    return 0 if run.complete else 130
