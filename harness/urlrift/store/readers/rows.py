"""What a reader yields."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, TypeVar

from urlrift.model import MAX_INPUT_LENGTH, Case, Reading

T = TypeVar("T")


class ReadOptions(NamedTuple):
    column: str | None = None  # the column or field that holds the URL
    base: str | None = None  # what relative URLs are resolved against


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


class Unreadable(Exception):
    """Ends the reading of one file. The message never quotes the file."""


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
