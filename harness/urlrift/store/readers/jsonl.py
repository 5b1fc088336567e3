"""JSON Lines: one case on each."""

import json
from collections.abc import Iterator

from urlrift.model import Case
from urlrift.store.readers.lines import Lines
from urlrift.store.readers.rows import Row, Skip


def read(lines: Lines, name: str) -> Iterator[Row | Skip]:
    for number, line in lines:
        source = f"{name}:{number}"
        if isinstance(line, Skip):
            yield line
        elif line.strip():
            try:
                record = json.loads(line)
                if not isinstance(record, dict):
                    raise ValueError("not a JSON object")
                yield Row(Case.from_json(record), source)
            except json.JSONDecodeError as error:
                yield Skip(source, f"broken JSON: {error.msg} at column {error.colno}")
            except (ValueError, RecursionError) as error:
                yield Skip(source, str(error))
