from pathlib import Path
from typing import Any

import click

from urlrift.chain.plan import Plan
from urlrift.chain.question import AccessRule
from urlrift.chain.stack import APPS, PROXIES, headers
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
        help=f"{', '.join(PROXIES)}, or PROGRAM:FILE for your own file; "
        "'A>B' for two in a row; repeat it.",
    ),
    click.option(
        "--app",
        "apps",
        multiple=True,
        metavar="NAME",
        help=f"{', '.join(APPS)}, or MODULE:APP or FILE.py:APP for your own; repeat it.",
    ),
    click.option(
        "--deny",
        multiple=True,
        metavar="PUBLIC[=APP_PATH]",
        help="A path that the proxy refuses, and the app's own path for it; repeat it.",
    ),
    click.option(
        "--exact", is_flag=True, help="Protect those paths alone, not what is under them."
    ),
    click.option(
        "--private",
        multiple=True,
        metavar="PATH",
        help="A path whose answer no cache may give to a request without credentials; repeat it.",
    ),
    click.option(
        "--method",
        metavar="METHOD",
        help="The HTTP method [default: GET]. Your handlers really run, so use a throwaway app.",
    ),
    click.option(
        "--header",
        "sent_headers",
        multiple=True,
        metavar="'NAME: VALUE'",
        # Before anything can record the option, as a run does for --resume.
        callback=lambda context, option, given: headers.stored(given),
        help="Send it with every request; repeat it. A secret value is never stored.",
    ),
    click.option(
        "--upstream",
        "upstreams",
        multiple=True,
        metavar="ADDRESS",
        help="Another upstream of your file that is the same app; repeat it.",
    ),
)


def plan_of(given: dict[str, Any]) -> Plan:
    """From the options of `servers`."""

    def unique(name: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(given[name] or ()))

    deny = unique("deny")
    return Plan(
        unique("proxies"),
        unique("apps"),
        deny[0] if len(deny) == 1 else deny or None,
        given["exact"],
        str(Path.cwd()),
        unique("private"),
        (given["method"] or "GET").upper(),
        unique("sent_headers"),
        unique("upstreams"),
    )


@click.command()
@servers
@click.option("--limits", is_flag=True, help="Also find the longest target that each hop takes.")
@options.budget(f"[default: as long as the sweep and {DEFAULT_MUTANTS:,} more targets take]")
@asks
def command(
    limits: bool, seconds: float | None, runs: int | None, seed: int | None, **given: Any
) -> Request:
    """Search for requests that get past a proxy's rules, on 127.0.0.1. Exits 1 if found."""
    limit = budget(seconds, runs, Budget(runs=DEFAULT_MUTANTS, follows_sweep=True))
    question = AccessRule(plan_of(given), limits)
    return Request("chain", question, budget=limit, seed=seed)
