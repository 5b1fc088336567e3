"""Joins run folders by finding id."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from urlrift.campaign.events import Listener, Notice
from urlrift.campaign.tally import add_counts
from urlrift.errors import UsageError
from urlrift.model import Finding, Json, Reading
from urlrift.store import checkpoint
from urlrift.store.run_folder import Run, RunFolder
from urlrift.triage.ledger import Ledger

_ABSENT = Reading("abstain", error="not on the panel of the run that found this case")
_OR = " | "


class _Part(NamedTuple):
    folder: RunFolder
    run: Run
    findings: list[Finding]
    sizes: dict[str, int]  # of a killed run, whose logs go further than its counts
    origins: list[Json]  # the original runs: several if this one was itself merged


def _load(path: Path) -> _Part:
    folder = RunFolder(path)
    saved = checkpoint.read(folder)
    run, findings = saved[:2] if saved else (folder.run(), folder.findings())
    if run.command not in ("scan", "fuzz", "merge"):
        raise UsageError(f"{path} is a run of {run.command}; only scan and fuzz can be merged")
    stamp = path / (checkpoint.NAME if saved else "run.json")
    origin = {
        "folder": str(path),
        "id": hashlib.sha256(b"%d" % stamp.stat().st_mtime_ns + stamp.read_bytes()).hexdigest(),
        **{name: getattr(run, name) for name in ("command", "seed", "inputs", "complete")},
        "parsers": run.parsers,
        "environment": run.environment,
        "raw": run.settings.get("options", {}).get("raw", run.command == "scan" and not run.masked),
        "shown": [finding.id for finding in findings],
    }
    origins = run.settings.get("merged", [origin])
    return _Part(folder, run, findings, saved.sizes if saved else {}, origins)


def _versions(origins: Sequence[Json], field: str) -> dict[str, str]:
    found: dict[str, dict[str, None]] = {}
    for origin in origins:
        for name, version in origin[field].items():
            found.setdefault(name, {})[version] = None
    return {name: _OR.join(versions) for name, versions in found.items()}


def _add(total: Run, run: Run) -> None:
    for name in ("inputs", "disagreeing", "skipped", "seconds"):
        setattr(total, name, round(getattr(total, name) + getattr(run, name), 1))
    add_counts(total.graded, run.graded)
    add_counts(total.unplaced, run.unplaced)
    total.recipes = run.recipes | total.recipes
    order = list(total.parsers).index
    for component, rows in run.differing.items():
        for name, row in rows.items():
            for other, inputs in row.items():
                first, second = sorted((name, other), key=order)
                table = total.differing.setdefault(component, {})
                add_counts(table.setdefault(first, {}), {second: inputs})


def _total(parts: Sequence[_Part], origins: list[Json]) -> Run:
    runs = [part.run for part in parts]
    commands, seeds = {run.command for run in runs}, {run.seed for run in runs}
    total = Run(
        commands.pop() if len(commands) == 1 else "merge",
        seeds.pop() if len(seeds) == 1 else None,
        _versions(origins, "parsers"),
        _versions(origins, "environment"),
        complete=all(run.complete for run in runs),
        masked=any(run.masked for run in runs) and not any(one["raw"] for one in origins),
    )
    for run in runs:
        _add(total, run)
    scored = [run for run in runs if run.expected]
    if all(run.parsers == total.parsers for run in scored):  # or scores would not be comparable
        for run in scored:
            add_counts(total.expected, {"cases": run.expected["cases"]})
            add_counts(total.expected.setdefault("passes", {}), run.expected["passes"])
    deadline = max(run.settings.get("deadline", 0) for run in runs)
    total.settings = {"merged": origins} | ({"deadline": deadline} if deadline else {})
    for a, b in combinations(total.parsers, 2):
        total.compared.setdefault(a, {})[b] = sum(run.read_by_both(a, b) for run in runs)
    return total


def _findings(parts: Sequence[_Part], total: Run) -> list[Finding]:
    joined = Ledger(finding for part in parts for finding in part.findings).findings()
    chosen = {finding.id: finding.readings for finding in joined}
    for part in parts:  # note whose readings each finding shows, and so of which versions
        ours = {f.id for f in part.findings if f.readings is chosen[f.id]}
        for origin in part.origins:
            origin["shown"] = [name for name in origin["shown"] if name in ours]
    return [
        replace(
            finding,
            readings={name: finding.readings.get(name, _ABSENT) for name in total.parsers},
            follows={name: finding.follows.get(name, ()) for name in total.parsers},
        )
        for finding in joined
    ]


def _copy_logs(part: _Part, out: RunFolder) -> None:
    for name in checkpoint.APPENDED:
        if (path := part.folder.path / name).exists():
            left = part.sizes.get(name, path.stat().st_size)
            with path.open("rb") as lines, (out.path / name).open("ab") as joined:
                for line in lines:
                    left -= len(line)
                    if left < 0 or not line.endswith(b"\n"):
                        break
                    joined.write(line)


def merge(paths: Sequence[Path], out: Path | None, listen: Listener) -> RunFolder:
    RunFolder.check_free(out)
    parts = [_load(path) for path in paths]
    seen: dict[str, Path] = {}
    for part in parts:
        for origin in part.origins:
            if first := seen.get(origin["id"]):
                raise UsageError(
                    f"{first} and {part.folder.path} hold the same run, which would count twice"
                )
            seen[origin["id"]] = part.folder.path
        if not part.run.complete:
            listen(Notice(f"{part.folder.path} is incomplete"))
    total = _total(parts, [origin for part in parts for origin in part.origins])
    for name, version in total.parsers.items():
        if _OR in version:
            listen(Notice(f"{name} ran in several versions, which are counted together: {version}"))
    folder = RunFolder.create(out, "merge")
    for part in parts:
        _copy_logs(part, folder)
    folder.save(total, _findings(parts, total))
    return folder
