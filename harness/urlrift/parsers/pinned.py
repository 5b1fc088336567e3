"""A Python adapter on one release of its library, or under another interpreter."""

import json
import re
import subprocess
import sys
from pathlib import Path

from urlrift.errors import UsageError
from urlrift.parsers.recipes import PinnedRecipe
from urlrift.parsers.spec import Child

DISTRIBUTIONS = {
    "urllib": "python",
    "urllib-urlparse": "python",
    "rfc3986": "rfc3986",
    "rfc3986-urlparse": "rfc3986",
    "rfc3986-iri": "rfc3986",
    "yarl": "yarl",
    "furl": "furl",
    "urllib3": "urllib3",
    "requests": "requests",
    "httpx": "httpx",
    "hyperlink": "hyperlink",
    "ada": "ada-url",
    "pydantic": "pydantic",
    "uritools": "uritools",
}
# Optional dependencies, without which an entry point refuses what it is meant for.
_COMPANIONS = {"rfc3986-iri": ("idna",)}
_VERSION = re.compile(r"[0-9][0-9A-Za-z.!+_-]{0,63}")
_PLAIN_CASE = {"input": "http://u:p@a.example:81/x?k=v#f"}


def release(adapter: str, version: str, name: str) -> Child:
    """Installs it on first use. A release of the standard library is an installed interpreter."""
    distribution = _distribution(adapter)
    if not _VERSION.fullmatch(version):
        raise UsageError(f"parser {name}: {version!r} is not a version, such as 1.26.4")
    if distribution == "python":
        return under_interpreter(adapter, f"python{version}", name)
    return _spec(adapter, name, sys.executable, _installed(adapter, version, sys.executable))


def under_interpreter(adapter: str, interpreter: str, name: str) -> Child:
    """A library gets the release that is installed here, so that only the interpreter differs."""
    from importlib import metadata

    from urlrift.parsers import interpreters

    distribution, python = _distribution(adapter), interpreters.find(interpreter)
    if distribution == "python":
        return _spec(adapter, name, python.path)
    try:
        version = metadata.version(distribution)
    except metadata.PackageNotFoundError:
        version = versions(adapter)[-1]
    return _spec(adapter, name, python.path, _installed(adapter, version, python.path, python.tag))


def versions(adapter: str) -> list[str]:
    """Oldest first, without pre-releases."""
    from urlrift.parsers import index, interpreters

    distribution = _distribution(adapter)
    if distribution == "python":
        return list(dict.fromkeys(python.version for python in interpreters.installed()))
    return index.versions(distribution)


def _distribution(adapter: str) -> str:
    if adapter not in DISTRIBUTIONS:
        raise UsageError(
            f"{adapter!r} has no releases to pin; these do: {', '.join(DISTRIBUTIONS)}"
        )
    return DISTRIBUTIONS[adapter]


def _spec(adapter: str, name: str, python: str, packages: Path | None = None) -> Child:
    from importlib.resources import files

    file = files("urlrift_adapters.python") / f"{adapter.replace('-', '_')}_adapter.py"
    # -I and -S leave only the standard library on the path.
    command: tuple[str, ...] = (
        python,
        "-I",
        "-S",
        str(Path(__file__).with_name("serve.py")),
        str(file),
    )
    if packages:
        command += (str(packages),)
    installed = (
        (one.stem.replace("-", "==") for one in packages.glob("*.dist-info")) if packages else ()
    )
    recipe = PinnedRecipe(
        adapter, "" if python == sys.executable else python, (*sorted(installed),)
    )
    return Child(name, command, recipe, library=adapter)


def _installed(adapter: str, version: str, python: str, tag: str = "") -> Path:
    import sysconfig

    from urlrift.parsers import cache, index

    requirement = f"{DISTRIBUTIONS[adapter]}=={version}"

    def fill(draft: Path) -> None:
        print(f"Installing {requirement} into {cache.root()}", file=sys.stderr)
        index.install([requirement, *_COMPANIONS.get(adapter, ())], python, draft)
        if fault := _fault(_spec(adapter, requirement, python, draft)):
            raise cache.BuildError(f"{requirement} installs, but {fault}")

    tag = tag or str(sysconfig.get_config_var("SOABI"))
    return cache.ensure(cache.location(f"{adapter}-{version}", tag), fill)


def _fault(spec: Child) -> str | None:
    """Why a release is unusable. Unchecked, a missing accessor would pass for its crash."""
    request = json.dumps({"seq": 1, "cases": [_PLAIN_CASE]})
    try:
        done = subprocess.run(
            spec.command,
            input=request,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=60,
        )
    except subprocess.TimeoutExpired:
        return "hangs on a plain URL"
    if done.returncode:
        last_words = done.stderr.strip().rpartition("\n")[2].partition(" (/")[0]
        return f"does not import: {last_words or f'exit status {done.returncode}'}"
    [reading] = json.loads(done.stdout.splitlines()[-1])["readings"]
    if reading["outcome"] != "ok":
        return f"the {spec.library} adapter cannot read a plain URL with it: {reading['error']}"
    return None
