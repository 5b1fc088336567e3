"""Parsers in other languages: whether each can run here, and building it into the cache."""

import json
import re
import shutil
import sys
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from urlrift.errors import UsageError
from urlrift.parsers import cache
from urlrift.parsers.recipes import ProgramRecipe
from urlrift.parsers.spec import Child
from urlrift.parsers.toolchains import EVERY_PROGRAM, PROGRAMS, Program

LANGUAGES = {name: program.language for name, program in PROGRAMS.items()}
NPM_PACKAGES = tuple(name for name, program in PROGRAMS.items() if program.package)
_RELEASE = re.compile(r"[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?")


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


def _toolchain(program: Program) -> str | None:
    """The version of the toolchain or system library. None if anything is missing."""
    needs = [*program.needs, "npm"] if program.package else program.needs
    if not all(map(_which, needs)) or not all(map(find_spec, program.modules)):
        return None
    return _probe((_which(program.probe[0]) or "", *program.probe[1:]), program.pattern)


def _folder(name: str, release: str = "") -> Path:
    program = EVERY_PROGRAM[name]
    content = program.files(), program.steps(release), _toolchain(program)
    return cache.location(f"{name}-{release}".rstrip("-"), repr(content))


def missing(name: str) -> str | None:
    """How to get what the parser lacks. None if it runs now, or installs itself on first use."""
    return None if _toolchain(EVERY_PROGRAM[name]) else EVERY_PROGRAM[name].get


def version(name: str, release: str = "") -> str | None:
    """Builds nothing, so an npm package has no version before its first use."""
    program = EVERY_PROGRAM[name]
    if not program.package:
        return _toolchain(program)
    manifest = _folder(name, release) / "node_modules" / program.package / "package.json"
    return json.loads(manifest.read_bytes())["version"] if manifest.is_file() else None


def _require(name: str) -> None:
    if advice := missing(name):
        raise UsageError(f"parser {name} is not available: {advice}")


def _prepare(name: str, release: str = "") -> Child:
    _require(name)
    program = EVERY_PROGRAM[name]
    label = f"npm:{name}@{release}" if release else name

    def fill(draft: Path) -> None:
        for file, text in program.files().items():
            (draft / file).write_text(text, "utf-8")
        for step in program.steps(release):
            cache.run_tool(f"{'install' if program.package else 'build'} {label}", step, draft)

    folder = cache.ensure(_folder(name, release), fill)
    run = [word.format(dir=folder, python=sys.executable) for word in program.run]
    command = (*run, label, version(name, release) or "")
    return Child(label, command, ProgramRecipe(name, release), library=name, is_offline=True)


def spec(name: str) -> Child:
    return _prepare(name)


def _check_package(package: str) -> None:
    if package not in NPM_PACKAGES:
        raise UsageError(f"no adapter for npm's {package!r}; choose from {', '.join(NPM_PACKAGES)}")


def is_exact(version: str) -> bool:
    """npm would also take a range, a tag, a path or a URL for a version."""
    is_archive = version.lower().endswith((".tgz", ".tar", ".tar.gz"))
    return bool(_RELEASE.fullmatch(version)) and not is_archive


def npm_release(package: str, version: str) -> Child:
    _check_package(package)
    return release(package, version)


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
