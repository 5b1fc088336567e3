"""Every parser that has a name here, and whether it can run. Starts none of them."""

import platform
import shutil
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from typing import NamedTuple

from urlrift import config
from urlrift.model import REFERENCES
from urlrift.parsers import catalogue, clients, foreign, pinned
from urlrift.parsers.panel import LocalParser


class Entry(NamedTuple):
    name: str
    language: str | None
    version: str | None
    available: bool
    note: str | None = None  # how to get it, or where it comes from
    shape: str | None = "parser"  # None for one of the user's that has not shown its shape


def _built_in(name: str) -> Entry:
    language = foreign.LANGUAGES.get(name, "python")
    if problem := catalogue.missing(name):
        return Entry(name, language, None, False, problem)
    if name in foreign.LANGUAGES:
        version = foreign.version(name)
        return Entry(
            name, language, version, True, None if version else "sets itself up on first use"
        )
    if name in REFERENCES:
        return Entry(name, language, LocalParser(catalogue.builtin(name)).info.version, True)
    library = pinned.DISTRIBUTIONS[name]
    version = platform.python_version() if library == "python" else metadata.version(library)
    return Entry(name, language, version, True)


def _client(name: str) -> Entry:
    problem = clients.missing(name)
    version = None if problem else clients.version(name)
    note = problem or (None if version else "sets itself up on first use")
    return Entry(name, clients.language(name), version, not problem, note, "client")


def entries() -> list[Entry]:
    settings = config.current()
    with ThreadPoolExecutor() as pool:
        found = list(pool.map(_built_in, (*catalogue.PYTHON_PARSERS, *foreign.LANGUAGES)))
        found += pool.map(_client, clients.CLIENTS)
    found += [Entry(name, "python", None, True, "plugin", None) for name in catalogue.plugins()]
    found += [
        Entry(name, None, None, True, target, None) for name, target in settings.aliases.items()
    ]
    for name, (program, *_) in settings.commands.items():
        present = bool(shutil.which(settings.folder / program if "/" in program else program))
        note = "command" if present else f"needs {program}"
        found.append(Entry(name, None, None, present, note, None))
    return list({entry.name: entry for entry in found}.values())
