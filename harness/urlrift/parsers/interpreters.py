"""Finds the Python interpreters of this machine. It downloads none."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from urlrift.parsers.cache import BuildError

_OLDEST = (3, 8)
_OLDEST_FOR_A_PROJECT = (3, 9)  # the seal needs it
_NAME = re.compile(r"python(3(?:\.\d+)*)")
_DESCRIBE = (
    "import platform, sys, sysconfig; print(sys.executable); print(platform.python_version());"
    "print(sysconfig.get_config_var('SOABI'))"
)


class Interpreter(NamedTuple):
    path: str
    version: str
    tag: str  # equal where compiled packages can be shared

    @property
    def numbers(self) -> tuple[int, ...]:
        return tuple(map(int, re.findall(r"\d+", self.version)[:3]))


def find(wanted: str) -> Interpreter:
    """A path, a command, or `python3.12` for an installation that is not on PATH."""
    command = shutil.which(os.path.expanduser(wanted))
    if command and (python := _described(os.path.abspath(command))):
        return python
    if named := _NAME.fullmatch(wanted):
        for python in reversed(installed()):
            if f"{python.version}.".startswith(f"{named[1]}."):
                return python
    found = ", ".join(dict.fromkeys(python.version for python in installed()))
    raise BuildError(f"{wanted} is not an interpreter of Python 3.8 or later here; found: {found}")


@cache
def of_project(wanted: str) -> Interpreter:
    """Also from the folder of an environment. A link stays as it is: its place makes the venv."""
    command = os.path.join(wanted, "bin", "python") if os.path.isdir(wanted) else wanted
    if os.sep in command and not os.path.exists(command):
        raise BuildError(
            f"no interpreter at {command}; make that environment, or name another with --python"
        )
    python = find(command)
    if python.numbers < _OLDEST_FOR_A_PROJECT:
        raise BuildError(f"{wanted} is Python {python.version}; your functions need 3.9 or later")
    return python


def running(module: str, python: str = "") -> tuple[str, ...]:
    """The command for one of urlrift's modules, under a project's interpreter or its own."""
    if python:
        return python, str(Path(__file__).with_name("guest.py")), module
    return sys.executable, "-P", "-m", module


@cache
def installed() -> list[Interpreter]:
    """Those on PATH and those that pyenv or uv manage, oldest first."""
    home, variable = Path.home(), os.environ.get
    data = Path(variable("XDG_DATA_HOME") or home / ".local/share")
    pyenv = Path(variable("PYENV_ROOT") or home / ".pyenv")
    stores = (pyenv / "versions", Path(variable("UV_PYTHON_INSTALL_DIR") or data / "uv/python"))
    folders = [Path(folder) for folder in os.get_exec_path() if Path(folder) != pyenv / "shims"]
    folders += [folder for store in stores for folder in store.glob("*/bin")]
    files = [file for folder in folders for file in folder.glob("python3*")]
    paths = {os.path.realpath(file) for file in files if _NAME.fullmatch(file.name)}
    pythons = filter(None, map(_described, sorted(paths | {os.path.realpath(sys.executable)})))
    return sorted(pythons, key=lambda python: python.numbers)


def _described(command: str) -> Interpreter | None:
    """None if it does not run, as with pyenv's shim for a version that is not selected."""
    try:
        lines = subprocess.check_output(
            [command, "-I", "-S", "-c", _DESCRIBE],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            text=True,
            timeout=20,
        ).splitlines()
        python = Interpreter(*lines)
    except (OSError, subprocess.SubprocessError, TypeError, ValueError):
        return None
    return python if python.numbers >= _OLDEST else None
