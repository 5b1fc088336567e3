import json

import click

from urlrift.cli import options
from urlrift.engine.pool import LocalPool
from urlrift.engine.tasks import read_round_trip


@click.command()
@click.argument("url")
@options.base
@options.parsers
@click.option("--full", is_flag=True, help="On a wide panel, show every reading and every name.")
@options.as_json
@options.deadline
def command(
    url: str,
    base: str | None,
    parsers: tuple[str, ...],
    full: bool,
    as_json: bool,
    deadline: float | None,
) -> None:
    """Show how each parser reads one URL, and who is right."""
    case = options.typed_case(url, base)
    with LocalPool(options.setup(parsers, deadline)) as pool:
        # Imported and worked out here, while the worker is loading its parsers.
        from urlrift.compare.comparison import Comparer, Comparison
        from urlrift.compare.insight import inspect
        from urlrift.compare.opinions import by_name, not_compared
        from urlrift.compare.verdict import judge
        from urlrift.parsers.references import reference_readings
        from urlrift.triage.rulebook import component_clauses
        from urlrift.triage.wording import own_among

        insight = inspect(case)
        if not as_json:
            from urlrift.report import explanation
        [found] = pool.call(read_round_trip, [case])
        comparison = Comparison(Comparer(pool.parsers), case, found)
        disagreements = comparison.disagreements()
        verdict = judge(
            comparison,
            reference_readings(case),
            lambda other: pool.call(read_round_trip, [other])[0],
            disagreements[0].component if disagreements else "",
            own_among(comparison.comparer.names),
        )
    readings = by_name(comparison.comparer, found)
    clauses = component_clauses(disagreements[0].component) if disagreements else ()
    if not as_json:
        explanation.show(case, readings, disagreements, verdict, clauses, insight, full)
        return
    record = case.to_json() | {
        "readings": {name: reading.to_json() for name, reading in readings.items()},
        "follows": verdict.follows,
        "means_the_same": verdict.means_the_same,
        "not_compared": not_compared(readings),
        "disagreements": [one.to_json() for one in disagreements],
        "verdict": verdict.words,
        "clauses": clauses,
    }
    click.echo(json.dumps(record | insight._asdict()))
