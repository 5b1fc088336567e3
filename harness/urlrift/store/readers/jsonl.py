"""JSON Lines: one case on each."""

import json
from collections.abc import Iterator

from urlrift.store.readers.lines import NOT_UTF8, Lines, undecoded
from urlrift.store.readers.records import row_from
from urlrift.store.readers.rows import Row, Skip


def read(lines: Lines, name: str, column: str | None) -> Iterator[Row | Skip]:
    for number, line in lines:
        if isinstance(line, Skip):
            yield line
        elif line.strip():
            source = f"{name}:{number}"
            try:
                if undecoded(line):
                    raise ValueError(NOT_UTF8)
                yield row_from(json.loads(line), source, column)
            except json.JSONDecodeError as error:
                yield Skip(source, f"broken JSON: {error.msg} at column {error.colno}")
            except RecursionError:
                yield Skip(source, "JSON nested too deeply")
            except ValueError as error:
                yield Skip(source, str(error))
