"""urlrift.toml, or `[tool.urlrift]` in pyproject.toml: the nearest from the working folder up."""

import math
import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from urlrift.errors import UsageError
from urlrift.model import SEVERITIES

_KEYS = """panel panels parsers ignore baseline fail-on time jobs deadline intended python
stand-ins audit""".split()
_AUDIT_TEXTS = "validator fetcher for base path-prefix home must-accept baseline python".split()
_AUDIT_LISTS = "allow scheme internal consumer".split()
_AUDIT_KEYS = (
    *_AUDIT_TEXTS,
    *_AUDIT_LISTS,
    *"port deny-internal time runs seed deadline name needs".split(),
)
_chosen_python: ContextVar[str | None] = ContextVar("python", default=None)


class Ignore(NamedTuple):
    reason: str
    id: str | None = None  # with shell wildcards
    parser: str | None = None

    def covers(self, finding: str, parser: str) -> bool:
        return fnmatchcase(finding, self.id or "*") and self.parser in (None, parser)

    def __str__(self) -> str:
        return " in ".join(filter(None, (self.id, self.parser)))


@dataclass(frozen=True)
class AuditEntry:
    """One `[[audit]]`: the options of that command, with paths as the file has them."""

    name: str  # also that of its run folder and its baseline
    needs: str | None = None  # what the user has yet to supply; until then it is not run
    validator: str | None = None
    fetcher: str | None = None
    purpose: str | None = None
    base: str | None = None
    path_prefix: str | None = None
    home: str | None = None
    must_accept: str | None = None
    baseline: str | None = None
    python: str | None = None
    allow: tuple[str, ...] = ()
    scheme: tuple[str, ...] = ()
    internal: tuple[str, ...] = ()
    consumer: tuple[str, ...] = ()
    port: tuple[int, ...] = ()
    deny_internal: bool = False
    time: float | None = None
    runs: int | None = None
    seed: int | None = None
    deadline: float | None = None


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
    python: str | None = None
    stand_ins: bool = False
    audits: tuple[AuditEntry, ...] = ()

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


def entry_name(*words: str) -> str:
    """One that is safe as a file's name."""
    return "-".join(re.findall(r"\w+", " ".join(words), re.ASCII))[-100:].strip("-") or "check"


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

    def flag(self, value: Any, where: str) -> bool:
        if not isinstance(value, bool):
            raise self.refuse(f"{where} must be true or false")
        return value

    def entries(self, table: dict[str, Any], key: str) -> Iterator[tuple[Any, str]]:
        if not isinstance(entries := table.get(key, []), list):
            raise self.refuse(f"{key} must be a list of tables: write [[{key}]]")
        return ((entry, f"{key} {number}") for number, entry in enumerate(entries, 1))

    def _audit_value(self, key: str, value: Any, where: str) -> Any:
        several = value if isinstance(value, list) else [value]  # as an option that is given once
        if key in _AUDIT_LISTS:
            return self.words(several, where) if several else ()
        if key == "port":
            return tuple(self.number(one, where, whole=True) for one in several)
        if key == "deny-internal":
            return self.flag(value, where)
        if key in ("time", "runs", "deadline"):
            return self.number(value, where, whole=key == "runs")
        if key == "seed" and type(value) is not int:
            raise self.refuse(f"{where} must be a whole number")
        return value if key == "seed" else self.text(value, where)

    def audit(self, entry: Any, where: str) -> AuditEntry:
        self.table(entry, where, _AUDIT_KEYS)
        given = {key: self._audit_value(key, entry[key], f"{key} in {where}") for key in entry}
        if ("validator" in given) == ("fetcher" in given):
            raise self.refuse(f"{where} needs either a validator or a fetcher")
        if "time" in given and "runs" in given:
            raise self.refuse(f"{where} takes time or runs, not both")
        subject = given.get("validator") or given["fetcher"]
        name = given.setdefault("name", entry_name(subject, given.get("for", "")))
        if not re.fullmatch(r"\w[\w.-]{0,119}", name, re.ASCII):
            raise self.refuse(f"name in {where} must be a short word of letters, digits and ._-")
        purpose = given.pop("for", None)
        return AuditEntry(purpose=purpose, **{k.replace("-", "_"): v for k, v in given.items()})

    def audits(self, table: dict[str, Any]) -> tuple[AuditEntry, ...]:
        found = tuple(self.audit(*one) for one in self.entries(table, "audit"))
        names = Counter(one.name.lower() for one in found)
        baselines = Counter(os.path.normpath(one.baseline) for one in found if one.baseline)
        for key, uses in (("name", names), ("baseline", baselines)):
            if shared := next((value for value in uses if uses[value] > 1), None):
                raise self.refuse(f"two audits have the {key} {shared}; give each its own {key}")
        return found


def _from_table(path: Path, table: Any) -> Config:
    check = _Checker(path)
    check.table(table, "the configuration", _KEYS)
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
        tuple(check.ignore(*one) for one in check.entries(table, "ignore")),
        check.text(table.get("baseline"), "baseline"),
        check.text(table.get("fail-on"), "fail-on", SEVERITIES),
        None if table.get("time") == 0 else check.number(table.get("time"), "time"),
        check.number(table.get("jobs"), "jobs", whole=True),
        check.number(table.get("deadline"), "deadline"),
        {name: check.words(words, f"intended.{name}") for name, words in intended.items()},
        check.text(table.get("python"), "python"),
        check.flag(table.get("stand-ins", False), "stand-ins"),
        check.audits(table),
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


def interpreter_at(python: str, folder: Path) -> str:
    """A path starts at `folder`, and any other word is a command. Links stay: they make a venv."""
    path = folder / os.path.expanduser(python)
    return os.path.abspath(path) if os.sep in python or path.is_dir() else python


@contextmanager
def python_chosen(python: str | None) -> Iterator[None]:
    """Within it, the user's functions run under that interpreter. An outer choice stands."""
    token = _chosen_python.set(_chosen_python.get() or python)
    try:
        yield
    finally:
        _chosen_python.reset(token)


def python() -> str | None:
    """The interpreter for the user's functions, if it is not urlrift's own."""
    settings = current()
    configured = settings.python and interpreter_at(settings.python, settings.folder)
    return _chosen_python.get() or configured
