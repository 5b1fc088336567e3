"""Joins run folders that asked the same question, by finding id."""

import hashlib
import json
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations
from pathlib import Path

from urlrift.engine.events import Listener, Notice
from urlrift.engine.results import Results
from urlrift.engine.tally import add_counts
from urlrift.engine.work import batched
from urlrift.errors import UsageError
from urlrift.model import Finding, Json, Reading
from urlrift.report.publish import publish
from urlrift.store import checkpoint
from urlrift.store.run import Origin, Run, Settings
from urlrift.store.run_folder import APPENDED, READINGS, RunFolder
from urlrift.text import listed
from urlrift.triage.ledger import Ledger

_ABSENT = Reading("abstain", error="not on the panel of the run that found this case")
_OR = " | "


def _origins(part: Results) -> tuple[Origin, ...]:
    """The original runs: several if this one was itself merged."""
    run, path = part.run, part.folder.path
    stamp = path / (checkpoint.NAME if (path / checkpoint.NAME).exists() else "run.json")
    digest = hashlib.sha256(b"%d" % stamp.stat().st_mtime_ns + stamp.read_bytes()).hexdigest()
    raw = bool((run.settings.options or {}).get("raw"))
    totals = run.command, run.seed, run.inputs, run.complete, run.parsers, run.environment
    shown = [finding.id for finding in part.findings]
    return run.settings.merged or (Origin(str(path), digest, *totals, raw, shown),)


def _versions(origins: Sequence[Origin], field: str) -> dict[str, str]:
    found: dict[str, dict[str, None]] = {}
    for origin in origins:
        for name, version in getattr(origin, field).items():
            found.setdefault(name, {})[version] = None
    return {name: _OR.join(versions) for name, versions in found.items()}


def _add(total: Run, run: Run) -> None:
    for name in ("inputs", "disagreeing", "skipped", "seconds"):
        setattr(total, name, round(getattr(total, name) + getattr(run, name), 1))
    add_counts(total.graded, run.graded)
    add_counts(total.unplaced, run.unplaced)
    total.recipes = run.recipes | total.recipes
    add_counts(total.unread, run.unread)
    total.lacking |= run.lacking
    total.files += run.files
    total.gaps += [gap for gap in run.gaps if gap not in total.gaps]
    total.settings.accepted += run.settings.accepted
    total.settings.unconfirmed += run.settings.unconfirmed
    order = list(total.parsers).index
    for component, rows in run.differing.items():
        for name, row in rows.items():
            for other, inputs in row.items():
                first, second = sorted((name, other), key=order)
                table = total.differing.setdefault(component, {})
                add_counts(table.setdefault(first, {}), {second: inputs})


def _total(runs: Sequence[Run], origins: Sequence[Origin]) -> Run:
    commands, seeds, homes = (
        {getattr(run, one) for run in runs} for one in ("command", "seed", "home")
    )
    total = Run(
        commands.pop() if len(commands) == 1 else "merge",
        seeds.pop() if len(seeds) == 1 else None,
        _versions(origins, "parsers"),
        _versions(origins, "environment"),
        runs[0].question,
        runs[0].terms,
        homes.pop() if len(homes) == 1 else None,
        complete=all(run.complete for run in runs),
        conclusive=all(run.complete and run.conclusive for run in runs),
        masked=any(run.masked for run in runs) and not any(one.raw for one in origins),
        settings=Settings(max(run.settings.deadline for run in runs), merged=tuple(origins)),
    )
    for run in runs:
        _add(total, run)
    for run in (run for run in runs if run.expected):
        absent = dict.fromkeys(total.parsers.keys() - run.parsers.keys(), run.expected.cases)
        total.expected.cases += run.expected.cases
        add_counts(total.expected.passes, dict.fromkeys(total.parsers, 0) | run.expected.passes)
        add_counts(total.expected.abstained, run.expected.abstained | dict(sorted(absent.items())))
    for a, b in combinations(total.parsers, 2) if any(run.compared for run in runs) else ():
        total.compared.setdefault(a, {})[b] = sum(run.read_by_both(a, b) for run in runs)
    return total


def _findings(
    parts: Sequence[Results], origins: Sequence[Sequence[Origin]], total: Run
) -> list[Finding]:
    joined = Ledger(finding for part in parts for finding in part.findings).findings()
    chosen = {finding.id: finding.readings for finding in joined}
    for part, its_origins in zip(parts, origins, strict=True):
        # Note whose readings each finding shows, and so of which versions
        ours = {f.id for f in part.findings if f.readings is chosen[f.id]}
        for origin in its_origins:
            origin.shown[:] = [name for name in origin.shown if name in ours]
    return [
        replace(
            finding,
            readings={name: finding.readings.get(name, _ABSENT) for name in total.parsers},
            follows={name: finding.follows.get(name, ()) for name in total.parsers},
        )
        for finding in joined
    ]


def _logged(part: Results) -> Iterator[tuple[str, list[Json]]]:
    saved = checkpoint.read(part.folder)  # a killed run's logs go further than its counts
    for name in APPENDED:
        for records in batched(part.folder.records(name, saved.sizes[name] if saved else None)):
            yield name, records


def merge(parts: Sequence[Results], out: Path | None, listen: Listener) -> Results:
    RunFolder.check_free(out)
    first, origins = parts[0], [_origins(part) for part in parts]
    seen: dict[str, Path] = {}
    for part, its_origins in zip(parts, origins, strict=True):
        path = part.folder.path
        if (part.run.question, part.question.essence) != (
            first.run.question,
            first.question.essence,
        ):
            raise UsageError(f"{first.folder.path} and {path} ask different questions")
        for origin in its_origins:
            if other := seen.get(origin.id):
                raise UsageError(f"{other} and {path} hold the same run, which would count twice")
            seen[origin.id] = path
        deque(_logged(part), maxlen=0)  # a damaged line must show before anything is written
        if not part.run.complete:
            listen(Notice(f"{path} is incomplete"))
    total = _total([part.run for part in parts], [one for found in origins for one in found])
    for name, version in total.parsers.items():
        if _OR in version:
            listen(Notice(f"{name} ran in several versions, which are counted together: {version}"))
    lacking = [str(part.folder.path) for part in parts if not part.run.lines.get(READINGS)]
    if lacking and len(lacking) < len(parts):
        listen(Notice(f"the readings leave out {listed(lacking)}, which kept none"))
    folder = RunFolder.create(out, "merge")
    for name, records in chain.from_iterable(map(_logged, parts)):
        folder.append(total, name, [json.dumps(record) + "\n" for record in records])
    findings = first.question.folded(_findings(parts, origins, total), total)
    return publish(Results(folder, total, first.question, findings))
