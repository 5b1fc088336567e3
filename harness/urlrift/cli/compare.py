import json

import click

from urlrift.cli import options
from urlrift.compare.comparison import Comparer
from urlrift.compare.opinions import by_name
from urlrift.compare.purpose import LOOSER_RULES, PURPOSES, equivalent, parser_answer, unread_for
from urlrift.compare.roster import named
from urlrift.engine.pool import LocalPool
from urlrift.engine.tasks import read
from urlrift.errors import UsageError
from urlrift.model import Reading
from urlrift.text import quoted, visible
from urlrift.triage.wording import own_among

_MOST_NAMED = 8


def _obstacle(a: Reading, b: Reading, purpose: str) -> str:
    if a.outcome == b.outcome == "ok":
        return f"give no {' or '.join(unread_for(a, b, purpose))}"
    return "abstain" if "abstain" in (a.outcome, b.outcome) else "not read both"


def _warn(label: str, names: list[str], words: str) -> None:
    is_many = len(names) > _MOST_NAMED
    who = named(names, own_among(names)) if is_many else named(names, most=_MOST_NAMED)
    click.echo(visible(f"warning: {label}{who} {words}{' (--json names all)' * is_many}"), err=True)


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
        found = pool.call(read, cases)
        first, second = (by_name(Comparer(pool.parsers), readings) for _, readings in found)
    answers = {name: parser_answer(first[name], second[name], purpose, ignore) for name in first}
    not_compared = {
        name: f"would {_obstacle(first[name], second[name], purpose)}"
        for name, answer in answers.items()
        if answer is None
    }
    if as_json:
        click.echo(
            json.dumps(result._asdict() | {"parsers": answers, "not_compared": not_compared})
        )
        return int(not result)
    if result:
        click.echo(f"equal for {purpose}")
    else:
        values = " and ".join(map(quoted, result.values))
        click.echo(f"different for {purpose}: the {result.component} is {values}")
    if result.rules:
        click.echo(f"rules applied: {'; '.join(result.rules)}")
    opposite = "different" if result else "equal"
    if names := [name for name, given in answers.items() if given is (not result)]:
        _warn("", names, f"would find them {opposite}")
    for reason in dict.fromkeys(not_compared.values()):
        names = [name for name in not_compared if not_compared[name] == reason]
        _warn("not compared: ", names, reason)
    return int(not result)
