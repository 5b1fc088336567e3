"""The run folder. Each file is replaced whole or appended to, so a kill loses little."""

import fcntl
import json
import os
import platform
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, fields
from importlib import metadata
from itertools import count
from pathlib import Path

from urlrift.errors import UsageError
from urlrift.model import Finding, Json

FORMAT = 1
_SHAPING_LIBRARIES = ("urlrift", "idna", "unicodedata2")


@dataclass
class Run:
    """run.json. docs/run-folder.md describes each field."""

    command: str
    seed: int | None = None
    parsers: dict[str, str] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
    inputs: int = 0
    disagreeing: int = 0
    complete: bool = False
    format: int = FORMAT
    seconds: float = 0
    masked: bool = False
    graded: dict[str, int] = field(default_factory=dict)
    unplaced: dict[str, int] = field(default_factory=dict)
    skipped: int = 0
    expected: Json = field(default_factory=dict)
    differing: Json = field(default_factory=dict)
    compared: Json = field(default_factory=dict)
    recipes: Json = field(default_factory=dict)
    settings: Json = field(default_factory=dict)

    def read_by_both(self, a: str, b: str) -> int:
        """The inputs that each of two parsers accepted or refused."""
        if a not in self.parsers or b not in self.parsers:
            return 0
        return int(self.compared.get(a, {}).get(b, self.compared.get(b, {}).get(a, self.inputs)))


def libraries() -> dict[str, str]:
    return {name: metadata.version(name) for name in _SHAPING_LIBRARIES}


def environment() -> dict[str, str]:
    found = {"python": sys.version.replace("\n", " "), "machine": platform.machine()}
    return found | libraries()


def write_whole(path: Path, text: str, durable: bool = False) -> None:
    """Readers see the old content or the new, never a part."""
    draft = path.with_name(f".{path.name}.part")
    try:
        with draft.open("w", encoding="utf-8") as file:
            file.write(text)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def json_lines(records: Iterable[Json]) -> str:
    return "".join(json.dumps(record) + "\n" for record in records)


def check_format(record: Json, newest: int, path: Path) -> None:
    if record["format"] > newest:
        raise UsageError(
            f"{path} has format {record['format']}, newer than {newest}; upgrade urlrift"
        )


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    @staticmethod
    def check_free(path: Path | None) -> None:
        if path and path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise UsageError(f"--out {path} is not an empty folder, and is never overwritten")

    @classmethod
    def create(cls, path: Path | None, command: str) -> "RunFolder":
        cls.check_free(path)
        stem = f"{command}-{time.strftime('%Y%m%d-%H%M%S')}"
        for attempt in count(1):
            chosen = path or Path("urlrift-runs", stem if attempt == 1 else f"{stem}-{attempt}")
            chosen.mkdir(parents=True, exist_ok=True)
            try:  # whoever makes this file owns the folder
                (chosen / "disagreements.jsonl").touch(exist_ok=False)
                break
            except FileExistsError:
                cls.check_free(path)
        return cls(chosen)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keeps other writers out. The system lets go when the process ends, however it ends."""
        with (self.path / "disagreements.jsonl").open("ab") as log:
            try:
                fcntl.flock(log, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise UsageError(f"another process is writing {self.path}") from None
            except OSError:  # a file system without locks
                pass
            yield

    def save(self, run: Run, findings: Iterable[Finding]) -> None:
        write_whole(self.path / "findings.jsonl", json_lines(f.to_json() for f in findings))
        write_whole(self.path / "run.json", json.dumps(asdict(run), indent=1) + "\n")

    def append(self, name: str, lines: str) -> None:
        if lines:
            with (self.path / name).open("a", encoding="utf-8") as file:
                file.write(lines)

    def run(self) -> Run:
        path = self.path / "run.json"
        if not path.is_file():
            raise UsageError(f"{self.path} is not a run folder: it has no run.json")
        try:
            record = json.loads(path.read_bytes())
            check_format(record, FORMAT, path)
            return Run(**{f.name: record[f.name] for f in fields(Run) if f.name in record})
        except (KeyError, TypeError, ValueError) as error:
            raise UsageError(f"{path} is damaged: {error}") from None

    def findings(self) -> list[Finding]:
        path, found = self.path / "findings.jsonl", []
        for number, line in enumerate(path.read_bytes().splitlines(), 1):
            try:
                found += [Finding.from_json(json.loads(line))] if line.strip() else []
            except (AttributeError, KeyError, TypeError, ValueError) as error:
                raise UsageError(f"{path}:{number} is not a finding: {error}") from None
        return found

    def records(self, name: str) -> Iterator[Json]:
        """The lines of an appended file, less a last one that a kill cut short."""
        if os.path.exists(path := self.path / name):
            with path.open("rb") as file:
                yield from (json.loads(line) for line in file if line.endswith(b"\n"))
