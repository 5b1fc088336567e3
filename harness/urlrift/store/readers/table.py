"""CSV and TSV, as spreadsheets save them."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import dropwhile, islice

from urlrift.model import Case
from urlrift.store.readers import columns
from urlrift.store.readers.lines import LONGEST_LINE, NOT_UTF8, Lines, undecoded
from urlrift.store.readers.rows import Row, Skip, Unreadable, ahead

_ONE_COLUMN = "\udfff"  # a separator that decoded text never holds
_SEPARATORS = (_ONE_COLUMN, "\t", ";", ",", "|")
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t\r]*$', re.IGNORECASE | re.MULTILINE)
_SAMPLE = 50

Cells = list[str]


def recognises(head: str, column: str | None) -> bool:
    for line in head.splitlines()[:10]:
        if "://" in line:
            break
        cells = re.split("[,;\t|]", line.replace('"', ""))
        if _DECLARED.match(line) or columns.named(cells, column):
            return True
    return False


def _records(
    lines: Lines, name: str, separator: str, padded: bool = False
) -> Iterator[tuple[int, Cells] | Skip]:
    """The rows that are not empty, each with the number of its first line."""
    source, replayed = iter(lines), 0
    taken: list[tuple[int, str | Skip]] = []
    again: deque[tuple[int, str | Skip]] = deque()

    def feed() -> Iterator[str]:
        size = 0
        while entry := again.popleft() if again else next(source, None):
            size = size if taken else 0
            taken.append(entry)
            line = entry[1]
            if isinstance(line, Skip) or (size := size + len(line) + 1) > LONGEST_LINE:
                raise csv.Error
            yield line + "\n"

    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=separator, skipinitialspace=padded, strict=True
            ):
                if "".join(cells).strip():
                    yield taken[0][0], cells
                taken.clear()
            return
        except csv.Error:
            (first, line), last = taken[0], taken[-1][0]
            # An open quote must not swallow the rows after it. Replaying once keeps this linear.
            if first > replayed:
                again.extendleft(reversed(taken[1:]))
                replayed, last = last, first
            place = f"{name}:{first}" + (f"-{last}" if last > first else "")
            yield line if isinstance(line, Skip) else Skip(place, "a stray quote or a huge cell")
            taken.clear()


def _has_url(cells: Cells) -> bool:
    return any(map(columns.URL_LIKE.match, cells))


def _header(rows: list[tuple[int, Cells]], column: str | None) -> tuple[int, Cells]:
    """The header's line and cells, or line 0. Whatever is above it is a title."""
    header: tuple[int, Cells] | None = None
    for number, cells in rows:
        if _has_url(cells):
            if header:
                break
        elif columns.named(cells, column):
            header = number, cells
    if header:
        return header
    first = next((n for n, (_, cells) in enumerate(rows) if _has_url(cells)), 1)
    return max(rows[:first][::-1], key=lambda row: sum(map(bool, row[1])), default=(0, []))


def read(lines: Lines, name: str, column: str | None) -> Iterator[Row | Skip]:
    sample, lines = ahead(dropwhile(lambda entry: entry[1] in ("", "\r"), lines), _SAMPLE)
    if declared := _DECLARED.match(str(sample[0][1])) if sample else None:
        sample, lines = sample[1:], islice(lines, 1, None)

    def split(separator: str) -> list[tuple[int, Cells]]:
        return [row for row in _records(sample, name, separator) if not isinstance(row, Skip)]

    def fit(separator: str) -> tuple[bool, int, int]:
        rows = split(separator)
        line, header = _header(rows, column)
        if columns.named(header, column):
            return True, len(header), 0
        widths = Counter(len(cells) for number, cells in rows if number >= line)
        width, count = widths.most_common(1)[0] if rows else (0, 0)
        even = width > 1 and count >= 0.9 * widths.total() and len(header) in (0, width)
        return False, width if even else 0, 0 if even else -_SEPARATORS.index(separator)

    separator = declared[1] if declared and declared[1] not in '"\r' else max(_SEPARATORS, key=fit)
    if rows := split(separator):
        start, names = _header(rows, column)
        body = [cells for number, cells in rows if number > start]
        names = names or [""] * max(map(len, body))
        with_urls = [n for n in range(len(names)) if any(_has_url(r[n : n + 1]) for r in body)]
        try:
            index = columns.choose(names, column, with_urls)
        except ValueError as error:
            raise Unreadable(str(error)) from None
    else:
        start, names, index = 0, [""], 0
    # A space before a URL is part of it, unless the header has one after each separator.
    padded = len(names) > 1 and all(cell.startswith(" ") for cell in names[1:])
    for record in _records((e for e in lines if e[0] >= start), name, separator, padded):
        if isinstance(record, Skip):
            yield record
            continue
        number, cells = record
        if number == start or cells == names:  # joined exports repeat the header
            continue
        source, url = f"{name}:{number}", cells[index] if index < len(cells) else ""
        if any(cells[len(names) :]):
            yield Skip(source, "more cells than columns; is a separator not quoted?")
        elif not url.strip(" \t"):
            yield Skip(source, "the URL cell is empty")
        else:
            yield Skip(source, NOT_UTF8) if undecoded(url) else Row(Case(url), source)
