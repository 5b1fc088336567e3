"""Writes the file that `-o` names, unless that would destroy an input or a stored record."""

import os
from collections.abc import Iterable
from pathlib import Path

from urlrift.errors import UsageError
from urlrift.store import checkpoint
from urlrift.store.baseline import is_baseline
from urlrift.store.run_folder import APPENDED, FINDINGS, write_whole

_STORED = ("run.json", FINDINGS, *APPENDED, checkpoint.NAME)
# No output is of these kinds, and a subject or a repro script may be.
_SOURCE = ".py .js .mjs .cjs .ts .go .java .php .pl .rb .rs .c .sh .toml .conf .cfg".split()
# Outputs that do not name urlrift: a corpus, and the CSV tables.
_OUR_STARTS = (
    b'{"input"',
    b"finding,severity,standing,",
    b"parser,version,lacks,",
    b"source,operation,input,",
)


def check_output(path: Path, inputs: Iterable[str | Path]) -> None:
    real = path.resolve()
    if real.name in _STORED and (real.parent / "run.json").is_file():
        raise UsageError(f"-o {path} is part of a run folder, and is never overwritten")
    if not real.is_file():
        return
    if real.suffix in _SOURCE:
        raise UsageError(f"-o {path} is source code or configuration, and is never overwritten")
    if any(os.path.isfile(name) and real.samefile(name) for name in inputs):
        raise UsageError(f"-o {path} is one of the inputs, and would be overwritten")
    if is_baseline(real):
        raise UsageError(f"-o {path} is a baseline, and is never overwritten")
    with real.open("rb") as file:
        head = file.read(1 << 20)
    if head.strip() and b"urlrift" not in head and not head.startswith(_OUR_STARTS):
        raise UsageError(f"-o {path} was not written by urlrift, and is never overwritten")


def write_output(path: Path, content: bytes) -> None:
    if path.exists() and not path.is_file():  # a pipe or a device
        path.write_bytes(content)
    else:
        write_whole(path.resolve(), content)
