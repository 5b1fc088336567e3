"""What manifests and lock files say of a project's dependencies. None of them is run."""

import configparser
import json
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from email.parser import HeaderParser
from enum import IntEnum
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from ast_grep_py import SgRoot
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from urlrift.survey.files import Listing, Unreadable, in_good_time, is_aside
from urlrift.survey.grammar import above


class Certainty(IntEnum):
    """How well a version stands for the one that the project runs."""

    RANGE = 0
    LOCKED_FOR_ANOTHER = 1  # npm may hold several releases of one package
    INSTALLED = 2
    PINNED = 3
    LOCKED = 4


class Dependency(NamedTuple):
    registry: str  # "pypi", "npm", or the name of another language
    name: str
    version: str  # exact, unless it is a range
    certainty: Certainty
    is_direct: bool = False  # whether the project itself needs it in order to run


Reader = Callable[[str], Iterable[Dependency]]
_EXACT = re.compile(r"[=v]*([0-9]+\.[0-9]+\.[0-9]+(?:-[\w.-]+)?)")
_FOR_DEVELOPERS = re.compile(r"(?<![a-z])(dev|test|doc|lint|ci\b|constraint|optional|extra)")
_NPM_NAME = r"(?:@[\w.-]+/)?[\w.-]+"


def _requirements(lines: Iterable[object], is_direct: bool) -> Iterator[Dependency]:
    for line in lines:
        try:
            one = Requirement(re.split(r"(?:^|\s)(?:#|--)|\\$", str(line))[0].strip())
        except InvalidRequirement:
            continue  # an option, a path or a comment
        pins = [s.version for s in one.specifier if s.operator in ("==", "===")]
        is_pinned = len(pins) == 1 and "*" not in pins[0]
        yield Dependency(
            "pypi",
            canonicalize_name(one.name),
            pins[0] if is_pinned else str(one.specifier),
            Certainty.PINNED if is_pinned else Certainty.RANGE,
            is_direct and "extra" not in str(one.marker),
        )


def _requirements_file(text: str) -> Iterator[Dependency]:
    # A compiled file lists what the dependencies need as well, and says so.
    is_direct, faulty = not re.search(r"# +via\b", text), 0
    for number, line in enumerate(text.split("\n"), 1):
        yield from (found := list(_requirements([line], is_direct)))
        if not (found or faulty) and re.match(r"\s*\w[^/]*$", line):
            faulty = number
    if faulty:
        raise ValueError(f"line {faulty} is no requirement")


def _bounded(found: re.Match[str]) -> str:
    """Poetry's `^` keeps the first number that is not 0, and its `~` keeps the first two."""
    numbers = [int(one) for one in found[2].split(".")]
    leading = next((at for at, one in enumerate(numbers) if one), len(numbers) - 1)
    *kept, last = numbers[: leading + 1 if found[1] == "^" else 2]
    return f"<{'.'.join(map(str, [*kept, last + 1]))},>={found[2]}"


def _tabled(table: dict[str, Any], is_direct: bool) -> Iterator[Dependency]:
    """Poetry's and Pipenv's form."""
    for name, value in table.items():
        wanted = str(value.get("version", "") if isinstance(value, dict) else value).strip()
        wanted = re.sub(r"^([\^~]) *([0-9]+(?:\.[0-9]+)*)", _bounded, wanted)
        wanted = re.sub(r"^(?=[0-9])", "==", wanted)
        is_needed = is_direct and not (isinstance(value, dict) and value.get("optional"))
        yield from [*_requirements([name + wanted, name], is_needed)][:1]


def _pyproject(text: str) -> Iterator[Dependency]:
    table = tomllib.loads(text)
    project, poetry = table.get("project", {}), table.get("tool", {}).get("poetry", {})
    yield from _requirements(project.get("dependencies", ()), True)
    for extra in project.get("optional-dependencies", {}).values():
        yield from _requirements(extra, False)
    yield from _tabled(poetry.get("dependencies", {}), True)


def _setup_cfg(text: str) -> Iterator[Dependency]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(text)
    return _requirements(parser.get("options", "install_requires", fallback="").split("\n"), True)


def _setup_py(text: str) -> Iterator[Dependency]:
    for node in SgRoot(text, "python").root().find_all(kind="string_content"):
        holders = (one.text() for one in above(node, 3)[2:])
        is_direct = any(re.match(r"(?i)(install_)?require(s|ments)\b", one) for one in holders)
        yield from _requirements([node.text()], is_direct)


def _metadata(text: str) -> Iterator[Dependency]:
    return _requirements(HeaderParser().parsestr(text).get_all("Requires-Dist", []), True)


def _python_lock(text: str) -> Iterator[Dependency]:
    table = tomllib.loads(text)
    for one in (*table.get("package", ()), *table.get("packages", ())):
        if "version" in one:
            name = canonicalize_name(one["name"])
            yield Dependency("pypi", name, str(one["version"]), Certainty.LOCKED)


def _pipfile_lock(text: str) -> Iterator[Dependency]:
    for one in _tabled(json.loads(text).get("default", {}), False):
        yield one._replace(certainty=Certainty.LOCKED) if one.certainty else one


def _package_json(text: str) -> Iterator[Dependency]:
    manifest = json.loads(text)
    for key in ("dependencies", "optionalDependencies", "peerDependencies", "devDependencies"):
        for name, wanted in (manifest.get(key) or {}).items():
            exact = _EXACT.fullmatch(wanted)
            version = (exact[1], Certainty.PINNED) if exact else (wanted, Certainty.RANGE)
            yield Dependency("npm", name, *version, key == "dependencies")


def _package_lock(text: str) -> Iterator[Dependency]:
    lock = json.loads(text)
    for place, one in (lock.get("packages") or lock.get("dependencies") or {}).items():
        *above, name = place.split("node_modules/")
        if "version" in one and not one.get("name"):  # with a name, it is an alias or a workspace
            certainty = Certainty.LOCKED_FOR_ANOTHER if above[1:] else Certainty.LOCKED
            yield Dependency("npm", name, str(one["version"]), certainty)


def _yarn_lock(text: str) -> Iterator[Dependency]:
    """Each release also under `NAME@RANGE`, by which a manifest finds its own."""
    for ranges, version in re.findall(r'(?m)^([^\s#].*):\s+version:? "?([\w.+-]+)', text):
        for name, wanted in re.findall(rf'(?:^|, )"?({_NPM_NAME})@(?:npm:)?([^",]*)', ranges):
            yield Dependency("npm", name, version, Certainty.LOCKED_FOR_ANOTHER)
            yield Dependency("npm", f"{name}@{wanted}", version, Certainty.LOCKED)


def _pnpm_lock(text: str) -> Iterator[Dependency]:
    """What stands before `packages` are the project's own dependencies, in every lock version."""
    own, *others = re.split(r"(?m)^packages:", text)
    direct = rf"(?m)^[ \t]+'?({_NPM_NAME})'?:(?:\s+specifier:.*\s+version:)? ([0-9]+\.[\w.-]+)"
    found = dict(re.findall(direct, own))  # the first format lists the ranges first
    for name, version in found.items():
        yield Dependency("npm", name, version.partition("_")[0], Certainty.LOCKED)
    for name, version in re.findall(
        rf"(?m)^  '?/?({_NPM_NAME})[@/]([0-9][0-9.]+)", "".join(others)
    ):
        yield Dependency("npm", name, version, Certainty.LOCKED_FOR_ANOTHER)


def _bun_lock(text: str) -> Iterator[Dependency]:
    for name, version in re.findall(rf'(?m)^ +"({_NPM_NAME})": \["\1@([0-9][\w.-]+)"', text):
        yield Dependency("npm", name, version, Certainty.LOCKED)


def _by_pattern(registry: str, pattern: str, certainty: Certainty, is_direct: bool) -> Reader:
    return lambda text: (
        Dependency(registry, name, version, certainty, is_direct)
        for name, version in re.findall(pattern, text)
    )


def _composer_json(text: str) -> Iterator[Dependency]:
    for name, wanted in (json.loads(text).get("require") or {}).items():
        yield Dependency("php", name, str(wanted), Certainty.RANGE, True)


def _composer_lock(text: str) -> Iterator[Dependency]:
    for one in json.loads(text).get("packages", ()):
        yield Dependency("php", one["name"], one["version"].lstrip("v"), Certainty.LOCKED)


_GO_MODULE = r"(?m)^(?:require)?[ \t]+(\S+)[ \t]+v(\S+)[ \t]*$"
_MAVEN = r"<artifactId>([\w.-]+)</artifactId>(?:\s*<version>([0-9][\w.-]*)<)?"
_GRADLE = r"""["'][\w.-]+:([\w.-]+)(?::([0-9][\w.-]*))?["']"""
_GEM = r"""(?m)^[ \t]*gem[ (]+["']([\w-]+)["'](?:, *["']([^"'\n]*))?"""
_LOCKED_GEM = r"(?m)^    ([\w-]+) \(([0-9][\w.]*)"
_READERS: dict[str, Reader] = {
    r"[\w.-]*(requirements|constraints)[\w.-]*\.(txt|in|lock)": _requirements_file,
    r"requirements/[\w.-]+\.(txt|in)": _requirements_file,
    r"pyproject\.toml": _pyproject,
    r"setup\.cfg": _setup_cfg,
    r"setup\.py": _setup_py,
    r"PKG-INFO|[^/]+\.dist-info/METADATA": _metadata,
    r"(poetry|uv|pdm)\.lock|pylock(\.[\w-]+)?\.toml": _python_lock,
    r"Pipfile": lambda text: _tabled(tomllib.loads(text).get("packages", {}), True),
    r"Pipfile\.lock": _pipfile_lock,
    r"package\.json": _package_json,
    r"(package-lock|npm-shrinkwrap)\.json": _package_lock,
    r"yarn\.lock": _yarn_lock,
    r"pnpm-lock\.yaml": _pnpm_lock,
    r"bun\.lock": _bun_lock,
    r"go\.mod": _by_pattern("go", _GO_MODULE, Certainty.PINNED, True),
    r"pom\.xml": _by_pattern("java", _MAVEN, Certainty.PINNED, True),
    r"build\.gradle(\.kts)?": _by_pattern("java", _GRADLE, Certainty.PINNED, True),
    r"composer\.json": _composer_json,
    r"composer\.lock": _composer_lock,
    r"Gemfile": _by_pattern("ruby", _GEM, Certainty.RANGE, True),
    r"Gemfile\.lock": _by_pattern("ruby", _LOCKED_GEM, Certainty.LOCKED, False),
}
_ANY_MANIFEST = re.compile(f"(?:^|/)(?:{'|'.join(_READERS)})$")


def dependencies(listing: Listing) -> list[Dependency]:
    """Those of the outermost files first."""
    found = []
    for file in filter(_ANY_MANIFEST.search, listing.files):
        if is_aside(file) or (text := listing.text(file)) is None:
            continue
        read = next(_READERS[one] for one in _READERS if re.search(f"(?:^|/)(?:{one})$", file))
        listed: list[Dependency] = []
        try:
            with in_good_time(text):
                listed.extend(read(text))  # what comes before a fault is kept
        except Unreadable as error:
            listing.unread[file] = str(error)
        except (ValueError, configparser.Error, RecursionError) as error:
            listing.unread[file] = f"it does not parse: {str(error).splitlines()[0]}"
        except (AttributeError, LookupError, TypeError):
            listing.unread[file] = "it does not have the usual form"
        is_for_running = not _FOR_DEVELOPERS.search(PurePosixPath(file).stem)
        found += [one._replace(is_direct=one.is_direct and is_for_running) for one in listed]
    return found
