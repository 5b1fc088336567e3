import json
from collections.abc import Iterable

import click

from urlrift.cli import options
from urlrift.compare.comparison import release_difference
from urlrift.errors import UsageError
from urlrift.gate import bisect
from urlrift.model import Reading
from urlrift.report.table import case_text, summary
from urlrift.text import listed, visible


def _in_words(components: Iterable[str]) -> str:
    return ", ".join("whether it is accepted" if one == "accept" else one for one in components)


def _show_history(name: str, versions: list[str], readings: dict[str, Reading]) -> None:
    """A line for each stretch of releases that read alike, and then each change."""
    changes, read = bisect.changes(versions, readings), list(readings)
    firsts = [read[0], *(one.version for one in changes)]
    lasts = [*(one.last_same for one in changes), read[-1]]
    stretches = [a if a == b else f"{a} to {b}" for a, b in zip(firsts, lasts, strict=True)]
    components = [component for one in changes for component in one.components]
    for first, stretch in zip(firsts, stretches, strict=True):
        reading = summary(readings[first], components)
        click.echo(f"  {stretch:<{max(map(len, stretches))}}  {reading}")
    click.echo()
    for _, version, changed, untried, back_to in changes:
        undone = f" It is back to the reading of {back_to}." if back_to else ""
        doubt = f" It may be older: {listed(untried)} could not be tried." if untried else ""
        click.echo(f"Changed in {name} {version}: {_in_words(changed)}.{undone}{doubt}")
    if not changes:
        click.echo(f"All {len(read)} releases of {name} that were tried read it the same.")
    if skipped := [version for version in versions if version not in readings]:
        click.echo(f"Nothing is known of {listed(skipped, 8)}, which could not be tried.")


@click.command()
@click.argument("name", metavar="LIBRARY|SPEC")
@click.argument("url")
@options.python
@options.base
@click.option(
    "--from", "start", metavar="VERSION", help="The older release [with --all: the first]."
)
@click.option("--to", "end", metavar="VERSION", help="The newer release [with --all: the newest].")
@click.option("--package", metavar="NAME", help="The package whose releases a SPEC runs against.")
@click.option("--all", "every", is_flag=True, help="Try every release, and list each change.")
@options.as_json
@options.deadline
def command(
    name: str,
    url: str,
    base: str | None,
    start: str | None,
    end: str | None,
    package: str | None,
    every: bool,
    as_json: bool,
    deadline: float | None,
) -> None:
    """Find the first release of a library that reads a URL differently."""
    if not every and None in (start, end):
        raise UsageError("give --from and --to, or --all to try every release")
    case, library = options.typed_case(url, base), bisect.library(name, package)
    versions = library.between(start, end)
    last_same, first_changed, skipped, readings = (bisect.survey if every else bisect.search)(
        versions, lambda version: bisect.read_with(library.release(version), case, deadline)
    )
    for version, why in skipped.items():
        click.echo(f"Skipped {version}: {visible(why)}", err=True)
    old, new = (last_same, first_changed) if first_changed else (next(iter(readings)), last_same)
    changed = bisect.changed_components(readings[old], readings[new])
    if as_json:
        record = case.to_json() | {
            "library": library.name,
            "last_same": last_same,
            "first_changed": first_changed,
            "skipped": list(skipped),
            "components": changed,
            "readings": {version: readings[version].to_json() for version in (old, new)},
        }
        if every:
            record["readings"] = {version: one.to_json() for version, one in readings.items()}
            record["changes"] = [one._asdict() for one in bisect.changes(versions, readings)]
        click.echo(json.dumps(record))
        return
    click.echo(case_text(case) + "\n")
    if every:
        _show_history(library.name, versions, readings)
        return
    for version in (old, new):
        click.echo(f"  {version:<{max(len(old), len(new))}}  {summary(readings[version], changed)}")
    if not first_changed:
        ending = "there is nothing to bisect; --all finds a change that was undone"
        click.echo(f"\n{library.name} {old} and {new} read it the same: {ending}.")
        return
    click.echo(f"\nFirst changed in {library.name} {new}: {_in_words(changed)}.")
    if gap := versions[versions.index(old) + 1 : versions.index(new)]:
        click.echo(f"The change may be older: {listed(gap)} could not be tried.")
    elif skipped:
        click.echo(f"Skipped {listed(list(skipped))}, which does not affect the answer.")
    if release_difference(readings[new], readings[versions[-1]]):
        click.echo(f"It changes again by {versions[-1]}: bisect from {new} to find where.")
