"""Rows of cells, from a CSV file or a sheet: the header, the URL column, and what is no data.

Every row that is not empty is the header, a case or a counted skip.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from urlrift.model import Case
from urlrift.store.readers import columns
from urlrift.store.readers.lines import NOT_UTF8, undecoded
from urlrift.store.readers.rows import Aside, Row, Skip, Unreadable
from urlrift.store.readers.shapes import ABSOLUTE, COMMENT, is_reference

SAMPLE = 100
_MOST_COLUMNS = 1 << 14  # as in Excel
_TOTAL = re.compile(r"\s*(?:(?:grand |sub-?)?totals?|sum|average)(?:[ :(][\w ():,.]*)?", re.I)
_PHRASE = re.compile(r"\s*[*(]?\w+:? (?!.*(?:[\\@]|:[^\s\d/]))\S")
_NUMBER = re.compile(r"[\d\s.,:/%+-]+")

Cells = list[str]


class Line(NamedTuple):
    number: int
    cells: Cells

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell and not cell.isspace())


class Layout(NamedTuple):
    header: Line | None
    start: int  # the number of the table's first row, which is the header if there is one
    urls: int  # the column that holds them
    width: int  # the cells that a row of data has
    field: str
    may_spill: bool = True  # whether an unquoted separator can push a cell into the next


def _named_header(rows: Sequence[Line], column: str | None) -> Line | None:
    """The row with `url`, or with `column`. A title may have that word too, but is narrower."""
    header = None
    for place, row in enumerate(rows):
        if any(map(ABSOLUTE.match, row.cells)):
            if header:
                break
        elif found := columns.named(row.cells, column):
            data_above = sum(is_reference(above.cell(found[0])) for above in rows[:place])
            if data_above > (row.filled > 1):  # a wide table's title may name the site
                break
            if not header or row.filled >= header.filled:
                header = row
    return header


def find_header(rows: Sequence[Line], column: str | None) -> Line | None:
    column = None if column and column.isdecimal() else column  # any cell may hold a number
    if header := _named_header(rows, column) or _named_header(rows, None):
        return header
    cells = [(n, cell) for row in rows for n, cell in enumerate(row.cells) if cell]
    votes = Counter(n for n, cell in cells if ABSOLUTE.match(cell))
    votes = votes or Counter(n for n, cell in cells if is_reference(cell))
    urls = votes.most_common(1)[0][0] if votes else 0
    holds = [is_reference(row.cell(urls)) for row in rows]
    first = holds.index(True) if votes else 1
    # A wide table's title may name the site, above the header.
    if first + 1 < len(rows) and rows[first + 1].filled > 1 and any(holds[first + 2 :]):
        later = holds.index(True, first + 1)
        first = later if columns.is_heading(rows[later - 1].cell(urls)) else first

    def rank(row: Line) -> tuple[int, bool]:
        heading = columns.is_heading(row.cell(urls))
        wordy = row.filled > 1 and not any(map(_NUMBER.fullmatch, row.cells))
        return row.filled if heading or wordy else 0, heading

    header = max(reversed(rows[:first]), key=rank, default=None)
    return header if header and rank(header)[0] else None


def below(header: Line | None, rows: Sequence[Line]) -> list[Line]:
    return [row for row in rows if not header or row.number > header.number]


def usual_width(rows: Sequence[Line]) -> int:
    widths = Counter(len(row.cells) for row in rows if any(map(is_reference, row.cells)))
    widths = widths or Counter(len(row.cells) for row in rows)
    return widths.most_common(1)[0][0] if widths else 1


def _below_the_title(rows: Sequence[Line]) -> int:
    """With no header, only the empty row after it tells a title from an odd URL."""
    for row, following in pairwise(rows):
        if is_reference(row.cells[0]) or not _PHRASE.match(row.cells[0]):
            break
        if following.number > row.number + 1:
            return following.number
    return 0


def lay_out(rows: Sequence[Line], column: str | None) -> Layout:
    header = find_header(rows, column)
    body = below(header, rows)
    width = usual_width(body)
    names = header.cells if header else [""] * width
    if len(names) > _MOST_COLUMNS:
        raise Unreadable(f"a table of over {_MOST_COLUMNS:,} columns")
    if not column and len(names) == 1:
        urls = 0
    else:
        samples = [[row.cell(n) for row in body] for n in range(len(names))]
        urls = columns.choose(names, column, samples)
    field = columns.label(names, urls, column, declared=False)
    start = header.number if header else _below_the_title(rows)
    return Layout(header, start, urls, max(width, len(names)), field)


def _aside(row: Line, layout: Layout) -> str | None:
    """Why a row below the header is no data."""
    header, url = layout.header, row.cell(layout.urls)
    if ABSOLUTE.match(url):
        return None
    if header and row.cells == header.cells[: len(row.cells)] and row.filled == header.filled:
        return "the header again"
    if COMMENT.match(row.cells[0]):
        return "a comment"
    if _TOTAL.fullmatch(url if url.strip() else row.cells[0]):
        return "a total"
    if layout.width > 1 and row.filled == 1 and _PHRASE.match(row.cells[0]):
        return "a title or a note"
    return None


def read(rows: Iterable[Line | Skip], layout: Layout, name: str) -> Iterator[Row | Skip]:
    header = layout.header
    named = len(header.cells) if header else layout.width
    for row in rows:
        if isinstance(row, Skip):
            yield row
            continue
        source, url = f"{name}:{row.number}", row.cell(layout.urls)
        if row.number < layout.start:
            yield Aside(source, "above the table")
        elif header and row.number == header.number:
            if layout.field != url.strip():  # no name that is known, so it may have been data
                yield Aside(source, "taken for the header")
        elif reason := _aside(row, layout):
            yield Aside(source, reason)
        elif layout.may_spill and (len(row.cells) > layout.width or any(row.cells[named:])):
            yield Skip(source, "more cells than columns; is a separator not quoted?")
        elif not url.strip(" \t"):
            yield Skip(source, "the URL cell is empty")
        else:
            yield Skip(source, NOT_UTF8) if undecoded(url) else Row(Case(url), source)
