"""JSON Lines: one case, or one entry of a log, on each."""

import json
import re
from collections.abc import Iterator
from typing import Any

from urlrift.store.readers import records
from urlrift.store.readers.lines import Lines, undecoded
from urlrift.store.readers.rows import Broken, Job, Row, Skip

# Caddy's console format, syslog and container runtimes put a time or a name before the object.
_PREFIX = r'(?:\d{4}[-/]\d\d|\d{10}\.|[A-Z][a-z]{2} +\d|[\w.-]++ ++\|)(?:(?!://)[^{"]){0,200}+'
OBJECT = re.compile(rf'(?:{_PREFIX})?\s*+(?=\{{\s*")')
_ESCAPE = re.compile(r"\\(?:x([0-9A-Fa-f]{2})|.)")


def _as_json(escape: re.Match[str]) -> str:
    if not escape[1]:
        return escape[0]
    byte = int(escape[1], 16)
    return f"\\u{byte:04x}" if byte < 0x80 else chr(0xDC00 + byte)


def _loaded(line: str) -> tuple[Any, bool]:
    """The value, and whether the line had bytes that are not UTF-8."""
    try:
        return json.loads(line), undecoded(line)
    except json.JSONDecodeError:
        if not (start := OBJECT.match(line)):
            raise
    # Without `escape=json`, nginx writes `\x22` even in a format that is otherwise JSON.
    raw = _ESCAPE.sub(_as_json, line[start.end() :]).encode(errors="surrogateescape")
    line = raw.decode(errors="surrogateescape")
    return json.loads(line), undecoded(line)


def _values(lines: Lines, name: str) -> Iterator[tuple[str, Any]]:
    for number, line in lines:
        source = f"{name}:{number}"
        if isinstance(line, Skip):
            yield source, line
        elif line.strip():
            try:
                value, has_bad_bytes = _loaded(line.removeprefix("\ufeff"))
                value = records.BadBytes(value) if has_bad_bytes else value
            except json.JSONDecodeError as error:
                value = Skip(source, f"broken JSON: {error.msg} at column {error.colno}")
            except (RecursionError, ValueError):
                value = Skip(source, "JSON nested too deeply, or a number too long")
            yield source, value


def read(lines: Lines, job: Job) -> Iterator[Row | Skip]:
    for row in records.read(_values(lines, job.name), job, job.options.column):
        is_broken = type(row) is Skip and job.format == "jsonl"
        yield Broken(row.source, row.reason) if isinstance(row, Skip) and is_broken else row
