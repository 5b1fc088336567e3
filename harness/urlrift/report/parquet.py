"""Tidy Parquet tables of a run folder. docs/tables.md lists their columns."""

import json
import re
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from urlrift.compare.verdict import PASSING
from urlrift.errors import UsageError
from urlrift.model import URL_COMPONENTS, Case, Json
from urlrift.report.study import conformance
from urlrift.report.study.spreadsheet import CASE_COLUMNS, case_columns, escape
from urlrift.store.run import Run
from urlrift.store.run_folder import LOG, READINGS, SCORES, RunFolder

_ROWS_AT_ONCE, _CHARACTERS_AT_ONCE = 50_000, 16_000_000
# Parquet strings are UTF-8, which has no lone surrogates.
_NEEDS_ESCAPE = re.compile(r"[\ud800-\udfff]|\\(?=u\{)")
_CASE, _COMPONENTS = " ".join(CASE_COLUMNS), " ".join(URL_COMPONENTS)
# Columns are strings, unless marked # for an integer, % for a fraction, ? for a truth value or *
# for a list of strings. Under +, a record holds a list, and becomes one row for each item.
_TABLES = {
    "findings": f"id severity component kind class cause verdict {_CASE} #count #rank",
    "readings": f"finding parser outcome {_COMPONENTS} href error *follows",
    "behaviours": f"finding parser component effect severity *follows {_CASE}",
    "disagreements": f"{_CASE} source file #line severity *components *findings",
    "pairs": "component parser other #differing #inputs",
    "conformance": "parser version lacks #judged #passed #failed %share #exact #equivalent "
    "#partial #abstained #no_expectation",
    "scores": f"#number +parser result ?passed expected {_CASE} source",
    "inputs": f"#number {_CASE} source ?masked severity *findings",
    "every_reading": f"#number +parser outcome {_COMPONENTS} params href error *refused *lacks "
    "built reread",
}
_MARKS = "#%?*+"


def require() -> None:
    if not find_spec("pyarrow"):
        raise UsageError("Parquet needs the extra `parquet`: pip install pyarrow")


def _escaped(value: Any) -> Any:
    if isinstance(value, str):
        return _NEEDS_ESCAPE.sub(lambda match: escape(match[0]), value)
    if isinstance(value, list | tuple):
        return [_escaped(item) for item in value]
    return value


def _with_case(record: Json) -> Json:
    return record | case_columns(Case.from_json(record))


def _disagreements(folder: RunFolder) -> Iterator[Json]:
    for record in folder.records(LOG):
        file, _, line = (record.get("source") or "").rpartition(":")
        place = {"file": file, "line": int(line)} if line.isdigit() else {}
        yield _with_case(record) | place


def _numbered(folder: RunFolder, run: Run, name: str) -> Iterator[Json]:
    for number, record in enumerate(folder.counted_records(run, name), 1):
        yield _with_case(record) | {"number": number}


def _scores(records: Iterable[Json], run: Run) -> Iterator[Json]:
    for record in records:
        by_result: dict[str, list[str]] = {}
        for name in run.parsers:
            by_result.setdefault(record["results"].get(name, "abstain"), []).append(name)
        for result, names in by_result.items():
            passed = None if result == "abstain" else result in PASSING
            yield record | {"parser": names, "result": result, "passed": passed}


def _every_reading(records: Iterable[Json]) -> Iterator[Json]:
    for record in records:
        for reading in record["readings"]:
            row = {"number": record["number"], "parser": reading["parsers"]}
            nested = (name for name in ("params", "built", "reread") if name in reading)
            as_json = {name: json.dumps(reading[name]) for name in nested}
            yield {"refused": [], "lacks": []} | reading | row | as_json


def _records(folder: RunFolder) -> dict[str, Iterable[Json]]:
    run, findings = folder.run(), folder.findings()
    tables: dict[str, Iterable[Json]] = {
        "findings": (
            finding.to_json()
            | case_columns(finding.case)
            | {"rank": rank, "count": finding.count or None}
            for rank, finding in enumerate(findings, 1)
        ),
        "readings": (
            reading._asdict()
            | {"finding": f.id, "parser": name, "follows": f.follows.get(name, ())}
            for f in findings
            for name, reading in f.readings.items()
        ),
        "behaviours": (
            one._asdict() | case_columns(one.case) | {"finding": finding.id}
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
    if run.expected:
        tables["conformance"] = conformance.rows(folder, run)
    if run.lines.get(SCORES):
        tables["scores"] = _scores(_numbered(folder, run, SCORES), run)
    if run.lines.get(READINGS):
        tables["inputs"] = _numbered(folder, run, READINGS)
        tables["every_reading"] = _every_reading(_numbered(folder, run, READINGS))
    return tables


def _chunks(records: Iterable[Json], columns: list[str], spread: str) -> Iterator[list[list[Any]]]:
    """Rows of values, as many at a time as will take little memory once they are spread."""
    chunk: list[list[Any]] = []
    rows = characters = 0
    for record in records:
        chunk.append([_escaped(record.get(column)) for column in columns])
        copies = len(record[spread]) if spread else 1
        rows += copies
        characters += copies * sum(len(value) for value in chunk[-1] if isinstance(value, str))
        if rows >= _ROWS_AT_ONCE or characters >= _CHARACTERS_AT_ONCE:
            yield chunk
            chunk, rows, characters = [], 0, 0
    if chunk:
        yield chunk


def _write(path: Path, marked: list[str], records: Iterable[Json]) -> None:
    import pyarrow
    import pyarrow.parquet

    text = pyarrow.string()
    types = {"#": pyarrow.int64(), "%": pyarrow.float64(), "?": pyarrow.bool_()}
    types["*"] = pyarrow.list_(text)
    schema = pyarrow.schema([(one.lstrip(_MARKS), types.get(one[0], text)) for one in marked])
    spread = next((one[1:] for one in marked if one[0] == "+"), "")
    given = [types["*"] if field.name == spread else field.type for field in schema]
    with pyarrow.parquet.ParquetWriter(path, schema) as writer:
        for chunk in _chunks(records, schema.names, spread):
            arrays = list(map(pyarrow.array, zip(*chunk, strict=True), given))
            if spread:
                lists = arrays[schema.names.index(spread)]
                owners = lists.value_parent_indices()
                arrays = [one.flatten() if one is lists else one.take(owners) for one in arrays]
            writer.write_table(pyarrow.table(arrays, schema=schema))


def write_tables(folder: RunFolder, target: Path) -> list[Path]:
    require()
    tables = _records(folder)
    if any(path.is_symlink() for path in (folder.path / "tables", *target.glob("*.parquet"))):
        raise UsageError(f"{target} or a table in it is a link, and would be written through")
    target.mkdir(parents=True, exist_ok=True)
    for name in _TABLES.keys() - tables.keys():  # or another run's would pass for this one's
        (target / f"{name}.parquet").unlink(missing_ok=True)
    for name, records in tables.items():
        _write(target / f"{name}.parquet", _TABLES[name].split(), records)
    return [target / f"{name}.parquet" for name in tables]
