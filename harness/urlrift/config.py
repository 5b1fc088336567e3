"""urlrift.toml, or `[tool.urlrift]` in pyproject.toml: the nearest from the working folder up."""

import math
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from urlrift.errors import UsageError
from urlrift.model import SEVERITIES

_KEYS = "panel panels parsers ignore baseline fail-on time jobs deadline intended".split()


class Ignore(NamedTuple):
    reason: str
    id: str | None = None  # with shell wildcards
    parser: str | None = None

    def covers(self, finding: str, parser: str) -> bool:
        return fnmatchcase(finding, self.id or "*") and self.parser in (None, parser)

    def __str__(self) -> str:
        return " in ".join(filter(None, (self.id, self.parser)))


@dataclass(frozen=True)
class Config:
    folder: Path = Path()  # where its relative paths start
    panel: tuple[str, ...] = ()
    panels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)
    commands: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    ignores: tuple[Ignore, ...] = ()
    baseline: str | None = None
    fail_on: str | None = None
    time: float | None = None
    jobs: int | None = None
    deadline: float | None = None
    intended: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def intended_by(self, subject: str) -> tuple[str, ...]:
        """What is declared for a subject also holds for each of its releases."""
        names = {subject, without_release(subject), without_release(subject).removeprefix("./")}
        found = (
            one for key, one in self.intended.items() if any(fnmatchcase(n, key) for n in names)
        )
        return tuple(dict.fromkeys(word for words in found for word in words))

    def path(self, name: str) -> Path:
        """From the working folder, as messages should show it."""
        return Path(os.path.relpath(self.folder / name))


def without_release(spec: str) -> str:
    return re.sub(r"(@npm:.+|(@[\w.-]+)?==[^=]+|(?<=\w)@[0-9][\w.-]*)$", "", spec)


def suggestion(word: str, known: Collection[str], otherwise: str = "") -> str:
    close = get_close_matches(word, known, 1)
    return f"; did you mean {close[0]}?" if close else otherwise


class _Checker:
    def __init__(self, path: Path) -> None:
        self.path = path

    def refuse(self, problem: str) -> UsageError:
        return UsageError(f"{os.path.relpath(self.path)}: {problem}")

    def table(self, value: Any, where: str, keys: Collection[str] = ()) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise self.refuse(f"{where} must be a table")
        for key in value:
            if keys and key not in keys:
                hint = suggestion(key, keys, f"; the keys are {', '.join(keys)}")
                raise self.refuse(f"unknown key {key} in {where}{hint}")
        return value

    def words(self, value: Any, where: str) -> tuple[str, ...]:
        if not (isinstance(value, list) and value and all(isinstance(w, str) for w in value)):
            raise self.refuse(f"{where} must be a list of one or more strings")
        return tuple(value)

    def text(self, value: Any, where: str, choices: Collection[str] = ()) -> str | None:
        if value is not None and not (isinstance(value, str) and value.strip()):
            raise self.refuse(f"{where} must be a string that is not empty")
        if value and choices and value not in choices:
            raise self.refuse(f"{where} must be one of {', '.join(choices)}")
        return value

    def number(self, value: Any, where: str, whole: bool = False) -> Any:
        kinds = (int,) if whole else (int, float)
        if value is not None and not (type(value) in kinds and 0 < value < math.inf):
            raise self.refuse(f"{where} must be a {'whole ' * whole}number above 0")
        return value

    def ignore(self, entry: Any, where: str) -> Ignore:
        self.table(entry, where, Ignore._fields)
        reason, name, parser = (self.text(entry.get(k), f"{k} in {where}") for k in Ignore._fields)
        if not (reason and (name or parser)):
            raise self.refuse(f"{where} needs {'an id or a parser' if reason else 'a reason'}")
        return Ignore(reason, name, parser)


def _from_table(path: Path, table: Any) -> Config:
    check = _Checker(path)
    check.table(table, "the configuration", _KEYS)
    if not isinstance(ignores := table.get("ignore", []), list):
        raise check.refuse("ignore must be a list of tables: write [[ignore]]")
    aliases, commands = {}, {}
    for name, entry in check.table(table.get("parsers", {}), "parsers").items():
        if isinstance(entry, str):
            aliases[name] = entry
        else:
            command = check.table(entry, f"parsers.{name}", ("command",)).get("command")
            commands[name] = check.words(command, f"parsers.{name}.command")
    panels = check.table(table.get("panels", {}), "panels")
    intended = check.table(table.get("intended", {}), "intended")
    return Config(
        path.parent,
        check.words(table["panel"], "panel") if "panel" in table else (),
        {name: check.words(names, f"panels.{name}") for name, names in panels.items()},
        aliases,
        commands,
        tuple(check.ignore(entry, f"ignore {n}") for n, entry in enumerate(ignores, 1)),
        check.text(table.get("baseline"), "baseline"),
        check.text(table.get("fail-on"), "fail-on", SEVERITIES),
        None if table.get("time") == 0 else check.number(table.get("time"), "time"),
        check.number(table.get("jobs"), "jobs", whole=True),
        check.number(table.get("deadline"), "deadline"),
        {name: check.words(words, f"intended.{name}") for name, words in intended.items()},
    )


@cache
def _nearest(start: Path) -> Config:
    for folder in (start, *start.parents):
        for path in (folder / "urlrift.toml", folder / "pyproject.toml"):
            if not path.is_file():
                continue
            import tomllib

            import webencodings

            text = webencodings.decode(path.read_bytes(), "utf-8")[0]
            if path.name == "pyproject.toml" and "urlrift" not in text:
                continue
            try:
                table = tomllib.loads(text)
            except tomllib.TOMLDecodeError as error:
                raise _Checker(path).refuse(str(error)) from None
            if path.name == "urlrift.toml" or "urlrift" in table.get("tool", {}):
                return _from_table(path, table.get("tool", {}).get("urlrift", table))
    return Config()


def current() -> Config:
    return _nearest(Path.cwd())
