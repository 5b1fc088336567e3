"""Runs urlrift as a user would, and reads back what it wrote."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
Record = dict[str, Any]


class Result(NamedTuple):
    run: Record
    findings: list[Record]
    log: list[Record]
    cpu: float  # seconds, of every process, from start-up to the last report
    peak: float  # MB, of the largest process

    def ids(self, cosmetic: bool = True) -> set[str]:
        return {f["id"] for f in self.findings if cosmetic or f["severity"] != "cosmetic"}


def records(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def panel(*names: str) -> list[str]:
    return [word for name in names for word in ("-p", name)]


def command(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "urlrift", *map(str, arguments)]


def urlrift(*arguments: object) -> Result:
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)
        quiet = subprocess.DEVNULL
        process = subprocess.Popen(command(*arguments, "--out", out), stdout=quiet, stderr=quiet)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        assert process.returncode == 0, process.args
        run = json.loads((out / "run.json").read_bytes())
        findings, log = records(out / "findings.jsonl"), records(out / "disagreements.jsonl")
        return Result(run, findings, log, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def scan(cases: list[Record], *arguments: object) -> tuple[Result, list[set[str]]]:
    """Also, for each case, the findings above cosmetic that it is counted under."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "cases.jsonl")
        path.write_text("".join(json.dumps(case) + "\n" for case in cases), encoding="utf-8")
        result = urlrift("scan", path, *arguments)
    placed: list[set[str]] = [set() for _ in cases]
    for line in result.log:
        number = int(line["source"].rpartition(":")[2])
        placed[number - 1] = set(line["findings"]) & result.ids(cosmetic=False)
    return result, placed
