"""`test` and `diff` at work in one worker. Each step depends on the case alone, so caches only
save time, and a run is the same for any number of workers."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import Protocol

from urlrift.engine import work
from urlrift.generate.home import Home
from urlrift.laws import growth
from urlrift.laws.breach import Breach
from urlrift.laws.causes import Cause
from urlrift.laws.roots import Root, Roots
from urlrift.model import SEVERITIES, Case, Finding


class Trial(Protocol):
    """What is asked of each case, and how an answer is written up."""

    def read_ahead(self, cases: Sequence[Case]) -> None: ...

    def spares(self, case: Case) -> bool: ...

    def breaches(self, case: Case) -> tuple[Breach, ...]: ...

    def cause(self, root: Root, roots: Roots) -> Cause: ...

    def finding(self, root: Root, roots: Roots, cause: Cause) -> Finding: ...


@dataclass
class Breaching:
    case: Case
    breaches: tuple[Breach, ...]
    severity: int = 0  # known once its causes are

    def components(self) -> list[str]:
        return [*dict.fromkeys(one.component for one in self.breaches)]


class TrialInspector:
    def __init__(self, trial: Trial, home: Home) -> None:
        self._trial, self._home = trial, home
        self._roots_at = cache(partial(Roots, trial.breaches))
        self._explained = lru_cache(maxsize=4096)(self._explain)

    def suspects(
        self, cases: Sequence[Case], batch: work.Batch, outcome: work.Outcome
    ) -> Iterable[Breaching | None]:
        self._trial.read_ahead([case for case in cases if not growth.is_pump(case)])
        outcome.may_hang |= any(growth.is_pump(one) or self._trial.spares(one) for one in cases)
        found = (Breaching(case, self._trial.breaches(case)) for case in cases)
        return (one if one.breaches else None for one in found)

    def causes(self, suspect: Breaching, thorough: bool) -> tuple[list[work.Cause], int | None]:
        home, case = self._home.lift(suspect.case)
        roots = self._roots_at(home)
        found = [self._explained(roots.root_of(case, one), roots) for one in suspect.breaches]
        suspect.severity = max(SEVERITIES.index(cause.severity) for cause, _ in found)
        bugs = " ".join(cause.id for cause, _ in found if cause.is_bug)
        return [one for _, one in found], zlib.crc32(bugs.encode()) if bugs else None

    def _explain(self, root: Root, roots: Roots) -> tuple[Cause, work.Cause]:
        cause = self._trial.cause(root, roots)
        finding = partial(self._trial.finding, root, roots, cause)
        return cause, work.Cause(cause.id, roots.home.place(root.case), finding)
