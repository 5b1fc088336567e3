"""Finds the first release of a library that reads one case differently."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

from urlrift.compare.comparison import release_difference
from urlrift.engine import tasks
from urlrift.engine.bench import setup_of
from urlrift.engine.pool import LocalPool
from urlrift.errors import UsageError
from urlrift.model import Case, Reading
from urlrift.parsers import foreign, pinned
from urlrift.parsers.spec import ParserSpec
from urlrift.text import listed


class Library(NamedTuple):
    name: str
    versions: list[str]  # oldest first
    release: Callable[[str], ParserSpec]

    def between(self, start: str, end: str) -> list[str]:
        first, last = self._position(start), self._position(end)
        if first >= last:
            raise UsageError(f"--from {start} must be older than --to {end}")
        return self.versions[first : last + 1]

    def _position(self, wanted: str) -> int:
        try:
            version, known = Version(wanted), [Version(one) for one in self.versions]
        except InvalidVersion as error:
            raise UsageError(f"{error}; write one such as 1.26.4") from None
        if version in known:
            return known.index(version)
        after = sum(one < version for one in known)
        nearest = listed(self.versions[max(after - 1, 0) : after + 1]) or "none"
        raise UsageError(f"found no release {wanted} of {self.name}; nearest: {nearest}")


class Outcome(NamedTuple):
    last_same: str
    first_changed: str | None  # None where the two ends read the same
    skipped: dict[str, str]  # version → why, oldest first
    readings: dict[str, Reading]  # of each release that was tried


def library(name: str) -> Library:
    if name in pinned.DISTRIBUTIONS:
        return Library(
            name, pinned.versions(name), lambda one: pinned.release(name, one, f"{name}=={one}")
        )
    package = name.removeprefix("npm:")
    if package not in foreign.NPM_PACKAGES:
        known = ", ".join([*pinned.DISTRIBUTIONS, *foreign.NPM_PACKAGES])
        raise UsageError(f"unknown library {name!r}; these can be bisected: {known}")
    return Library(
        package, foreign.npm_versions(package), lambda one: foreign.npm_release(package, one)
    )


def read_with(spec: ParserSpec, case: Case, deadline: float | None) -> Reading:
    with LocalPool(setup_of([spec], deadline)) as pool:
        [(_, [reading])] = pool.call(tasks.read, [case])
    if reading.outcome == "abstain":  # which would equal every other reading
        raise UsageError(f"{spec.name} has no reading of this case: {reading.error}")
    return reading


def search(versions: Sequence[str], read: Callable[[str], Reading]) -> Outcome:
    """`read` raises UsageError for an unusable release. Only the two ends must be usable."""
    left, faults = list(versions), {}
    readings = {version: read(version) for version in (left[0], left[-1])}
    original = readings[left[0]]
    if not release_difference(original, readings[left[-1]]):
        return Outcome(left[-1], None, {}, readings)
    while len(left) > 2:
        middle = len(left) // 2
        try:
            reading = readings[left[middle]] = read(left[middle])
        except UsageError as error:
            faults[left.pop(middle)] = str(error)
            continue
        left = left[: middle + 1] if release_difference(original, reading) else left[middle:]
    skipped = {version: faults[version] for version in versions if version in faults}
    return Outcome(left[0], left[1], skipped, readings)
