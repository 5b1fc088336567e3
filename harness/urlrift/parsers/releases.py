"""Any release of any package, installed into the cache for a subject to run against."""

import re
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Sequence
from functools import partial
from importlib import metadata
from pathlib import Path

from urlrift.errors import UsageError
from urlrift.parsers import cache, interpreters

NEWEST = "latest"  # as the version of a built-in Python parser or client
_DISTRIBUTION = re.compile(r"[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?")
_VERSION = re.compile(r"[0-9][0-9A-Za-z.!+_-]{0,63}")


def is_requirement(text: str) -> bool:
    """Whether it is DIST==VERSION, and so no option, path or URL to an installer."""
    distribution, _, version = text.partition("==")
    return bool(_DISTRIBUTION.fullmatch(distribution) and _VERSION.fullmatch(version))


def check_version(version: str, name: str) -> None:
    if not _VERSION.fullmatch(version):
        raise UsageError(f"parser {name}: {version!r} is not a version, such as 1.26.4")


def check_distribution(distribution: str) -> None:
    if not _DISTRIBUTION.fullmatch(distribution):
        raise UsageError(f"{distribution!r} is not the name of a Python package")


def contents(packages: Path) -> tuple[str, ...]:
    """Every release in the folder, as a requirement."""
    return (*sorted(one.stem.replace("-", "==") for one in packages.glob("*.dist-info")),)


def install(
    requirements: Sequence[str], python: str, fault: Callable[[Path], str | None], draft: Path
) -> str | None:
    """With the newest dependencies; if that does not work, with those of the release's own day.

    Gives the fault that remains.
    """
    from urlrift.parsers import index

    print(f"Installing {requirements[0]} into {cache.root()}", file=sys.stderr)
    index.install(requirements, python, draft)
    problem = fault(draft)
    if problem and (day := index.day_after(requirements[0], python)):
        dated = draft / ".dated"
        dated.mkdir()
        try:
            index.install(requirements, python, dated, before=day)
            is_mended = not fault(dated)
        except cache.BuildError:
            is_mended = False
        cache.settle(draft, dated, is_mended)
        return None if is_mended else problem
    return problem


def _main_module(distribution: str, packages: Path) -> str | None:
    """The module of the distribution's own name, or else the first that it installs."""
    found = next(iter(metadata.distributions(name=distribution, path=[str(packages)])), None)
    files = (file for file in (found and found.files) or () if file.suffix in (".py", ".so"))
    names = sorted(filter(str.isidentifier, {file.parts[0].partition(".")[0] for file in files}))
    own_name = re.sub("[-.]", "_", distribution).lower()
    return next((name for name in names if name.lower() == own_name), next(iter(names), None))


def last_words(done: "subprocess.CompletedProcess[str]") -> str:
    line = done.stderr.strip().rpartition("\n")[2].partition(" (/")[0]
    if line.startswith("Node.js v"):  # it signs off after the error
        line = "".join(re.findall(r"(?m)^\w*Error\b.*", done.stderr)[:1])
    return line or f"exit status {done.returncode}"


def _import_fault(distribution: str, packages: Path, python: str = "") -> str | None:
    if not (module := _main_module(distribution, packages)):
        return None
    command = [*interpreters.running("urlrift.parsers.try_import", python), str(packages), module]
    try:
        done = subprocess.run(
            command, input="", capture_output=True, text=True, errors="replace", timeout=60
        )
    except subprocess.TimeoutExpired:
        return "hangs on import"
    return f"does not import: {last_words(done)}" if done.returncode else None


def installed(distribution: str, version: str, python: str = "") -> Path:
    """A release that does not import is kept, since the subject may need only a part of it."""
    own_tag = str(sysconfig.get_config_var("SOABI"))
    tag = interpreters.of_project(python).tag if python else own_tag
    requirement, is_foreign = f"{distribution}=={version}", tag != own_tag
    fault = partial(_import_fault, distribution, python=python if is_foreign else "")

    def fill(draft: Path) -> None:
        install([requirement], python if is_foreign else sys.executable, fault, draft)

    return cache.ensure(cache.location(requirement.lower(), "any subject", tag), fill)
