"""Decides whether a run folder may be continued, and restores the run that it holds."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from urlrift.engine.search import Search
from urlrift.errors import UsageError
from urlrift.generate.home import PLAIN_HOME
from urlrift.model import Json
from urlrift.store import checkpoint
from urlrift.store.run import Run
from urlrift.store.run_folder import LOG, RunFolder
from urlrift.triage.ledger import Ledger

_TOTALS = """inputs disagreeing seconds graded unplaced unread lines expected differing
compared""".split()


def earlier_run(out: Path) -> Run | None:
    folder = RunFolder(out)
    if saved := checkpoint.read(folder):
        return saved.run
    return folder.run() if (out / "run.json").exists() else None


def reopen(out: Path, files: Sequence[str]) -> RunFolder:
    """The first checkpoint precedes every result, so a folder without either holds nothing."""
    if not all(name != "-" and (os.path.isfile(name) or os.path.isdir(name)) for name in files):
        raise UsageError("--resume cannot read stdin or a pipe again; scan a file")
    if link := next((path for path in out.rglob("*") if path.is_symlink()), None):
        raise UsageError(f"cannot resume {out}: {link} is a link, and would be written through")
    if not earlier_run(out) and out.exists():
        leftovers = {f".{checkpoint.NAME}.part"}
        if (log := out / LOG).is_file() and not log.stat().st_size:
            leftovers.add(log.name)
        if not out.is_dir() or any(path.name not in leftovers for path in out.iterdir()):
            raise UsageError(f"cannot resume {out}: it is not a run folder")
    out.mkdir(parents=True, exist_ok=True)
    return RunFolder(out)


def _terms(run: Run) -> Json:
    options = run.settings.options or {}
    return {
        "the command": run.command,
        "the panel": list(run.parsers),
        **{f"the version of {name}": version for name, version in run.parsers.items()},
        **{f"the version of {name}": version for name, version in run.environment.items()},
        "the home": run.home or str(PLAIN_HOME),
        "masking": run.masked,
        "the seed": run.seed,
        **{f"the option {name}": value for name, value in options.items() if name != "parsers"},
        "the size of the files": run.settings.bytes,
    }


def is_complete(folder: RunFolder, run: Run) -> bool:
    """Raises UsageError if the folder holds another run than this one."""
    if not (earlier := earlier_run(folder.path)):
        return False
    before = _terms(earlier)
    for what, value in _terms(run).items():
        was, now = json.dumps(before.get(what)), json.dumps(value)
        if was != now:
            raise UsageError(f"cannot resume {folder.path}: {what} was {was}, and is now {now}")
    has_checkpoint = (folder.path / checkpoint.NAME).exists()
    if not (has_checkpoint or earlier.complete):
        raise UsageError(f"cannot resume {folder.path}: it has no checkpoint")
    return not has_checkpoint


def restore(
    folder: RunFolder, saved: checkpoint.Checkpoint, run: Run, digest: str | None, search: Search
) -> Ledger:
    """The account of the files is not restored: they are read from the top, which makes it anew."""
    if saved.digest != digest:
        raise UsageError(f"cannot resume {folder.path}: the files' content or --base has changed")
    checkpoint.roll_back(folder, saved)
    for name in _TOTALS:
        setattr(run, name, getattr(saved.run, name))
    run.settings.accepted = saved.run.settings.accepted
    search.restore(saved.search, run)
    return Ledger(saved.findings)
