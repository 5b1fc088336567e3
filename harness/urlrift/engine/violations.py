"""The plain way from cases to causes: each violation is reduced, named and made a finding."""

import zlib
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from urlrift.engine.work import Batch, Cause, Outcome
from urlrift.model import SEVERITIES, Case, Finding
from urlrift.triage import marks


class Violation(NamedTuple):
    """One way in which a case fails a question."""

    subject: str
    component: str  # of a URL, or "accept", "params" or "href"
    kind: str = "value"  # or "accept", "crash", "hang", "unstable" or "bypass"
    severity: str = "medium"
    words: str = ""  # what the subject does, to follow its name in a sentence
    likeness: Hashable = None  # equal ones share a reduction; by default, the case's marks

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.subject, self.component, self.kind


class Violated(NamedTuple):
    case: Case
    violations: list[Violation]

    @property
    def severity(self) -> int:
        return max(SEVERITIES.index(one.severity) for one in self.violations)

    def components(self) -> list[str]:
        return list(dict.fromkeys(one.component for one in self.violations))


class ViolationInspector:
    def __init__(
        self,
        violations: Callable[[Case], Iterable[Violation]],
        explain: Callable[[Case, Violation], Finding],
    ) -> None:
        self._violations, self._explain = violations, explain
        self._outcome: Outcome | None = None
        self._explained: dict[Hashable, Cause] = {}

    def suspects(
        self, cases: Sequence[Case], batch: Batch, outcome: Outcome
    ) -> list[Violated | None]:
        if outcome is not self._outcome:  # a batch must not depend on which worker got it
            self._outcome, self._explained = outcome, {}
        found = (Violated(case, list(self._violations(case))) for case in cases)
        return [one if one.violations else None for one in found]

    def causes(self, suspect: Violated, thorough: bool) -> tuple[list[Cause], int | None]:
        found = [self._cause(suspect.case, one) for one in suspect.violations]
        return found, zlib.crc32(" ".join(cause.id for cause in found).encode())

    def _cause(self, case: Case, violation: Violation) -> Cause:
        key = violation.identity, violation.likeness or (marks.keys_of(case), violation.severity)
        if key not in self._explained:
            finding = self._explain(case, violation)
            self._explained[key] = Cause(finding.id, finding.case, lambda: finding)
        return self._explained[key]
