"""Streams cases from the files that people have."""

import sys
from collections.abc import Iterator
from pathlib import Path

from urlrift.model import MAX_INPUT_LENGTH
from urlrift.store.readers import jsonl, lines, wpt
from urlrift.store.readers.rows import Row, Skip, TooLong

__all__ = ["Row", "Skip", "TooLong", "read_rows"]


def read_rows(name: str) -> Iterator[Row | Skip]:
    with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
        text = lines.numbered(file, name)
        rows: Iterator[Row | Skip]
        if name.endswith(".json"):
            rows = wpt.read(file, name)
        elif name.endswith((".jsonl", ".ndjson")) or name == "-":
            rows = jsonl.read(text, name)
        else:
            rows = lines.read(text, name)
        for row in rows:
            if isinstance(row, Row) and row.case.length > MAX_INPUT_LENGTH:
                row = TooLong(row.source)
            yield row
