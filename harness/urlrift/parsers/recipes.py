"""How run.json records a parser: what `replay` and repro scripts need beyond its name."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class AdapterRecipe:
    adapter: str  # FILE.py or MODULE, with any :FUNCTION
    own: bool = False


@dataclass(frozen=True)
class CommandRecipe:
    command: tuple[str, ...]
    own: bool = True
    directory: str | None = None
    environment: dict[str, str] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class ProgramRecipe:
    program: str  # an entry of adapters/toolchains.toml
    release: str = ""  # of that entry's package


@dataclass(frozen=True)
class PinnedRecipe:
    pinned: str  # a built-in Python parser
    python: str = ""  # the interpreter, unless it is urlrift's own
    requirements: tuple[str, ...] = ()


@dataclass(frozen=True)
class PipeRecipe:
    stages: tuple[Recipe, ...]


Recipe = AdapterRecipe | CommandRecipe | ProgramRecipe | PinnedRecipe | PipeRecipe


def stages_of(recipe: Recipe) -> tuple[Recipe, ...]:
    return recipe.stages if isinstance(recipe, PipeRecipe) else (recipe,)
