"""What a reader yields."""

from dataclasses import dataclass
from typing import NamedTuple

from urlrift.model import MAX_INPUT_LENGTH, Case, Reading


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
