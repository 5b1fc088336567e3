"""From what a project imports and depends on to its parsers and clients, as SPECs."""

import platform
import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata, resources

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from urlrift.parsers import clients, foreign, pinned, releases
from urlrift.parsers.toolchains import EVERY_PROGRAM
from urlrift.survey.manifests import Certainty, Dependency

_REGISTRIES = {"python": "pypi", "javascript": "npm"}
_MOST_RELEASES = 2  # of one library, where a repository holds several projects
_NPM_RANGE = r"(?:[~^]|>=)? *([0-9]+(?:\.[0-9]+){0,2})(?:\.[*xX])*(?: +<=? *[0-9.]+)?"
_NEWEST, _LOWEST = "not pinned; the newest release", "the lowest release that the project allows"
_UNCLEAR = "version unclear; this may not be the project's release, so pin it"
_SYSTEMS = "the system's release, which may not be the project's"


@dataclass(frozen=True)
class Library:
    used: str
    package: str = ""
    has_other_uses: bool = False
    parsers: Sequence[str] = ()
    clients: Sequence[str] = ()
    brings: Sequence[str] = ()


@dataclass
class Stack:
    """Each SPEC has a few words on where its version comes from, if it has one."""

    parsers: dict[str, str] = field(default_factory=dict)
    clients: dict[str, str] = field(default_factory=dict)
    others: list[str] = field(default_factory=list)  # libraries that have no adapter
    clients_by_language: dict[str, list[str]] = field(default_factory=dict)


@cache
def libraries() -> dict[str, list[Library]]:
    table = tomllib.loads((resources.files(__package__) / "libraries.toml").read_text("utf-8"))
    return {language: [Library(**one) for one in rows] for language, rows in table.items()}


def _likeliest(package: str, known: Sequence[Dependency]) -> list[Dependency]:
    ranges = (one.version for one in known if one.name == package and not one.certainty)
    names = {package, *(f"{package}@{one}" for one in ranges)}
    found = [one for one in known if one.name in names]
    best = max((one.certainty for one in found), default=None)
    return [*{one.version: one for one in found if one.certainty == best}.values()]


def _python_range(package: str, wanted: str) -> tuple[str, str]:
    """The version for a project that pins none, and why. An empty one is what is installed."""
    try:
        allowed = SpecifierSet(wanted)
    except InvalidSpecifier:
        allowed = SpecifierSet()
    try:
        if allowed.contains(metadata.version(package)):
            return "", "not pinned; the release beside urlrift"
    except metadata.PackageNotFoundError:
        pass
    if not any(one.operator[0] in "<~=" for one in allowed):
        return releases.NEWEST, _NEWEST
    bounds = (one.version.removesuffix(".*") for one in allowed if one.operator[0] in ">~=")
    lowest = next((one for one in sorted(bounds) if allowed.contains(one)), None)
    return (lowest, _LOWEST) if lowest else ("", _UNCLEAR)


def _npm_range(wanted: str) -> tuple[str, str]:
    if re.fullmatch(r"[*xX]?|latest|>=? *[0-9.]+", wanted):
        return "", _NEWEST
    if not (lowest := re.fullmatch(_NPM_RANGE, wanted)):
        return "", _UNCLEAR  # such as a fork, an alias or a choice of ranges
    return ".".join([*lowest[1].split("."), "0", "0"][:3]), _LOWEST


def _version(language: str, package: str, found: Dependency) -> tuple[str, str]:
    if found.certainty:
        return found.version, found.certainty.name.lower().replace("_", " ")
    is_python = language == "python"
    return _python_range(package, found.version) if is_python else _npm_range(found.version)


def _specs(name: str, language: str, known: Sequence[Dependency], python: str) -> dict[str, str]:
    """A version is someone else's text, and goes into a SPEC only if it has a version's form."""
    package = pinned.DISTRIBUTIONS.get(name) or clients.PYTHON_CLIENTS.get(name)
    package = package or EVERY_PROGRAM[name].package
    if package == "python" and name in pinned.DISTRIBUTIONS:
        is_ours = not python or f"{platform.python_version()}.".startswith(f"{python}.")
        return {name: ""} if is_ours else {f"{name}=={python}": "the project's interpreter"}
    if package in ("", "python"):
        is_packaged = name in EVERY_PROGRAM and EVERY_PROGRAM[name].apt
        return {name: _SYSTEMS if is_packaged else ""}
    specs = {}
    unknown = Dependency(language, package, "", Certainty.RANGE)
    for found in _likeliest(package, known)[:_MOST_RELEASES] or [unknown]:
        version, why = _version(language, package, found)
        if language == "python":
            is_sound = version == releases.NEWEST or releases.is_requirement(f"{name}=={version}")
        else:
            is_sound = foreign.is_exact(version)
        is_adapted = foreign.NPM_PACKAGES.get(package) == name
        spec = f"npm:{package}@{version}" if is_adapted else f"{name}=={version}"
        specs[spec if is_sound else name] = why if is_sound or not version else _UNCLEAR
    return specs


def _in_use(language: str, used: Collection[str], known: Sequence[Dependency]) -> list[Library]:
    direct = {one.name for one in known if one.is_direct}
    exact = {one.name for one in known if one.certainty > Certainty.RANGE}
    text, rows = "\n".join(used), libraries()[language]
    found = [
        one
        for one in rows
        if re.search(rf"(?m)^(?:{one.used})(?![\w-])", text)
        or (one.package in direct and not one.has_other_uses)
    ]
    brought = {package for one in found for package in one.brings} & exact
    return [one for one in rows if one in found or (one.package in brought and one.parsers)]


def stack_of(
    used: Mapping[str, Collection[str]], dependencies: Sequence[Dependency], python: str | None
) -> Stack:
    """`used` holds, for each language, what its files import and call."""
    stack = Stack()
    for language in libraries():
        registry = _REGISTRIES.get(language, language)
        known = [one for one in dependencies if one.registry == registry]
        for library in _in_use(language, used.get(language, ()), known):
            for name in library.parsers:
                stack.parsers |= _specs(name, language, known, python or "")
            for name in library.clients:
                stack.clients |= (specs := _specs(name, language, known, python or ""))
                stack.clients_by_language.setdefault(language, []).extend(specs)
            if not (library.parsers or library.clients):
                versions = [one.version for one in _likeliest(library.package, known)]
                stack.others.append(" ".join([library.package, *versions[:1]]).strip())
    return stack
