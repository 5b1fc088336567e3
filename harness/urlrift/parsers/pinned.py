"""A Python adapter on one release of a library, or under another interpreter."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from urlrift.errors import UsageError
from urlrift.parsers import interpreters, offline, releases
from urlrift.parsers.recipes import AdapterRecipe, PinnedRecipe
from urlrift.parsers.spec import Child, InProcess
from urlrift.parsers.toolchains import LIBRARIES

DISTRIBUTIONS = {name: library.distribution for name, library in LIBRARIES.items()}
_PLAIN_CASE = {"input": "http://u:p@a.example:81/x?k=v#f"}


def release(adapter: str, version: str, name: str) -> Child:
    """Installs it on first use. A release of the standard library is an installed interpreter."""
    distribution = _distribution(adapter)
    version = versions(adapter)[-1] if version == releases.NEWEST else version
    releases.check_version(version, name)
    if distribution == "python":
        return under_interpreter(adapter, f"python{version}", name)
    return _spec(adapter, name, sys.executable, _installed(adapter, version, sys.executable))


def served(spec: InProcess, *arguments: str) -> Child:
    """The same Python subject, in a child of its own."""
    program = Path(__file__).with_name("serve_sealed.py" if spec.own else "serve.py")
    command = (sys.executable, "-P", str(program), spec.target, *arguments)
    return Child(
        spec.name, command, spec.recipe, spec.own, spec.library, None, spec.shape, spec.own
    )


def in_project(spec: InProcess, python: str, *arguments: str) -> Child:
    """The user's own subject, under the interpreter of its project and with that one's packages."""
    path = interpreters.of_project(python).path
    command = (*interpreters.running("urlrift.parsers.serve_sealed", path), spec.target, *arguments)
    recipe = AdapterRecipe(spec.target, spec.own, shape=spec.shape, python=path)
    return replace(served(spec), command=command, recipe=recipe)


def against(spec: InProcess, distribution: str, version: str, python: str = "") -> Child:
    """Any Python subject, with one release ahead of whatever is installed here."""
    releases.check_distribution(distribution)
    releases.check_version(version, spec.name)
    packages = releases.installed(distribution, version, python)
    release, requirements = f"{distribution}=={version}", releases.contents(packages)
    recipe = AdapterRecipe(spec.target, spec.own, release, requirements, spec.shape, python)
    arguments = str(packages), version
    child = in_project(spec, python, *arguments) if python else served(spec, *arguments)
    return replace(child, recipe=recipe)


def under_interpreter(adapter: str, interpreter: str, name: str) -> Child:
    """A library gets the release that is installed here, so that only the interpreter differs."""
    from importlib import metadata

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
    from urlrift.parsers import index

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
        str(Path(__file__).with_name("serve_bare.py")),
        str(file),
    )
    if packages:
        command += (str(packages),)
    installed = releases.contents(packages) if packages else ()
    recipe = PinnedRecipe(adapter, "" if python == sys.executable else python, installed)
    return Child(name, command, recipe, library=adapter)


def _installed(adapter: str, version: str, python: str, tag: str = "") -> Path:
    import sysconfig

    from urlrift.parsers import cache

    requirement = f"{DISTRIBUTIONS[adapter]}=={version}"

    def fault_in(packages: Path) -> str | None:
        return fault_of(_spec(adapter, requirement, python, packages))

    def fill(draft: Path) -> None:
        wanted = [requirement, *LIBRARIES[adapter].companions]
        if fault := releases.install(wanted, python, fault_in, draft):
            raise cache.BuildError(f"{requirement} installs, but {fault}")

    tag = tag or str(sysconfig.get_config_var("SOABI"))
    return cache.ensure(cache.location(f"{adapter}-{version}", tag), fill)


def fault_of(spec: Child) -> str | None:
    """Why a release is unusable. Unchecked, a missing accessor would pass for its crash."""
    request = json.dumps({"seq": 1, "cases": [_PLAIN_CASE]})
    leaves_network = spec.is_offline and offline.leaves_network(has_barrier=True)
    try:
        done = subprocess.run(
            spec.command,
            input=request,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=60,
            preexec_fn=offline.leave_network if leaves_network else None,
        )
    except subprocess.TimeoutExpired:
        return "hangs on a plain URL"
    if done.returncode:
        return f"does not import: {releases.last_words(done)}"
    hello, reply = map(json.loads, done.stdout.splitlines()[-2:])
    [reading] = reply["readings"]
    gives_host = hello.get("shape", "parser") == "parser" and "no-host" not in hello["traits"]
    if reading["outcome"] == "ok" and (reading.get("host") or not gives_host):
        return None
    why = reading.get("error") or "it gives no host"
    return f"the {spec.library} adapter cannot read a plain URL with it: {why}"
