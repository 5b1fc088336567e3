import json

import click

from urlrift.cli import options
from urlrift.compare.comparison import COMPONENT_NAMES, LEAD_ORDER, release_difference
from urlrift.gate import bisect
from urlrift.report.table import case_text, summary
from urlrift.text import listed, visible


@click.command()
@click.argument("name", metavar="LIBRARY")
@click.argument("url")
@options.base
@click.option("--from", "start", required=True, metavar="VERSION", help="The older release.")
@click.option("--to", "end", required=True, metavar="VERSION", help="The newer release.")
@options.as_json
@options.deadline
def command(
    name: str,
    url: str,
    base: str | None,
    start: str,
    end: str,
    as_json: bool,
    deadline: float | None,
) -> None:
    """Find the first release of a library that reads a URL differently."""
    case, library = options.typed_case(url, base), bisect.library(name)
    versions = library.between(start, end)
    last_same, first_changed, skipped, readings = bisect.search(
        versions, lambda version: bisect.read_with(library.release(version), case, deadline)
    )
    for version, why in skipped.items():
        click.echo(f"Skipped {version}: {visible(why)}", err=True)
    old, new = (last_same, first_changed) if first_changed else (versions[0], last_same)
    bits = release_difference(readings[old], readings[new])
    changed = [COMPONENT_NAMES[bit] for bit in LEAD_ORDER if bits & bit]
    if as_json:
        record = case.to_json() | {
            "library": library.name,
            "last_same": last_same,
            "first_changed": first_changed,
            "skipped": list(skipped),
            "components": changed,
            "readings": {version: readings[version].to_json() for version in (old, new)},
        }
        click.echo(json.dumps(record))
        return
    click.echo(case_text(case) + "\n")
    for version in (old, new):
        click.echo(f"  {version:<{max(len(old), len(new))}}  {summary(readings[version], changed)}")
    if not first_changed:
        click.echo(
            f"\n{library.name} {old} and {new} read it the same: there is nothing to bisect."
        )
        return
    click.echo(f"\nFirst changed in {library.name} {new}: {', '.join(changed)}.")
    if gap := versions[versions.index(old) + 1 : versions.index(new)]:
        click.echo(f"The change may be older: {listed(gap)} could not be tried.")
    elif skipped:
        click.echo(f"Skipped {listed(list(skipped))}, which does not affect the answer.")
    if release_difference(readings[new], readings[versions[-1]]):
        click.echo(f"It changes again by {versions[-1]}: bisect from {new} to find where.")
