"""HTTP archives, as browsers and proxies export them."""

from collections.abc import Iterable, Iterator
from functools import partial

from urlrift.store.readers import json_array, records
from urlrift.store.readers.rows import Row, Skip


def read(chunks: Iterable[str], name: str) -> Iterator[Row | Skip]:
    entries = json_array.items(chunks, lambda path: path == ["log", "entries"])
    return json_array.rows(entries, name, partial(records.row_from, column="request.url"))
