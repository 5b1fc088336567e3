"""How run.json records a parser: what `replay` and repro scripts need beyond its name.

In each, `shape` is the one that the user gave, if any.
"""

from __future__ import annotations

import os
from dataclasses import dataclass, field


@dataclass(frozen=True)
class AdapterRecipe:
    adapter: str  # FILE.py or MODULE, with any :FUNCTION
    own: bool = False
    release: str = ""  # DIST==VERSION, which it runs against
    requirements: tuple[str, ...] = ()  # that release, and what was installed with it
    shape: str | None = None
    python: str = ""  # the interpreter of the user's project, unless it is urlrift's own


@dataclass(frozen=True)
class ScriptRecipe:
    script: str  # a JavaScript file, or npm:MODULE
    function: str = ""
    directory: str | None = None  # where that module is looked for
    release: str = ""  # PACKAGE@VERSION, which it runs against
    own: bool = True
    shape: str | None = None


@dataclass(frozen=True)
class CommandRecipe:
    command: tuple[str, ...]
    own: bool = True
    directory: str | None = None
    environment: dict[str, str] = field(default_factory=dict, hash=False)
    shape: str | None = None


@dataclass(frozen=True)
class ProgramRecipe:
    program: str  # an entry of adapters/LANGUAGE/table.toml
    release: str = ""  # of that entry's package
    shape: str | None = None


@dataclass(frozen=True)
class PinnedRecipe:
    pinned: str  # a built-in Python parser
    python: str = ""  # the interpreter, unless it is urlrift's own
    requirements: tuple[str, ...] = ()
    shape: str | None = None


@dataclass(frozen=True)
class ClientRecipe:
    client: str  # a real HTTP client, as in clients.py
    shape: None = None
    release: str = ""  # the version of its library, if that is pinned


@dataclass(frozen=True)
class PipeRecipe:
    stages: tuple[Recipe, ...]


Recipe = (
    AdapterRecipe
    | ScriptRecipe
    | CommandRecipe
    | ProgramRecipe
    | PinnedRecipe
    | ClientRecipe
    | PipeRecipe
)


def stages_of(recipe: Recipe) -> tuple[Recipe, ...]:
    return recipe.stages if isinstance(recipe, PipeRecipe) else (recipe,)


def shape_in(recipe: Recipe) -> str | None:
    return shape_in(recipe.stages[-1]) if isinstance(recipe, PipeRecipe) else recipe.shape


def python_in(*recipes: Recipe) -> str | None:
    """The interpreter under which the user's code ran, if that is still there."""
    stages = (one for recipe in recipes for one in stages_of(recipe))
    pythons = (one.python for one in stages if isinstance(one, AdapterRecipe))
    return next(filter(os.path.isfile, pythons), None)


def file_in(recipe: Recipe) -> str:
    """The user's file that it names, if any."""
    if isinstance(recipe, ScriptRecipe):
        return "" if recipe.script.startswith("npm:") else recipe.script
    target = recipe.adapter if isinstance(recipe, AdapterRecipe) else ""
    return next((one for one in (target, target.rpartition(":")[0]) if one.endswith(".py")), "")
