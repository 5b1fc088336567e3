import click
from click.core import ParameterSource

from urlrift.audit.policy import Policy
from urlrift.audit.run import DEFAULT_BUDGET, Audit
from urlrift.cli import options, policy_options
from urlrift.cli.audit_entries import Flags, run_entries
from urlrift.cli.running import asks, budget
from urlrift.errors import UsageError
from urlrift.runs import resume
from urlrift.runs.ask import Request

_ENTRIES = "audit entries"


class _OneOrConfigured(click.Command):
    def invoke(self, ctx: click.Context) -> object:
        names, given = ctx.meta[_ENTRIES], ctx.params
        if given["validator"] is not None or given["fetcher"] is not None:
            if names:
                raise UsageError("--entry picks an [[audit]], so give no --validator or --fetcher")
            return super().invoke(ctx)
        for option in self.params:
            is_typed = ctx.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
            if is_typed and option.name in given and option.name not in Flags._fields:
                raise UsageError(
                    f"give either --validator or --fetcher with {option.opts[0]}; "
                    "for an [[audit]] table of urlrift.toml, set it in that table"
                )
        if given["resumes"] and given["out"] and resume.earlier_run(given["out"]) and not names:
            return super().invoke(ctx)  # one audit, whose folder recalls its options
        return run_entries(names, Flags(*(given[name] for name in Flags._fields)))


@click.command(cls=_OneOrConfigured)
@click.option(
    "--validator", metavar="SPEC", help="The check to audit [default: each configured [[audit]]]."
)
@click.option(
    "--entry",
    multiple=True,
    metavar="NAME",
    expose_value=False,
    callback=lambda ctx, _, names: ctx.meta.update({_ENTRIES: names}),
    help="Run only the [[audit]] of this name; repeat it.",
)
@click.option("--fetcher", metavar="FILE.py:FUNCTION", help="Audit a fetch function instead.")
@click.option(
    "--consumer",
    "consumers",
    multiple=True,
    metavar="PARSER",
    help="What reads an accepted URL; repeat it [default: by purpose].",
)
@policy_options.policy
@click.option("--baseline", metavar="FILE", help="Fail only on bypasses that this file lacks.")
@click.option("--update", is_flag=True, help="Write the bypasses found to --baseline.")
@options.python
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
