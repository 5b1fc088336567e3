"""Streams cases from the files that people have."""

import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import IO

from urlrift.model import MAX_INPUT_LENGTH
from urlrift.store.readers import access_log, har, json_array, jsonl, lines, parquet, table
from urlrift.store.readers.rows import Abandoned, ReadOptions, Row, Skip, TooLong, Unreadable
from urlrift.store.readers.stream import CHUNK, Meter, unpacked

__all__ = ["DEFAULTS", "Abandoned", "Meter", "ReadOptions", "Row", "Skip", "TooLong", "read_rows"]

DEFAULTS = ReadOptions()
_OBJECT = re.compile(r'\s*\{\s*"')
_ARRAY = re.compile(r'\s*\[\s*["{\[\]]')
_OPEN_ARRAY = re.compile(r"\s*\[\s*[{\r\n]")
_HAR = re.compile(r'\s*\{\s*"log"\s*:\s*\{')
_WRAPPED = re.compile(rf'\s*\{{(?:[ \t]*[\r\n]|\s*"(?:{"|".join(json_array.WRAPPERS)})"\s*:\s*\[)')
_SECOND_OBJECT = re.compile(r"\}\s*\n\{")
_SCHEME = re.compile(r"\s*[A-Za-z][A-Za-z0-9+.-]*:")


def _text_rows(
    chunks: Iterator[str], name: str, options: ReadOptions, json_lines: bool
) -> Iterator[Row | Skip]:
    """Where the name does not tell the format, the first lines do."""
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    first = next(chunks, "")
    head, chunks = first[:CHUNK], chain([first], chunks)
    text, column = lines.numbered(chunks, name), options.column
    if json_lines or (suffix in (".jsonl", ".ndjson") and not _OPEN_ARRAY.match(head)):
        return jsonl.read(text, name, column)
    if suffix in (".csv", ".tsv"):
        return table.read(text, name, column)
    if not _SECOND_OBJECT.search(head) or _ARRAY.match(head):
        if suffix == ".har" or _HAR.match(head):
            return har.read(chunks, name)
        named_array = suffix == ".json" and head.lstrip().startswith("[")
        if named_array or _ARRAY.match(head) or _WRAPPED.match(head):
            return json_array.read(chunks, name, column)
    if suffix == ".json" or _OBJECT.match(head):
        return jsonl.read(text, name, column)
    if access_log.recognises(head):
        return access_log.read(text, name, options.base)
    if table.recognises(head, column) or (column and column.isdecimal()):
        return table.read(text, name, column)
    if re.search(r"[._]log\b", Path(name).name) and not re.match(r"\s*\w+://", head):
        return access_log.read(text, name, options.base)  # an error log is no list of URLs
    return lines.read(text, name)


def _rows(
    file: IO[bytes], name: str, options: ReadOptions, json_lines: bool, meter: Meter
) -> Iterator[Row | Skip]:
    head, rest = unpacked(file, meter)
    if not head.startswith(b"PAR1"):
        yield from _text_rows(lines.decoded(chain([head], rest)), name, options, json_lines)
    elif file.seekable() and file.seek(0) == 0 and file.read(4) == b"PAR1":
        yield from parquet.read(file, name, options.column, meter)
    else:  # its index is at the end, so a pipe or a gzip is copied first
        if file.seekable():
            file.seek(meter.position)
        with tempfile.TemporaryFile() as copy:
            copy.writelines(chain([head], rest))
            yield from parquet.read(copy, name, options.column, Meter())


def read_rows(
    name: str, json_lines: bool = False, options: ReadOptions = DEFAULTS, meter: Meter | None = None
) -> Iterator[Row | Skip]:
    """The rows of a file, or of stdin for `-`. A fault that ends the file is the last of them."""
    row = None
    with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as file:
        try:
            for row in _rows(file, name, options, json_lines, meter or Meter()):
                if isinstance(row, Row):
                    case = row.case
                    if options.base and case.base is None and not _SCHEME.match(case.input):
                        row = row._replace(case=case._replace(base=options.base))
                    if row.case.length > MAX_INPUT_LENGTH:
                        row = TooLong(row.source)
                yield row
        except Unreadable as error:
            kept = f" (read up to {row.source})" if row else ""
            yield Abandoned(name, f"{error}{kept}")
