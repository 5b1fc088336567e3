"""What changed between two run folders, of any one command.

A finding that only one run has may just have been out of the other's reach. So it is put to the
other run's subjects again, wherever those are provably still the same: named releases, not files.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from urlrift.engine.events import Listener
from urlrift.engine.results import Results
from urlrift.errors import UsageError
from urlrift.laws.changes import first_difference
from urlrift.model import STATUSES, Finding, Json
from urlrift.runs.replay import retest
from urlrift.runs.stage import pool_of


class Change(NamedTuple):
    status: str
    finding: Finding
    is_confirmed: bool = True

    def to_json(self) -> Json:
        return self.finding.to_json() | {"status": self.status, "confirmed": self.is_confirmed}


def _can_be_asked(results: Results) -> bool:
    """A folder that is only read must not run the user's code."""
    run = results.run
    if run.question not in ("laws", "agreement") or any(
        "own=True" in repr(one) for one in run.recipes.values()
    ):
        return False
    try:
        with pool_of(run, results.question, lambda _: None) as pool:
            return {one.name: one.version for one in pool.parsers} == run.parsers
    except UsageError:
        return False


def _renamed(finding: Finding, names: dict[str, str]) -> Finding:
    return replace(
        finding,
        readings={names[name]: one for name, one in finding.readings.items()},
        groups=tuple(tuple(map(names.__getitem__, group)) for group in finding.groups),
        concerned=tuple(map(names.__getitem__, finding.concerned)),
    )


def _only_in(one: Results, other: Results, status: str, listen: Listener) -> Iterator[Change]:
    known = {finding.id for finding in _reported(other)}
    missing = [finding for finding in _reported(one) if finding.id not in known]
    if not (missing and len(one.run.parsers) == len(other.run.parsers) and _can_be_asked(other)):
        yield from (Change(status, finding, is_confirmed=False) for finding in missing)
        return
    names = dict(zip(one.run.parsers, other.run.parsers, strict=True))
    names = {name: name for name in names} if names.keys() == other.run.parsers.keys() else names
    again = retest(other.run, other.question, [_renamed(f, names) for f in missing], listen)
    yield from (Change(status, f) for f, test in zip(missing, again, strict=True) if not test.holds)


def _reported(results: Results) -> Sequence[Finding]:
    return [finding for finding in results.findings if finding.severity != "cosmetic"]


def changes_between(old: Results, new: Results, listen: Listener) -> list[Change]:
    if old.run.question != new.run.question or old.run.question == "releases":
        raise UsageError(
            f"a run of {old.run.command} cannot be compared with one of {new.run.command}"
        )
    found = [*_only_in(new, old, "regressed", listen), *_only_in(old, new, "fixed", listen)]
    before = {finding.id: finding for finding in _reported(old)}
    for finding in _reported(new):
        if (earlier := before.get(finding.id)) and earlier.case == finding.case:
            pairs = zip(earlier.readings.values(), finding.readings.values(), strict=False)
            if earlier.readings.keys() == finding.readings.keys():
                pairs = zip(
                    map(earlier.readings.__getitem__, finding.readings),
                    finding.readings.values(),
                    strict=True,
                )
            found += [Change("changed", finding)] * any(first_difference(*pair) for pair in pairs)
    return sorted(found, key=lambda change: STATUSES.index(change.status))
