"""`audit --fetcher`: flaws that only show when the fetching code runs."""

import os
import time
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from importlib import resources
from pathlib import Path

from urlrift.audit.fetch_runner import Runner
from urlrift.audit.fetch_scenarios import Scenario
from urlrift.audit.policy import Policy
from urlrift.errors import UsageError
from urlrift.model import Behaviour, Case, Example, Finding, Json, Reading
from urlrift.report.publish import publish
from urlrift.store.run_folder import Run, RunFolder, environment, json_lines, write_whole
from urlrift.text import listed

_SCRIPT = '''"""Exits 1 while the fetcher has this flaw, 0 once it does not, 2 if it cannot run."""

import sys

{constants}
try:
    from urlrift.audit.fetcher import evidence

    found = evidence(FETCHER, POLICY, FLAW, SCENARIOS)
except Exception as error:
    print(f"cannot run: {{error}}", file=sys.stderr)
    sys.exit(2)
print("\\n".join(found) or "The fetcher no longer has this flaw.")
sys.exit(1 if found else 0)
'''
_TEST = '''"""Fails until the fetcher is mended. No connection leaves the machine."""

from urlrift.audit.fetcher import evidence

{constants}

def test_{name}():
    assert evidence(FETCHER, POLICY, FLAW, SCENARIOS) == []
'''


def _flaws(
    scenarios: Sequence[Scenario], outcomes: Mapping[str, Json]
) -> dict[str, list[Scenario]]:
    """The failed scenarios by flaw, less those that a simpler failure explains."""
    failed = {key for key, outcome in outcomes.items() if outcome.get("trapped")}
    found: dict[str, list[Scenario]] = {}
    for scenario in scenarios:
        if scenario.key in failed and failed.isdisjoint(scenario.controls):
            found.setdefault(scenario.flaw, []).append(scenario)
    return found


def _require_finished(target: str, outcomes: Mapping[str, Json]) -> None:
    """A call that never ended is no pass."""
    if lost := [key for key, outcome in outcomes.items() if "lost" in outcome]:
        raise UsageError(f"the fetcher {target} died or hung in the scenario {listed(lost)}")


def _reading(scenario: Scenario) -> Reading:
    where, _, rest = scenario.trap.partition(":")
    if rest.startswith("/"):
        return Reading("ok", scheme=where, path=rest)
    address, _, port = scenario.trap.rpartition(":")
    return Reading("ok", host=f"[{address}]" if ":" in address else address, port=port)


def _account(scenario: Scenario) -> str:
    reading = _reading(scenario)
    deed = f"tried to connect to {reading.host}:{reading.port}"
    if reading.path:
        deed = f"requested {reading.path} over {reading.scheme}"
    when = f" when {scenario.story}" if scenario.story else ""
    return f"Given {scenario.url}{when}, it {deed}."


def _finding(name: str, scenarios: Sequence[Scenario], words: Mapping[str, str]) -> Finding:
    first, component = scenarios[0], words.get("component", "host")
    case = Case(first.url)
    return Finding(
        id=first.flaw,
        severity="high",
        component=component,
        kind="bypass",
        cause=f"{words['cause']}.",
        case=case,
        readings={name: _reading(first)},
        follows={name: ()},
        groups=((name,),),
        concerned=(name,),
        behaviours=(Behaviour(name, component, first.flaw, (), "high", case),),
        title=words["title"],
        verdict=_account(first),
        category="server-side request forgery",
        impact=words["impact"],
        defence=words["defence"],
        count=len(scenarios),
        examples=tuple(dict.fromkeys(Example(Case(s.url)) for s in scenarios))[:5],
    )


def _write_scripts(folder: RunFolder, settings: Json) -> None:
    scripts = folder.path / "repro"
    scripts.mkdir(exist_ok=True)
    for flaw, keys in settings["scenarios"].items():
        values = {"FETCHER": settings["fetcher"], "POLICY": settings["policy"]}
        values |= {"FLAW": flaw, "SCENARIOS": keys}
        constants = "".join(f"{name} = {value!a}\n" for name, value in values.items())
        name = flaw.replace("-", "_")
        write_whole(scripts / f"{flaw}.py", _SCRIPT.format(constants=constants))
        write_whole(scripts / f"test_{name}.py", _TEST.format(constants=constants, name=name))


def audit_fetcher(target: str, policy: Policy, out: Path | None) -> RunFolder:
    RunFolder.check_free(out)
    started = time.monotonic()
    runner = Runner(target, policy)
    if not runner.scenarios:
        raise UsageError("the policy forbids no fetch; give --allow or --deny-internal")
    outcomes = runner.play(runner.scenarios)
    suspects = _flaws(runner.scenarios, outcomes)
    # The scenario that a finding shows must fail again, in a fresh process.
    flaws = {
        flaw: found
        for flaw, found in suspects.items()
        if runner.play(found[:1])[found[0].key].get("trapped")
    }
    if not flaws:
        _require_finished(target, outcomes)
        if suspects:
            raise UsageError(f"the fetcher {target} showed {listed(list(suspects))} only once")
    wording = tomllib.loads((resources.files(__package__) / "fetch_flaws.toml").read_text("utf-8"))
    findings = [_finding(target, flaws[flaw], wording[flaw]) for flaw in wording if flaw in flaws]
    location, _, function = target.rpartition(":")
    failed = sum(finding.count for finding in findings)
    run = Run(
        "audit",
        parsers={target: ""},
        environment=environment(),
        inputs=len(outcomes) + 1,  # and the plain fetch
        disagreeing=failed,
        complete=True,
        seconds=round(time.monotonic() - started, 2),
        graded={"high": failed} if failed else {},
        settings={
            "fetcher": f"{os.path.abspath(location)}:{function}"
            if location.endswith(".py")
            else target,
            "policy": policy.to_json(),
            "scenarios": {flaw: [s.key for s in found] for flaw, found in flaws.items()},
        },
    )
    folder = RunFolder.create(out, "audit")
    folder.save(run, findings)
    records = (
        {"input": s.url, "base": None, "source": None, "severity": "high"}
        | {"components": [finding.component], "findings": [finding.id], "scenario": s.key}
        for finding in findings
        for s in flaws[finding.id]
    )
    folder.append("disagreements.jsonl", json_lines(records))
    _write_scripts(folder, run.settings)
    publish(folder, lambda *_: {})
    return folder


def _recheck(target: str, policy: Json, known: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """Play all of each flaw's scenarios: half a mend moves a failure from one to another."""
    runner = Runner(target, Policy.from_json(policy))
    wanted = {key for s in runner.scenarios if s.flaw in known for key in (s.key, *s.controls)}
    scenarios = [scenario for scenario in runner.scenarios if scenario.key in wanted]
    outcomes = runner.play(scenarios)
    flaws = _flaws(scenarios, outcomes)
    found = {
        flaw: [
            _account(s)
            for s in scenarios
            if s in flaws.get(flaw, ()) or (s.key in keys and outcomes[s.key].get("trapped"))
        ]
        for flaw, keys in known.items()
    }
    if not all(found.values()):
        _require_finished(target, outcomes)
    return found


def evidence(target: str, policy: Json, flaw: str, scenarios: list[str]) -> list[str]:
    """What the fetcher still does wrong under one flaw. Generated scripts call this."""
    return _recheck(target, policy, {flaw: scenarios})[flaw]


def replay_fetcher(folder: RunFolder, ids: Iterable[str]) -> dict[str, bool]:
    """Whether each finding still holds. No ids means all."""
    settings = folder.run().settings
    known = settings["scenarios"]
    chosen = list(ids) or list(known)
    if unknown := [name for name in chosen if name not in known]:
        raise UsageError(f"{folder.path} has no finding {listed(unknown)}")
    found = _recheck(
        settings["fetcher"], settings["policy"], {name: known[name] for name in chosen}
    )
    return {name: bool(accounts) for name, accounts in found.items()}
