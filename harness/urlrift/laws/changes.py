"""Two releases on trial. Only a case that they read differently counts, and the laws say how.

It is *fixed* if only the old release breaks a law on it, *regressed* if only the new one does, and
*changed* otherwise. So a fault that both share never shows.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from urlrift.compare.literal import split
from urlrift.compare.values import shown
from urlrift.laws import growth
from urlrift.laws.breach import CHOICE, Breach, crash
from urlrift.laws.causes import Cause
from urlrift.laws.comparing import LEAD_ORDER
from urlrift.laws.findings import call_of
from urlrift.laws.roots import Root, Roots
from urlrift.laws.trial import LawTrial
from urlrift.model import URL_COMPONENTS, Case, Finding, Reading
from urlrift.text import clipped, quoted

# Harms that put regressions first, and grade them alone as medium or high.
_LEAST_REGRESSED, _FIXED, _CHANGED = 63, 20, 1


def first_difference(old: Reading, new: Reading) -> str | None:
    """The words of a refusal do not count, and neither does a component that one release lacks."""
    if "abstain" in (old.outcome, new.outcome):
        return None
    if old.built and new.built:
        old, new = old.built, new.built
    if old.outcome != new.outcome or old.refused != new.refused:
        return "accept"
    if old.outcome != "ok":
        kinds = {crash(one.outcome, one.error).detail.partition(" ")[0] for one in (old, new)}
        return "error" if len(kinds) > 1 else None
    written = [split(one.href or "") for one in (old, new)]
    for component in (one for one in LEAD_ORDER if one not in old.lacks | new.lacks):
        if getattr(old, component) != getattr(new, component):
            return component
        if (
            None not in (old.href, new.href)
            and len({getattr(one, component) for one in written}) > 1
        ):
            return component
    return "params" if None not in (old.params, new.params) and old.params != new.params else None


def _result(reading: Reading, aspect: str) -> str:
    result = reading.built or reading
    if (result.error or "").endswith(": refused"):  # it raised nothing
        return "a refusal"
    if result.outcome != "ok":
        return clipped(result.error or result.outcome, 160)
    if aspect in (*URL_COMPONENTS, "params"):
        return f"the {aspect} {shown(result, aspect)}"
    return "acceptance" if result.href is None else quoted(result.href)


class ChangeTrial:
    def __init__(self, old: LawTrial, new: LawTrial) -> None:
        self._old, self._new = old, new
        self._breaches = lru_cache(maxsize=30_000)(self._changes)

    def read_ahead(self, cases: Sequence[Case]) -> None:
        self._old.read_ahead(cases)
        self._new.read_ahead(cases)

    def spares(self, case: Case) -> bool:
        return self._old.spares(case) or self._new.spares(case)

    def breaches(self, case: Case) -> tuple[Breach, ...]:
        return self._breaches(case)

    def _readings(self, case: Case) -> list[Reading]:
        return [trial.judge.subject.read(case) for trial in (self._old, self._new)]

    def _changes(self, case: Case) -> tuple[Breach, ...]:
        if self.spares(case):
            return ()
        is_pump, component = growth.is_pump(case), None
        if not is_pump and not (component := first_difference(*self._readings(case))):
            return ()
        operand = Case(case.input if case.build else case.base or "")
        if case != Case(case.input) and self._is_judged_apart(operand):
            return ()  # only one release could be judged, and the operand shows the change alone
        old, new = (
            {one.component: one for one in trial.breaches(case) if one.nature != CHOICE}
            for trial in (self._old, self._new)
        )
        # A release that refuses, or crashes, has no components to be right or wrong.
        is_apart = old and new and any(one.is_total for one in (*old.values(), *new.values()))
        if "error" in new and "error" not in old and not is_pump:
            return (new["error"]._replace(status="regressed"),)
        if is_pump and (old or new):  # a time near the limit may fall on either side of it
            old, new = (self._again(case, *pair) for pair in ((old, self._new), (new, self._old)))
        found = [old[one]._replace(status="fixed") for one in old.keys() - new.keys()]
        found += [new[one]._replace(status="regressed") for one in new.keys() - old.keys()]
        if found and not is_apart:
            return tuple(sorted(found, key=lambda one: one.identity))
        aspect = "href" if len({one.href for one in self._readings(case)}) > 1 else component
        return (
            (Breach("change", component, "changed", str(aspect), status="changed"),)
            if component
            else ()
        )

    def _is_judged_apart(self, case: Case) -> bool:
        outcomes = {reading.outcome for reading in self._readings(case)}
        return len(outcomes) > 1 or self._old.judge.has_bug(case) != self._new.judge.has_bug(case)

    def _again(self, case: Case, found: dict[str, Breach], other: LawTrial) -> dict[str, Breach]:
        return found if growth.is_quick(case, other.judge.subject) else {}

    def _trial_of(self, root: Root) -> LawTrial:
        return self._old if root.breach.status == "fixed" else self._new

    def cause(self, root: Root, roots: Roots) -> Cause:
        trial = self._trial_of(root)
        cause = trial.cause(root, Roots(trial.breaches, roots.home))
        status = root.breach.status if cause.is_bug else "changed"
        harms = {"regressed": max(cause.harm, _LEAST_REGRESSED), "fixed": _FIXED + cause.harm // 4}
        name = cause.id.removeprefix("choice-").replace("-changed", "")
        return cause._replace(id=f"{status}-{name}", harm=harms.get(status, _CHANGED))

    def finding(self, root: Root, roots: Roots, cause: Cause) -> Finding:
        trial, (_, breach), status = self._trial_of(root), root, cause.id.partition("-")[0]
        finding = trial.finding(root, Roots(trial.breaches, roots.home), cause)
        judgement = finding.judgement
        assert judgement
        names, readings = (self._old.name, self._new.name), self._readings(finding.case)
        before, after = (_result(one, breach.aspect) for one in readings)
        sentences = {
            "fixed": f"Before, {finding.cause} Now: {after}.",
            "regressed": f"Now {finding.cause} Before: {before}.",
            "changed": f"{call_of(trial.name, finding.case)} now gives {after}. Before: {before}.",
        }
        if status == "changed":
            finding = replace(finding, verdict="The laws prefer neither result.")
        return replace(
            finding,
            cause=sentences[status],
            readings=dict(zip(names, readings, strict=True)) | dict(finding.readings),
            groups=tuple((name,) for name in names),
            concerned=names,
            defence=finding.defence
            if status == "regressed"
            else "Check what relies on the old result.",
            judgement=replace(judgement, status=status),
        )
