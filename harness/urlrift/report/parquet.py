"""Tidy Parquet tables of a run folder. docs/tables.md lists their columns."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from urlrift.errors import UsageError
from urlrift.model import URL_COMPONENTS, Case, Json
from urlrift.store.run_folder import RunFolder

_ROWS_AT_ONCE = 20_000
# Parquet strings are UTF-8, which has no lone surrogates.
_NEEDS_ESCAPE = re.compile(r"[\ud800-\udfff]|\\(?=u\{)")
_CASE = "input base build_component build_value"
# Columns are strings, unless marked # for an integer or * for a list of strings.
_TABLES = {
    "findings": f"id severity component kind class cause verdict {_CASE} #count #rank",
    "readings": f"finding parser outcome {' '.join(URL_COMPONENTS)} href error *follows",
    "behaviours": f"finding parser component effect severity *follows {_CASE}",
    "disagreements": f"{_CASE} source file #line severity *components *findings",
    "pairs": "component parser other #differing #inputs",
}


def _escaped(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_escaped(item) for item in value]
    if isinstance(value, str):
        return _NEEDS_ESCAPE.sub(lambda match: f"\\u{{{ord(match[0]):X}}}", value)
    return value


def _case_columns(case: Case) -> Json:
    component, value = case.build or (None, None)
    return {
        "input": case.input,
        "base": case.base,
        "build_component": component,
        "build_value": value,
    }


def _disagreements(folder: RunFolder) -> Iterator[Json]:
    for record in folder.records("disagreements.jsonl"):
        file, _, line = (record.get("source") or "").rpartition(":")
        place = {"file": file, "line": int(line)} if line.isdigit() else {}
        yield record | _case_columns(Case.from_json(record)) | place


def _rows(folder: RunFolder) -> dict[str, Iterable[Json]]:
    run, findings = folder.run(), folder.findings()
    return {
        "findings": (
            finding.to_json() | _case_columns(finding.case) | {"rank": rank}
            for rank, finding in enumerate(findings, 1)
        ),
        "readings": (
            reading._asdict()
            | {"finding": f.id, "parser": name, "follows": f.follows.get(name, ())}
            for f in findings
            for name, reading in f.readings.items()
        ),
        "behaviours": (
            one._asdict() | _case_columns(one.case) | {"finding": finding.id}
            for finding in findings
            for one in finding.behaviours
        ),
        "disagreements": _disagreements(folder),
        "pairs": (
            {"component": component, "parser": a, "other": b, "differing": n}
            | {"inputs": run.read_by_both(a, b)}
            for component, by_parser in run.differing.items()
            for a, by_other in by_parser.items()
            for b, n in by_other.items()
        ),
    }


def write_tables(folder: RunFolder, target: Path) -> list[Path]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise UsageError("Parquet needs the extra `parquet`: pip install pyarrow") from None
    tables = _rows(folder)
    types = {"#": pyarrow.int64(), "*": pyarrow.list_(pyarrow.string())}
    if any(path.is_symlink() for path in (folder.path / "tables", *target.glob("*.parquet"))):
        raise UsageError(f"{target} or a table in it is a link, and would be written through")
    target.mkdir(parents=True, exist_ok=True)
    for name, columns in _TABLES.items():
        fields = [(c.lstrip("#*"), types.get(c[0], pyarrow.string())) for c in columns.split()]
        schema, rows = pyarrow.schema(fields), iter(tables[name])
        with pyarrow.parquet.ParquetWriter(target / f"{name}.parquet", schema) as writer:
            while chunk := list(islice(rows, _ROWS_AT_ONCE)):
                data = {
                    column: [_escaped(row.get(column)) for row in chunk] for column, _ in fields
                }
                writer.write_table(pyarrow.table(data, schema))
    return [target / f"{name}.parquet" for name in _TABLES]
