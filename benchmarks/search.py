"""Measures the engines against what users could write. docs/search.md gives the method.

Usage: search.py [throughput] [yield] [rediscovery] [memory] [explain] [wide]
"""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

from common import HERE, Record, command, panel, records, scan, urlrift

from urlrift.agreement.question import Agreement
from urlrift.engine.bench import Bench, Setup
from urlrift.engine.examine import examine
from urlrift.engine.search import Budget, Search
from urlrift.engine.work import Ground, Invention
from urlrift.generate import corpora
from urlrift.model import Case
from urlrift.parsers import serve
from urlrift.parsers.catalogue import DEFAULT_PANEL, builtin, resolve_panel

PANELS = {
    "default": DEFAULT_PANEL,
    "four-library": ("urllib", "rfc3986", "yarl", "furl"),
    "fast": ("urllib", "yarl", "rfc3986"),
}
SECONDS = 30
WIDE_RUNS = 10_000
Curve = list[tuple[float, int]]  # CPU seconds, findings above cosmetic


def inputs_of_run(names: tuple[str, ...], runs: int) -> list[Case]:
    """The search is deterministic, so running it again gives the very same cases."""
    bench, cases = Bench(Setup(tuple(resolve_panel(names)))), []
    question, ground = Agreement("guided"), Ground()
    search = Search(question, ground, bench.setup, Budget(runs=runs), 1)
    for batch in search.batches():
        made = batch.cases
        made = question.invent(*made, ground) if isinstance(made, Invention) else made
        cases += made
        search.learn(examine(question, ground, bench, batch._replace(cases=made)))
    return cases


def bare_loop(names: tuple[str, ...], cases: list[Case]) -> float:
    """Inputs per CPU-second, making each adapter's library calls once and nothing else."""
    adapters = [serve.load(builtin(name).target) for name in names]
    started = time.process_time()
    for text, base, build in cases:
        for adapter in adapters:
            try:
                if build:
                    adapter.parse(adapter.build(text, *build))
                else:
                    adapter.parse(text) if base is None else adapter.join(base, text)
            except Exception:
                continue
    return len(cases) / (time.process_time() - started)


def throughput() -> None:
    for label, names in PANELS.items():
        fuzz = ("fuzz", "--time", SECONDS, "--seed", 1, *panel(*names))
        one, two = urlrift(*fuzz, "--jobs", 1), urlrift(*fuzz, "--jobs", 2)
        inputs = one.run["inputs"]
        bare = bare_loop(names, inputs_of_run(names, inputs))
        print(
            f"{label} panel: bare loop {bare:,.0f}/CPU-s, guided {inputs / one.cpu:,.0f}/CPU-s, "
            f"ratio {inputs / one.cpu / bare:.2f}; "
            f"two jobs give {two.run['inputs'] / inputs:.2f} times one",
            flush=True,
        )


def baseline_curve(name: str) -> tuple[float, Curve]:
    """Its inputs go through the same triage, which costs it nothing."""
    with tempfile.TemporaryDirectory() as scratch:
        script = [sys.executable, str(HERE / "baselines.py"), name, str(SECONDS)]
        output = subprocess.run(script, cwd=scratch, capture_output=True, check=True).stdout
    cases = [json.loads(line) for line in output.splitlines()]
    seen: set[str] = set()
    curve = []
    for case, ids in zip(cases, scan(cases, "--raw")[1], strict=True):
        if not ids <= seen:
            seen |= ids
            curve.append((case["at"], len(seen)))
    return len(cases) / SECONDS, [*curve, (SECONDS, len(seen))]


def engine_curve(name: str) -> tuple[float, Curve]:
    """Separate runs, each charged for its start-up, triage and reports."""
    fuzz = ("fuzz", "--engine", name, "--seed", 1, "--jobs", 1, "--time")
    share = 2 if name == "atheris" else 1  # it keeps two processes busy
    runs = [urlrift(*fuzz, seconds / share) for seconds in (0.5, 2, 8, SECONDS - 1)]
    curve = [(run.cpu, len(run.ids(cosmetic=False))) for run in runs]
    return runs[-1].run["inputs"] / runs[-1].cpu, curve


def plot(curves: dict[str, Curve], path: Path) -> None:
    from matplotlib import rcParams
    from matplotlib.figure import Figure

    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "urlrift"})
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, curve in curves.items():
        axes.plot(*zip(*curve, strict=True), "--" if "plain" in name else "o-", label=name)
    axes.set(xlabel="CPU seconds", ylabel="findings above cosmetic", xlim=0, ylim=0)
    axes.legend(loc="lower right")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def yields() -> None:
    tools = [name for name in ("hypothesis", "atheris") if find_spec(name)]
    measured = {name: engine_curve(name) for name in ("guided", *tools)}
    measured |= {f"plain {name}": baseline_curve(name) for name in tools}
    for name, (rate, curve) in measured.items():
        early, late = (max((n for at, n in curve if at <= limit), default=0) for limit in (3, 31))
        print(
            f"{name:<17}{rate:>7,.0f} inputs/CPU-s; findings: {early} within 3 s, {late} within 30"
        )
    plot(
        {name: curve for name, (_, curve) in measured.items()}, HERE.parent / "docs" / "search.svg"
    )


def _triggers(bug: Record, case: Record) -> bool:
    if not re.search(bug["trigger"], case["input"]) or "build" in case:
        return False
    if bug["base_trigger"] and not re.search(bug["base_trigger"], case["base"] or ""):
        return False
    line = json.dumps(case).encode()
    parse = command("parse", *panel(bug["old"], bug["new"]))
    output = subprocess.run(parse, input=line, capture_output=True, check=True).stdout
    old, new = json.loads(output)["readings"].values()
    return bool(old != new)


def rediscovery() -> None:
    bugs, missed = records(HERE / "fixed-bugs.jsonl"), []
    assert not {Case.from_json(bug) for bug in bugs} & set(corpora.own_cases())
    for bug in bugs:
        releases = panel(bug["old"], bug["new"])
        subprocess.run(command("parse", *releases), input=b"", capture_output=True)  # installs them
        # The worker and the two releases take turns, so this is one core's worth.
        run = urlrift("fuzz", "--time", 20, "--jobs", 1, "--seed", 1, *releases)
        cases = (case for finding in run.findings for case in (finding, *finding["examples"]))
        found = any(_triggers(bug, case) for case in cases)
        missed += [] if found else [bug["id"]]
        print(
            f"  {bug['id']:<36}{'found' if found else 'MISSED'}; {len(run.findings)} findings",
            flush=True,
        )
    print(f"rediscovered {len(bugs) - len(missed)} of {len(bugs)}")


def memory() -> None:
    short, long = (urlrift("fuzz", "--time", seconds, "--jobs", 1).peak for seconds in (60, 600))
    print(f"peak: {short:.0f} MB in 1 minute, {long:.0f} MB in 10; ratio {long / short:.2f}")


def explain() -> None:
    times = []
    for _ in range(9):
        started = time.monotonic()
        subprocess.run(
            command("explain", "https://商店.example/a\\b"), capture_output=True, check=True
        )
        times.append(time.monotonic() - started)
    print(f"explain: median {statistics.median(times):.2f} s")


def _seconds(*arguments: object) -> float:
    started = time.monotonic()
    subprocess.run(command(*arguments), capture_output=True, check=True)
    return time.monotonic() - started


def wide() -> None:
    """What triage and the reports add to the readings alone, with every parser that can run."""
    names = [spec.name for spec in resolve_panel(["all"])]  # which builds them
    cases = inputs_of_run(DEFAULT_PANEL, WIDE_RUNS)  # the same sweep, and mutants of the same kind
    with tempfile.TemporaryDirectory() as scratch:
        inputs, out = Path(scratch, "inputs.jsonl"), Path(scratch, "run")
        inputs.write_text("".join(json.dumps(case.to_json()) + "\n" for case in cases))
        parse = _seconds("parse", "-p", "all", inputs)
        options = ("--runs", WIDE_RUNS, "--jobs", 1, "--seed", 1, "--out", out)
        fuzz = _seconds("fuzz", "-p", "all", *options)
        findings = len(records(out / "findings.jsonl"))
    print(
        f"{len(names)} parsers, {WIDE_RUNS:,} inputs: parse {parse:.0f} s, "
        f"fuzz {fuzz:.0f} s with {findings} findings; ratio {fuzz / parse:.2f}"
    )


if __name__ == "__main__":
    parts = {
        "throughput": throughput,
        "yield": yields,
        "rediscovery": rediscovery,
        "memory": memory,
        "explain": explain,
        "wide": wide,
    }
    for part in sys.argv[1:] or parts:
        parts[part]()
