"""`test` at work in one worker. Each step is a function of the case, so caches only save time."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, lru_cache, partial

from urlrift.engine import work
from urlrift.generate.home import Home
from urlrift.laws import growth
from urlrift.laws.breach import Breach
from urlrift.laws.causes import Cause, cause_of
from urlrift.laws.features import pieces_of
from urlrift.laws.findings import finding_of
from urlrift.laws.judge import Judge
from urlrift.laws.roots import Root, Roots, commoner_tokens, with_text
from urlrift.model import SEVERITIES, Case, Finding


@dataclass
class Breaching:
    case: Case
    breaches: tuple[Breach, ...]
    severity: int = 0  # known once its causes are

    def components(self) -> list[str]:
        return [*dict.fromkeys(one.component for one in self.breaches)]


class LawInspector:
    def __init__(
        self,
        name: str,
        judge: Judge,
        home: Home,
        intended: Sequence[str],
        suspects: Callable[[Root, Roots, Home], Sequence[str]],
    ) -> None:
        self._name, self._judge, self._home = name, judge, home
        self._intended, self._suspect_lines = intended, suspects
        self._roots = cache(partial(Roots, judge))
        self._explained = lru_cache(maxsize=4096)(self._explain)

    def suspects(
        self, cases: Sequence[Case], batch: work.Batch, outcome: work.Outcome
    ) -> Iterable[Breaching | None]:
        self._judge.subject.read_ahead([case for case in cases if not growth.is_pump(case)])
        found = (Breaching(case, self._judge.breaches(case)) for case in cases)
        return (one if one.breaches else None for one in found)

    def causes(self, suspect: Breaching, thorough: bool) -> tuple[list[work.Cause], int | None]:
        home, case = self._home.lift(suspect.case)
        roots = (self._roots(home).root_of(case, breach) for breach in suspect.breaches)
        found = [self._explained(root, home) for root in roots]
        suspect.severity = max(SEVERITIES.index(cause.severity) for cause, _ in found)
        bugs = " ".join(cause.id for cause, _ in found if cause.is_bug)
        return [one for _, one in found], zlib.crc32(bugs.encode()) if bugs else None

    def _explain(self, root: Root, home: Home) -> tuple[Cause, work.Cause]:
        judge = self._judge
        cause = cause_of(root, self._roots(home), judge.subject.shape, judge.standard)
        if cause.is_bug and any(fnmatchcase(cause.id, one) for one in self._intended):
            cause = cause._replace(is_bug=False, harm=0, law="intended")
        finding = partial(self._finding, root, home, cause)
        return cause, work.Cause(cause.id, home.place(root.case), finding)

    def _finding(self, root: Root, home: Home, cause: Cause) -> Finding:
        case, subject, roots = home.place(root.case), self._judge.subject, self._roots(home)
        reading = subject.read(case)
        again = subject.read(Case(reading.href or "")) if root.breach.aspect == "again" else None
        is_studied = cause.is_bug and root.breach.symptom not in ("slow", "hang")
        return finding_of(
            self._name,
            case,
            root.breach,
            cause,
            (reading, again),
            self._judge.standard,
            _tokens_alike(root, roots) if is_studied else (),
            self._suspect_lines(root, roots, home) if is_studied else (),
        )


def _tokens_alike(root: Root, roots: Roots) -> list[str]:
    found = [
        token
        for piece in pieces_of(root.case)
        for token, text in commoner_tokens(piece)
        for case in with_text(root.case, piece, text)
        if any(one.identity == root.breach.identity for one in roots.breaches(case))
    ]
    return [*dict.fromkeys(found)] if len(set(found)) > 1 else []
