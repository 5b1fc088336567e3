"""One file to rows: unpacks it, picks its reader and applies the options."""

import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import IO

from urlrift.errors import UsageError
from urlrift.model import MAX_INPUT_LENGTH
from urlrift.store.readers import formats, lines, sitemap
from urlrift.store.readers.formats import FORMATS, Rows
from urlrift.store.readers.rows import (
    Abandoned,
    Job,
    NeedsOption,
    ReadOptions,
    Row,
    TooLong,
    Unreadable,
)
from urlrift.store.readers.stream import CHUNK, Meter, unpacked

_SCHEME = re.compile(r"\s*[A-Za-z][A-Za-z0-9+.-]*:")


def check(options: ReadOptions) -> None:
    if options.format is not None and options.format not in FORMATS:
        raise UsageError(f'no format "{options.format}"; the formats are {", ".join(FORMATS)}')
    if options.base is not None and not _SCHEME.match(options.base):
        raise UsageError("--base needs a scheme, as in --base https://site.example")
    if options.column == "":
        raise UsageError("--column needs a name or a number")


def _text_rows(head: bytes, rest: Iterator[bytes], job: Job) -> Rows:
    chunks = lines.decoded(chain([head], rest), sitemap.declared_encoding(head))
    first = next(chunks, "")
    job.format = job.format or formats.recognise(first[:CHUNK], job)
    if job.options.column and job.format in formats.WITHOUT_COLUMNS:
        raise Unreadable(f"it is read as {job.format}, which has no columns for --column")
    chunks = chain([first], chunks)
    if job.format in formats.OF_TEXT:
        return formats.OF_TEXT[job.format](chunks, job)
    return formats.OF_LINES[job.format](lines.numbered(chunks, job.name), job)


def _rows(file: IO[bytes], job: Job, meter: Meter) -> Rows:
    head, rest = unpacked(file, meter)
    binary, asked = formats.MAGIC.get(head[:4]), job.options.format
    if asked and asked != binary and (binary or asked in formats.OF_BYTES):
        raise Unreadable(f"--format says {asked}, but it is {binary or 'not'}")
    if not binary:
        yield from _text_rows(head, rest, job)
        return
    job.format, read = binary, formats.OF_BYTES[binary]
    if file.seekable() and file.seek(0) == 0 and file.read(4) == head[:4]:
        yield from read(file, job, meter)
    else:  # its index is at the end, so a pipe or a gzip is copied first
        if file.seekable():
            file.seek(meter.position)
        with tempfile.TemporaryFile() as copy:
            copy.writelines(chain([head], rest))
            yield from read(copy, job, Meter())


def read_file(job: Job, meter: Meter) -> Rows:
    """A fault that ends the file is the last of its rows, but `NeedsOption` is raised."""
    last, base = None, job.options.base
    with nullcontext(sys.stdin.buffer) if job.name == "-" else Path(job.name).open("rb") as file:
        try:
            for row in _rows(file, job, meter):
                if isinstance(row, Row):
                    case, last = row.case, row.source
                    if base and case.base is None and not _SCHEME.match(case.input):
                        row = row._replace(case=case._replace(base=base))
                    if row.case.length > MAX_INPUT_LENGTH:
                        row = TooLong(row.source)
                yield row
        except NeedsOption:
            raise
        except Unreadable as error:
            kept = f" (read up to {last})" if last else ""
            yield Abandoned(job.name, f"{error}{kept}")
