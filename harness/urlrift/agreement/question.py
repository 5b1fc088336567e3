"""A case fails this question when two parsers read it differently, or one crashes or hangs."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import ClassVar, Literal

from urlrift.agreement.inspector import AgreementInspector
from urlrift.compare.claims import StandaloneTest, still_disagree
from urlrift.compare.comparison import AGREED, Comparer, Comparison
from urlrift.compare.roster import named
from urlrift.engine.bench import Bench, Setup
from urlrift.engine.pool import LocalPool
from urlrift.engine.question import Question
from urlrift.engine.tasks import read_round_trip
from urlrift.engine.work import Ground
from urlrift.errors import UsageError
from urlrift.model import SEVERITIES, Case, Finding
from urlrift.parsers.recipes import stages_of
from urlrift.report.statistics import share
from urlrift.store.run import Run
from urlrift.text import counted
from urlrift.triage import families
from urlrift.triage.families import Family

ENGINES = ("guided", "hypothesis", "atheris")


@dataclass(frozen=True)
class Agreement(Question):
    kind: ClassVar[str] = "agreement"
    engine: Literal["guided", "hypothesis", "atheris"] | None = None  # None: the files alone

    @property
    def essence(self) -> object:
        return None

    def check_engine(self) -> None:
        if self.engine in ENGINES[1:] and not find_spec(self.engine):
            clang = " (where it has no wheel, set CLANG_BIN to a clang with libFuzzer)"
            raise UsageError(
                f"this engine needs {self.engine.title()}: pip install 'urlrift[{self.engine}]'"
                + clang * (self.engine == "atheris")
            )

    def sweep(self, ground: Ground) -> Sequence[Case]:
        return super().sweep(ground) if self.engine == "guided" else ()

    def later(self, ground: Ground) -> Iterable[Case]:
        return super().later(ground) if self.engine == "guided" else ()

    @property
    def invents(self) -> bool:
        return self.engine is not None

    @property
    def thorough_every(self) -> int:
        return super().thorough_every if self.engine == "guided" else 1  # it has no sweep

    def invent(self, seed: str, size: int, parents: Sequence[Case], ground: Ground) -> list[Case]:
        if self.engine != "hypothesis":
            return super().invent(seed, size, parents, ground)
        from urlrift.agreement.hypothesis_engine import drawn_cases

        return [ground.home.place(case) for case in drawn_cases(seed, size, ground.words)]

    def outside_cases(
        self, seed: int, seeds: Sequence[Case], ground: Ground, setup: Setup
    ) -> Iterator[list[Case]] | None:
        from urlrift.agreement.atheris_engine import steered_cases

        return steered_cases(seed, seeds, ground, setup) if self.engine == "atheris" else None

    def inspector(self, bench: Bench, ground: Ground) -> AgreementInspector:
        return AgreementInspector(bench, ground.home)

    @property
    def standalone_test(self) -> StandaloneTest | None:
        return still_disagree

    @property
    def gives_verdict(self) -> bool:
        return False  # parsers always disagree somewhere

    def grades_without(
        self, finding: Finding, ignored: Collection[str], pool: Callable[[], LocalPool]
    ) -> set[str]:
        """As if the ignored parsers were not on the panel."""
        kept = {n: one for n, one in enumerate(pool().parsers) if one.name not in ignored}
        comparer = Comparer(list(kept.values()))
        cases = list({finding.case, *(one.case for one in finding.behaviours)})
        grades = (
            Comparison(comparer, case, [readings[n] for n in kept]).severity
            for case, readings in zip(cases, pool().call(read_round_trip, cases), strict=True)
        )
        worst = max(map(SEVERITIES.index, finding.grades))
        return {SEVERITIES[min(grade, worst)] for grade in grades if grade > AGREED}

    def gaps(self, run: Run) -> Iterator[str]:
        if len(run.parsers) < 2:
            yield "One parser was compared with nothing; add another with -p."
            return
        lonely = []
        for name in run.parsers:
            recipe, unread = run.recipes[name], run.unread.get(name, 0)
            is_own = any(getattr(stage, "own", False) for stage in stages_of(recipe))
            remedy = "`urlrift parse` shows why" + " (to take a base, it needs a `join`)" * is_own
            is_lonely = not any(run.read_by_both(name, one) for one in run.parsers if one != name)
            if is_lonely and not is_own:
                lonely.append(name)
            elif is_lonely:
                yield f"{name} was never compared with another parser; {remedy}."
            elif unread and (is_own or len(run.parsers) == 2):
                yield f"{name} abstained on {counted(unread, 'input')} from the files; {remedy}."
        if lonely:
            who = f"{named(lonely)} {'was' if len(lonely) == 1 else 'were'}"
            yield f"{who} never compared with another parser; `urlrift parse` shows why."

    def family(self, finding: Finding) -> Family:
        return families.of_disagreement(finding)

    def headline(self, run: Run, findings: Sequence[Finding]) -> str:
        inputs = counted(run.inputs, "input")
        if not run.disagreeing:
            claim = (
                "no disagreement was seen in" if run.gaps or run.lacking else "the parsers agree on"
            )
            return f"No findings: {claim} {inputs}."
        cosmetic = sum(finding.severity == "cosmetic" for finding in findings)
        ranked = (
            counted(len(findings) - cosmetic, "finding") if findings[cosmetic:] else "no findings"
        )
        besides = f", besides {counted(cosmetic, 'cosmetic difference')}" * bool(cosmetic)
        extent = f"{run.disagreeing:,} of {inputs} ({share(run.disagreeing, run.inputs)})"
        return f"The parsers disagree on {extent}: {ranked}{besides}."
