"""Streams cases from the files that people have."""

import re
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from urlrift.model import MAX_INPUT_LENGTH
from urlrift.store.readers import jsonl, lines, wpt
from urlrift.store.readers.rows import ReadOptions, Row, Skip, TooLong

__all__ = ["ReadOptions", "Row", "Skip", "TooLong", "read_rows"]

_OBJECT = re.compile(r'\s*\{\s*"')


def read_rows(name: str, json_lines: bool = False) -> Iterator[Row | Skip]:
    """Where the name does not tell JSON Lines from a plain list, the first line does."""
    suffix = Path(name).suffix.lower()
    with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
        chunks = lines.decoded(file, name)
        head = next(chunks, "")
        chunks = chain([head], chunks)
        text = lines.numbered(chunks, name)
        rows: Iterator[Row | Skip]
        if suffix == ".json" and head.lstrip().startswith("["):
            rows = wpt.read("".join(chunks), name)
        elif json_lines or suffix in (".json", ".jsonl", ".ndjson") or _OBJECT.match(head):
            rows = jsonl.read(text, name)
        else:
            rows = lines.read(text, name)
        for row in rows:
            if isinstance(row, Row) and row.case.length > MAX_INPUT_LENGTH:
                row = TooLong(row.source)
            yield row
