"""What must hold for a case.

A question is a frozen record, which run.json stores so that the run can be asked again. It has to
supply only `violations`. Every other method has a default that works for a property of one parser,
and the engine does the rest: search, reduction, ids, replay, scripts, ignores, resume and merge.
"""

import inspect
import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from functools import partial
from typing import Any, ClassVar, Self

from urlrift.compare.claims import as_first_adapted, claim_of
from urlrift.engine.bench import Bench, Setup
from urlrift.engine.events import Listener
from urlrift.engine.homes import find_home
from urlrift.engine.pool import LocalPool
from urlrift.engine.tasks import harvest
from urlrift.engine.violations import Violation, ViolationInspector
from urlrift.engine.wording import Wording
from urlrift.engine.work import BATCH_SIZE, Ground, Inspector
from urlrift.generate import corpora, sweep
from urlrift.generate.grammar import random_cases
from urlrift.generate.home import Home
from urlrift.model import DEFAULT_DEADLINE, Behaviour, Case, Finding, Hint, Json, Reading, Subjects
from urlrift.parsers.serve import import_target
from urlrift.parsers.spec import ParserSpec, SubjectSpec
from urlrift.store.run import Run
from urlrift.triage import naming


@dataclass(frozen=True)
class Question(Wording):
    kind: ClassVar[str] = ""  # for run.json; the user's own question is stored as FILE.py:CLASS
    impact: ClassVar[str] = "Code that relies on this property gets a wrong result."
    defence: ClassVar[str] = "Mend the parser, or refuse such URLs before it reads them."
    deadline: ClassVar[float] = DEFAULT_DEADLINE  # unless the user gives one
    is_verified: ClassVar[bool] = False  # whether a fresh process must show each finding again
    batch_size: ClassVar[int] = BATCH_SIZE

    def violations(self, case: Case, subjects: Subjects) -> Iterable[Violation]:
        raise NotImplementedError("a question must define violations(case, subjects)")

    # The record.

    @property
    def stored_kind(self) -> str:
        return self.kind or f"{inspect.getfile(type(self))}:{type(self).__name__}"

    @property
    def terms(self) -> Json:
        return dict(json.loads(json.dumps(asdict(self))))

    @property
    def essence(self) -> object:
        """What runs must share to be merged."""
        return self.terms

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker cannot import the user's own question by the name of its module."""
        values = [getattr(self, one.name) for one in fields(self)]
        return (type(self), tuple(values)) if self.kind else (_own, (self.stored_kind, values))

    # Set-up.

    def subjects(self, named: Sequence[ParserSpec], listen: Listener) -> Sequence[SubjectSpec]:
        return named

    @property
    def is_parallel(self) -> bool:
        return True

    def hints(self, bench: Bench, _: None) -> tuple[Hint, ...]:
        """What the source of the user's own subjects suggests."""
        return harvest(bench, None)

    def prepared(self, pool: LocalPool, ground: Ground) -> Self:
        """With whatever only the running subjects can tell."""
        return self

    def homes(self, bench: Bench, words: Sequence[str], given: Home | None) -> tuple[Home, ...]:
        return (find_home(bench.panel, words, given),)

    # Search.

    def sweep(self, ground: Ground) -> Sequence[Case]:
        """What every run tries first, the most telling at the front."""
        cases = (*sweep.singles(), *corpora.own_cases(), *sweep.of_words(ground.words))
        return [ground.home.place(case) for case in cases]

    def essential(self, ground: Ground) -> int:
        """How many cases of the sweep a run must try before it can clear the subjects."""
        return len(self.sweep(ground))

    def later(self, ground: Ground) -> Iterable[Case]:
        """Fixed cases that take turns with the invented ones."""
        return map(ground.home.place, sweep.pairs())

    @property
    def invents(self) -> bool:
        """Without invented cases, a run ends with its sweep and its files."""
        return True

    @property
    def thorough_every(self) -> int:
        """One invented batch in this many gets round trips and the costlier steps of triage."""
        return 64

    @property
    def traces_built_in(self) -> bool:
        """Whether new lines in built-in Python subjects steer the search, as own ones always do."""
        return False

    def invent(self, seed: str, size: int, parents: Sequence[Case], ground: Ground) -> list[Case]:
        home = ground.home
        cases = random_cases(seed, size, [home.lift(one)[1] for one in parents], ground.words)
        return [home.place(case) for case in cases]

    def outside_cases(
        self, seed: int, seeds: Sequence[Case], ground: Ground, setup: Setup
    ) -> Iterator[list[Case]] | None:
        """Batches from a search of its own, in place of `invent`. A resume cannot repeat them."""
        return None

    # Findings.

    def inspector(self, bench: Bench, ground: Ground) -> Inspector[Any]:
        subjects = bench.panel.subjects
        return ViolationInspector(
            partial(self.violations, subjects=subjects),
            partial(self.explain, subjects=subjects, home=ground.home),
        )

    def explain(self, case: Case, violation: Violation, subjects: Subjects, home: Home) -> Finding:
        """The violation's cause, shown on its plainest case."""
        home, case = home.lift(case)

        def like_it(candidate: Case) -> Violation | None:
            found = self.violations(home.place(candidate), subjects)
            return next((one for one in found if one.identity == violation.identity), None)

        rule, case = naming.cause_of(case, lambda candidate: bool(like_it(candidate)))
        violation, title = like_it(case) or violation, rule.what[0].upper() + rule.what[1:]
        words = violation.words or f"fails on the {violation.component}"
        cause = f"{title}: {violation.subject} {words}."
        return self.finding(rule.id, title, cause, home.place(case), violation, subjects)

    def finding(
        self, name: str, title: str, cause: str, case: Case, of: Violation, subjects: Subjects
    ) -> Finding:
        """One that concerns the violation's subject alone."""
        return Finding(
            id=name,
            severity=of.severity,
            component=of.component,
            kind=of.kind,
            cause=cause,
            case=case,
            readings={of.subject: subjects[of.subject](case)},
            follows={},
            groups=((of.subject,),),
            concerned=(of.subject,),
            behaviours=(Behaviour(of.subject, of.component, of.kind, (), of.severity, case),),
            title=title,
            verdict=f"This is what the run asked of {of.subject}.",
            category=None,
            impact=self.impact,
            defence=self.defence,
        )

    def folded(self, findings: Sequence[Finding], run: Run) -> list[Finding]:
        """At the end of a run, when every finding is in view: with those of one cause made one."""
        return list(findings)

    def shown(self, case: Case) -> Case:
        """An input as the run folder holds it."""
        return case

    def shown_home(self, home: Home) -> str:
        return self.shown(Case(str(home))).input

    def holds(self, finding: Finding, bench: Bench) -> bool:
        """The one test behind `replay`, a script, and the second look at a new finding."""
        subjects = bench.panel.subjects
        if test := self.standalone_test:
            claim = claim_of(finding)
            return test(claim, as_first_adapted(claim, subjects), self.terms)
        wanted = finding.concerned[0], finding.component, finding.kind
        return any(one.identity == wanted for one in self.violations(finding.case, subjects))

    def readings(self, finding: Finding, subjects: Subjects) -> dict[str, Reading]:
        """Today's, for `replay` to show."""
        return {name: read(finding.case) for name, read in subjects.items()}

    # The verdict.

    def fails(self, finding: Finding) -> bool:
        """Whether it makes the command exit 1 with no `--fail-on`."""
        return True

    def settles(self, finding: Finding) -> bool:
        """Whether it decides the verdict, so that a default budget need stretch no further."""
        return False

    def record(self, run: Run, findings: Sequence[Finding]) -> None:
        """Writes what it keeps outside the run folder, at the end of a complete run."""

    @property
    def gives_verdict(self) -> bool:
        """Whether exit 0 clears the subjects with no `--fail-on`."""
        return True

    def grades_without(
        self, finding: Finding, ignored: Collection[str], pool: Callable[[], LocalPool]
    ) -> set[str]:
        """What is left of a finding when the configuration ignores it in some subjects."""
        return {one.severity for one in finding.behaviours if one.parser not in ignored}

    def is_gap(self, finding: Finding) -> bool:
        """Whether it only shows inputs that could not be put to the question."""
        return False

    def gaps(self, run: Run) -> Iterable[str]:
        """What the run could not ask, each as a sentence with its remedy."""
        return ()


def _own(target: str, values: list[Any]) -> Question:
    question: Question = import_target(target)(*values)
    return question
