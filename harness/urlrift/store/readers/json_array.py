"""A JSON array of URLs or of objects, such as a HAR file's entries, read an item at a time."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

import ijson

from urlrift.model import MAX_INPUT_LENGTH
from urlrift.store.readers import records
from urlrift.store.readers.lines import NOT_UTF8, UNDECODED
from urlrift.store.readers.rows import Job, Row, Skip, Unreadable

WRAPPERS = ("urls", "links", "pages", "data", "items", "entries", "records", "results", "rows")
_DEEPEST = 200
_LONGEST_VALUE = 32 << 20  # a HAR file holds whole responses
_MOST_FIELDS = 1000
_STRING_END = re.compile(r'(?<!\\)"\s*[,}\]]')
# Stands in for a bad byte, which could not be told from an escaped surrogate after parsing.
_BAD_BYTE = "\ufdd0\ufdef\ufdd0"


def _events(chunks: Iterable[str]) -> Iterator[tuple[str, Any]]:
    events = ijson.sendable_list()
    # The C backends refuse lone surrogates.
    parser = ijson.get_backend("python").basic_parse_coro(events, use_float=True)
    waiting, held = 0, []
    try:
        for chunk in chunks:
            waiting += len(chunk)
            if waiting > _LONGEST_VALUE:
                raise Unreadable(f"a JSON value of over {_LONGEST_VALUE:,} characters")
            held.append(chunk)
            if not any(mark in chunk for mark in '",[]{}'):
                continue  # the lexer would rescan an unfinished value for each chunk
            chunk, held = "".join(held), []
            # The lexer drops its buffer only when a piece ends between two tokens.
            cut = end.end() if (end := _STRING_END.search(chunk)) else 0
            for piece in filter(None, (chunk[:cut], chunk[cut:])):
                parser.send(UNDECODED.sub(_BAD_BYTE, piece).encode())
            waiting = 0 if events else waiting
            yield from events
            events.clear()
        parser.close()
    except (ijson.JSONError, ValueError):  # their messages quote the file
        yield from events
        raise Unreadable("broken JSON: cut short, or a stray comma, NaN or the like") from None
    finally:
        with suppress(ijson.JSONError, ValueError):
            parser.close()
    yield from events


def _items(chunks: Iterable[str], wanted: Callable[[list[str]], bool]) -> Iterator[Any]:
    """The items of the arrays at the wanted paths. Arrays inside an item come back empty."""
    path: list[str] = []
    parents: list[Any] = []
    level, fields = None, 0  # how deep the items are, and how much of this one is kept
    for event, value in _events(chunks):
        if event == "map_key":
            path[-1] = value[:200]
            continue
        if event in ("end_map", "end_array"):
            path.pop()
            value = parents.pop()
            level = None if level and len(path) < level else level
        else:
            opens = event in ("start_map", "start_array")
            if opens:
                value = {} if event == "start_map" else []
            elif event == "string":
                value = value[: MAX_INPUT_LENGTH + 1]
            if level and isinstance(parents[-1], dict) and fields < _MOST_FIELDS:
                parents[-1][path[-1]] = value
                fields += 1
            if opens:
                if not level and event == "start_array" and wanted(path):
                    level = len(path) + 1
                kept = len(path) == level or not parents or isinstance(parents[-1], dict)
                path.append("")
                parents.append(value if kept else None)
                if len(path) > _DEEPEST:
                    raise Unreadable(f"JSON nested over {_DEEPEST} deep")
                continue
        if len(path) == level:
            fields = 0
            yield value


def _rows(
    values: Iterable[Any], job: Job, column: str | None, missing: str
) -> Iterator[Row | Skip]:
    row = None
    numbered = ((f"{job.name}:{number}", value) for number, value in enumerate(values, 1))
    for row in records.read(numbered, job, column):
        spoiled = isinstance(row, Row) and _BAD_BYTE in row.case.input + (row.case.base or "")
        yield Skip(row.source, NOT_UTF8) if spoiled else row
    if row is None:
        raise Unreadable(missing)


def read(chunks: Iterable[str], job: Job) -> Iterator[Row | Skip]:
    def wanted(path: list[str]) -> bool:
        return not path or (path[-1].lower() in WRAPPERS and "" not in path)

    missing = f"no items in an array at the top or under one of: {', '.join(WRAPPERS)}"
    return _rows(_items(chunks, wanted), job, job.options.column, missing)


def read_har(chunks: Iterable[str], job: Job) -> Iterator[Row | Skip]:
    entries = _items(chunks, lambda path: path == ["log", "entries"])
    return _rows(entries, job, job.options.column or "request.url", "no HAR entries")
