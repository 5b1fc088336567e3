"""`--format csv`: a row for each finding and a column for each parser."""

from urlrift.engine.results import Results
from urlrift.model import Finding
from urlrift.report.study import conduct, spreadsheet

_COLUMNS = (
    *"finding severity standing component kind class title inputs operation".split(),
    *spreadsheet.CASE_COLUMNS,
)


def _row(finding: Finding, parsers: list[str]) -> list[object]:
    return [
        finding.id,
        finding.severity,
        finding.judgement and finding.judgement.standing,
        finding.component,
        finding.kind,
        finding.category,
        finding.title,
        finding.count or None,  # a narrowed run has no counts
        spreadsheet.operation(finding.case),
        *spreadsheet.case_columns(finding.case).values(),
        *map(str, conduct.by_parser(finding, parsers).values()),
    ]


def export(results: Results) -> bytes:
    parsers = list(results.run.parsers)
    rows = (_row(finding, parsers) for finding in results.findings)
    return spreadsheet.render([spreadsheet.with_parsers(_COLUMNS, parsers), *rows])
