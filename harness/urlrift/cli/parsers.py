import json
from contextlib import closing, suppress

import click

from urlrift.cli import options
from urlrift.errors import UsageError
from urlrift.parsers import built_in, catalogue, needs
from urlrift.parsers.spec import ParserSpec
from urlrift.text import visible

_KIT_DEADLINE = 30  # the kit is about the adapter, and a library may be slow on its long input


def _passes(name: str) -> bool:
    """One member of a panel that does not start is a failure, and the others are still checked."""
    try:
        return _check(catalogue.resolve(name))
    except UsageError as error:
        click.echo(f"{name}\n  FAIL  it starts: {visible(str(error))}")
        return False


def _check(spec: ParserSpec) -> bool:
    from urlrift.agreement.conformance import checks
    from urlrift.parsers.child import ChildParser
    from urlrift.parsers.panel import Panel, unshaped

    # In a child even if it is Python, for the deadline and for its stderr.
    with closing(Panel([spec], _KIT_DEADLINE, quarantined=[0])) as panel:
        [parser] = panel.parsers
        shape = "" if parser.info.shape == "parser" else f", a {parser.info.shape}"
        click.echo(visible(f"{spec.name} {parser.info.version}".rstrip() + shape))
        results = list(checks(parser))
        for name, problem in results:
            click.echo(visible(f"  FAIL  {name}: {problem}" if problem else f"  ok    {name}"))
        if isinstance(child := unshaped(parser), ChildParser):
            for line in child.stderr().splitlines():
                click.echo(f"  stderr: {visible(line)}")
    return not any(problem for _, problem in results)


def _shape(name: str) -> str | None:
    """Only running one of the user's own tells. None if it does not start."""
    from urlrift.engine.pool import LocalPool

    with suppress(UsageError), LocalPool(options.setup([name])) as pool:
        return pool.parsers[0].shape
    return None


@click.command()
@options.python
@options.as_json
@click.option(
    "--check", multiple=True, metavar="NAME", help="Test the adapter of this parser or panel."
)
@click.option(
    "--install-command", is_flag=True, help="Print only the command that installs what is missing."
)
@click.option(
    "-p", "--parser", "chosen", multiple=True, metavar="NAME", help="Only this parser or panel."
)
def command(
    as_json: bool, check: tuple[str, ...], install_command: bool, chosen: tuple[str, ...]
) -> int:
    """List the parsers, and how to get those that are missing."""
    if check:
        named = catalogue.resolve_panel(check, lambda _: False)
        members = dict.fromkeys(catalogue.expand(check)).keys() - {spec.name for spec in named}
        passed = [*map(_check, named), *map(_passes, sorted(members))]
        return int(not all(passed))
    from urlrift.parsers.inventory import entries
    from urlrift.report.inventory import lines

    found = entries(chosen)
    lacks = (built_in.lack(one.name) for one in found if one.shape and not one.available)
    installer = needs.install_command(lacks)
    if install_command:
        click.echo(installer, nl=bool(installer))
    elif as_json:
        shapes = [one.shape or (_shape(one.name) if one.available else None) for one in found]
        pairs = zip(found, shapes, strict=True)
        click.echo(json.dumps([entry._asdict() | {"shape": shape} for entry, shape in pairs]))
    else:
        click.echo("\n".join(lines(found, {} if chosen else built_in.PANELS, installer)))
    return 0
