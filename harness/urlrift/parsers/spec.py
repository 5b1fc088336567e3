"""How to start a parser: everything a worker needs, settled before any worker starts.

In each kind, `own` marks the user's code, and parsers with one `library` are releases of it.
`shape` overrides the one that the subject shows; `catalogue.with_shape` sets it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from urlrift.model import Case, ParserInfo, Reading
from urlrift.parsers.recipes import AdapterRecipe, PipeRecipe, Recipe


class Parser(Protocol):
    @property
    def info(self) -> ParserInfo: ...

    def read(self, cases: Sequence[Case]) -> list[Reading]: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class InProcess:
    """A Python adapter or function, called inside the worker."""

    name: str
    target: str  # FILE.py or MODULE, with any :FUNCTION
    own: bool = False
    library: str = ""
    shape: str | None = None

    @property
    def recipe(self) -> Recipe:
        return AdapterRecipe(self.target, self.own, shape=self.shape)


@dataclass(frozen=True)
class Child:
    """A program that speaks the protocol."""

    name: str
    command: tuple[str, ...]
    recipe: Recipe
    own: bool = False
    library: str = ""
    directory: str | None = None
    shape: str | None = None
    is_offline: bool = False  # whether it runs in an empty network namespace


@dataclass(frozen=True)
class Piped:
    """Each stage reads what the one before wrote."""

    name: str
    stages: tuple[InProcess | Child | Piped, ...]
    own = False

    @property
    def recipe(self) -> Recipe:
        return PipeRecipe(tuple(stage.recipe for stage in self.stages))


@dataclass(frozen=True)
class Hosted:
    """Servers that a question runs inside the worker. That question starts them again."""

    name: str
    open: Callable[[str, Callable[[str], None]], Parser]  # from its name, and where to send notices
    own = False


ParserSpec = InProcess | Child | Piped  # what `-p` can name
SubjectSpec = ParserSpec | Hosted
