import json
from contextlib import closing

import click

from urlrift.cli import options
from urlrift.model import DEFAULT_DEADLINE
from urlrift.parsers import catalogue
from urlrift.parsers.spec import ParserSpec
from urlrift.text import visible


def _check(spec: ParserSpec) -> bool:
    from urlrift.agreement.conformance import checks
    from urlrift.parsers.child import ChildParser
    from urlrift.parsers.panel import Panel, unshaped

    # In a child even if it is Python, for the deadline and for its stderr.
    with closing(Panel([spec], DEFAULT_DEADLINE, quarantined=[0])) as panel:
        [parser] = panel.parsers
        click.echo(visible(f"{spec.name} {parser.info.version}"))
        results = list(checks(parser))
        for name, problem in results:
            click.echo(visible(f"  FAIL  {name}: {problem}" if problem else f"  ok    {name}"))
        if isinstance(child := unshaped(parser), ChildParser):
            for line in child.stderr().splitlines():
                click.echo(f"  stderr: {visible(line)}")
    return not any(problem for _, problem in results)


@click.command()
@options.as_json
@click.option(
    "--check", multiple=True, metavar="NAME", help="Run the conformance kit on a parser or a panel."
)
def command(as_json: bool, check: tuple[str, ...]) -> int:
    """List the parsers, and how to get those that are missing."""
    if check:
        passed = [_check(spec) for spec in catalogue.resolve_panel(check)]
        return int(not all(passed))
    from urlrift.parsers.inventory import entries

    found = entries()
    if as_json:
        click.echo(json.dumps([entry._asdict() for entry in found]))
        return 0
    width = max(len(entry.name) for entry in found) + 2
    for name, language, version, available, note in found:
        state = "  ".join(filter(None, (version if available else "MISSING", note)))
        click.echo(visible(f"{name:<{width}}{language or '':<12}{state}"))
    return 0
