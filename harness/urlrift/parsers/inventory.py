"""Every parser that has a name here, and whether it can run. Starts none of them."""

import platform
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from typing import NamedTuple

from urlrift import config
from urlrift.errors import UsageError
from urlrift.model import REFERENCES
from urlrift.parsers import built_in, catalogue, clients, foreign, pinned
from urlrift.parsers.panel import LocalParser


class Entry(NamedTuple):
    name: str
    language: str | None
    version: str | None
    available: bool
    note: str | None = None  # how to get it, or where it comes from
    shape: str | None = "parser"  # None for one of the user's that has not shown its shape


def _version(name: str) -> str | None:
    """None for an npm package before its first use."""
    if name in clients.CLIENTS:
        return clients.version(name)
    if name in foreign.LANGUAGES:
        return foreign.version(name)
    if name in REFERENCES:
        return LocalParser(catalogue.builtin(name)).info.version
    library = pinned.DISTRIBUTIONS[name]
    return platform.python_version() if library == "python" else metadata.version(library)


def _built_in(name: str) -> Entry:
    problem = built_in.missing(name)
    version = None if problem else _version(name)
    note = problem or (None if version else "sets itself up on first use")
    return Entry(name, built_in.language(name), version, not problem, note, built_in.shape(name))


def _members(chosen: Sequence[str]) -> list[str]:
    """With each panel replaced by all of its parsers, installed or not."""
    own = config.current().panels
    names = [one for name in chosen for one in own.get(name, [name])]
    return [one for name in names for one in built_in.PANELS.get(name, [name])]


def entries(chosen: Sequence[str] = ()) -> list[Entry]:
    """Those of the `chosen` parsers and panels, or all."""
    settings, wanted = config.current(), _members(chosen)
    names = [one for one in (*built_in.PARSERS, *clients.CLIENTS) if not chosen or one in wanted]
    with ThreadPoolExecutor() as pool:
        found = list(pool.map(_built_in, names))
    found += [Entry(name, "python", None, True, "plugin", None) for name in catalogue.plugins()]
    found += [
        Entry(name, None, None, True, target, None) for name, target in settings.aliases.items()
    ]
    for name, (program, *_) in settings.commands.items():
        present = bool(shutil.which(settings.folder / program if "/" in program else program))
        note = "command" if present else f"needs {program}"
        found.append(Entry(name, None, None, present, note, None))
    by_name = {entry.name: entry for entry in found}
    for name in chosen:
        if name not in (*by_name, *built_in.PANELS, *settings.panels):
            hint = config.suggestion(name, [*built_in.PARSERS, *built_in.PANELS, *by_name])
            raise UsageError(f"unknown parser {name!r}{hint}")
    return [entry for entry in by_name.values() if not chosen or entry.name in wanted]
