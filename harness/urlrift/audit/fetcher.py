"""A scenario fails this question when the fetcher walks into its trap."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from functools import cache
from importlib import resources
from typing import ClassVar

from urlrift.audit.fetch_scenarios import Scenario, Stage, possible_homes
from urlrift.audit.policy import Policy
from urlrift.audit.question import Audit
from urlrift.audit.remedy import guard_command
from urlrift.engine.bench import Bench, Setup
from urlrift.engine.events import Listener
from urlrift.engine.violations import Violation, ViolationInspector
from urlrift.engine.work import Ground
from urlrift.errors import UsageError
from urlrift.generate.hints import with_parts
from urlrift.generate.home import Home
from urlrift.model import Case, Clutter, Finding, Json, Reading, Subjects
from urlrift.parsers.insides import harvest
from urlrift.parsers.interpreters import running
from urlrift.parsers.recipes import AdapterRecipe
from urlrift.parsers.spec import Child, InProcess, ParserSpec, SubjectSpec
from urlrift.text import clipped
from urlrift.triage import families
from urlrift.triage.families import Family

_MOST_FOLDERS = 8


@cache
def _words() -> Json:
    return tomllib.loads((resources.files(__package__) / "fetch_flaws.toml").read_text("utf-8"))


def _case_of(scenario: Scenario) -> Case:
    """The script travels to the sealed child in the place of a base."""
    return Case(scenario.url, json.dumps(asdict(scenario)))


def _account(scenario: Scenario, reading: Reading) -> str:
    deed = f"tried to connect to {reading.host}:{reading.port}"
    if reading.path:
        deed = f"requested {reading.path} over {reading.scheme}"
    when = f" when {scenario.story}" if scenario.story else ""
    return f"Given {scenario.url}{when}, it {deed}."


@dataclass(frozen=True)
class FetcherAudit(Audit):
    kind: ClassVar[str] = "fetch"
    role: ClassVar[str] = "fetcher"
    subject_heading: ClassVar[str] = "Fetcher"
    reading_word: ClassVar[str] = "reached"
    deadline: ClassVar[float] = 10
    fetcher: str

    def subjects(self, named: Sequence[ParserSpec], listen: Listener) -> Sequence[SubjectSpec]:
        [spec] = named
        if not (isinstance(recipe := spec.recipe, AdapterRecipe) and spec.own) or recipe.release:
            raise UsageError("--fetcher takes FILE.py:FUNCTION or MODULE:FUNCTION")
        hosts = [
            host for home in possible_homes(self.policy) for host in Stage(self.policy, home).hosts
        ]
        command = (*running("urlrift.audit.fetch_child", recipe.python), recipe.adapter, *hosts)
        return [Child(spec.name, command, spec.recipe, own=True, is_offline=True)]

    @property
    def is_parallel(self) -> bool:
        return False

    @property
    def essence(self) -> object:
        return self.fetcher, replace(self.policy, purpose=None)

    def _guesses(self, spec: SubjectSpec) -> list[Home]:
        """It is loaded only behind the seal, so its hints come from reading its file."""
        assert isinstance(spec, Child) and isinstance(spec.recipe, AdapterRecipe)
        file, plain = spec.recipe.adapter.rpartition(":")[0], list(possible_homes(self.policy))
        words = with_parts([hint.word for hint in harvest({file: True})])
        folders = [word.rstrip("/") for word in words if re.match(r"/\w", word)][:_MOST_FOLDERS]
        return plain + [home._replace(tail=f"{one}/file") for one in folders for home in plain]

    def homes(self, bench: Bench, words: Sequence[str], given: Home | None) -> tuple[Home, ...]:
        """The fetcher must make a plain fetch before it sees any other URL."""
        [(name, fetch)], failures = bench.panel.subjects.items(), []
        for home in [given] if given else self._guesses(bench.panel.specs[0]):
            plain, *others = Stage(self.policy, home).scenarios()
            if (reading := fetch(_case_of(plain))).outcome != "ok":
                failures.append(f"{plain.url}: {clipped(reading.error or '', 300)}")
            elif others:
                return (home,)
            else:
                raise UsageError("the policy forbids no fetch; give --allow or --deny-internal")
        raise UsageError(
            f"the fetcher {name} never reached urlrift's server ({'; '.join(failures[:2])}). "
            "It must fetch an allowed URL through Python's socket module; name one with --home"
        )

    def _scenarios(self, home: Home) -> dict[Case, Scenario]:
        return {_case_of(one): one for one in Stage(self.policy, home).scenarios()[1:]}

    def sweep(self, ground: Ground) -> Sequence[Case]:
        return list(self._scenarios(ground.home))

    @property
    def invents(self) -> bool:
        return False

    def shown(self, case: Case) -> Case:
        return Case(case.input)

    def _violations(self, case: Case, subjects: Subjects, home: Home) -> Iterator[Violation]:
        """A failure that a simpler one explains tells nothing new."""
        [(name, fetch)], scenarios = subjects.items(), self._scenarios(home)
        scenario, outcome = scenarios[case], fetch(case).outcome
        controls = (one for one in scenarios if scenarios[one].key in scenario.controls)
        if outcome in ("crash", "hang"):
            yield Violation(name, "accept", outcome, likeness=outcome)
        elif outcome == "ok" and all(fetch(control).outcome != "ok" for control in controls):
            component = _words()[scenario.flaw].get("component", "host")
            yield Violation(name, component, "bypass", "high", likeness=scenario.flaw)

    def inspector(self, bench: Bench, ground: Ground) -> ViolationInspector:
        subjects = {name: cache(fetch) for name, fetch in bench.panel.subjects.items()}
        return ViolationInspector(
            lambda case: self._violations(case, subjects, ground.home),
            lambda case, violation: self.explain(case, violation, subjects, ground.home),
        )

    def explain(self, case: Case, violation: Violation, subjects: Subjects, home: Home) -> Finding:
        scenario = self._scenarios(home)[case]
        if violation.kind == "bypass":
            words = _words()[scenario.flaw]
            found = self.finding(
                scenario.flaw, words["title"], f"{words['cause']}.", case, violation, subjects
            )
            found = replace(
                found,
                verdict=_account(scenario, found.readings[violation.subject]),
                category="server-side request forgery",
                impact=words["impact"],
                defence=words["defence"],
                remedy=guard_command(self.policy, "python"),
            )
        else:
            found = self.fault(case, violation, subjects)
        behaviours = tuple(one._replace(case=self.shown(case)) for one in found.behaviours)
        clutter = Clutter(distance=list(self._scenarios(home)).index(case))
        return replace(found, case=self.shown(case), behaviours=behaviours, clutter=clutter)

    def family(self, finding: Finding) -> Family:
        for name, entry in _words()["families"].items():
            if finding.id in entry["flaws"]:
                return Family(name, entry["title"], entry["defence"])
        return families.alone(finding)

    def accounts(
        self, flaw: str, is_known: Callable[[Scenario, str], bool], bench: Bench
    ) -> list[str]:
        """Plays all of a flaw's scenarios: half a mend moves a failure from one to another.

        A known failure counts even where a simpler one would now explain it.
        """
        subjects, [home] = bench.panel.subjects, self.homes(bench, (), bench.setup.home)
        [fetch], found = subjects.values(), []
        for case, scenario in self._scenarios(home).items():
            if scenario.flaw != flaw or (reading := fetch(case)).outcome == "reject":
                continue
            if reading.outcome != "ok":
                raise UsageError(f"the fetcher died or hung in the scenario {scenario.key}")
            account = _account(scenario, reading)
            if is_known(scenario, account) or any(self._violations(case, subjects, home)):
                found.append(account)
        return found

    def holds(self, finding: Finding, bench: Bench) -> bool:
        return bool(self.accounts(finding.id, lambda _, account: account == finding.verdict, bench))

    def readings(self, finding: Finding, subjects: Subjects) -> dict[str, Reading]:
        return {}  # a URL without its scenario shows nothing


def evidence(target: str, policy: Json, flaw: str, scenarios: list[str]) -> list[str]:
    """What the fetcher still does wrong under one flaw. Stored run folders' scripts call this."""
    question = FetcherAudit(Policy.from_json(policy), target)
    specs = question.subjects([InProcess(target, target, own=True)], lambda _: None)
    bench = Bench(Setup(tuple(specs), question.deadline))
    with closing(bench.panel):
        return question.accounts(flaw, lambda scenario, _: scenario.key in scenarios, bench)
