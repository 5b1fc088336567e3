import click

from urlrift.audit.policy import Policy
from urlrift.audit.purposes import PURPOSES
from urlrift.audit.run import DEFAULT_BUDGET, Audit
from urlrift.cli import options
from urlrift.cli.running import asks, budget
from urlrift.errors import UsageError
from urlrift.runs.ask import Request


@click.command()
@click.option("--validator", metavar="SPEC", help="The check to audit.")
@click.option("--fetcher", metavar="FILE.py:FUNCTION", help="Audit a fetch function instead.")
@click.option(
    "--for",
    "purpose",
    type=click.Choice(PURPOSES),
    help="What the URL is used for. It sets the consumers, the inputs and the policy.",
)
@click.option(
    "--consumer",
    "consumers",
    multiple=True,
    metavar="PARSER",
    help="What reads an accepted URL; repeat it [default: by purpose].",
)
@click.option(
    "--allow",
    multiple=True,
    metavar="HOST",
    help="A host, *.HOST, or for oauth the exact URL; repeat it.",
)
@click.option(
    "--scheme",
    "schemes",
    multiple=True,
    metavar="NAME",
    help="[default: http, https; for a link, any that runs no script]",
)
@click.option(
    "--port",
    "ports",
    multiple=True,
    type=click.IntRange(1, 65535),
    metavar="N",
    help="[default: any]",
)
@click.option("--path-prefix", metavar="PATH", help="The folder that paths must stay in.")
@click.option("--deny-internal", is_flag=True, help="No host that is not globally reachable.")
@click.option(
    "--internal", multiple=True, metavar="RANGE|NAME", help="This is internal too; repeat it."
)
@click.option("--must-accept", metavar="FILE", help="URLs that have to keep working.")
@click.option("--baseline", metavar="FILE", help="Fail only on bypasses that this file lacks.")
@click.option("--update", is_flag=True, help="Write the bypasses found to --baseline.")
@options.base
@options.budget("[default: 10, or as long as the essential tricks take]")
@options.deadline
@options.cluster
@asks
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
    deadline: float | None,
    purpose: str | None,
    internal: tuple[str, ...],
    must_accept: str | None,
    baseline: str | None,
    update: bool,
) -> Request:
    """Search for an input that passes a URL check and yet leads elsewhere. Exits 1 if found."""
    if bool(validator) == bool(fetcher):
        raise UsageError("give either --validator or --fetcher")
    if fetcher and consumers:
        raise UsageError("--consumer goes with --validator: a fetcher is its own consumer")
    policy = Policy(allow, schemes, ports, path_prefix, deny_internal, base, purpose, internal)
    limit = budget(seconds, runs, DEFAULT_BUDGET)
    audit = Audit(validator or fetcher or "", policy, consumers, limit, seed, deadline=deadline)
    audit = audit._replace(must_accept=must_accept, baseline=baseline, update=update)
    return audit.fetcher_request() if fetcher else audit.request()
