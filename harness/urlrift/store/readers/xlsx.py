"""Excel workbooks. Each sheet is a table of its own."""

import os
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import islice, starmap
from typing import IO, Any
from xml.parsers import expat

from urlrift.model import MAX_INPUT_LENGTH
from urlrift.store.readers import columns, table
from urlrift.store.readers.rows import Aside, Job, NeedsOption, Row, Skip, Unreadable, ahead
from urlrift.store.readers.safe_xml import create_parser
from urlrift.store.readers.shapes import is_list
from urlrift.store.readers.stream import CHUNK, Meter
from urlrift.store.readers.table import SAMPLE, Line

_FREE_BYTES, _BYTES_PER_BYTE = 16 << 20, 100
_FREE_TAGS, _TAGS_PER_BYTE = 100_000, 8
_FREE_CELLS, _CELLS_PER_BYTE = 20_000_000, 100  # openpyxl fills in the empty ones
_MOST_ROWS = 1 << 20  # as in Excel
_MOST_COLUMNS = 1024
_BOMB = "refused as an xlsx bomb: {}; if you trust the file, save it as CSV"
_CONTROL = re.compile(r"_x(00[01][0-9A-Fa-f])_")  # how a workbook spells what XML cannot


@contextmanager
def _library_faults() -> Iterator[None]:
    """openpyxl has no error type of its own, and its messages and warnings quote cells."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Unreadable:
        raise
    except MemoryError:
        raise Unreadable(_BOMB.format("it does not fit in memory")) from None
    except Exception:
        raise Unreadable("a damaged workbook, or a zip archive that is none; unpack it") from None


def _refuse_bomb(archive: zipfile.ZipFile, size: int) -> None:
    """openpyxl holds strings, styles and each row whole, so it sees only a harmless file."""
    parts = archive.infolist()
    # zipfile never unpacks more than the size that a part declares.
    if sum(part.file_size for part in parts) > max(_FREE_BYTES, _BYTES_PER_BYTE * size):
        raise Unreadable(_BOMB.format(f"it is packed over {_BYTES_PER_BYTE} to 1"))
    tags, elements = 0, list[str]()
    for part in parts:
        elements.clear()
        parser = create_parser()
        parser.StartElementHandler = lambda tag, _: elements.append(tag)
        with archive.open(part) as content:
            for chunk in iter(partial(content.read, CHUNK), b""):
                tags += chunk.count(b"<")
                if tags > max(_FREE_TAGS, _TAGS_PER_BYTE * size):
                    raise Unreadable(_BOMB.format("it has far too many tags for its size"))
                if not elements:  # entities are declared before the first
                    with suppress(expat.ExpatError):  # an image, say
                        parser.Parse(chunk)


def _text(value: object) -> str:
    text = "" if value is None else str(value)[: MAX_INPUT_LENGTH + 1]
    return _CONTROL.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text


def _line(number: int, values: tuple[object, ...]) -> Line:
    if number > _MOST_ROWS:
        raise Unreadable(_BOMB.format(f"a sheet has over {_MOST_ROWS:,} rows"))
    if (beyond := values[_MOST_COLUMNS:]) and beyond.count(None) < len(beyond):
        raise Unreadable(_BOMB.format(f"a sheet has over {_MOST_COLUMNS:,} columns"))
    cells = [_text(value) for value in values[:_MOST_COLUMNS]]
    while cells and not cells[-1].strip():
        cells.pop()
    return Line(number, cells)


def _lines(sheet: Any, most_cells: int) -> Iterator[Line]:
    sheet.reset_dimensions()  # writers often declare a wrong size
    rows = enumerate(sheet.iter_rows(values_only=True), 1)
    while True:
        with _library_faults():
            block = list(islice(rows, SAMPLE))
        if not block:
            return
        most_cells -= sum(len(values) for _, values in block)
        if most_cells < 0:
            raise Unreadable(_BOMB.format("it has far too many cells for its size"))
        yield from (line for line in starmap(_line, block) if line.cells)


def _layout(sample: list[Line], job: Job) -> table.Layout:
    width = max(len(line.cells) for line in sample)
    sample = [Line(number, cells + [""] * (width - len(cells))) for number, cells in sample]
    layout = table.lay_out(sample, job.options.column)
    body = [url for line in table.below(layout.header, sample) if (url := line.cell(layout.urls))]
    # A column of hyperlinks may show only their captions, whatever its name.
    if not job.options.column and not is_list(body, has_base=False):
        raise columns.NoColumn("no column's text is a list of URLs; choose one with --column")
    return layout._replace(may_spill=False)


def read(file: IO[bytes], job: Job, meter: Meter) -> Iterator[Row | Skip]:
    import openpyxl  # slow to import

    size = file.seek(0, os.SEEK_END)
    with _library_faults(), zipfile.ZipFile(file) as archive:
        _refuse_bomb(archive, size)
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        if len(book.worksheets) > len(archive.infolist()):
            raise Unreadable(_BOMB.format("its sheets share their cells"))
    fields: list[str] = []
    no_column, most_cells = None, max(_FREE_CELLS, _CELLS_PER_BYTE * size)
    with closing(book):
        for place, sheet in enumerate(book.worksheets, 1):
            name = job.name if place == 1 else f"{job.name}#{place}"
            sample, lines = ahead(_lines(sheet, most_cells), SAMPLE)
            try:
                layout = _layout(sample, job) if sample else None
            except columns.NoColumn as error:
                layout, no_column = None, no_column or error
            except NeedsOption as error:
                raise NeedsOption(f"sheet {place}: {error}") from None
            if layout:
                fields += [] if layout.field in fields else [layout.field]
                job.field = ", ".join(fields)
                yield from table.read(lines, layout, name)
            else:
                yield from (Aside(f"{name}:{n}", "on a sheet with no URL column") for n, _ in lines)
            meter.position = size * place // len(book.worksheets)
    if no_column and not fields:
        raise no_column
