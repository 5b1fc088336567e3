"""`--format conformance`: how each parser did on a corpus that gives the expected results."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from urlrift.compare.verdict import PASSING
from urlrift.engine.results import Results
from urlrift.errors import UsageError
from urlrift.model import Json
from urlrift.report import statistics
from urlrift.report.study import spreadsheet
from urlrift.store.run import Run
from urlrift.store.run_folder import SCORES, RunFolder

COLUMNS = """parser version lacks judged passed failed share exact equivalent partial abstained
no_expectation""".split()


def require_scores(run: Run) -> None:
    if not run.expected:
        raise UsageError(
            "no input of this run came with an expected result; "
            "scan a corpus that gives them, such as urltestdata.json of web-platform-tests"
        )


def has_each_result(run: Run) -> bool:
    """The first release stored only the totals."""
    return run.lines.get(SCORES, 0) == run.expected.cases


def rows(folder: RunFolder, run: Run) -> Iterator[Json]:
    kinds: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for record in folder.counted_records(run, SCORES):
        for name, result in record["results"].items():
            kinds[name][result] += 1
    for name in statistics.by_conformance(run) if run.expected else ():
        passed, judged = run.expected.passes.get(name, 0), run.expected.judged(name)
        lacks = run.lacking.get(name, ())
        yield {
            "parser": name,
            "version": run.parsers[name],
            "lacks": " ".join(lacks),
            "judged": judged,
            "passed": passed,
            "failed": judged - passed,
            "share": round(passed / judged, 6) if judged else None,
            "abstained": run.expected.cases - judged,
            "no_expectation": run.inputs - run.expected.cases,
        } | {kind: kinds[name][kind] if has_each_result(run) else None for kind in PASSING}


def export(results: Results) -> bytes:
    require_scores(results.run)
    table = ([row[column] for column in COLUMNS] for row in rows(results.folder, results.run))
    return spreadsheet.render([COLUMNS, *table])
