"""From what the user typed after `-p` to a parser that can be started."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from urlrift import config
from urlrift.errors import UsageError
from urlrift.model import REFERENCES
from urlrift.parsers import foreign, pinned
from urlrift.parsers.recipes import AdapterRecipe, CommandRecipe, PipeRecipe, Recipe
from urlrift.parsers.spec import Child, InProcess, ParserSpec, Piped

DEFAULT_PANEL = ("urllib", "rfc3986", "yarl", "furl", *REFERENCES)
PYTHON_PARSERS = tuple(dict.fromkeys((*DEFAULT_PANEL, *pinned.DISTRIBUTIONS)))
PLUGIN_GROUP = "urlrift.parsers"
_PANELS = ("default", "python", "all")
_RELEASE = re.compile(r"([\w.-]+)==(.*)")
_NPM_RELEASE = re.compile(r"npm:(@?[^@]+)(?:@(.*))?")


def builtin(name: str) -> InProcess:
    return InProcess(
        name, f"urlrift_adapters.python.{name.replace('-', '_')}_adapter", library=name
    )


def plugins() -> dict[str, str]:
    from importlib.metadata import entry_points

    return {entry.name: entry.value for entry in entry_points(group=PLUGIN_GROUP)}


def missing(name: str) -> str | None:
    """For a built-in parser that cannot run here, how to get what it needs."""
    if name in foreign.LANGUAGES:
        return foreign.missing(name)
    distribution = pinned.DISTRIBUTIONS.get(name, "python")
    if distribution == "python" or find_spec(distribution.replace("-", "_")):
        return None
    return f"needs the library {distribution}: pip install {distribution}"


def _users(name: str, folder: Path) -> ParserSpec:
    file = name if name.endswith(".py") else name.rpartition(":")[0]
    if not file.endswith(".py"):
        return InProcess(name, name, own=True)
    if not (folder / file).is_file():
        raise UsageError(f"parser {name}: no such file: {file}")
    return InProcess(name, str((folder / file).absolute()) + name[len(file) :], own=True)


def _known(name: str, names: Sequence[str], what: str) -> str:
    if name not in names:
        hint = config.suggestion(name, names, "; `urlrift parsers` lists them")
        raise UsageError(f"unknown {what} {name!r}{hint}")
    return name


def resolve(name: str, folder: Path = Path(), within: tuple[str, ...] = ()) -> ParserSpec:
    """`within` holds the configured names that led here, so that one may shadow a built-in."""
    settings = config.current()
    if name in settings.commands:
        recipe = CommandRecipe(settings.commands[name], directory=str(settings.folder))
        return Child(name, recipe.command, recipe, own=True, directory=recipe.directory)
    if name in settings.aliases and name not in within:
        return replace(resolve(settings.aliases[name], settings.folder, (*within, name)), name=name)
    if name in foreign.LANGUAGES:
        return foreign.spec(name)
    if name in PYTHON_PARSERS:
        if problem := missing(name):
            raise UsageError(f"parser {name} {problem}")
        return builtin(name)
    if ">" in name and ">=" not in name:
        stages = (resolve(stage.strip(), folder, within) for stage in name.split(">"))
        return Piped(name, tuple(stages))
    if match := _NPM_RELEASE.fullmatch(name):
        spec = foreign.npm_release(match[1], match[2]) if match[2] else foreign.spec(_npm(match[1]))
        return replace(spec, name=name)
    if match := _RELEASE.fullmatch(name):
        adapters = {
            distribution: one for one, distribution in reversed(pinned.DISTRIBUTIONS.items())
        }
        adapter = match[1] if match[1] in pinned.DISTRIBUTIONS else adapters.get(match[1], match[1])
        return pinned.release(_known(adapter, [*pinned.DISTRIBUTIONS], "library"), match[2], name)
    adapter, at, interpreter = name.partition("@")
    if at and adapter in pinned.DISTRIBUTIONS:
        return pinned.under_interpreter(adapter, interpreter, name)
    if ":" in name or name.endswith(".py"):
        return _users(name, folder)
    installed = plugins()
    own_names = (*settings.aliases, *settings.commands, *settings.panels)
    others = [*PYTHON_PARSERS, *foreign.LANGUAGES, *_PANELS, *own_names]
    _known(name, [*installed, *(other for other in others if other != name)], "parser")
    return InProcess(name, installed[name], own=True)


def _npm(package: str) -> str:
    return _known(package, [*foreign.NPM_PACKAGES], "npm package")


def restore(name: str, recipe: Recipe) -> ParserSpec:
    """A parser of an earlier run. A user's file is looked for where it was then, if not here."""
    try:
        return resolve(name)
    except UsageError:
        match recipe:
            case PipeRecipe(stages):
                return Piped(name, tuple(map(restore, map(str.strip, name.split(">")), stages)))
            case AdapterRecipe(target, own=True):
                return replace(resolve(target), name=name)
        raise


def expand(names: Sequence[str], within: tuple[str, ...] = ()) -> Iterator[str]:
    """With each named panel replaced by its parsers. The built-in ones take what can run here."""
    panels = config.current().panels
    for name in names:
        if name in panels and name not in within:
            yield from expand(panels[name], (*within, name))
        elif name == "default":
            yield from DEFAULT_PANEL
        elif name in _PANELS:
            members = (*PYTHON_PARSERS, *(foreign.LANGUAGES if name == "all" else ()))
            yield from (member for member in members if not missing(member))
        else:
            yield name


def resolve_panel(names: Sequence[str]) -> list[ParserSpec]:
    chosen = names or config.current().panel or DEFAULT_PANEL
    folder = Path() if names else config.current().folder
    return [resolve(name, folder) for name in dict.fromkeys(expand(chosen))]
