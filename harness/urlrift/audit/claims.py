"""Whether an input gets past a validator. Repro scripts carry this code: standard library only."""

from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import urljoin

from urlrift.audit.policy import Policy
from urlrift.compare.claims import Claim
from urlrift.model import Case, Reading, Subjects
from urlrift.parsers.seal import seal


def followed(read: Callable[[Case], Reading], case: Case, as_typed: bool = False) -> Reading:
    """A client that cannot join is handed the joined URL, as when it follows a redirect."""
    reading = read(case)
    if case.base is None or reading.outcome != "abstain":
        return reading
    try:
        return read(Case(case.input if as_typed else urljoin(case.base, case.input)))
    except ValueError:
        return reading


def consents(verdict: Reading, policy: Policy, is_own: bool) -> bool:
    """The user's validator just accepts. A parser gives components, for the policy to judge."""
    return (is_own and verdict.is_bare_consent) or policy.admits(verdict)


def still_gets_past(claim: Claim, subjects: Subjects, terms: Mapping[str, Any]) -> bool:
    seal()  # a consumer may be the user's code too
    policy = Policy.from_json(terms["policy"])
    verdict = followed(subjects[claim.concerned[0]], claim.case, as_typed=terms["own"])
    return consents(verdict, policy, terms["own"]) and bool(
        policy.breach(followed(subjects[claim.concerned[1]], claim.case))
    )
