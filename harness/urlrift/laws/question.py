"""`test` asks whether a subject keeps the laws, and `diff` what a release has changed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar, Self

from urlrift.engine.bench import Bench
from urlrift.engine.pool import LocalPool
from urlrift.engine.question import Question
from urlrift.engine.work import Ground, Inspector
from urlrift.errors import UsageError
from urlrift.generate import sweep
from urlrift.generate.home import PLAIN_HOME, Home
from urlrift.laws import cases, growth
from urlrift.laws.breach import SYMPTOMS
from urlrift.laws.changes import ChangeTrial
from urlrift.laws.folding import folded
from urlrift.laws.inspector import Trial, TrialInspector
from urlrift.laws.intended import HABITS, declared, with_habits_as_one
from urlrift.laws.invention import invented
from urlrift.laws.judge import Judge
from urlrift.laws.rewrites import REWRITES
from urlrift.laws.standards import STANDARDS
from urlrift.laws.subject import Abilities, Manner, Subject, abilities_of, manner_of
from urlrift.laws.trial import LawTrial
from urlrift.model import STATUSES, Case, Finding
from urlrift.store.run import Run
from urlrift.text import counted, listed
from urlrift.triage.families import Family, by_family
from urlrift.triage.ledger import importance


def _subject(bench: Bench, seat: int, manner: Manner | None = None) -> Subject:
    """A component counts as beyond its API only if the first subject lacks it too."""
    info, first = bench.panel.info[seat], bench.panel.info[0].traits
    traits = frozenset(one for one in info.traits if one in first or not one.startswith("no-"))
    read_all = partial(bench.panel.read_with, seat, round_trip=False)
    return Subject(read_all, info._replace(traits=traits), manner)


def _probed(bench: Bench, home: Home) -> tuple[Abilities, tuple[Manner, ...]]:
    """What all the subjects can do, and the manner of each."""
    subjects = [_subject(bench, seat) for seat in range(len(bench.panel.specs))]
    if any(subject.shape == "client" for subject in subjects):
        raise UsageError("the laws judge what parses or writes URLs; compare a client with `fuzz`")
    first, *others = (abilities_of(subject, home) for subject in subjects)
    for other in others:
        if other.shape != first.shape:
            raise UsageError(f"a {first.shape} cannot be compared with a {other.shape}")
        setters = tuple(one for one in first.setters if one in other.setters)
        first = Abilities(first.shape, first.joins and other.joins, setters)
    return first, tuple(manner_of(subject, home) for subject in subjects)


@dataclass(frozen=True)
class Laws(Question):
    kind: ClassVar[str] = "laws"
    is_verified: ClassVar[bool] = True
    batch_size: ClassVar[int] = 100  # what a batch finds steers the search 32 batches later
    subject_heading: ClassVar[str] = "Subject"
    minor_heading: ClassVar[str] = "Choices"
    most_shown: ClassVar[int] = 20
    standard: str | None = None
    intended: tuple[str, ...] = ()  # rewrites, and patterns of ids
    abilities: Abilities = field(default_factory=Abilities)
    manners: tuple[Manner, ...] = ()  # of each subject
    names: tuple[str, ...] = ()  # of the subjects: runs of others must not be merged

    def prepared(self, pool: LocalPool, ground: Ground) -> Self:
        abilities, manners = pool.call(_probed, ground.home)
        names = tuple(parser.name for parser in pool.parsers)
        return replace(self, abilities=abilities, manners=manners, names=names)

    def sweep(self, ground: Ground) -> Sequence[Case]:
        found = (*cases.essential_cases(self.abilities), *sweep.of_words(ground.words))
        return [ground.home.place(case) for case in found]

    def essential(self, ground: Ground) -> int:
        return len(cases.essential_cases(self.abilities))

    def later(self, ground: Ground) -> Iterable[Case]:
        return map(ground.home.place, cases.later_cases(self.abilities))

    def invent(self, seed: str, size: int, parents: Sequence[Case], ground: Ground) -> list[Case]:
        lifted = [ground.home.lift(one)[1] for one in parents]
        found = invented(seed, size, lifted, self.abilities, ground.words)
        return [ground.home.place(case) for case in found]

    @property
    def traces_built_in(self) -> bool:
        return True

    def _law_trial(self, bench: Bench, seat: int) -> LawTrial:
        manner = self.manners[seat]
        meant = tuple(one for one in REWRITES if one in (*manner.habits, *self.intended))
        judge = Judge(_subject(bench, seat, replace(manner, habits=meant)), self.standard)
        name = bench.panel.specs[seat].name
        return LawTrial(name, judge, partial(bench.panel.trace, seat))

    def trial(self, bench: Bench) -> Trial:
        return self._law_trial(bench, 0)

    def inspector(self, bench: Bench, ground: Ground) -> Inspector[Any]:
        return TrialInspector(self.trial(bench), ground.home)

    def folded(self, findings: Sequence[Finding], run: Run) -> list[Finding]:
        home = Home.of(run.home) if run.home else PLAIN_HOME
        found = [
            declared(one, self.intended) for one in folded(findings, home, self.abilities.shape)
        ]
        offered = [one for manner in self.manners for one in manner.offered]
        return sorted(with_habits_as_one(found, self.intended, offered), key=importance)

    def holds(self, finding: Finding, bench: Bench) -> bool:
        assert finding.judgement
        wanted = finding.component, finding.judgement.symptom
        if any(one.identity[:2] == wanted for one in self.trial(bench).breaches(finding.case)):
            return True
        is_timed = finding.judgement.symptom == "slow" and not finding.judgement.status
        return is_timed and growth.is_steep_when_doubled(finding.case, _subject(bench, 0))

    def fails(self, finding: Finding) -> bool:
        return bool(finding.judgement and finding.judgement.standing == "bug")

    def gaps(self, run: Run) -> Iterator[str]:
        for name, lacking in run.lacking.items():
            if self.abilities.shape == "parser" and {"host", "path"}.issubset(lacking):
                yield (
                    f"{name} gives neither a host nor a path, so next to nothing was judged; "
                    "return components under the names that docs/parsers.md lists."
                )

    def family(self, finding: Finding) -> Family:
        """Named for its worst bug. Only the library's author can tell whether one mend will do."""
        symptom = SYMPTOMS.get(finding.judgement.symptom) if finding.judgement else None
        title = f"It {symptom.words.format(finding.component)}" if symptom else finding.title
        return Family(finding.family or finding.id, title, finding.defence)

    def coverage(self, findings: Sequence[Finding]) -> str:
        bugs = list(filter(self.fails, findings))
        if (number := len(by_family(bugs))) == len(bugs):
            return ""
        kinds = "one kind" if number == 1 else f"{number} kinds"
        return f"The {len(bugs)} bugs are of {kinds}, so one fix may cure several."

    def remarks(self, finding: Finding) -> Iterator[str]:
        yield f"Why: {finding.verdict}"
        if finding.tokens:
            yield f"Also with: {' '.join(finding.tokens[:16])}"
        if finding.judgement and (finding.judgement.suspects or finding.id == HABITS):
            yield finding.defence

    def headline(self, run: Run, findings: Sequence[Finding]) -> str:
        bugs = sum(map(self.fails, findings))
        found = counted(bugs, "bug") if bugs else "No bug"
        if not bugs and (run.gaps or not run.complete):
            found = "Inconclusive. No bug so far"
        choices = counted(len(findings) - bugs, "choice")
        return f"{found}, and {choices} in the report: {self._effort(run)}"

    def _effort(self, run: Run) -> str:
        return f"{counted(run.inputs, 'case')} tried on {self._tested} in {run.seconds:g} s."

    @property
    def _tested(self) -> str:
        setters = [counted(len(self.abilities.setters), "setter")] * bool(self.abilities.setters)
        return listed([f"a {self.abilities.shape}", *["its join"] * self.abilities.joins, *setters])

    def facts(self) -> Iterator[tuple[str, str]]:
        if self.abilities.setters:
            yield "Setters", ", ".join(self.abilities.setters)
        if self.standard:
            yield "Standard", STANDARDS[self.standard]
        if self.intended:
            yield "Intended", ", ".join(self.intended)

    @property
    def reads_urls(self) -> bool:
        return False


@dataclass(frozen=True)
class Releases(Laws):
    """The first subject is the old one."""

    kind: ClassVar[str] = "releases"
    has_own_headline: ClassVar[bool] = True

    def trial(self, bench: Bench) -> Trial:
        return ChangeTrial(self._law_trial(bench, 0), self._law_trial(bench, 1))

    def fails(self, finding: Finding) -> bool:
        return bool(finding.judgement and finding.judgement.status == "regressed")

    @property
    def gives_verdict(self) -> bool:
        return False

    def remarks(self, finding: Finding) -> Iterator[str]:
        return super().remarks(finding) if self.fails(finding) else iter(())

    def coverage(self, findings: Sequence[Finding]) -> str:
        return ""  # a fix and a change need no mend

    def headline(self, run: Run, findings: Sequence[Finding]) -> str:
        statuses = [one.judgement.status for one in findings if one.judgement]
        found = ", ".join(f"{statuses.count(one)} {one}" for one in STATUSES)
        return f"{found if findings else 'No change'}: {self._effort(run)}"
