"""Where in the user's repository a finding belongs. The working folder stands for its root."""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from urlrift.model import Finding
from urlrift.parsers.serve import VALIDATOR
from urlrift.store.run_folder import Run, RunFolder


class Location(NamedTuple):
    path: str
    line: int = 1


class Locator:
    def __init__(self, folder: RunFolder, run: Run) -> None:
        self._folder, self._run, self._root = folder, run, Path.cwd().resolve()
        self._inside = lru_cache(maxsize=None)(self._relative)

    def _relative(self, name: str) -> str | None:
        try:
            path = Path(name).resolve()
            return path.relative_to(self._root).as_posix() if path.is_file() else None
        except (OSError, ValueError):
            return None

    def of_source(self, source: str | None) -> Location | None:
        name, _, number = (source or "").rpartition(":")
        if not (number.isdecimal() and (path := self._inside(name))):
            return None
        # In a JSON array the number counts items, not lines.
        return Location(path, 1 if path.endswith(".json") else max(1, int(number)))

    def _of_code(self, target: str) -> Location | None:
        target = target.removeprefix(VALIDATOR)
        name, _, function = (f"{target}:parse" if target.endswith(".py") else target).rpartition(
            ":"
        )
        if not name.endswith(".py"):
            name = name.replace(".", "/") + ".py"
        if not (path := self._inside(name)):
            return None
        text = (self._root / path).read_text("utf-8", errors="replace")
        found = re.search(rf"^(async def |def |class )?{re.escape(function)}\b", text, re.M)
        return Location(path, 1 + text.count("\n", 0, found.start() if found else 0))

    def of_finding(self, finding: Finding, line: int) -> Location:
        """`line` is the finding's in findings.jsonl."""
        targets = [self._run.settings.get("fetcher", "")]
        for name in (*finding.concerned, *(one.parser for one in finding.behaviours)):
            recipe = self._run.recipes.get(name, {})
            stages = recipe.get("stages") or [recipe]
            targets += [stage.get("adapter", "") for stage in stages if stage.get("own")]
        for target in dict.fromkeys(filter(None, targets)):
            if location := self._of_code(target):
                return location
        stored = str(self._folder.path / "findings.jsonl")
        for name, number in (("urlrift.toml", 1), (stored, line), ("pyproject.toml", 1)):
            if path := self._inside(name):
                return Location(path, number)
        return Location("findings.jsonl", line)
