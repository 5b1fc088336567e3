"""A case fails this question when a parser reads it otherwise than the baseline says."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from typing import ClassVar, NamedTuple

from urlrift.agreement.question import Agreement
from urlrift.chain.hops import hops_of
from urlrift.chain.plan import Plan
from urlrift.chain.targets import target_of
from urlrift.compare.claims import StandaloneTest, as_first_adapted, claim_of, still_changed
from urlrift.engine.bench import Bench
from urlrift.engine.events import Listener
from urlrift.engine.question import Question
from urlrift.engine.redaction import Redaction
from urlrift.engine.tasks import secrets
from urlrift.engine.work import Ground
from urlrift.errors import UsageError
from urlrift.generate import corpora, sweep
from urlrift.generate.everyday import everyday_cases
from urlrift.generate.grammar import random_cases
from urlrift.generate.home import Home
from urlrift.model import Case, Finding, Reading
from urlrift.parsers.spec import ParserSpec, SubjectSpec
from urlrift.store.run import Run
from urlrift.text import counted
from urlrift.triage.families import Family

_SURVEYED_AT_RANDOM = 6000


@dataclass(frozen=True)
class Change(Question):
    """The baseline's own cases are its whole search, and `moves` finds its violations."""

    kind: ClassVar[str] = "change"
    impact: ClassVar[str] = "Code that relied on the earlier reading now gets another."
    defence: ClassVar[str] = "Undo the change, or accept it with `urlrift check --update`."
    fail_on: str
    chain: Plan | None = None  # its hops are then the parsers
    keeps_home: bool = True  # a check must go on where a parser now refuses the home

    def subjects(self, named: Sequence[ParserSpec], listen: Listener) -> Sequence[SubjectSpec]:
        return hops_of(self.chain, listen, guards=True) if self.chain else named

    @property
    def is_parallel(self) -> bool:
        return not self.chain

    def homes(self, bench: Bench, words: Sequence[str], given: Home | None) -> tuple[Home, ...]:
        if self.chain:
            return (Home(tail=given.tail) if given else Home(),)
        if not self.keeps_home:
            return super().homes(bench, words, given)
        home = given or Home()
        with suppress(UsageError):  # its moves will tell of a parser that refuses the home
            home = home._replace(ending=super().homes(bench, words, home)[0].ending)
        return (home,)

    def shown_home(self, home: Home) -> str:
        return target_of(Case(str(home))) if self.chain else str(home)

    @property
    def standalone_test(self) -> StandaloneTest | None:
        return None if self.chain else still_changed

    def holds(self, finding: Finding, bench: Bench) -> bool:
        redaction = Redaction(secrets(bench, None))  # as the baseline's readings had it

        def redacted(read: Callable[[Case], Reading]) -> Callable[[Case], Reading]:
            return lambda case: redaction.reading(read(case), case)

        subjects = {name: redacted(read) for name, read in bench.panel.subjects.items()}
        claim = claim_of(finding)
        return still_changed(claim, as_first_adapted(claim, subjects), {})

    @property
    def reads_urls(self) -> bool:
        return not self.chain

    def family(self, finding: Finding) -> Family:
        return Family("change", "Changes since the baseline", self.defence)

    def coverage(self, findings: Sequence[Finding]) -> str:
        return ""  # each change is to be judged by itself

    def headline(self, run: Run, findings: Sequence[Finding]) -> str:
        inputs = f"{run.disagreeing:,} of {counted(run.inputs, 'input')}"
        return f"{counted(len(findings), 'change')} from the baseline, on {inputs}."


class FixedCases(NamedTuple):
    stored: list[Case]  # a baseline holds their readings
    surveyed: list[Case]  # a baseline holds only their findings

    @property
    def digest(self) -> str:
        return sha256(ascii(self).encode()).hexdigest()[:8]


@cache
def fixed_cases() -> FixedCases:
    stored = [*sweep.singles(), *corpora.own_cases(), *everyday_cases()]
    return FixedCases(
        stored, [*sweep.pairs(), *random_cases("survey", _SURVEYED_AT_RANDOM, (), ())]
    )


@dataclass(frozen=True)
class Survey(Agreement):
    """A search with no chance in it. A new baseline accepts the disagreements that it finds."""

    kept: tuple[Case, ...] = ()
    in_full: bool = True

    def sweep(self, ground: Ground) -> Sequence[Case]:
        everyday = map(ground.home.place, everyday_cases() if self.in_full else ())
        return [*super().sweep(ground), *everyday, *self.kept]

    def later(self, ground: Ground) -> Iterable[Case]:
        return map(ground.home.place, fixed_cases().surveyed if self.in_full else ())

    @property
    def invents(self) -> bool:
        return False
