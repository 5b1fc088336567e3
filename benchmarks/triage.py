"""Measures triage on the default panel. docs/triage.md gives the method and the figures.

Usage: triage.py [causes] [stability] [planted] [size]
"""

import os
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import combinations, permutations

import planted
from common import HERE, Record, Result, panel, records, scan, urlrift
from dressing import dressed, paired

from urlrift.generate import corpora
from urlrift.model import Case
from urlrift.parsers.catalogue import DEFAULT_PANEL

RUNS = 50_000
DRESSES = 20


@cache
def blind(seed: int, *parsers: str) -> Result:
    return urlrift("fuzz", "--runs", RUNS, "--seed", seed, *panel(*parsers))


def report(name: str, good: int, total: int, misses: object = None) -> None:
    print(f"{name:<34}{good:>5} of {total:<5}{good / total:>7.1%}  {misses or ''}", flush=True)


def measure_causes(file: str) -> None:
    rows = records(HERE / file)
    assert not {Case.from_json(row) for row in rows} & set(corpora.own_cases())
    found = {row["id"]: ids for row, ids in zip(rows, scan(rows)[1], strict=True) if ids}
    rows = [row for row in rows if row["id"] in found]
    # A cause's findings are those that no other cause is under; failing that, all of its own.
    own = {c: ids.difference(*(v for k, v in found.items() if k != c)) for c, ids in found.items()}
    wanted = {cause: own[cause] or ids for cause, ids in found.items()}
    print(f"{file}: the panel disagrees on {len(rows)} causes")
    missed = [cause for cause, ids in wanted.items() if not ids <= blind(1).ids()]
    report("  recall", len(rows) - len(missed), len(rows), missed)
    shared = [cause for cause in found if not own[cause]]
    report("  separation", len(rows) - len(shared), len(rows), shared)

    chance = random.Random(0)
    alone = [(dressed(row, chance), [row["id"]]) for row in rows for _ in range(DRESSES)]
    together = [
        (dressed(case, chance), [a["id"], b["id"]])
        for a, b in permutations(rows, 2)
        if (case := paired(a, b))
    ]
    for name, variants in (("alone", alone), ("in pairs", together)):
        placed = scan([case for case, _ in variants])[1]
        lost, strays = [], []
        for (_, causes), ids in zip(variants, placed, strict=True):
            if not all(wanted[cause] & ids for cause in causes):
                lost.append("+".join(causes))
            if extra := ids.difference(*(found[cause] for cause in causes)):
                strays.append(min(extra))
        total = len(variants)
        report(f"  cohesion, {name}", total - len(lost), total, sorted(set(lost))[:8])
        report(f"  under nothing else, {name}", total - len(strays), total, sorted(set(strays))[:8])


def causes() -> None:
    measure_causes("causes.jsonl")
    measure_causes("more-causes.jsonl")


def stability() -> None:
    for a, b in combinations((1, 2, 3), 2):
        first, second = blind(a).ids(), blind(b).ids()
        report(f"seeds {a} and {b} share", len(first & second), len(first | second), first ^ second)
    # Renamed: a smaller panel's finding whose case the full panel files under other ids only.
    for left_out in ("furl", "yarl", "ref-whatwg"):
        smaller = blind(1, *(name for name in DEFAULT_PANEL if name != left_out)).findings
        smaller = [finding for finding in smaller if finding["severity"] != "cosmetic"]
        placed = scan(smaller)[1]
        renamed = [f["id"] for f, ids in zip(smaller, placed, strict=True) if f["id"] not in ids]
        report(f"ids kept on adding {left_out}", len(smaller) - len(renamed), len(smaller), renamed)


def shows(finding: Record, copy: str, original: str) -> bool:
    """Whether the copy has a behaviour there that its original has not."""

    def of(parser: str) -> set[tuple[object, ...]]:
        return {
            (b["component"], b["effect"].partition(" with ")[0], *b["follows"])
            for b in finding["behaviours"]
            if b["parser"] == parser
        }

    return any(len(behaviour) == 2 for behaviour in of(copy) - of(original))


def planted_bugs() -> None:
    def hunt(name: str) -> list[str]:
        copy = f"{HERE / 'planted.py'}:{name}"
        run = urlrift(
            "fuzz", "--runs", RUNS, "--seed", 1, "--jobs", 1, *panel(*DEFAULT_PANEL, copy)
        )
        return [f["id"] for f in run.findings if shows(f, copy, planted.ORIGINALS[name])]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = dict(zip(planted.ORIGINALS, pool.map(hunt, planted.ORIGINALS), strict=True))
    for name, ids in found.items():
        print(f"  {name:<34}{', '.join(ids) or 'NOT FOUND'}")
    report("planted bugs that show once", sum(len(ids) == 1 for ids in found.values()), len(found))


def size() -> None:
    for seconds in (30, 150, 300):
        result = urlrift("fuzz", "--time", seconds, "--seed", 1)
        inputs, unplaced = result.run["inputs"], sum(result.run["unplaced"].values())
        findings = len(result.ids(cosmetic=False))
        print(f"{seconds:>4} s: {findings} above cosmetic; {inputs:,} inputs, {unplaced} unplaced")


if __name__ == "__main__":
    parts = {"causes": causes, "stability": stability, "planted": planted_bugs, "size": size}
    for part in sys.argv[1:] or parts:
        parts[part]()
