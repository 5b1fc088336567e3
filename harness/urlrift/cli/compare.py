import json

import click

from urlrift.cli import options
from urlrift.compare.purpose import LOOSER_RULES, PURPOSES, equivalent, parser_answer
from urlrift.engine.pool import LocalPool
from urlrift.engine.tasks import read
from urlrift.errors import UsageError
from urlrift.text import listed, quoted, visible


@click.command()
@click.argument("urls", nargs=2)
@click.option("--for", "purpose", type=click.Choice(PURPOSES), required=True)
@click.option(
    "--ignore",
    multiple=True,
    type=click.Choice(list(LOOSER_RULES)),
    help="A looser rule for `--for crawl`; repeat it.",
)
@options.parsers
@options.as_json
def command(
    urls: tuple[str, str],
    purpose: str,
    ignore: tuple[str, ...],
    parsers: tuple[str, ...],
    as_json: bool,
) -> int:
    """Say whether two URLs are the same for a purpose. Exits 1 if they differ."""
    cases = [options.typed_case(url) for url in urls]
    try:
        result = equivalent(*urls, purpose, ignore)
    except ValueError as error:
        raise UsageError(str(error)) from None
    with LocalPool(options.setup(parsers)) as pool:
        (_, first), (_, second) = pool.call(read, cases)
        answers = {
            parser.name: parser_answer(a, b, purpose, ignore)
            for parser, a, b in zip(pool.parsers, first, second, strict=True)
        }
    if as_json:
        click.echo(json.dumps(result._asdict() | {"parsers": answers}))
        return int(not result)
    if result:
        click.echo(f"equal for {purpose}")
    else:
        values = " and ".join(map(quoted, result.values))
        click.echo(f"different for {purpose}: the {result.component} is {values}")
    if result.rules:
        click.echo(f"rules applied: {'; '.join(result.rules)}")
    opposite = "different" if result else "equal"
    for answer, words in ((not result, f"find them {opposite}"), (None, "not read both")):
        if names := [name for name, given in answers.items() if given is answer]:
            click.echo(f"warning: {visible(listed(names, 8))} would {words}", err=True)
    return int(not result)
