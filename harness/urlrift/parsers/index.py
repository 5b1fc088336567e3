"""Lists and installs releases from the package index that the user has configured."""

import configparser
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import unquote

import platformdirs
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


def install(requirements: Sequence[str], python: str, target: Path) -> None:
    command = [find_uv_bin(), "pip", "install", "--quiet", "--color=never", "--python", python]
    settings = _pip_settings()
    if settings.get("no-index", "").lower() in ("1", "true", "yes", "on"):
        command.append("--no-index")
    # From inside the target, so that the overrides of the user's project do not apply.
    command += ["--target", ".", *requirements]
    run_tool(f"install {requirements[0]}", command, target, _uv_environment(settings))


def versions(distribution: str) -> list[str]:
    """Oldest first, without pre-releases or yanked releases. uv cannot list them, so pip does."""
    environment = _uv_environment(_pip_settings())
    if url := os.environ.get("UV_DEFAULT_INDEX") or os.environ.get("UV_INDEX_URL"):
        environment["PIP_INDEX_URL"] = url
    pip = [sys.executable, "-P", "-m", "pip"]
    if not find_spec("pip"):
        pip = [find_uv_bin(), "tool", "run", "--quiet", "--python", sys.executable, "pip"]
    command = [*pip, "index", "versions", "--ignore-requires-python", distribution]
    environment |= {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_QUIET": "0"}
    output = run_tool(f"list the releases of {distribution}", command, None, environment)
    if not (line := re.search("^Available versions: (.+)", output, re.MULTILINE)):
        raise BuildError(f"could not list the releases of {distribution}: pip named none")
    found = set()
    for text in line[1].split(","):
        with suppress(InvalidVersion):
            found.add(Version(text))
    return [str(version) for version in sorted(found) if not version.is_prerelease]


def _pip_settings() -> dict[str, str]:
    """pip's options from its files and variables, in pip's order of precedence."""
    shared = platformdirs.site_config_dir("pip", multipath=True).split(os.pathsep)
    home = Path.home()
    user = [home / ".pip", home / ".config/pip", platformdirs.user_config_path("pip")]
    folders = [*map(Path, shared), Path("/etc"), *user, Path(sys.prefix)]
    files = [folder / "pip.conf" for folder in folders]
    if named := os.environ.get("PIP_CONFIG_FILE"):
        files = [] if named == os.devnull else [*files, Path(named)]
    parser = configparser.RawConfigParser()
    with suppress(configparser.Error, UnicodeError):
        parser.read(files)
    sections = [section for section in ("global", "install") if section in parser]
    pairs = [pair for section in sections for pair in parser.items(section)]
    pairs += [(name[4:], value) for name, value in os.environ.items() if name.startswith("PIP_")]
    return {name.lower().replace("_", "-"): value for name, value in pairs if value}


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
