"""All that a run needs in order to go on, in one file, so that it is replaced in one step."""

import json
import os
import shutil
from dataclasses import dataclass, field
from typing import NamedTuple

from urlrift.errors import UsageError
from urlrift.model import Case, Finding, Json
from urlrift.store import schema
from urlrift.store.run import Count, Run
from urlrift.store.run_folder import APPENDED, RunFolder, parsed, run_from, write_whole

NAME = ".checkpoint.json"


@dataclass
class SearchState:
    """As of the last batch taken in, whatever has gone out since."""

    batches: Count = 0
    swept: Count = 0  # inputs tried in the batches that hold the essential cases
    corpus: list[Case] = field(default_factory=list)  # the first input of each behaviour
    signatures: list[int] = field(default_factory=list)  # of those behaviours
    sizes: list[Count] = field(default_factory=list)  # of the corpus, after each latest batch
    covering: list[Count] = field(default_factory=list)  # places of inputs that reached new code


class Checkpoint(NamedTuple):
    run: Run
    findings: list[Finding]
    digest: str | None  # of the input; None if it cannot be read twice
    search: SearchState
    sizes: dict[str, int]  # bytes of each appended file


def write(
    folder: RunFolder, run: Run, findings: list[Finding], digest: str | None, search: SearchState
) -> None:
    sizes = dict.fromkeys(APPENDED, 0)
    for name in APPENDED:
        if (path := folder.path / name).exists():
            with path.open("ab") as file:
                os.fsync(file.fileno())  # after a power cut, no checkpoint is ahead of its logs
                sizes[name] = file.tell()
    record = {
        "run": run.to_json(),
        "findings": [finding.to_json() for finding in findings],
        "digest": digest,
        "source": vars(search) | {"corpus": [case.to_json() for case in search.corpus]},
        "sizes": sizes,
    }
    write_whole(folder.path / NAME, json.dumps(record), durable=True)


def read(folder: RunFolder) -> Checkpoint | None:
    path = folder.path / NAME
    if not path.is_file():
        return None

    def convert(record: Json) -> Checkpoint:
        get = schema.checked(record, Json).get
        run, state = run_from(path, get("run", {})), schema.checked(get("source"), Json)
        corpus = map(Case.from_json, schema.checked(state.get("corpus", []), list[Json]))
        return Checkpoint(
            run,
            [
                schema.finding_from(one, run.parsers)
                for one in schema.checked(get("findings"), list)
            ],
            get("digest"),
            schema.checked(state | {"corpus": list(corpus)}, SearchState),
            dict.fromkeys(APPENDED, 0) | schema.checked(get("sizes"), dict[str, Count]),
        )

    saved = parsed(path.read_bytes(), path, convert)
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
