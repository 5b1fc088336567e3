"""The run folder. Each file is replaced whole or appended to, so a kill loses little."""

import fcntl
import json
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any, TypeVar

from urlrift.errors import UsageError
from urlrift.model import Finding, Json
from urlrift.store import schema
from urlrift.store.run import FORMAT, Run
from urlrift.text import listed

T = TypeVar("T")
FINDINGS, LOG, CORPUS = "findings.jsonl", "disagreements.jsonl", "corpus.jsonl"
SCORES, READINGS = "scores.jsonl", "readings.jsonl"
APPENDED = (LOG, CORPUS, SCORES, READINGS)
_DEFAULT_PARENT = Path("urlrift-runs")
_CONFTEST = """# Keeps these tests out of your own suite. pytest still runs those that you name.
collect_ignore = ["repro"]
"""


def default_parent() -> Path:
    """Where runs go without --out. It is made if need be, and hides itself from git."""
    _DEFAULT_PARENT.mkdir(exist_ok=True)
    with suppress(FileExistsError), (_DEFAULT_PARENT / ".gitignore").open("x") as file:
        file.write("*\n")
    return _DEFAULT_PARENT


def write_whole(path: Path, content: str | bytes, durable: bool = False) -> None:
    """Readers see the old content or the new, never a part. No link is followed."""
    draft = path.with_name(f".{path.name}.part")
    draft.unlink(missing_ok=True)
    try:
        with draft.open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def json_lines(records: Iterable[Json]) -> str:
    return "".join(json.dumps(record) + "\n" for record in records)


def check_format(record: Json, newest: int, path: Path) -> None:
    if schema.checked(schema.checked(record, Json).get("format"), int) > newest:
        raise UsageError(
            f"{path} has format {record['format']}, newer than {newest}; upgrade urlrift"
        )


def parsed(text: bytes, place: object, convert: Callable[[Any], T]) -> T:
    try:
        return convert(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{place} is damaged: {error}") from None


def run_from(path: Path, record: Json) -> Run:
    check_format(record, FORMAT, path)
    return schema.run_from(record)


def _least_lines(run: Run, findings: list[Finding]) -> dict[str, int]:
    """The first release stored no counts of lines, but its totals set a floor."""
    options, unplaced = run.settings.options or {}, sum(run.unplaced.values())
    logs_all = run.command == "scan" or options.get("log_all")
    is_short = sum(finding.count for finding in findings) < run.disagreeing - unplaced
    return run.lines or {
        FINDINGS: len(findings) + (is_short and run.complete and not run.settings.unconfirmed),
        LOG: run.disagreeing if logs_all else unplaced,
    }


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
            chosen = path or default_parent() / (stem if attempt == 1 else f"{stem}-{attempt}")
            chosen.mkdir(parents=True, exist_ok=True)
            try:  # whoever makes this file owns the folder
                (chosen / LOG).touch(exist_ok=False)
                break
            except FileExistsError:
                cls.check_free(path)
        return cls(chosen)

    def hide_from_pytest(self) -> None:
        """Not where the user chose the folder, who may have put it in a suite on purpose."""
        if self.path.absolute().parent.name == _DEFAULT_PARENT.name:
            write_whole(self.path / "conftest.py", _CONFTEST)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keeps other writers out. The system lets go when the process ends, however it ends."""
        with (self.path / LOG).open("ab") as log:
            try:
                fcntl.flock(log, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise UsageError(f"another process is writing {self.path}") from None
            except OSError:  # a file system without locks
                pass
            yield

    def save(self, run: Run, findings: list[Finding]) -> None:
        # Of a killed run, findings.jsonl may be one save ahead of run.json, and no shorter.
        run.lines[FINDINGS] = len(findings) if run.complete else 0
        write_whole(self.path / FINDINGS, json_lines(f.to_json() for f in findings))
        write_whole(self.path / "run.json", json.dumps(run.to_json(), indent=1) + "\n")

    def append(self, run: Run, name: str, lines: list[str]) -> None:
        if lines:
            with (self.path / name).open("a", encoding="utf-8") as file:
                file.write("".join(lines))
            run.lines[name] = run.lines.get(name, 0) + len(lines)

    def run(self) -> Run:
        path = self.path / "run.json"
        if not path.is_file():
            inside = sorted(str(one.parent) for one in self.path.glob("*/run.json"))
            hint = f"; name one of the runs in it: {listed(inside, 8)}" if inside else ""
            raise UsageError(f"{self.path} is not a run folder: it has no run.json{hint}")
        return parsed(path.read_bytes(), path, partial(run_from, path))

    def findings(self) -> list[Finding]:
        """Raises UsageError unless the folder holds all that its run wrote."""
        run, path = self.run(), self.path / FINDINGS
        convert = partial(schema.finding_from, parsers=run.parsers)
        found = [
            parsed(line, f"{path}:{number}", convert)
            for number, line in enumerate(path.read_bytes().splitlines(), 1)
            if line.strip()
        ]
        least = _least_lines(run, found)
        for name in (FINDINGS, *APPENDED):
            held = len(found) if name == FINDINGS else self._count_lines(name)
            if held < least.get(name, 0):
                raise UsageError(
                    f"{self.path / name} is damaged: it has {held:,} of at least "
                    f"{least[name]:,} lines"
                )
        return found

    def _count_lines(self, name: str) -> int:
        if not (self.path / name).exists():
            return 0
        with (self.path / name).open("rb") as file:
            return sum(block.count(b"\n") for block in iter(partial(file.read, 1 << 20), b""))

    def counted_records(self, run: Run, name: str) -> Iterator[Json]:
        """The lines that the run's totals cover. A killed run's logs go further."""
        return islice(self.records(name), run.lines.get(name, 0))

    def records(self, name: str, size: int | None = None) -> Iterator[Json]:
        """The lines in the first `size` bytes of a log, less a last one that a kill cut short."""
        if (path := self.path / name).exists():
            left, convert = (
                path.stat().st_size if size is None else size,
                partial(schema.line_from, file=name),
            )
            with path.open("rb") as file:
                for number, line in enumerate(file, 1):
                    if (left := left - len(line)) >= 0 and line.endswith(b"\n") and line.strip():
                        yield parsed(line, f"{path}:{number}", convert)
