"""Runs `urlrift test` blind on subjects with a publicly reported bug, and sees where it lists it.

    python benchmarks/bugs.py FOLDER [ID...]

FOLDER holds bugs.jsonl and the subjects that it names. A bug counts as listed if a finding has the
standing `bug`, the finding's own case matches the bug's triggers, and the mended release, if there
is one, gives something else for that case.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]
URLRIFT = (sys.executable, "-m", "urlrift")


class Trial(NamedTuple):
    subject: str
    standard: str | None
    home: str | None


def listed_bugs(trial: Trial, folder: Path, out: Path, seconds: str, seed: str) -> list[Json]:
    command = [*URLRIFT, "test", trial.subject, "--time", seconds, "--seed", seed, "--jobs", "1"]
    command += ["--out", str(out)]
    for option in ("standard", "home"):
        command += [f"--{option}", value] if (value := getattr(trial, option)) else []
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode not in (0, 1, 3):
        print(f"{trial.subject}: {done.stderr.strip().splitlines()[-1]}", file=sys.stderr)
        return []
    findings = map(json.loads, (out / "findings.jsonl").read_text("utf-8").split("\n")[:-1])
    return [finding for finding in findings if finding["standing"] == "bug"]


def is_triggered(bug: Json, finding: Json) -> bool:
    """It must be of the operation that was reported, too."""
    build = finding.get("build")
    if (finding["base"] is None, build is None) != (bug["base"] is None, bug["build"] is None):
        return False
    texts = {
        "trigger": finding["input"],
        "base_trigger": finding["base"],
        "build_trigger": build and f"{build['component']}={build['value']}",
    }
    return all(bug[key] is None or re.search(bug[key], text) for key, text in texts.items())


def is_mended(bug: Json, finding: Json, folder: Path) -> bool:
    if not bug["fixed"]:
        return True
    case = {key: finding[key] for key in ("input", "base", "build") if key in finding}
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        print(json.dumps(case), file=file, flush=True)
        command = [*URLRIFT, "parse", "-p", bug["subject"], "-p", bug["fixed"], file.name]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    old, new = json.loads(done.stdout)["readings"].values()
    return bool(old | {"error": None} != new | {"error": None})


def rank_of(bug: Json, findings: list[Json], folder: Path) -> int | None:
    showing = (
        rank
        for rank, finding in enumerate(findings, 1)
        if is_triggered(bug, finding) and is_mended(bug, finding, folder)
    )
    return next(showing, None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("ids", nargs="*")
    parser.add_argument("--time", default="20")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--at-once", type=int, default=1, help="runs side by side")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the runs")
    options = parser.parse_intermixed_args()
    bugs = map(json.loads, (options.folder / "bugs.jsonl").read_text("utf-8").splitlines())
    chosen = [bug for bug in bugs if not options.ids or bug["id"] in options.ids]
    trials = {bug["id"]: Trial(bug["subject"], bug["standard"], bug["home"]) for bug in chosen}
    ranks, lengths = [], []
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.at_once) as pool:
        runs = (options.keep or Path(scratch)).absolute()
        lists = {}
        for name, trial in trials.items():
            if trial not in lists:
                arguments = trial, options.folder, runs / name, options.time, options.seed
                lists[trial] = pool.submit(listed_bugs, *arguments)
        print("| Bug | Shape | Rank | Bugs listed |\n|---|---|--:|--:|")
        for bug in chosen:
            findings = lists[trials[bug["id"]]].result()
            ranks.append(rank_of(bug, findings, options.folder))
            lengths.append(len(findings))
            print(
                f"| {bug['id']} | {bug['shape']} | {ranks[-1] or 'missed'} | {len(findings)} |",
                flush=True,
            )
    listed = [rank for rank in ranks if rank]
    early = sum(rank <= 10 for rank in listed)
    print(
        f"\nListed: {len(listed)} of {len(ranks)} ({len(listed) / len(ranks):.0%}). "
        f"Among the first ten: {early} ({early / len(ranks):.0%}). "
        f"Median list: {statistics.median(lengths):g} bugs."
    )


if __name__ == "__main__":
    main()
