"""The proof of a guard: an audit of its file, in which the consumers must also agree."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from urlrift.audit.claims import Check, returned
from urlrift.audit.validator import ValidatorAudit
from urlrift.engine.bench import Bench
from urlrift.engine.question import Question
from urlrift.engine.violations import Violation
from urlrift.engine.work import Ground
from urlrift.generate import sweep
from urlrift.generate.home import Home
from urlrift.guard import inputs
from urlrift.guard.objections import REFUSAL, Consumers, remembering
from urlrift.guard.subset import Subset
from urlrift.model import Case, Finding, Hint, Json, ParserInfo, Reading, Subjects

_FIRST_DRAWS = 1000


@dataclass(frozen=True, kw_only=True)
class Proof(ValidatorAudit):
    kind: ClassVar[str] = "guard"
    role: ClassVar[str] = "guard"
    defence: ClassVar[str] = "Mend that parser, or take it off the panel."
    subset: Subset
    consumers: tuple[ParserInfo, ...]
    starts: tuple[Home, ...]

    @property
    def terms(self) -> Json:
        return {}  # no run folder holds a proof

    def hints(self, bench: Bench, _: None) -> tuple[Hint, ...]:
        return ()  # its accepted language is known, and need not be guessed from its source

    def homes(self, bench: Bench, words: Sequence[str], given: Home | None) -> tuple[Home, ...]:
        return inputs.with_a_host(self.starts, self.policy)

    def _drawn(self, seed: str, size: int) -> list[Case]:
        home = self.starts[0]
        starts = [*map(str, self.starts), *map(home.at, self.subset.known_hosts)]
        return self._with_base(inputs.drawn(seed, size, self.subset, starts))

    def _usual(self, cases: Sequence[Case], ground: Ground) -> list[Case]:
        return self._with_base(inputs.usual_texts(cases, ground.home, self.policy))

    def _opening(self, ground: Ground) -> list[Case]:
        essential = super().sweep(ground)[: super().essential(ground)]
        return list(dict.fromkeys((*essential, *self._drawn("", _FIRST_DRAWS))))

    def sweep(self, ground: Ground) -> Sequence[Case]:
        return self._opening(ground)

    def essential(self, ground: Ground) -> int:
        return len(self._opening(ground))

    def later(self, ground: Ground) -> Iterable[Case]:
        yield from super().sweep(ground)[super().essential(ground) :]
        yield from self._usual([*sweep.singles(), *sweep.pairs()], ground)

    def invent(self, seed: str, size: int, parents: Sequence[Case], ground: Ground) -> list[Case]:
        """A quarter as `audit` does, a quarter as `fuzz` does, and the rest from the subset."""
        found = super().invent(seed, size // 4, parents, ground)
        found += self._usual(Question.invent(self, seed, size // 4, (), ground), ground)
        return found + self._drawn(seed, size - len(found))

    def _drift(self, text: str, verdict: Reading) -> Violation | None:
        """The file must answer as the description does, or the languages could differ."""
        reason = self.subset.refusal(text)
        if verdict.outcome == "ok" and (reason or returned(verdict) != text):
            return Violation(self.validator, "accept", words="admits what it should refuse")
        if verdict.outcome == "reject" and not (reason and reason in (verdict.error or "")):
            return Violation(self.validator, "accept", words="refuses for the wrong reason")
        return None

    def violations(
        self,
        case: Case,
        subjects: Subjects,
        note: Callable[[Case], None] = lambda _: None,
        check: Check | None = None,
    ) -> Iterator[Violation]:
        subjects, text = remembering(subjects), case.input
        check = Check(subjects[self.validator], self.policy, is_own=True, rewrites=False)
        verdict = check.verdict(text)
        if drift := self._drift(text, verdict):
            yield drift
        elif bypasses := list(super().violations(case, subjects, note, check)):
            yield from bypasses
        elif verdict.outcome == "ok":
            found = Consumers(self.consumers, subjects, self.policy).disagreement(text)
            yield from [found.as_violation()] if found and found.weight > REFUSAL else ()

    def explain(self, case: Case, violation: Violation, subjects: Subjects, home: Home) -> Finding:
        if violation.kind != "value":
            return replace(super().explain(case, violation, subjects, home), remedy="")
        return Question.explain(self, Case(case.input), violation, subjects, home)
