"""From what the user typed after `-p` to a parser that can be started."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from urlrift import config
from urlrift.errors import UsageError
from urlrift.model import CHECK, SHAPES
from urlrift.parsers import clients, foreign, pinned, scripts
from urlrift.parsers.built_in import DEFAULT_PANEL as DEFAULT_PANEL
from urlrift.parsers.built_in import PANELS, PARSERS, lack, runnable_in
from urlrift.parsers.built_in import PYTHON_PARSERS as PYTHON_PARSERS
from urlrift.parsers.built_in import missing as missing
from urlrift.parsers.needs import install_command
from urlrift.parsers.recipes import (
    AdapterRecipe,
    ClientRecipe,
    CommandRecipe,
    PipeRecipe,
    Recipe,
    ScriptRecipe,
    python_in,
    shape_in,
)
from urlrift.parsers.spec import Child, InProcess, ParserSpec, Piped

Suits = Callable[[str], bool]  # of a member of a built-in panel
PLUGIN_GROUP = "urlrift.parsers"
_RELEASE = re.compile(r"([\w.-]+)==(.*)")
_NPM_RELEASE = re.compile(r"npm:(@?[^@]+)(?:@(.*))?")
_AGAINST = re.compile(r"(?P<subject>.+)@(?:npm:(?P<npm>.*)|(?P<dist>[^@/]*)==(?P<version>.*))")


def builtin(name: str) -> InProcess:
    return InProcess(
        name, f"urlrift_adapters.python.{name.replace('-', '_')}_adapter", library=name
    )


@lru_cache(maxsize=1)  # every name of a panel asks, and each search reads all installed packages
def _plugins_on(import_path: tuple[str, ...]) -> dict[str, str]:
    from importlib.metadata import entry_points

    return {entry.name: entry.value for entry in entry_points(group=PLUGIN_GROUP)}


def plugins() -> dict[str, str]:
    return _plugins_on(tuple(sys.path))


def installed_clients() -> list[str]:
    """The real clients that can run here with no download. Starts none of them."""
    return list(filter(clients.is_installed, clients.CLIENTS))


def _file(name: str, file: str, folder: Path) -> str:
    if not (folder / file).is_file():
        raise UsageError(f"parser {name}: no such file: {file}")
    return str((folder / file).absolute())


def _users(name: str, folder: Path) -> ParserSpec:
    if match := scripts.FILE.fullmatch(name):
        recipe = ScriptRecipe(_file(name, match["place"], folder), match["function"] or "")
        return scripts.spec(name, recipe)
    file = name if name.endswith(".py") else name.rpartition(":")[0]
    target = _file(name, file, folder) + name[len(file) :] if file.endswith(".py") else name
    spec, python = InProcess(name, target, own=True, library=target), config.python()
    return pinned.in_project(spec, python) if python else spec


def _from_npm(name: str, folder: Path, release: str = "") -> Child:
    """A built-in adapter's package, or else a function of any. `release` may be another's."""
    module, adapted = scripts.MODULE.fullmatch(name), _NPM_RELEASE.fullmatch(name)
    if adapted and adapted[1] in foreign.NPM_PACKAGES and not (module and module["function"]):
        if release:
            raise UsageError(f"pin {adapted[1]} as npm:{adapted[1]}@VERSION")
        package, version = adapted.groups()
        parser = foreign.NPM_PACKAGES[package]
        spec = foreign.release(parser, version) if version else foreign.spec(parser)
        return replace(spec, name=name)
    if not module:
        raise UsageError(f"parser {name}: write npm:PACKAGE, with any @VERSION and any :FUNCTION")
    package = module["package"]
    if module["version"] is not None:
        if release:
            raise UsageError(f"parser {name} is pinned already; pin one package at a time")
        release = f"{package}@{module['version']}"
    if release.rpartition("@")[0] != package and not scripts.is_installed(package, folder):
        hint = config.suggestion(package, [*foreign.NPM_PACKAGES])
        raise UsageError(
            f"unknown npm package {package!r}: install it here, or pin npm:{package}@VERSION{hint}"
        )
    script, function = f"npm:{module['place']}", module["function"] or ""
    return scripts.spec(name, ScriptRecipe(script, function, str(folder.absolute()), release))


def _against(name: str, pin: re.Match[str], folder: Path, within: tuple[str, ...]) -> Child:
    """SPEC@DIST==VERSION or SPEC@npm:PACKAGE@VERSION."""
    subject = pin["subject"]
    if pin["npm"] is not None and subject.startswith("npm:"):  # it need not be installed here
        return replace(_from_npm(subject, folder, pin["npm"]), name=name)
    spec = replace(resolve(subject, folder, within), name=name)
    if pin["npm"] is None and isinstance(spec, InProcess):
        return pinned.against(spec, pin["dist"], pin["version"])
    recipe = spec.recipe
    if pin["npm"] is None and isinstance(recipe, AdapterRecipe) and not recipe.release:
        own = InProcess(name, recipe.adapter, recipe.own, recipe.adapter)
        return pinned.against(own, pin["dist"], pin["version"], recipe.python)
    if pin["npm"] and isinstance(spec.recipe, ScriptRecipe) and not spec.recipe.release:
        return scripts.spec(name, replace(spec.recipe, release=pin["npm"]))
    raise UsageError(
        f"parser {name}: @DIST==VERSION pins a Python subject, and @npm:PACKAGE@VERSION "
        "a JavaScript one of your own; each takes one pin"
    )


def _unknown(name: str, names: Sequence[str], what: str) -> UsageError:
    hint = config.suggestion(name, names, "; `urlrift parsers` lists them")
    return UsageError(f"unknown {what} {name!r}{hint}")


def resolve(name: str, folder: Path = Path(), within: tuple[str, ...] = ()) -> ParserSpec:
    """`within` holds the configured names that led here, so that one may shadow a built-in."""
    settings = config.current()
    if name in settings.commands:
        recipe = CommandRecipe(settings.commands[name], directory=str(settings.folder))
        return Child(name, recipe.command, recipe, True, "", recipe.directory, is_offline=True)
    if name in settings.aliases and name not in within:
        return replace(resolve(settings.aliases[name], settings.folder, (*within, name)), name=name)
    # A plugin keeps its name when a later release has a built-in parser of that name.
    if name not in DEFAULT_PANEL and name in plugins():
        return InProcess(name, plugins()[name], own=True)
    if name in clients.CLIENTS:
        return clients.spec(name)
    if name in foreign.LANGUAGES:
        return foreign.spec(name)
    if name in PYTHON_PARSERS:
        if problem := missing(name):
            raise UsageError(f"parser {name} is not available: {problem}")
        return builtin(name)
    if ">" in name and ">=" not in name:
        stages = (resolve(stage.strip(), folder, within) for stage in name.split(">"))
        return Piped(name, tuple(stages))
    if (client := re.split("==|@", name)[0]) in clients.CLIENTS:
        return clients.release(client, name.removeprefix(f"{client}=="), name)
    if match := _AGAINST.fullmatch(name):
        return _against(name, match, folder, within)
    if name.startswith("npm:"):
        return _from_npm(name, folder)
    if match := _RELEASE.fullmatch(name):
        adapters = {
            distribution: one for one, distribution in reversed(pinned.DISTRIBUTIONS.items())
        }
        typed: str = match[1]
        adapter = typed if typed in pinned.DISTRIBUTIONS else adapters.get(typed, typed)
        if adapter not in pinned.DISTRIBUTIONS:
            raise _unknown(adapter, [*pinned.DISTRIBUTIONS], "library")
        return pinned.release(adapter, match[2], name)
    adapter, at, interpreter = name.partition("@")
    if at and adapter in pinned.DISTRIBUTIONS:
        return pinned.under_interpreter(adapter, interpreter, name)
    if ":" in name or name.endswith(".py") or scripts.FILE.fullmatch(name):
        return _users(name, folder)
    own_names = (*settings.aliases, *settings.commands, *settings.panels)
    others = [*PYTHON_PARSERS, *foreign.LANGUAGES, *clients.CLIENTS, *PANELS, *own_names]
    raise _unknown(name, [*plugins(), *(other for other in others if other != name)], "parser")


def unpinned(name: str) -> tuple[str, str | None]:
    """A SPEC, or what a configured name stands for, less its pin; and the pin's package."""
    settings = config.current()
    if (alias := settings.aliases.get(name)) is not None:
        is_file = re.match(r".+\.(py|[cm]?[jt]s|[jt]sx)\b", alias)
        name = str(settings.path(alias)) if is_file and not alias.startswith("npm:") else alias
    if pin := _AGAINST.fullmatch(name):
        return pin["subject"], pin["dist"] or (pin["npm"] or "").rpartition("@")[0]
    if (module := scripts.MODULE.fullmatch(name)) and module["version"]:
        return name[: module.end("place")] + name[module.end("version") :], module["package"]
    return (release[1] if (release := _RELEASE.fullmatch(name)) else name), None


def with_shape(spec: ParserSpec, shape: str | None) -> ParserSpec:
    """Taken for that shape, whatever it returns. A parser's `href` makes it a rewriter."""
    if shape is None:
        return spec
    if shape not in (*SHAPES, CHECK):
        raise UsageError(f"unknown shape {shape!r}; choose from {', '.join(SHAPES)}")
    if isinstance(spec, Piped):
        return replace(spec, stages=(*spec.stages[:-1], with_shape(spec.stages[-1], shape)))
    if isinstance(spec, InProcess):
        return replace(spec, shape=shape)
    if isinstance(spec.recipe, ClientRecipe):
        raise UsageError(f"{spec.name} is a client, and cannot be taken for a {shape}")
    assert not isinstance(spec.recipe, PipeRecipe)
    return replace(spec, shape=shape, recipe=replace(spec.recipe, shape=shape))


def _from_recipe(name: str, recipe: Recipe) -> ParserSpec | None:
    match recipe:
        case PipeRecipe(stages):
            names = (
                [one.strip() for one in name.split(">")] if ">" in name else [name] * len(stages)
            )
            return Piped(name, tuple(map(restore, names, stages)))
        case AdapterRecipe(target, True, release):
            return replace(resolve(f"{target}@{release}" if release else target), name=name)
        case ScriptRecipe():
            return scripts.spec(name, recipe)
    return None


def restore(name: str, recipe: Recipe) -> ParserSpec:
    """A parser of an earlier run. A user's file is looked for where it was then, if not here."""
    with config.python_chosen(python_in(recipe)):
        try:
            if getattr(recipe, "own", False) and _is_built_in(name):
                raise UsageError(f"parser {name} was your own in that run, and is not set up here")
            spec = resolve(name)
        except UsageError:
            if not (found := _from_recipe(name, recipe)):
                raise
            spec = found
    return with_shape(spec, shape_in(recipe))


def _own_names() -> set[str]:
    """A user's parser keeps its name when a later release adds a panel of that name."""
    settings = config.current()
    return {*settings.aliases, *settings.commands, *plugins()} - {"default", "python", "all"}


def _is_built_in(name: str) -> bool:
    return name in PARSERS and name not in _own_names()


def expand(
    names: Sequence[str], suits: Suits = lambda _: True, within: tuple[str, ...] = ()
) -> Iterator[str]:
    """With each named panel replaced by its parsers.

    A built-in panel takes those that can run here and that suit the caller.
    """
    panels = config.current().panels
    for name in names:
        if name in panels and name not in within:
            yield from expand(panels[name], suits, (*within, name))
        elif name in PANELS and name not in _own_names():
            if not (members := runnable_in(name)):
                command = install_command(map(lack, PANELS[name]))
                raise UsageError(f"no parser of the panel {name} is installed: {command}")
            yield from members if name == "default" else filter(suits, members)
        else:
            yield name


def resolve_panel(names: Sequence[str], suits: Suits = lambda _: True) -> list[ParserSpec]:
    chosen = names or config.current().panel or DEFAULT_PANEL
    folder = Path() if names else config.current().folder
    members = dict.fromkeys(expand(chosen, suits))
    programs = (one for one in members if one in foreign.LANGUAGES and _is_built_in(one))
    foreign.for_each(foreign.spec, programs)
    return [resolve(name, folder) for name in members]
