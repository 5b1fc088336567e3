"""One JSON value to a row."""

from functools import lru_cache
from typing import Any

from urlrift.model import Case
from urlrift.store.readers import columns
from urlrift.store.readers.rows import Row

_choose = lru_cache(maxsize=16)(columns.choose)


def row_from(record: Any, source: str, column: str | None) -> Row:
    """Raises ValueError, which never echoes a value."""
    if isinstance(record, str):
        return Row(Case(record), source)
    if not isinstance(record, dict):
        raise ValueError("not a JSON object or string")
    if column is None and "input" in record:
        return Row(Case.from_json(record), source)
    while column and column not in record:  # a path, such as request.url
        outer, dot, inner = column.partition(".")
        if not dot or not isinstance(record.get(outer), dict):
            break
        record, column = record[outer], inner
    names = tuple(record)
    url = record[names[_choose(names, column)]]
    if not isinstance(url, str):
        raise ValueError("the URL field is not a string")
    base = record.get("base")
    return Row(Case(url, base if isinstance(base, str) else None), source)
