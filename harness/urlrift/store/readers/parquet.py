"""Parquet, of which only the URL column is read.

A few bytes can stand for a huge value, or for any number of copies of one. The metadata shows
the first and counts the rows; the first rows show how long the copies are.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from urlrift.model import Case
from urlrift.store.readers import columns
from urlrift.store.readers.records import base_beside
from urlrift.store.readers.rows import Job, NeedsOption, Row, Skip, Unreadable
from urlrift.store.readers.stream import Meter

_FREE_BYTES = 64 << 20
_PACKED_RATIO, _REPEATED_RATIO = 100, 1000
_ROW_BYTES = 32  # what even an empty row counts for
_BOMB = "refused as a Parquet bomb: it unpacks to far more than its size; export it as CSV"


def _batch_size(metadata: Any, wanted: list[str], size: int) -> int:
    """Refuses a bomb. Else as many rows as fit in memory, were each as long as its whole chunk."""
    places = [n for n in range(metadata.num_columns) if metadata.schema.column(n).path in wanted]
    groups = [metadata.row_group(n) for n in range(metadata.num_row_groups)]
    chunks = [group.column(n) for group in groups for n in places]
    sizes = [chunk.total_uncompressed_size for chunk in chunks]
    rows = max(metadata.num_rows, sum(group.num_rows for group in groups))
    if sum(sizes) > max(_FREE_BYTES, _PACKED_RATIO * size) or _is_too_much(rows * _ROW_BYTES, size):
        raise Unreadable(_BOMB)
    return int(min(max(max(_FREE_BYTES, 16 * size) // max([1, *sizes]), 1), 1000))


def _is_too_much(characters: int, size: int) -> bool:
    return characters > max(_FREE_BYTES, _REPEATED_RATIO * size)


def _row(url: object, base: object, field: str, source: str) -> Row | Skip:
    if isinstance(url, bytes):  # some writers do not mark their strings
        with suppress(UnicodeDecodeError):
            url = url.decode()
    if isinstance(url, str):
        return Row(Case(url, base_beside(field, base)), source)
    return Skip(source, "the URL cell is empty or is not text")


def _rows(table: Any, job: Job, size: int, meter: Meter) -> Iterator[Row | Skip]:
    schema, total, column = table.schema, table.metadata.num_rows, job.options.column
    names = table.schema_arrow.names
    texts = {one.path for one in schema if one.physical_type == "BYTE_ARRAY"}
    index = columns.choose(names, column, declared=True)
    field, job.field = names[index], columns.label(names, index, column, declared=True)
    if field not in texts:
        raise Unreadable(f"{job.field} is not a column of text; choose another with --column")
    wanted = [field, "base"] if "base" in texts and field != "base" else [field]
    batch_size, number, characters = _batch_size(table.metadata, wanted, size), 0, 0
    for batch in table.iter_batches(batch_size, columns=wanted, use_threads=False):
        records = batch.to_pylist()
        characters += sum(len(value or "") for record in records for value in record.values())
        if _is_too_much(characters if number else characters * total // len(records), size):
            raise Unreadable(_BOMB)
        for record in records:
            number += 1
            yield _row(record[field], record.get("base"), field, f"{job.name}:{number}")
        meter.position = size * number // max(total, 1)


def read(file: IO[bytes], job: Job, meter: Meter) -> Iterator[Row | Skip]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise NeedsOption("it is Parquet; run: pip install 'urlrift[parquet]'") from None
    size = file.seek(0, os.SEEK_END)
    try:
        table = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 16, pre_buffer=False)
        yield from _rows(table, job, size, meter)
    except MemoryError:  # a page may be larger than the metadata says
        raise Unreadable(_BOMB) from None
    except (pyarrow.ArrowException, OSError, ValueError):
        raise Unreadable("the Parquet data is damaged or truncated") from None
