import click

from urlrift.cli import options
from urlrift.cli.running import asks, budget
from urlrift.engine.search import Budget
from urlrift.parsers.catalogue import resolve_panel
from urlrift.questions import own_question
from urlrift.runs.ask import Request

DEFAULT_BUDGET = Budget(10, is_default=True)


@click.command()
@click.argument("question", metavar="FILE.py:CLASS")
@options.parsers
@options.budget("[default: 10]")
@options.deadline
@options.cluster
@asks
def command(
    question: str,
    parsers: tuple[str, ...],
    seconds: float | None,
    runs: int | None,
    seed: int | None,
    deadline: float | None,
) -> Request:
    """Search for inputs that break a property of your own. Exits 1 if found."""
    asked, named = own_question(question, {}), resolve_panel(parsers)
    return Request("ask", asked, named, budget(seconds, runs, DEFAULT_BUDGET), seed, None, deadline)
