from pathlib import Path

import click

from urlrift import config
from urlrift.cli import options
from urlrift.cli.running import asks, budget
from urlrift.engine.search import Budget
from urlrift.laws.intended import checked
from urlrift.laws.question import Laws
from urlrift.laws.standards import STANDARDS
from urlrift.model import SHAPES
from urlrift.parsers.catalogue import resolve, with_shape
from urlrift.runs.ask import Request

DEFAULT_BUDGET = Budget(30, is_default=True)
standard_option = click.option(
    "--standard", type=click.Choice([*STANDARDS]), help="The standard that it claims to follow."
)


@click.command()
@click.argument("spec", metavar="SPEC")
@standard_option
@click.option(
    "--shape",
    type=click.Choice(SHAPES),
    help="What kind of function it is [default: told from what it returns].",
)
@click.option(
    "--export",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write the bugs as a pytest or node:test file.",
)
@options.python
@options.budget("[default: 30, or as long as the essential cases take]")
@options.deadline
@options.cluster
@asks
def command(
    spec: str,
    standard: str | None,
    shape: str | None,
    seconds: float | None,
    runs: int | None,
    seed: int | None,
    deadline: float | None,
) -> Request:
    """List the bugs of one function or library that handles URLs. Exits 1 if it has any.

    SPEC is FILE.py:FUNCTION, FILE.js:FUNCTION, or a name that `urlrift parsers` lists.
    """
    question = Laws(standard, checked(config.current().intended_by(spec)))
    limit = budget(seconds, runs, DEFAULT_BUDGET)
    return Request(
        "test", question, [with_shape(resolve(spec), shape)], limit, seed, None, deadline
    )
