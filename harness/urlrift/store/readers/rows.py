"""What a reader yields."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, TypeVar

from urlrift.model import MAX_INPUT_LENGTH, Case, Reading
from urlrift.text import counted

T = TypeVar("T")


class ReadOptions(NamedTuple):
    column: str | None = None  # the column or field that holds the URL
    base: str | None = None  # what relative URLs are resolved against
    format: str | None = None  # one of FORMATS, where the file is not to be recognised


@dataclass
class Job:
    """The reading of one file. Readers note here what they found it to be."""

    name: str
    options: ReadOptions
    format: str | None = None
    field: str | None = None


class Row(NamedTuple):
    case: Case
    source: str  # file:line
    expected: Reading | None = None  # where the corpus says what the result should be


@dataclass(frozen=True)
class Skip:
    """A row that gave no case. The reason never quotes the row, which may hold secrets."""

    source: str
    reason: str

    def __str__(self) -> str:
        return f"{self.source}: {self.reason}"


@dataclass(frozen=True)
class TooLong(Skip):
    reason: str = f"over {MAX_INPUT_LENGTH:,} characters"


@dataclass(frozen=True)
class Abandoned(Skip):
    """The rest of a file, which gave no case."""


@dataclass(frozen=True)
class Aside(Skip):
    """A row that was never meant as a URL, such as a title, a comment or a total."""


@dataclass(frozen=True)
class Broken(Skip):
    """A line of JSON Lines that holds no case."""


class FileRead(NamedTuple):
    """What was made of one file. It is stored, so it never quotes the file's data."""

    file: str
    format: str | None
    field: str | None  # the column or field read
    used: int
    skipped: int
    problem: str | None = None  # why the file, or the rest of it, could not be read
    left_out: bool = False  # in a folder, and by its name no list of URLs

    def __str__(self) -> str:
        if self.left_out:
            return f"{self.file}: left out for its kind; name the file to have it read"
        if self.problem and not self.used:
            return f"{self.file}: nothing could be read: {self.problem}"
        field = f" ({self.field})" if self.field else ""
        counts = f"{counted(self.used, 'row')} used, {self.skipped:,} skipped"
        rest = f"; the rest could not be read: {self.problem}" if self.problem else ""
        return f"{self.file}: read as {self.format}{field}, {counts}{rest}"


class Unreadable(Exception):
    """Ends the reading of one file. The message never quotes the file."""


class NeedsOption(Unreadable):
    """Only the user can say how to read on, so the rows before it are no result."""


def ahead(items: Iterable[T], count: int) -> tuple[list[T], Iterator[T]]:
    """The first items, and all of them. A fault among the first is raised in its turn."""
    rest, first, fault = iter(items), [], None
    try:
        for item in islice(rest, count):
            first.append(item)
    except Unreadable as error:
        fault = error

    def everything() -> Iterator[T]:
        yield from first
        if fault:
            raise fault
        yield from rest

    return first, everything()
