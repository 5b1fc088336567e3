"""Under `stand-ins = true`, a configured parser or client that cannot run here gives way.

A pin that was read from a lock file may not install on this machine, and a project's language may
have no toolchain here. The same library unpinned then stands in, under its own name, or nothing.
A member of a built-in panel that does not build gives way too, whatever the configuration.
"""

import re
import shutil
from collections.abc import Callable, Sequence
from contextlib import closing

from urlrift import config
from urlrift.errors import UsageError
from urlrift.model import DEFAULT_DEADLINE, REFERENCES
from urlrift.parsers import catalogue, clients, foreign
from urlrift.parsers.child import ChildParser
from urlrift.parsers.recipes import ClientRecipe
from urlrift.parsers.spec import Child, ParserSpec
from urlrift.parsers.toolchains import EVERY_PROGRAM

_BUILT_IN = (*catalogue.PYTHON_PARSERS, *foreign.LANGUAGES, *clients.CLIENTS)


def _fault(name: str) -> str | None:
    try:
        spec = catalogue.resolve(name)
        if isinstance(spec, Child) and isinstance(spec.recipe, ClientRecipe):
            # Only a start shows whether this release has the place that its hook takes.
            with closing(ChildParser(spec, DEFAULT_DEADLINE)):
                pass
    except UsageError as error:
        return str(error)
    return None


def seems_runnable(name: str) -> bool:
    """Of a built-in one. It runs nothing, since a toolchain may obey a project's files."""
    library = foreign.parser_of(re.split("==|(?<!npm:)@", name)[0])
    if library not in EVERY_PROGRAM:
        return True
    return all(any(map(shutil.which, one.split("|"))) for one in EVERY_PROGRAM[library].needs)


def runnable(
    names: Sequence[str], suits: catalogue.Suits = lambda _: True
) -> tuple[list[str], list[str]]:
    """The names to use, and a sentence for each that gave way."""
    kept, notices = [], []
    for name in catalogue.expand(names, suits):
        library = foreign.parser_of(catalogue.unpinned(name)[0])
        if not (config.current().stand_ins and library in _BUILT_IN and (fault := _fault(name))):
            kept.append(name)
        elif library != name and not _fault(library):
            kept.append(library)
            notices.append(f"{library} stands in for {name} ({fault}).")
        else:
            notices.append(f"{name} is left out ({fault}).")
    return list(dict.fromkeys(kept)), notices


def buildable_panel(names: Sequence[str], tell: Callable[[str], None]) -> list[ParserSpec]:
    """A built-in panel does without a member that does not build here, as on a newer system."""
    named = set(catalogue.expand(names, lambda _: False))
    members = [one for one in catalogue.expand(names) if one in foreign.LANGUAGES.keys() - named]
    new = [one for one in dict.fromkeys(members) if not foreign.is_set_up(one)]
    if len(new) > 2:
        tell(f"Setting up {len(new)} parsers. This happens once, and may take a few minutes.")
    failures = foreign.for_each(foreign.spec, new)
    for name, fault in sorted(failures.items()):
        tell(f"{name} is left out ({fault}).")
    if not (specs := catalogue.resolve_panel(names, lambda name: name not in failures)):
        raise UsageError("no parser of the panel could be set up")
    return specs


def configured_panel() -> tuple[list[ParserSpec], list[str]]:
    """With the references in the place of what is left out, if too little remains to compare."""
    settings = config.current()
    names, notices = runnable(settings.panel or catalogue.DEFAULT_PANEL)
    names += REFERENCES if notices and len(names) < 2 else ()
    return [catalogue.resolve(name, settings.folder) for name in dict.fromkeys(names)], notices
