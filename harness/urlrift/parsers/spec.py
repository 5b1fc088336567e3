"""How to start a parser: everything a worker needs, settled before any worker starts."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import NamedTuple

from urlrift.model import Json


class ParserSpec(NamedTuple):
    """Exactly one of `adapter`, `command`, `stages` and `hop` is set."""

    name: str
    adapter: str = ""  # a Python adapter for this process: FILE.py or MODULE, with any :FUNCTION
    command: tuple[str, ...] = ()  # a child that speaks the protocol
    stages: tuple[ParserSpec, ...] = ()  # each reads what the one before wrote
    environment: tuple[tuple[str, str], ...] = ()  # variables for the command
    directory: str | None = None  # where the command runs
    library: str = ""  # shared by releases of one library
    own: bool = False  # the user's code, rather than a library that urlrift knows
    program: str = ""  # the entry of adapters/toolchains.toml that `command` was built from
    release: str = ""  # the pinned release of that entry's package
    hop: str = ""  # for a hop of a chain: which servers to start, as JSON

    def recipe(self) -> Json:
        """For run.json: what `replay` and repro scripts need beyond the name."""
        if self.hop:
            return {"hop": self.hop}
        if self.stages:
            return {"stages": [stage.recipe() for stage in self.stages]}
        if self.program:
            return {"program": self.program, "release": self.release}
        if self.command and self.library and not self.own:
            return {"pinned": self.library, **_pinned(self.command)}
        if self.command:
            where = {"directory": self.directory, "environment": dict(self.environment)}
            return {"command": list(self.command), "own": self.own, **where}
        return {"adapter": self.adapter, "own": self.own}


def _pinned(command: tuple[str, ...]) -> Json:
    """The interpreter, unless it is this one, and the releases in the last argument, a folder."""
    installed = (folder.stem for folder in Path(command[-1]).glob("*.dist-info"))
    return {
        "python": "" if command[0] == sys.executable else command[0],
        "requirements": sorted(name.replace("-", "==") for name in installed),
    }
