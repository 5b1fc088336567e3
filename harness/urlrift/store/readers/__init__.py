"""Streams cases from the files that people have.

A file is read in a known format or refused. Each of its rows is a case or a counted skip, and
where it could be read in two ways, the user is asked.
"""

from urlrift.store.readers.formats import FORMATS
from urlrift.store.readers.rows import (
    Abandoned,
    Aside,
    Broken,
    FileRead,
    ReadOptions,
    Row,
    Skip,
    TooLong,
)
from urlrift.store.readers.source import DEFAULTS, NoUrls, read_rows, read_source
from urlrift.store.readers.stream import Meter

__all__ = [
    "DEFAULTS",
    "FORMATS",
    "Abandoned",
    "Aside",
    "Broken",
    "FileRead",
    "Meter",
    "NoUrls",
    "ReadOptions",
    "Row",
    "Skip",
    "TooLong",
    "read_rows",
    "read_source",
]
