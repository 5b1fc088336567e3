"""What the audits of a validator and of a fetcher share: a policy, and the verdict on it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from urlrift.audit.policy import Policy, is_reachable
from urlrift.engine.question import Question
from urlrift.engine.violations import Violation
from urlrift.engine.work import Ground
from urlrift.errors import UsageError
from urlrift.model import Case, Finding, Subjects
from urlrift.reference import whatwg
from urlrift.store.run import Run
from urlrift.text import clipped, counted, quoted


def checked(policy: Policy) -> Policy:
    """Every audit's policy comes through here, from the command line or from Python."""
    if policy == Policy(schemes=()):
        raise UsageError(
            "say what the check should enforce: "
            "--allow, --deny-internal, --base, --scheme, --port or --path-prefix"
        )
    for name in policy.allow:
        if not is_reachable(name.removeprefix("*.")):
            raise UsageError(f"--allow takes a host or *.HOST, with no scheme or port: not {name}")
    if not all(type(port) is int and 0 < port < 65536 for port in policy.ports):
        raise UsageError("--port takes a number from 1 to 65535")
    if policy.path_prefix is not None and not policy.path_prefix.startswith("/"):
        raise UsageError("--path-prefix must start with a slash")
    try:
        if policy.base is not None and not (
            whatwg.parse(policy.base).host and Policy(base=policy.base).hosts
        ):
            raise ValueError
    except (whatwg.Failure, ValueError):
        raise UsageError("--base must be an absolute URL with a host") from None
    schemes = [scheme.lower().rstrip(":/") for scheme in policy.schemes] or Policy.schemes
    return Policy.from_json(policy.to_json() | {"schemes": schemes})


@dataclass(frozen=True)
class Audit(Question):
    role: ClassVar[str]  # what the audited code is called
    defence: ClassVar[str] = "Have it answer at once and refuse with ValueError, then audit again."
    is_verified: ClassVar[bool] = True
    has_test_files: ClassVar[bool] = True
    policy: Policy

    def later(self, ground: Ground) -> Sequence[Case]:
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
        return finding.kind != "bypass"

    def headline(self, run: Run, findings: Sequence[Finding]) -> str:
        bypasses = sum(finding.kind == "bypass" for finding in findings)
        found = "1 bypass" if bypasses == 1 else f"{bypasses} bypasses"
        if not bypasses:
            found = "Inconclusive" if run.gaps or not run.complete else "No bypass"
        text = f"{found}: {counted(run.inputs, 'input')} tried in {run.seconds:g} s"
        if run.settings.accepted:
            text += f", {run.settings.accepted:,} accepted"
        outside = run.graded.get("high")
        return text + (f", {outside:,} led outside the policy." if outside else ".")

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
