"""Parsers in other languages: whether each can run here, and building it into the cache."""

import json
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path

from urlrift.errors import UsageError
from urlrift.parsers import cache, offline, pinned
from urlrift.parsers.needs import Lack, of_distributions
from urlrift.parsers.recipes import ProgramRecipe
from urlrift.parsers.spec import Child
from urlrift.parsers.toolchains import EVERY_PROGRAM, PROGRAMS, Program

LANGUAGES = {name: program.language for name, program in PROGRAMS.items()}
# A package of npm → the parser that adapts it.
NPM_PACKAGES = {program.package: name for name, program in PROGRAMS.items() if program.package}
_RELEASE = re.compile(r"[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?")
_DPKG = ("dpkg-query", "--show", "--showformat=${db:Status-Status} ${Version};")
_INSTALLED = r"^installed (?:\d+:)?(\d+(?:\.\d+)*)"


def _which(alternatives: str) -> str | None:
    return next(filter(None, map(shutil.which, alternatives.split("|"))), None)


@lru_cache
def _probe(command: tuple[str, ...], pattern: str) -> str | None:
    import subprocess

    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(pattern, (done.stdout + done.stderr).decode(errors="replace"))
    return ".".join(found.groups()) if found and not done.returncode else None


def _library(program: Program) -> str | None:
    """The version of the toolchain or system library. None if that is missing."""
    if program.probe:
        return _probe((_which(program.probe[0]) or "", *program.probe[1:]), program.pattern)
    versions = [_probe((*_DPKG, package), _INSTALLED) for package in program.apt]
    return versions[0] if all(versions) else None


def lack(name: str) -> Lack:
    """Nothing if it runs now, or installs itself on first use."""
    program = EVERY_PROGRAM[name]
    needs = {**program.needs, "npm": "npm"} if program.package else program.needs
    apt = [one for tool, packages in needs.items() if not _which(tool) for one in packages.split()]
    if apt or not _library(program):
        apt += program.apt or apt or " ".join(needs.values()).split()
    return of_distributions(*program.modules)._replace(apt=tuple(dict.fromkeys(apt)))


def _toolchain(name: str) -> str | None:
    return None if lack(name) else _library(EVERY_PROGRAM[name])


def _folder(name: str, release: str = "") -> Path:
    program = EVERY_PROGRAM[name]
    content = program.files(), program.steps(release), _toolchain(name)
    if program.jars:  # the version is the library's, and an older Java cannot run these classes
        return cache.location(name, repr(content), os.path.realpath(_which("javac") or ""))
    return cache.location(f"{name}-{release}".rstrip("-"), repr(content))


def missing(name: str) -> str | None:
    if advice := lack(name).advice:
        return advice
    # Nested, as it makes its own inside the one that urlrift gives every program.
    if EVERY_PROGRAM[name].needs_namespace and not offline.has_nested_namespaces():
        return "needs an empty network namespace, which this system does not allow"
    return None


def version(name: str, release: str = "") -> str | None:
    """Builds nothing, so an npm package has no version before its first use."""
    program = EVERY_PROGRAM[name]
    if not program.package:
        return _toolchain(name)
    manifest = _folder(name, release) / "node_modules" / program.package / "package.json"
    return json.loads(manifest.read_bytes())["version"] if manifest.is_file() else None


def _require(name: str) -> None:
    if advice := missing(name):
        raise UsageError(f"parser {name} is not available: {advice}")


def _prepare(name: str, release: str = "") -> Child:
    _require(name)
    program = EVERY_PROGRAM[name]
    label = f"npm:{program.package}@{release}" if release else name

    def child_in(folder: Path, told_version: str) -> Child:
        run = [word.format(dir=folder, python=sys.executable) for word in program.run]
        command, recipe = (*run, label, told_version), ProgramRecipe(name, release)
        return Child(label, command, recipe, library=name, is_offline=True)

    def fill(draft: Path) -> None:
        for file, text in program.files().items():
            (draft / file).write_text(text, "utf-8")
        for step in program.steps(release):
            cache.run_tool(f"{'install' if program.package else 'build'} {label}", step, draft)
        is_from_npm = program.package and name in PROGRAMS
        if is_from_npm and (fault := pinned.fault_of(child_in(draft, release))):
            raise cache.BuildError(f"{label} installs, but {fault}")

    folder = cache.ensure(_folder(name, release), fill)
    return child_in(folder, version(name, release) or "")


def spec(name: str) -> Child:
    return _prepare(name)


def is_set_up(name: str) -> bool:
    return _folder(name).is_dir()


def for_each(step: Callable[[str], object], names: Iterable[str]) -> dict[str, str]:
    """Probes or builds side by side, to fill the caches. Gives the reason of each that fails."""
    from concurrent.futures import ThreadPoolExecutor

    failures = {}

    def attempt(name: str) -> None:
        try:
            step(name)
        except UsageError as error:
            failures[name] = str(error)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(attempt, filter(EVERY_PROGRAM.__contains__, names)))
    return failures


def _check_package(package: str) -> None:
    if package not in NPM_PACKAGES:
        raise UsageError(f"no adapter for npm's {package!r}; choose from {', '.join(NPM_PACKAGES)}")


def parser_of(text: str) -> str:
    """The parser that `npm:PACKAGE` stands for. Any other text loses only that prefix."""
    bare = text.removeprefix("npm:")
    return NPM_PACKAGES.get(bare, bare)


def is_exact(version: str) -> bool:
    """npm would also take a range, a tag, a path or a URL for a version."""
    is_archive = version.lower().endswith((".tgz", ".tar", ".tar.gz"))
    return bool(_RELEASE.fullmatch(version)) and not is_archive


def npm_release(package: str, version: str) -> Child:
    _check_package(package)
    return release(NPM_PACKAGES[package], version)


def release(name: str, version: str) -> Child:
    if not is_exact(version):
        package = EVERY_PROGRAM[name].package
        raise UsageError(f"npm:{package} needs an exact version such as 1.5.1, not {version!r}")
    return _prepare(name, version)


def npm_versions(package: str) -> list[str]:
    """Oldest first, without pre-releases."""
    command = ["npm", "view", package, "versions", "--json"]
    listed = json.loads(cache.run_tool(f"list the releases of {package}", command))
    listed = [listed] if isinstance(listed, str) else listed  # npm unwraps a list of one
    final = [one for one in listed if re.fullmatch(r"\d+\.\d+\.\d+", one)]
    return sorted(final, key=lambda one: [*map(int, one.split("."))])
