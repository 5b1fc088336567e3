"""Lists and installs releases from the package index that the user has configured."""

import ast
import os
import re
import shutil
import sys
import sysconfig
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import unquote

from packaging.version import InvalidVersion, Version
from uv import find_uv_bin

from urlrift.parsers.cache import BuildError, run_tool

# pip's option → uv's variable, and what separates its values.
_UV_VARIABLES = {
    "index-url": ("UV_INDEX_URL", " "),
    "extra-index-url": ("UV_EXTRA_INDEX_URL", " "),
    "find-links": ("UV_FIND_LINKS", ","),
    "trusted-host": ("UV_INSECURE_HOST", " "),
}
# A user's `quiet` would silence the answer.
_PLAIN_OUTPUT = {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_QUIET": "0"}


def _uv_pip(purpose: str, arguments: Sequence[str], python: str, folder: Path) -> str:
    """From inside `folder`, so that the overrides of the user's project do not apply."""
    command = [find_uv_bin(), "pip", *arguments, "--quiet", "--color=never", "--python", python]
    settings = _pip_settings()
    if settings.get("no-index", "").lower() in ("1", "true", "yes", "on"):
        command.append("--no-index")
    return run_tool(purpose, command, folder, _uv_environment(settings))


def install(requirements: Sequence[str], python: str, target: Path, before: str = "") -> None:
    """`before` is a day: nothing that was published later is installed."""
    dated = ["--exclude-newer", before] if before else []
    arguments = ["install", "--target", ".", *dated, *requirements]
    _uv_pip(f"install {requirements[0]}", arguments, python, target)


def day_after(requirement: str, python: str) -> str | None:
    """The day after a release's last file was published, if the index tells."""
    with tempfile.TemporaryDirectory() as name, suppress(BuildError, ValueError):
        folder = Path(name)
        (folder / "wanted.txt").write_text(requirement)
        arguments = ["compile", "--no-deps", "wanted.txt", "--output-file", "pylock.toml"]
        _uv_pip(f"look up {requirement}", arguments, python, folder)
        days = re.findall(r"upload-time = ([0-9-]{10})", (folder / "pylock.toml").read_text())
        return str(date.fromisoformat(max(days)) + timedelta(1))
    return None


def versions(distribution: str) -> list[str]:
    """Oldest first, without pre-releases or yanked releases. uv cannot list them, so pip does."""
    environment = _uv_environment(_pip_settings())
    if url := os.environ.get("UV_DEFAULT_INDEX") or os.environ.get("UV_INDEX_URL"):
        environment["PIP_INDEX_URL"] = url
    pip = _pip() or [find_uv_bin(), "tool", "run", "--quiet", "--python", sys.executable, "pip"]
    command = [*pip, "index", "versions", "--ignore-requires-python", distribution]
    environment |= _PLAIN_OUTPUT
    output = run_tool(f"list the releases of {distribution}", command, None, environment)
    if not (line := re.search("^Available versions: (.+)", output, re.MULTILINE)):
        raise BuildError(f"could not list the releases of {distribution}: pip named none")
    found = set()
    for text in line[1].split(","):
        with suppress(InvalidVersion):
            found.add(Version(text))
    return [str(version) for version in sorted(found) if not version.is_prerelease]


def _pip() -> list[str]:
    """Where the environment has no pip, the wheel that came with Python needs no index to run."""
    if find_spec("pip"):
        return [sys.executable, "-P", "-m", "pip"]
    # Debian and Fedora keep that wheel outside the standard library.
    folders = [Path(sysconfig.get_path("stdlib"), "ensurepip", "_bundled")]
    folders += map(Path, filter(None, [sysconfig.get_config_var("WHEEL_PKG_DIR")]))
    for folder in folders:
        if wheel := max(folder.glob("pip-*.whl"), default=None):
            return [sys.executable, "-P", str(wheel / "pip")]
    if program := shutil.which("pip3") or shutil.which("pip"):
        return [program]
    return []


def _pip_settings() -> dict[str, str]:
    """The options that `pip install` would use. With no pip to ask, only its variables count."""
    listed = {
        f":env:.{name[4:].lower().replace('_', '-')}": value
        for name, value in os.environ.items()
        if name.startswith("PIP_")
    }
    if pip := _pip():
        output = run_tool("read pip's configuration", [*pip, "config", "list"], None, _PLAIN_OUTPUT)
        lines = re.findall(r"^([^\s=]+)=(['\"].*['\"])$", output, re.MULTILINE)
        listed = {key: ast.literal_eval(value) for key, value in lines}
    return {
        key.removeprefix(section): value
        for section in ("global.", "install.", ":env:.")  # the last one wins
        for key, value in listed.items()
        if key.startswith(section) and value
    }


def _is_missing(location: str) -> bool:
    """pip passes over a local source that is not there, where uv would stop."""
    path = unquote(location.removeprefix("file://"))
    return path.startswith("/") and not os.path.exists(path)


def _uv_environment(settings: dict[str, str]) -> dict[str, str]:
    """uv reads none of pip's settings. Its own variables win, where the user has set them."""
    environment = {}
    for option, (variable, separator) in _UV_VARIABLES.items():
        values = settings.get(option, "").split()
        if values := [value for value in values if option == "index-url" or not _is_missing(value)]:
            environment[variable] = separator.join(values)
    if "UV_EXTRA_INDEX_URL" in environment:
        # As pip does. uv would stop at the first index that has any release of the package.
        environment["UV_INDEX_STRATEGY"] = "unsafe-best-match"
    if os.path.isfile(settings.get("cert", "")):
        environment["SSL_CERT_FILE"] = settings["cert"]
    return {name: value for name, value in environment.items() if name not in os.environ}
