"""Parquet, of which only the URL column is read."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from urlrift.errors import UsageError
from urlrift.model import Case
from urlrift.store.readers import columns
from urlrift.store.readers.rows import Row, Skip, Unreadable
from urlrift.store.readers.stream import Meter


def read(file: IO[bytes], name: str, column: str | None, meter: Meter) -> Iterator[Row | Skip]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise UsageError(f"{name} is Parquet; run: pip install 'urlrift[parquet]'") from None
    size, number = file.seek(0, os.SEEK_END), 0
    try:
        table = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 16, pre_buffer=False)
        names = table.schema_arrow.names
        try:
            chosen = names[columns.choose(names, column)]
        except ValueError as error:
            raise Unreadable(str(error)) from None
        wanted = [chosen, "base"] if "base" in names and chosen != "base" else [chosen]
        for batch in table.iter_batches(1000, columns=wanted, use_threads=False):
            for record in batch.to_pylist():
                number += 1
                url, base, source = record[chosen], record.get("base"), f"{name}:{number}"
                if isinstance(url, bytes):  # some writers do not mark their strings
                    with suppress(UnicodeDecodeError):
                        url = url.decode()
                if isinstance(url, str):
                    yield Row(Case(url, base if isinstance(base, str) else None), source)
                else:
                    yield Skip(source, "the URL cell is empty or is not text")
            meter.position = size * number // max(table.metadata.num_rows, 1)
    except (pyarrow.ArrowException, OSError, ValueError):
        raise Unreadable("the Parquet data is damaged or truncated") from None
