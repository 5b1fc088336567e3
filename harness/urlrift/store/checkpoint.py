"""All that a run needs in order to go on, in one file, so that it is replaced in one step."""

import json
import os
import shutil
from dataclasses import asdict
from typing import NamedTuple

from urlrift.errors import UsageError
from urlrift.model import Finding, Json
from urlrift.store.run_folder import FORMAT, Run, RunFolder, check_format, write_whole

NAME = ".checkpoint.json"
APPENDED = ("disagreements.jsonl", "corpus.jsonl")


class Checkpoint(NamedTuple):
    run: Run
    findings: list[Finding]
    digest: str | None  # of the input; None if it cannot be read twice
    source: Json  # how far the source of batches had come
    sizes: dict[str, int]  # bytes of each appended file


def write(
    folder: RunFolder, run: Run, findings: list[Finding], digest: str | None, source: Json
) -> None:
    sizes = dict.fromkeys(APPENDED, 0)
    for name in APPENDED:
        if (path := folder.path / name).exists():
            with path.open("ab") as file:
                os.fsync(file.fileno())  # after a power cut, no checkpoint is ahead of its logs
                sizes[name] = file.tell()
    record = {"run": asdict(run), "findings": [finding.to_json() for finding in findings]}
    record |= {"digest": digest, "source": source, "sizes": sizes}  # type: ignore[dict-item]
    write_whole(folder.path / NAME, json.dumps(record), durable=True)


def read(folder: RunFolder) -> Checkpoint | None:
    path = folder.path / NAME
    if not path.is_file():
        return None
    try:
        record = json.loads(path.read_bytes())
        check_format(record["run"], FORMAT, path)
        findings = list(map(Finding.from_json, record["findings"]))
        saved = Checkpoint(**record | {"run": Run(**record["run"]), "findings": findings})
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise UsageError(f"{path} is damaged: {error}") from None
    for name in APPENDED:
        log = folder.path / name
        if (log.stat().st_size if log.exists() else 0) < saved.sizes[name]:
            raise UsageError(f"{log} is damaged: it is shorter than at the last checkpoint")
    return saved


def roll_back(folder: RunFolder, saved: Checkpoint) -> None:
    for name in APPENDED:
        if (folder.path / name).exists():
            os.truncate(folder.path / name, saved.sizes[name])
    # The reports of an interrupted run would soon be stale.
    shutil.rmtree(folder.path / "repro", ignore_errors=True)
    for name in ("report.md", "report.html"):
        (folder.path / name).unlink(missing_ok=True)


def discard(folder: RunFolder) -> None:
    (folder.path / NAME).unlink(missing_ok=True)
