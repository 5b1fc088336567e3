"""What the audits of a validator and of a fetcher share: a policy, and the verdict on it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from urlrift import config
from urlrift.audit.baseline import Baseline, save
from urlrift.audit.policy import Policy
from urlrift.engine.question import Question
from urlrift.engine.violations import Violation
from urlrift.engine.work import Ground
from urlrift.model import Case, Finding, Subjects
from urlrift.store.run import Run
from urlrift.text import clipped, counted, quoted


@dataclass(frozen=True)
class Audit(Question):
    role: ClassVar[str]  # what the audited code is called
    defence: ClassVar[str] = "Have it answer at once and refuse with ValueError, then audit again."
    is_verified: ClassVar[bool] = True
    has_test_files: ClassVar[bool] = True
    policy: Policy
    baseline: Baseline | None = field(default=None, kw_only=True)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(
            type(self), **{one.name: getattr(self, one.name) for one in fields(self)}
        ), ()

    def later(self, ground: Ground) -> Iterable[Case]:
        return ()

    def fault(self, case: Case, violation: Violation, subjects: Subjects) -> Finding:
        """A crash or a hang of the audited code. It lets nothing through, and proves nothing."""
        what = "gives no answer in time"
        if violation.kind == "crash":
            what = f"crashes ({clipped(subjects[violation.subject](case).error or '', 200)})"
        cause = f"The {self.role} {what} on {quoted(case.input)}."
        return self.finding(
            f"{self.role}-{violation.kind}", cause, cause, case, violation, subjects
        )

    def is_gap(self, finding: Finding) -> bool:
        return finding.kind in ("crash", "hang")

    def fails(self, finding: Finding) -> bool:
        return not (self.baseline and self.baseline.covers(finding))

    def settles(self, finding: Finding) -> bool:
        rules = config.current().ignores
        is_ignored = any(one.covers(finding.id, name) for one in rules for name in finding.readings)
        return finding.kind == "bypass" and self.fails(finding) and not is_ignored

    def record(self, run: Run, findings: Sequence[Finding]) -> None:
        if self.baseline and self.baseline.is_rewritten:
            save(Path(self.baseline.path), self.policy, filter(self.baseline.covers, findings))

    def remarks(self, finding: Finding) -> Iterator[str]:
        if self.baseline and finding.kind == "bypass":
            yield (
                "It is new, or worse than before."
                if self.fails(finding)
                else "It is in the baseline."
            )

    def headline(self, run: Run, findings: Sequence[Finding]) -> str:
        bypasses = sum(finding.kind == "bypass" for finding in findings)
        found = "1 bypass" if bypasses == 1 else f"{bypasses} bypasses"
        if not bypasses:
            found = "Inconclusive" if run.gaps or not run.complete else "No bypass"
        text = f"{found}: {counted(run.inputs, 'input')} tried in {run.seconds:g} s"
        if run.settings.accepted:
            text += f", {run.settings.accepted:,} accepted"
        outside = run.graded.get("high")
        text += f", {outside:,} led outside the policy." if outside else "."
        if refused := sum(one.count for one in findings if one.kind == "accept"):
            text += f" {counted(refused, 'URL')} of --must-accept would stop working."
        return text + (self.baseline.summary(findings) if self.baseline else "")

    def facts(self) -> Iterator[tuple[str, str]]:
        terms = {name.replace("_", " "): one for name, one in self.policy.to_json().items() if one}
        words = (
            name
            if one is True
            else f"{name} {', '.join(map(str, one)) if type(one) is list else one}"
            for name, one in terms.items()
        )
        yield "Policy", "; ".join(words)

    @property
    def reads_urls(self) -> bool:
        return False
