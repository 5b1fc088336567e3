"""CSV and TSV, as spreadsheets save them: from lines to cells."""

import csv
import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import dropwhile, islice

from urlrift.store.readers import columns, table
from urlrift.store.readers.lines import LONGEST_LINE, Lines
from urlrift.store.readers.rows import Job, NeedsOption, Row, Skip, Unreadable, ahead
from urlrift.store.readers.shapes import ABSOLUTE, is_list, is_reference
from urlrift.store.readers.table import SAMPLE, Line

_ONE_COLUMN = "\udfff"  # a separator that decoded text never holds
_SEPARATORS = (_ONE_COLUMN, "\t", ";", ",", "|")
_DECLARED = re.compile(r'"?sep=([^"\r])"?[,;\t\r]*$', re.IGNORECASE)
_NEVER_IN_A_URL = re.compile(r'[\s"]')


def _records(
    lines: Lines, name: str, separator: str, padded: bool = False
) -> Iterator[Line | Skip]:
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
                    yield Line(taken[0][0], cells)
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


def _split(sample: Lines, separator: str, padded: bool = False) -> list[Line]:
    return [row for row in _records(sample, "", separator, padded) if isinstance(row, Line)]


def _with_urls(rows: Sequence[Line]) -> list[Line]:
    return [row for row in rows if any(map(is_reference, row.cells))]


def _separator(sample: Lines, column: str | None) -> str:
    """The one that shows a header, or else the most URLs, or else splits most of their rows."""

    def fit(separator: str) -> tuple[int, int, int]:
        rows = _split(sample, separator)
        header = table.find_header(rows, column)
        if header and columns.named(header.cells, column):
            return len(header.cells), 0, 0
        body = _with_urls(table.below(header, rows))
        if header:
            return 0, len(body), len(header.cells)
        return 0, len(body), 2 * sum(len(row.cells) > 1 for row in body) > len(body)

    return max(_SEPARATORS, key=fit)


def _may_be_whole_urls(rows: Sequence[Line], separator: str, sample: Lines) -> bool:
    """Whether `https://a.example/x,1` is as good a URL as it is two cells."""
    numbers = {row.number for row in _with_urls(rows)}
    lines = [str(line).strip() for number, line in sample if number in numbers]
    return (
        separator != "\t"
        and any(row.filled > 1 for row in rows)
        and all(is_reference(line) and not _NEVER_IN_A_URL.search(line) for line in lines)
    )


def recognises(lines: Sequence[str], column: str | None) -> bool:
    """Whether a file that is not named as a table is one."""
    if lines and _DECLARED.match(lines[0]):
        return True
    sample = list(enumerate(lines[:SAMPLE], 1))
    separator = _separator(sample, column)
    rows = _split(sample, separator)
    header = table.find_header(rows, column)
    body = table.below(header, rows)
    width, urls = table.usual_width(body), _with_urls(body)
    if header and len(rows) - len(body) <= 10 and columns.named(header.cells, column):
        is_even = 2 * sum(len(row.cells) >= len(header.cells) for row in body) >= len(body)
        return is_even and bool(column or header.number == 1 or 2 * len(urls) >= len(body))
    if not (header and any(map(columns.is_heading, header.cells))):
        # Source code has commas too, and `a.b` between them.
        urls = [row for row in urls if any(map(ABSOLUTE.match, row.cells))]
    if not urls or 2 * len(urls) < len(body) + (header is None):
        return False
    if width == 1:
        return bool(header and columns.is_quotable(header.cells[0]))
    if header or 2 * sum(not is_reference(row.cells[0]) and row.filled > 1 for row in urls) > len(
        urls
    ):
        return True
    if any(len(row.cells) != width or row.filled < 2 for row in urls):
        return False
    if separator == "\t":
        return len(urls) > 1
    # Commas and semicolons are at home among a URL's parameters.
    return len(urls) > 2 and not any("=" in line or "@" in line for line in lines[:SAMPLE])


def read(lines: Lines, job: Job) -> Iterator[Row | Skip]:
    column = job.options.column
    sample, lines = ahead(dropwhile(lambda entry: entry[1] in ("", "\r"), lines), SAMPLE)
    if declared := _DECLARED.match(str(sample[0][1])) if sample else None:
        sample, lines, separator = sample[1:], islice(lines, 1, None), declared[1]
    else:
        separator = "\t" if job.options.format == "tsv" else _separator(sample, column)
    if separator != _ONE_COLUMN and not job.options.format:
        job.format = "tsv" if separator == "\t" else "csv"
    rows = _split(sample, separator)
    header = table.find_header(rows, column)
    # A space before a URL is part of it, unless the header has one after each separator.
    names = header.cells[1:] if header else [row.cell(1) for row in rows]
    padded = bool(names) and all(name.startswith(" ") for name in names)
    layout = table.lay_out(_split(sample, separator, padded), column)
    if not header and not column:
        if not declared and _may_be_whole_urls(rows, separator, sample):
            raise NeedsOption(
                f'with no header, "{separator}" may end the URL or be part of it; '
                "give --column 1 for the first cell, or --format text for the whole line"
            )
        cells = [row.cell(layout.urls) for row in rows if row.number >= layout.start]
        if not is_list(cells, bool(job.options.base)):
            raise Unreadable("no column is a list of URLs; to read one anyway, give --column")
    job.field = layout.field
    yield from table.read(_records(lines, job.name, separator, padded), layout, job.name)
