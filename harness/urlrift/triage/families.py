"""A *family* is the findings that one defence covers.

`http://0xc0.0.2.1/` and `http://192.0.513/` are two findings, and one rule on numeric hosts stops
both. A refusal covers any finding that needs what it refuses, be it a crash or a join. So refusals
are tried first, and a finding with two causes goes under either.
"""

from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from urlrift.model import Finding
from urlrift.triage import naming, rulebook


class Family(NamedTuple):
    id: str
    title: str
    defence: str


def _named(name: str) -> Family:
    entry = rulebook.families()[name]
    return Family(name, entry["title"], entry["defence"])


@cache
def _listing(cause: str) -> str | None:
    for name, entry in rulebook.families().items():
        if any(fnmatchcase(cause, pattern) for pattern in entry.get("causes", ())):
            return name
    return None


def _causes(finding: Finding) -> Iterator[str]:
    """The rules in its id. An id that names one token, such as `path-comma`, has its kind's."""
    rules = rulebook.rules()
    name = finding.id if finding.id in rules else finding.id.removeprefix("join-")
    parts = name.split("-and-")
    found = [rules[part] for part in parts if part in rules]
    if len(found) < len(parts):
        found += [rule for rule in naming.causes_in(finding.case) if rule.id in rules]
    return (rule.id for rule in sorted(found, key=lambda rule: rule.position))


def _listed(finding: Finding) -> list[str]:
    return [name for name in map(_listing, _causes(finding)) if name]


def by_refusal(finding: Finding) -> Family | None:
    """None if no refusal turns its case away. A value for a builder is no URL to refuse."""
    names = () if finding.case.build else _listed(finding)
    return next((_named(one) for one in names if rulebook.families()[one].get("refuses")), None)


def of_disagreement(finding: Finding) -> Family:
    if finding.severity == "cosmetic":
        return _named("spelling")
    if refusal := by_refusal(finding):
        return refusal
    if build := finding.case.build:
        return _named(_listing(f"build-{build.component}") or "built-value")
    if finding.kind in ("crash", "hang", "unstable"):
        return _named(finding.kind)
    if finding.case.base is not None:
        return _named("join")
    if finding.component in ("scheme", "host", "port"):  # no care over decoding would help
        return _named("parse-once")
    return _named(next(iter(_listed(finding)), "parse-once"))


def alone(finding: Finding) -> Family:
    return Family(finding.id, finding.title, finding.defence)


def leading(findings: Sequence[Finding]) -> list[Finding]:
    """The order to show: the worst finding of each family, and then the rest, worst first.

    `findings` come worst first. Bypasses stay ahead of all else, and cosmetic findings behind.
    The bugs of `test` keep their order, since each is its own piece of work.
    """
    heads = {one.family: one.id for one in reversed(findings)}
    return sorted(
        findings,
        key=lambda one: (
            one.kind != "bypass",
            one.severity == "cosmetic",
            not one.judgement and heads[one.family] != one.id,
        ),
    )


def by_family(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Families in the order of their first findings. Cosmetic findings need no defence."""
    found: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.severity != "cosmetic":
            found.setdefault(finding.family, []).append(finding)
    return list(found.values())
