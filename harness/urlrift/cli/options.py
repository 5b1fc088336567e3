"""Options that several commands share."""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import click

from urlrift import config
from urlrift.engine.bench import Setup, setup_of
from urlrift.errors import UsageError
from urlrift.model import DEFAULT_DEADLINE, MAX_INPUT_LENGTH, SEVERITIES, Case
from urlrift.parsers.catalogue import resolve_panel
from urlrift.parsers.spec import ParserSpec
from urlrift.parsers.stand_ins import buildable_panel, configured_panel
from urlrift.text import visible


class Seconds(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        seconds = super().convert(value, param, ctx)
        if math.isnan(seconds):  # which no range excludes
            self.fail("nan is not a number of seconds.", param, ctx)
        return seconds


def _choose_python(context: click.Context, _: click.Parameter, python: str | None) -> None:
    if python is not None:
        context.with_resource(config.python_chosen(config.interpreter_at(python, Path())))


POSITIVE = Seconds(0, min_open=True)

python = click.option(
    "--python",
    metavar="PATH",
    expose_value=False,
    callback=_choose_python,
    help="The interpreter or environment in which your functions run [default: urlrift's].",
)
_parsers = click.option(
    "-p",
    "--parser",
    "parsers",
    multiple=True,
    metavar="PARSER",
    help="A parser to compare, or FILE:FUNCTION; repeat it. See `urlrift parsers`.",
)
deadline = click.option(
    "--deadline",
    type=POSITIVE,
    metavar="SECONDS",
    help=f"After this long on one input, a parser is hanging [default: {DEFAULT_DEADLINE:g}].",
)
jobs = click.option(
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help="Worker processes [default: every core].",
)
out = click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The run folder, new or empty [default: under urlrift-runs/].",
)
resume = click.option(
    "--resume", "resumes", is_flag=True, help="Continue the run in --out, if there is one."
)
cluster = click.option("--cluster", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
fail_on = click.option(
    "--fail-on", type=click.Choice(SEVERITIES[::-1]), help="Exit 1 at this severity or above."
)
raw = click.option("--raw", is_flag=True, help="Store and show inputs from files unmasked.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
base = click.option("--base", metavar="URL", help="The URL that relative inputs are joined to.")
seed = click.option("--seed", type=int, metavar="N", help="Fix the random choices.")


home = click.option(
    "--home", metavar="URL", help="An ordinary URL to search around [default: found by trying]."
)
Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*decorators: Decorator) -> Decorator:
    return lambda function: reduce(lambda inner, outer: outer(inner), decorators[::-1], function)


parsers = together(_parsers, python)


def budget(default: str) -> Decorator:
    return together(
        click.option(
            "--time",
            "seconds",
            type=POSITIVE,
            metavar="SECONDS",
            help=f"How long to search {default}.",
        ),
        click.option(
            "--runs", type=click.IntRange(1), metavar="N", help="Stop after N inputs instead."
        ),
        seed,
    )


def reading(function: Callable[..., Any]) -> Callable[..., Any]:
    """The fields of `ReadOptions`."""
    from urlrift.store.readers import FORMATS

    return together(
        click.option(
            "--format",
            type=click.Choice(FORMATS),
            metavar="NAME",
            help=f"Read files as one of: {', '.join(FORMATS)} [default: recognise each].",
        ),
        click.option("--column", metavar="NAME", help="The column or field that holds the URLs."),
        base,
    )(function)


def panel(names: Sequence[str]) -> list[ParserSpec]:
    """A verdict is about the panel as it is written, so it takes no stand-in."""
    context = click.get_current_context()

    def tell(notice: str) -> None:
        click.echo(visible(notice), err=True)

    if context.params.get("fail_on") or context.info_name == "compare":
        return resolve_panel(names)
    if names:
        return buildable_panel(names, tell)
    specs, notices = configured_panel()
    for notice in notices:
        tell(notice)
    return specs


def setup(names: Sequence[str], seconds: float | None = None) -> Setup:
    return setup_of(panel(names), seconds)


def typed_case(url: str, base_url: str | None = None) -> Case:
    case = Case(url, base_url)
    if case.length > MAX_INPUT_LENGTH:
        raise UsageError(f"the URL is over {MAX_INPUT_LENGTH:,} characters")
    return case
