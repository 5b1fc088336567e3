"""The findings of a run so far. Merging is associative, so batches and runs join the same way."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any

from urlrift.model import (
    REFERENCES,
    SEVERITIES,
    Behaviour,
    Case,
    Evidence,
    Example,
    Exhibit,
    Finding,
)
from urlrift.triage import rulebook
from urlrift.triage.exhibits import exhibit_of, needed

MOST_EXAMPLES = 5
_MOST_UNSIFTED = 32


@lru_cache(maxsize=4096)  # every parser's behaviour holds the same few cases
def _plainness(case: Case) -> tuple[int, str]:
    return case.length, repr(case)


def _worst_then_plainest(behaviour: Behaviour) -> tuple[int, tuple[int, str]]:
    return -SEVERITIES.index(behaviour.severity), _plainness(behaviour.case)


def _showcase_order(finding: Finding) -> tuple[Any, ...]:
    """Of two cases of one cause, the worse outcome is shown, and then the plainer case."""
    return (
        -finding.harm,
        finding.clutter.impure,
        (finding.clutter.impure or finding.clutter.variant) and finding.reach < 2,
        -SEVERITIES.index(finding.severity),
        -finding.reach,
        finding.kind not in ("bypass", "crash", "hang"),
        finding.clutter,
        _plainness(finding.case),
        finding.cause,
        finding.concerned,
        finding.tokens,
        finding.evidence.rifts if finding.evidence else (),
    )


def importance(finding: Finding) -> tuple[Any, ...]:
    """Sort key: two different hosts first, and real libraries before the references alone."""
    libraries = sum(name not in REFERENCES for name in finding.concerned)
    rule = rulebook.rules().get(finding.id)
    return (
        -finding.harm,
        -SEVERITIES.index(finding.severity),
        libraries == 0,
        -finding.reach,
        finding.kind not in ("crash", "hang"),
        libraries < len(finding.concerned),
        rule.position if rule else len(rulebook.rules()),
        finding.id,
    )


class Ledger:
    def __init__(self, findings: Iterable[Finding] = ()) -> None:
        self._shown: dict[str, Finding] = {}
        self._behaviours: dict[str, dict[tuple[Any, ...], Behaviour]] = {}
        self._counts: dict[str, int] = {}
        self._examples: dict[str, list[Example]] = {}
        self._exhibits: dict[str, list[Exhibit]] = {}
        self._unsifted: dict[str, list[Exhibit]] = {}
        for finding in findings:
            self.add(finding)

    def add(self, finding: Finding) -> bool:
        """Whether it brought a new behaviour."""
        shown = self._shown.setdefault(finding.id, finding)
        if _showcase_order(finding) < _showcase_order(shown):
            self._shown[finding.id] = finding
        known = self._behaviours.setdefault(finding.id, {})
        before = len(known)
        for behaviour in finding.behaviours:
            rival = known.setdefault(behaviour.identity, behaviour)
            if rival != behaviour:
                known[behaviour.identity] = min(behaviour, rival, key=_worst_then_plainest)
        self.count(finding.id, finding.count, finding.examples)
        if evidence := finding.evidence:
            unsifted = self._unsifted.setdefault(finding.id, [])
            unsifted += [exhibit_of(finding, evidence.rifts), *evidence.exhibits]
            if len(unsifted) > _MOST_UNSIFTED:
                self._sifted(finding.id)
        return len(known) > before

    def _sifted(self, name: str) -> list[Exhibit]:
        if unsifted := self._unsifted.pop(name, None):
            self._exhibits[name] = needed([*self._exhibits.get(name, ()), *unsifted])
        return self._exhibits.get(name, [])

    def _evidence(self, finding: Finding) -> Evidence | None:
        exhibits, evidence = self._sifted(finding.id), finding.evidence
        if not evidence:  # its case is from a folder of the first release
            return Evidence(exhibits=tuple(exhibits)) if exhibits else None
        own = exhibit_of(finding, evidence.rifts)
        return replace(evidence, exhibits=tuple(one for one in exhibits if one != own))

    def count(self, name: str, inputs: int, examples: Iterable[Example]) -> None:
        self._counts[name] = self._counts.get(name, 0) + inputs
        kept = self._examples.setdefault(name, [])
        for example in examples:
            if len(kept) < MOST_EXAMPLES and example not in kept:
                kept.append(example)

    def severities(self) -> dict[str, int]:
        found = [finding.severity for finding in self._shown.values()]
        return {severity: found.count(severity) for severity in reversed(SEVERITIES)}

    def findings(self) -> list[Finding]:
        return [
            replace(
                finding,
                behaviours=tuple(b for _, b in sorted(self._behaviours[finding.id].items())),
                count=self._counts[finding.id],
                examples=tuple(self._examples[finding.id]),
                evidence=self._evidence(finding),
            )
            for finding in sorted(self._shown.values(), key=importance)
        ]
