import json

import click

from urlrift.cli import options
from urlrift.compare.comparison import COMPONENT_NAMES, LEAD_ORDER, release_difference
from urlrift.gate import bisect
from urlrift.model import Reading
from urlrift.report.table import case_text, summary
from urlrift.text import listed, visible


def _changed(old: Reading, new: Reading) -> list[str]:
    bits = release_difference(old, new)
    return [COMPONENT_NAMES[bit] for bit in LEAD_ORDER if bits & bit]


def _show_every_change(name: str, versions: list[str], readings: dict[str, Reading]) -> None:
    changes = {
        (old, new): _changed(readings[old], readings[new]) for old, new in bisect.changes(readings)
    }
    shown = [versions[0], *(new for _, new in changes)]
    components = [one for changed in changes.values() for one in changed]
    for version in shown:
        click.echo(f"  {version:<{max(map(len, shown))}}  {summary(readings[version], components)}")
    click.echo()
    for (old, new), changed in changes.items():
        gap = versions[versions.index(old) + 1 : versions.index(new)]
        doubt = f" It may be older: {listed(gap)} could not be tried." if gap else ""
        click.echo(f"Changed in {name} {new}: {', '.join(changed)}.{doubt}")


@click.command()
@click.argument("name", metavar="LIBRARY|SPEC")
@click.argument("url")
@options.python
@options.base
@click.option("--from", "start", required=True, metavar="VERSION", help="The older release.")
@click.option("--to", "end", required=True, metavar="VERSION", help="The newer release.")
@click.option("--package", metavar="NAME", help="The package whose releases a SPEC runs against.")
@click.option("--all", "every", is_flag=True, help="Try every release, and list each change.")
@options.as_json
@options.deadline
def command(
    name: str,
    url: str,
    base: str | None,
    start: str,
    end: str,
    package: str | None,
    every: bool,
    as_json: bool,
    deadline: float | None,
) -> None:
    """Find the first release of a library that reads a URL differently."""
    case, library = options.typed_case(url, base), bisect.library(name, package)
    versions = library.between(start, end)
    last_same, first_changed, skipped, readings = (bisect.survey if every else bisect.search)(
        versions, lambda version: bisect.read_with(library.release(version), case, deadline)
    )
    for version, why in skipped.items():
        click.echo(f"Skipped {version}: {visible(why)}", err=True)
    old, new = (last_same, first_changed) if first_changed else (versions[0], last_same)
    changed = _changed(readings[old], readings[new])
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
            record["changes"] = [
                {"last_same": a, "version": b, "components": _changed(readings[a], readings[b])}
                for a, b in bisect.changes(readings)
            ]
        click.echo(json.dumps(record))
        return
    click.echo(case_text(case) + "\n")
    if every and first_changed:
        _show_every_change(library.name, versions, readings)
        return
    for version in (old, new):
        click.echo(f"  {version:<{max(len(old), len(new))}}  {summary(readings[version], changed)}")
    if not first_changed:
        ending = "so did every release tried between" if every else "there is nothing to bisect"
        click.echo(f"\n{library.name} {old} and {new} read it the same: {ending}.")
        return
    click.echo(f"\nFirst changed in {library.name} {new}: {', '.join(changed)}.")
    if gap := versions[versions.index(old) + 1 : versions.index(new)]:
        click.echo(f"The change may be older: {listed(gap)} could not be tried.")
    elif skipped:
        click.echo(f"Skipped {listed(list(skipped))}, which does not affect the answer.")
    if release_difference(readings[new], readings[versions[-1]]):
        click.echo(f"It changes again by {versions[-1]}: bisect from {new} to find where.")
