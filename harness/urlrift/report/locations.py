"""Where in the user's repository a finding belongs. The working folder stands for its root."""

import re
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from urlrift.model import Finding
from urlrift.parsers.recipes import AdapterRecipe, ScriptRecipe, file_in, stages_of
from urlrift.parsers.scripts import FILE
from urlrift.store.readers import formats, json_log, lines
from urlrift.store.readers.rows import Job, ReadOptions, Unreadable
from urlrift.store.readers.stream import CHUNK
from urlrift.store.run import Run
from urlrift.store.run_folder import RunFolder

# What stands before a name where Python or JavaScript defines it.
_DEFINES = r"(?:(?:export|async|def|class|function|const|let|var) |(?:module\.)?exports\.)*"
_NO_TEXT = (b"\x1f\x8b", *formats.MAGIC)  # gzip, and the binary formats
_COUNT_ITEMS = ("json", "har")


class Location(NamedTuple):
    path: str
    line: int | None = 1  # None where the file counts records that are not its lines


def own_targets(run: Run, names: Iterable[str]) -> list[str]:
    """Where the user's own code for these parsers is."""
    stages = (one for name in names if name in run.recipes for one in stages_of(run.recipes[name]))
    targets = []
    for recipe in stages:
        if isinstance(recipe, AdapterRecipe) and recipe.own:
            targets.append(recipe.adapter)
        elif isinstance(recipe, ScriptRecipe) and file_in(recipe):
            targets.append(f"{recipe.script}:{recipe.function or 'parse'}")
    return [*dict.fromkeys(targets)]


def _counts_lines(path: Path, read_as: str | None) -> bool:
    """Whether the number in a `source` is a line of the file as it stands in a repository."""
    try:
        with path.open("rb") as file:
            head = file.read(CHUNK)
        if head.startswith(_NO_TEXT) or (b"\r" in head and b"\n" not in head):
            return False
        if read_as in (None, *json_log.FORMATS):  # a log may be lines, or one JSON array
            text = next(lines.decoded([head]), "")
            read_as = formats.recognise(text, Job(path.name, ReadOptions()))
    except OSError:
        return False
    except Unreadable:  # then it was read with --format text
        return True
    return read_as not in _COUNT_ITEMS


class Locator:
    def __init__(self, folder: RunFolder, run: Run) -> None:
        self._folder, self._run, self._root = folder, run, Path.cwd().resolve()
        self._inside = cache(self._relative)
        read_as = {one.file: one.format for one in run.files}
        self._has_lines = cache(lambda name: _counts_lines(Path(name), read_as.get(name)))

    def _relative(self, name: str) -> str | None:
        try:
            path = Path(name).resolve()
            return path.relative_to(self._root).as_posix() if path.is_file() else None
        except (OSError, ValueError):
            return None

    def of_source(self, source: str | None) -> Location | None:
        name, _, number = (source or "").rpartition(":")
        if not self._inside(name):
            name = re.sub(r"#\d+\Z", "", name)  # less a workbook's sheet
        if not (number.isdecimal() and (path := self._inside(name))):
            return None
        return Location(path, max(1, int(number)) if self._has_lines(name) else None)

    def _of_code(self, target: str) -> Location | None:
        name, _, function = (f"{target}:parse" if target.endswith(".py") else target).rpartition(
            ":"
        )
        if not (name.endswith(".py") or FILE.fullmatch(name)):
            name = name.replace(".", "/") + ".py"
        if not (path := self._inside(name)):
            return None
        text = (self._root / path).read_text("utf-8", errors="replace")
        found = re.search(rf"^{_DEFINES}{re.escape(function)}\b", text, re.M)
        return Location(path, 1 + text.count("\n", 0, found.start() if found else 0))

    @cached_property
    def _lines(self) -> dict[str, int]:
        """Of findings.jsonl as it is stored. A narrowed report has fewer, in another order."""
        stored = RunFolder(self._folder.path).findings()
        return {finding.id: line for line, finding in enumerate(stored, 1)}

    def of_finding(self, finding: Finding) -> Location:
        suspects = finding.judgement.suspects if finding.judgement else ()
        if place := next(filter(None, map(self.of_source, suspects)), None):
            return place
        names = (*finding.concerned, *(one.parser for one in finding.behaviours))
        for target in own_targets(self._run, names):
            if location := self._of_code(target):
                return location
        stored, line = str(self._folder.path / "findings.jsonl"), self._lines.get(finding.id, 1)
        for name, number in (("urlrift.toml", 1), (stored, line), ("pyproject.toml", 1)):
            if path := self._inside(name):
                return Location(path, number)
        return Location("findings.jsonl", line)
