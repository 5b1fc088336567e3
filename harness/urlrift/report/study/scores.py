"""`--format scores`: each parser's result on each case that has an expected one."""

from collections.abc import Iterator
from itertools import chain

from urlrift.engine.results import Results
from urlrift.errors import UsageError
from urlrift.model import Case
from urlrift.report import statistics
from urlrift.report.study import conformance, spreadsheet
from urlrift.store.run_folder import SCORES

_COLUMNS = ("source", "operation", *spreadsheet.CASE_COLUMNS, "expected")


def export(results: Results) -> bytes:
    folder, run, _, _ = results
    conformance.require_scores(run)
    if not conformance.has_each_result(run):
        raise UsageError("an earlier urlrift stored only the totals of this run; scan it again")
    names = statistics.by_conformance(run)

    def rows() -> Iterator[list[object]]:
        for record in folder.counted_records(run, SCORES):
            case = Case.from_json(record)
            yield [
                record.get("source"),
                spreadsheet.operation(case),
                *spreadsheet.case_columns(case).values(),
                record["expected"],
                *(record["results"].get(name, "abstain") for name in names),
            ]

    return spreadsheet.render(chain([spreadsheet.with_parsers(_COLUMNS, names)], rows()))
