"""Finds the releases of a library at which the reading of one case changes."""

from collections.abc import Callable, Sequence
from importlib.metadata import packages_distributions
from itertools import pairwise
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

from urlrift.compare.comparison import COMPONENT_NAMES, LEAD_ORDER, release_difference
from urlrift.engine import tasks
from urlrift.engine.bench import setup_of
from urlrift.engine.pool import LocalPool
from urlrift.errors import UsageError
from urlrift.model import Case, Reading
from urlrift.parsers import catalogue, foreign, index, pinned, releases, scripts
from urlrift.parsers.spec import ParserSpec
from urlrift.parsers.toolchains import PROGRAMS
from urlrift.text import listed


class Library(NamedTuple):
    name: str
    versions: list[str]  # oldest first
    release: Callable[[str], ParserSpec]

    def between(self, start: str | None, end: str | None) -> list[str]:
        """By default, from the first release to the newest."""
        first = 0 if start is None else self._position(start)
        last = len(self.versions) - 1 if end is None else self._position(end)
        if first >= last and start and end:
            raise UsageError(f"--from {start} must be older than --to {end}")
        if first >= last:
            raise UsageError(f"found fewer than two releases of {self.name} in that range")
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


class Change(NamedTuple):
    last_same: str
    version: str
    components: list[str]
    untried: list[str]  # unusable releases between the two, any of which may have made it
    back_to: str | None  # the latest earlier release that had the reading which it brings


def _npm_package(name: str) -> str:
    """The package of a built-in parser, under that parser's name or its own."""
    program = PROGRAMS.get(foreign.parser_of(name))
    return program.package if program else ""


def _built_in(name: str) -> Library | None:
    if name in pinned.DISTRIBUTIONS:
        return Library(
            name, pinned.versions(name), lambda one: pinned.release(name, one, f"{name}=={one}")
        )
    if package := _npm_package(name):
        return Library(
            package, foreign.npm_versions(package), lambda one: foreign.npm_release(package, one)
        )
    return None


def _package_behind(subject: str) -> str:
    """The package of a module's function. A file could import any."""
    if module := scripts.MODULE.fullmatch(subject):
        return module["package"]
    place = subject.rpartition(":")[0] or subject
    if place.endswith(".py") or scripts.FILE.fullmatch(subject):
        raise UsageError(f"name the package whose releases {subject} runs against: --package NAME")
    if ":" not in subject:
        known = ", ".join([*pinned.DISTRIBUTIONS, *foreign.NPM_PACKAGES])
        raise UsageError(
            f"unknown library {subject!r}; name a function with MODULE:FUNCTION, or one of {known}"
        )
    top = place.partition(".")[0]
    # The name of a module need not be its package's, and a stranger's package may have that name.
    if len(owners := set(packages_distributions().get(top, ()))) != 1:
        raise UsageError(f"no one package here provides {top}; name it with --package NAME")
    return owners.pop()


def library(name: str, package: str | None = None) -> Library:
    """`name` is a built-in library or a SPEC. A pin in it only names the package."""
    subject, pinned_package = catalogue.unpinned(name)
    package = package or pinned_package
    is_its_own = package in (None, pinned.DISTRIBUTIONS.get(subject), _npm_package(subject))
    if is_its_own and (found := _built_in(subject)):
        return found
    package = (package or _package_behind(subject)).removeprefix("npm:")
    if subject.startswith("npm:") or scripts.FILE.fullmatch(subject):
        if not scripts.PACKAGE.fullmatch(package):
            raise UsageError(f"{package!r} is not the name of an npm package")
        versions, pin = foreign.npm_versions(package), f"npm:{package}@"
    else:
        releases.check_distribution(package)
        versions, pin = index.versions(package), f"{package}=="
    return Library(package, versions, lambda one: catalogue.resolve(f"{subject}@{pin}{one}"))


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


def changed_components(old: Reading, new: Reading) -> list[str]:
    bits = release_difference(old, new)
    return [COMPONENT_NAMES[bit] for bit in LEAD_ORDER if bits & bit]


def changes(versions: Sequence[str], readings: dict[str, Reading]) -> list[Change]:
    """Between each two neighbours that differ, among the releases that were read."""
    read, found = [version for version in versions if version in readings], []
    for place, (old, new) in enumerate(pairwise(read)):
        if components := changed_components(readings[old], readings[new]):
            alike = [
                one for one in read[:place] if not release_difference(readings[one], readings[new])
            ]
            untried = list(versions[versions.index(old) + 1 : versions.index(new)])
            found.append(Change(old, new, components, untried, alike[-1] if alike else None))
    return found


def survey(versions: Sequence[str], read: Callable[[str], Reading]) -> Outcome:
    """As `search`, but it reads every release, and so also sees a change that was taken back.

    A library's first releases seldom run, so any two that work will do.
    """
    readings, skipped = {}, {}
    for version in versions:
        try:
            readings[version] = read(version)
        except UsageError as error:
            skipped[version] = str(error)
    if len(readings) < 2:
        version, why = skipped.popitem()
        raise UsageError(f"fewer than two of these releases can be used; {version}: {why}")
    if found := changes(versions, readings):
        return Outcome(found[0].last_same, found[0].version, skipped, readings)
    return Outcome([*readings][-1], None, skipped, readings)
