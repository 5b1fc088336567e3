"""run.json. docs/run-folder.md describes each field."""

import platform
import sys
from dataclasses import asdict, dataclass, field
from importlib import metadata
from typing import Annotated, Any

from msgspec import Meta

from urlrift.model import DEFAULT_DEADLINE, Json
from urlrift.parsers.recipes import Recipe

FORMAT = 1
_SHAPING_LIBRARIES = ("urlrift", "idna", "unicodedata2")

Count = Annotated[int, Meta(ge=0)]
Options = dict[str, str | int | float | bool | tuple[str | int, ...] | None]  # as they were typed


@dataclass(frozen=True)
class Origin:
    """One of the runs that a merged run is made of."""

    folder: str
    id: str
    command: str
    seed: int | None
    inputs: Count
    complete: bool
    parsers: dict[str, str]
    environment: dict[str, str]
    raw: bool
    shown: list[str]  # the findings whose readings are its own


@dataclass
class Settings:
    deadline: Annotated[float, Meta(gt=0)] = DEFAULT_DEADLINE
    options: Options | None = None  # for `--resume`
    bytes: Count | None = None  # the size of the input files; None for a pipe
    merged: tuple[Origin, ...] = ()
    accepted: Count = 0  # inputs that passed an audited check
    unconfirmed: Count = 0  # findings that a fresh process did not show


@dataclass(frozen=True)
class FileAccount:
    file: str
    format: str | None
    field: str | None
    used: Count
    skipped: Count
    problem: str | None = None
    left_out: bool = False


@dataclass
class Scores:
    """For a corpus that gives the expected results."""

    cases: Count = 0
    passes: dict[str, Count] = field(default_factory=dict)
    abstained: dict[str, Count] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return self.cases > 0

    def judged(self, parser: str) -> int:
        """The cases on which the parser has an opinion."""
        return self.cases - self.abstained.get(parser, 0)

    def met(self, parser: str) -> str:
        return f"{self.passes.get(parser, 0):,} of {self.judged(parser):,}"


@dataclass
class Run:
    command: str
    seed: int | None = None
    parsers: dict[str, str] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
    question: str = "agreement"  # its kind
    terms: Json = field(default_factory=dict)  # its fields, which its own class checks
    home: str | None = None
    inputs: Count = 0
    disagreeing: Count = 0
    complete: bool = False
    conclusive: bool = True
    gaps: list[str] = field(default_factory=list)
    format: int = FORMAT
    seconds: Annotated[float, Meta(ge=0)] = 0
    masked: bool = False
    graded: dict[str, Count] = field(default_factory=dict)
    unplaced: dict[str, Count] = field(default_factory=dict)
    skipped: Count = 0
    files: list[FileAccount] = field(default_factory=list)
    unread: dict[str, Count] = field(default_factory=dict)  # by parser: rows that it abstained on
    lacking: dict[str, list[str]] = field(default_factory=dict)  # components that it never gives
    lines: dict[str, Count] = field(default_factory=dict)  # the least that each stored file holds
    expected: Scores = field(default_factory=Scores)
    differing: dict[str, dict[str, dict[str, Count]]] = field(default_factory=dict)
    compared: dict[str, dict[str, Count]] = field(default_factory=dict)
    recipes: dict[str, Recipe] = field(default_factory=dict)
    settings: Settings = field(default_factory=Settings)

    def read_by_both(self, a: str, b: str) -> int:
        """The inputs that each of two parsers accepted or refused."""
        if a not in self.parsers or b not in self.parsers:
            return 0
        return self.compared.get(a, {}).get(b, self.compared.get(b, {}).get(a, self.inputs))

    def to_json(self) -> Json:
        record: dict[str, Any] = asdict(self)
        record["settings"] = record.pop("terms") | record["settings"]
        record["expected"] = record["expected"] if self.expected else {}
        return record


def libraries() -> dict[str, str]:
    return {name: metadata.version(name) for name in _SHAPING_LIBRARIES}


def environment() -> dict[str, str]:
    found = {"python": sys.version.replace("\n", " "), "machine": platform.machine()}
    return found | libraries()
