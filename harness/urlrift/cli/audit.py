import math
from pathlib import Path

import click

from urlrift.audit.policy import Policy, is_reachable
from urlrift.audit.run import DEFAULT_SECONDS, Audit, audit_validator
from urlrift.campaign.engine import Budget
from urlrift.campaign.pool import all_cores
from urlrift.cli import options
from urlrift.errors import UsageError
from urlrift.reference import whatwg
from urlrift.report import terminal
from urlrift.report.progress import ProgressView


def _check(policy: Policy) -> None:
    for name in policy.allow:
        if not is_reachable(name.removeprefix("*.")):
            raise UsageError(f"--allow takes a host or *.HOST, with no scheme or port: not {name}")
    if policy.path_prefix is not None and not policy.path_prefix.startswith("/"):
        raise UsageError("--path-prefix must start with a slash")
    try:
        if policy.base is None or (
            whatwg.parse(policy.base).host and Policy(base=policy.base).hosts
        ):
            return
    except (whatwg.Failure, ValueError):
        pass
    raise UsageError("--base must be an absolute URL with a host")


@click.command()
@click.option("--validator", metavar="FILE.py:FUNCTION|PARSER", help="The check to audit.")
@click.option("--fetcher", metavar="FILE.py:FUNCTION", help="Audit a fetch function instead.")
@click.option(
    "--consumer",
    "consumers",
    multiple=True,
    metavar="PARSER",
    help="What reads an accepted URL; repeat it [default: ref-whatwg and the installed clients].",
)
@click.option("--allow", multiple=True, metavar="HOST", help="A host, or *.HOST; repeat it.")
@click.option("--scheme", "schemes", multiple=True, metavar="NAME", help="[default: http, https]")
@click.option(
    "--port",
    "ports",
    multiple=True,
    type=click.IntRange(1, 65535),
    metavar="N",
    help="[default: any]",
)
@click.option("--path-prefix", metavar="PATH", help="The folder that paths must stay in.")
@click.option("--deny-internal", is_flag=True, help="No loopback, private or link-local host.")
@options.base
@click.option("--time", "seconds", type=options.POSITIVE, metavar="SECONDS", help="[default: 10]")
@click.option("--runs", type=click.IntRange(1), metavar="N", help="Stop after N inputs instead.")
@options.seed
@options.jobs
@options.out
@options.deadline
def command(
    validator: str | None,
    fetcher: str | None,
    consumers: tuple[str, ...],
    allow: tuple[str, ...],
    schemes: tuple[str, ...],
    ports: tuple[int, ...],
    path_prefix: str | None,
    deny_internal: bool,
    base: str | None,
    seconds: float | None,
    runs: int | None,
    seed: int | None,
    jobs: int | None,
    out: Path | None,
    deadline: float,
) -> int:
    """Search for an input that passes a URL check and yet leads elsewhere. Exits 1 if found."""
    if seconds and runs:
        raise UsageError("give --time or --runs, not both")
    if not (allow or schemes or ports or path_prefix or deny_internal or base):
        raise UsageError(
            "say what the check should enforce: "
            "--allow, --deny-internal, --base, --scheme, --port or --path-prefix"
        )
    schemes = tuple(scheme.lower().rstrip(":/") for scheme in schemes) or Policy.schemes
    policy = Policy(allow, schemes, ports, path_prefix, deny_internal, base)
    _check(policy)
    if fetcher and not validator:
        from urlrift.audit.fetcher import audit_fetcher

        folder = audit_fetcher(fetcher, policy, out)
    elif validator and not fetcher:
        budget = Budget(math.inf, runs) if runs else Budget(seconds or DEFAULT_SECONDS)
        audit = Audit(
            validator, policy, consumers, budget, seed, jobs or all_cores(), out, deadline
        )
        with ProgressView() as view:
            folder = audit_validator(audit, view)
    else:
        raise UsageError("give either --validator or --fetcher")
    run, findings = folder.run(), folder.findings()
    terminal.show_run(run, findings, folder.path)
    return 1 if findings else 0 if run.complete else 130
