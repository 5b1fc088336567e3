"""The question of `test`: does one subject keep the laws of its shape, and the standards?"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar, Self

from urlrift.engine.bench import Bench
from urlrift.engine.pool import LocalPool
from urlrift.engine.question import Question
from urlrift.engine.work import Ground, Inspector
from urlrift.generate import sweep
from urlrift.generate.home import Home
from urlrift.laws import cases
from urlrift.laws.inspector import LawInspector
from urlrift.laws.judge import Judge
from urlrift.laws.rewrites import REWRITES
from urlrift.laws.standards import STANDARDS
from urlrift.laws.subject import Abilities, Subject, abilities_of
from urlrift.model import Case, Finding
from urlrift.store.run import Run
from urlrift.text import counted, listed


def _subject(bench: Bench, habits: Sequence[str] = ()) -> Subject:
    panel = bench.panel
    return Subject(partial(panel.read_with, 0, round_trip=False), panel.info[0], habits)


def _abilities(bench: Bench, home: Home) -> Abilities:
    return abilities_of(_subject(bench), home)


@dataclass(frozen=True)
class Laws(Question):
    kind: ClassVar[str] = "laws"
    is_verified: ClassVar[bool] = True
    subject_heading: ClassVar[str] = "Subject"
    standard: str | None = None
    intended: tuple[str, ...] = ()  # rewrites, and patterns of ids
    abilities: Abilities = field(default_factory=Abilities)

    def prepared(self, pool: LocalPool, ground: Ground) -> Self:
        return replace(self, abilities=pool.call(_abilities, ground.home))

    def sweep(self, ground: Ground) -> Sequence[Case]:
        found = (*cases.swept_cases(self.abilities), *sweep.of_words(ground.words))
        return [ground.home.place(case) for case in found]

    def essential(self, ground: Ground) -> int:
        return len(cases.essential_cases(self.abilities))

    def later(self, ground: Ground) -> Iterable[Case]:
        return map(ground.home.place, cases.later_cases(self.abilities))

    def invent(self, seed: str, size: int, parents: Sequence[Case], ground: Ground) -> list[Case]:
        lifted = [ground.home.lift(one)[1] for one in parents]
        found = cases.invented(seed, size, lifted, self.abilities, ground.words)
        return [ground.home.place(case) for case in found]

    def judge(self, bench: Bench) -> Judge:
        meant = (*self.abilities.habits, *self.intended)
        return Judge(_subject(bench, [one for one in REWRITES if one in meant]), self.standard)

    def inspector(self, bench: Bench, ground: Ground) -> Inspector[Any]:
        name = bench.panel.specs[0].name
        return LawInspector(name, self.judge(bench), ground.home, self.intended, lambda *_: ())

    def holds(self, finding: Finding, bench: Bench) -> bool:
        assert finding.judgement
        wanted = finding.component, finding.judgement.symptom
        return any(one.identity[:2] == wanted for one in self.judge(bench).breaches(finding.case))

    def fails(self, finding: Finding) -> bool:
        return bool(finding.judgement and finding.judgement.standing == "bug")

    def headline(self, run: Run, findings: Sequence[Finding]) -> str:
        bugs = sum(map(self.fails, findings))
        found = counted(bugs, "bug") if bugs else "No bug"
        if not bugs and (run.gaps or not run.complete):
            found = "Inconclusive"
        choices = counted(len(findings) - bugs, "choice")
        return f"{found}, {choices}: {counted(run.inputs, 'case')} tried in {run.seconds:g} s."

    def facts(self) -> Iterator[tuple[str, str]]:
        shape, joins, setters, _ = vars(self.abilities).values()
        operations = ["its join"] * joins + [f"the setters for {listed(setters, 9)}"] * bool(
            setters
        )
        yield "Tested", f"a {shape}" + "".join(f", {one}" for one in operations)
        if self.standard:
            yield "Standard", STANDARDS[self.standard]
        if self.intended:
            yield "Intended", ", ".join(self.intended)
