import click

from urlrift.audit.policy import Policy
from urlrift.audit.run import DEFAULT_BUDGET, Audit
from urlrift.cli import options
from urlrift.cli.running import asks, budget
from urlrift.errors import UsageError
from urlrift.runs.ask import Request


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
) -> Request:
    """Search for an input that passes a URL check and yet leads elsewhere. Exits 1 if found."""
    if bool(validator) == bool(fetcher):
        raise UsageError("give either --validator or --fetcher")
    if fetcher and consumers:
        raise UsageError("--consumer goes with --validator: a fetcher is its own consumer")
    policy = Policy(allow, schemes, ports, path_prefix, deny_internal, base)
    limit = budget(seconds, runs, DEFAULT_BUDGET)
    audit = Audit(validator or fetcher or "", policy, consumers, limit, seed, deadline=deadline)
    return audit.fetcher_request() if fetcher else audit.request()
