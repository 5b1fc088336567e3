"""urlrift.toml, or `[tool.urlrift]` in pyproject.toml: the nearest from the working folder up."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

from urlrift.errors import UsageError


@dataclass(frozen=True)
class Config:
    folder: Path = Path()  # where its relative paths start
    panel: tuple[str, ...] = ()
    panels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)
    commands: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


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


def _from_table(path: Path, table: Any) -> Config:
    check = _Checker(path)
    check.table(table, "the configuration", ("panel", "panels", "parsers"))
    aliases, commands = {}, {}
    for name, entry in check.table(table.get("parsers", {}), "parsers").items():
        if isinstance(entry, str):
            aliases[name] = entry
        else:
            command = check.table(entry, f"parsers.{name}", ("command",)).get("command")
            commands[name] = check.words(command, f"parsers.{name}.command")
    panels = check.table(table.get("panels", {}), "panels")
    return Config(
        path.parent,
        check.words(table["panel"], "panel") if "panel" in table else (),
        {name: check.words(names, f"panels.{name}") for name, names in panels.items()},
        aliases,
        commands,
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
