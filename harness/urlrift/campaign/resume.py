"""Decides whether a run folder may be continued, and restores the run that it holds."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Protocol

from urlrift.campaign.examine import Batch, Outcome
from urlrift.campaign.loop import Source
from urlrift.errors import UsageError
from urlrift.model import Json
from urlrift.store import checkpoint
from urlrift.store.readers.folder import walk
from urlrift.store.run_folder import Run, RunFolder

_TOTALS = "inputs disagreeing seconds graded unplaced expected differing compared".split()


class Resumable(Source, Protocol):
    def state(self) -> Json:
        """As of the last batch learnt, whatever has gone out since."""

    def restore(self, state: Json, run: Run) -> None:
        """Called before `batches`, which then starts after those learnt."""


class Skipping:
    """Resumes a source that gives the same batches each time."""

    def __init__(self, source: Source) -> None:
        self._source, self._learnt = source, 0

    def batches(self) -> Iterator[Batch]:
        return islice(self._source.batches(), self._learnt, None)

    def learn(self, outcome: Outcome, folder: RunFolder) -> None:
        self._learnt += 1
        self._source.learn(outcome, folder)

    def done(self) -> float | None:
        return self._source.done()

    def state(self) -> Json:
        return {"batches": self._learnt}

    def restore(self, state: Json, run: Run) -> None:
        self._learnt = state["batches"]


class Inputs(NamedTuple):
    """The user's files, and the base, which is never stored: it may hold a password."""

    names: Sequence[str] = ()
    base: str | None = None

    def _files(self, out: Path | None) -> Iterator[Path]:
        for name in self.names:
            for file, wanted in walk(name) if Path(name).is_dir() else [(name, True)]:
                if wanted and not (out and Path(file).resolve().is_relative_to(out.resolve())):
                    yield Path(file)

    def repeatable(self) -> bool:
        return all(n != "-" and (Path(n).is_file() or Path(n).is_dir()) for n in self.names)

    def size(self, out: Path | None) -> int | None:
        return sum(file.stat().st_size for file in self._files(out)) if self.repeatable() else None

    def digest(self, out: Path | None) -> str | None:
        if not self.repeatable():
            return None
        total = hashlib.sha256(json.dumps(self.base).encode())
        for path in self._files(out):
            with path.open("rb") as file:
                total.update(bytes(path) + hashlib.file_digest(file, "sha256").digest())
        return total.hexdigest()


def earlier_run(out: Path) -> Run | None:
    folder = RunFolder(out)
    if saved := checkpoint.read(folder):
        return saved.run
    return folder.run() if (out / "run.json").exists() else None


def reopen(out: Path) -> RunFolder:
    """The first checkpoint precedes every result, so a folder without either holds nothing."""
    if not earlier_run(out) and out.exists():
        leftovers = {f".{checkpoint.NAME}.part"}
        if (log := out / "disagreements.jsonl").is_file() and not log.stat().st_size:
            leftovers.add(log.name)
        if not out.is_dir() or any(path.name not in leftovers for path in out.iterdir()):
            raise UsageError(f"cannot resume {out}: it is not a run folder")
    out.mkdir(parents=True, exist_ok=True)
    return RunFolder(out)


def _terms(run: Run) -> Json:
    options = run.settings.get("options", {})
    return {
        "the command": run.command,
        "the panel": list(run.parsers),
        **{f"the version of {name}": version for name, version in run.parsers.items()},
        **{f"the version of {name}": version for name, version in run.environment.items()},
        "masking": run.masked,
        "the seed": run.seed,
        **{f"the option {name}": value for name, value in options.items() if name != "parsers"},
        "the size of the files": run.settings.get("bytes"),
    }


def check_same(folder: RunFolder, earlier: Run, run: Run) -> None:
    before = _terms(earlier)
    for what, value in _terms(run).items():
        was, now = json.dumps(before.get(what)), json.dumps(value)
        if was != now:
            raise UsageError(f"cannot resume {folder.path}: {what} was {was}, and is now {now}")


def restore(
    folder: RunFolder, saved: checkpoint.Checkpoint, run: Run, digest: str | None, source: Resumable
) -> None:
    """`skipped` is not restored: the files are read from the top, which counts it again."""
    if saved.digest != digest:
        raise UsageError(f"cannot resume {folder.path}: the files' content or --base has changed")
    checkpoint.roll_back(folder, saved)
    for name in _TOTALS:
        setattr(run, name, getattr(saved.run, name))
    source.restore(saved.source, run)
