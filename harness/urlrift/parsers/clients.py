"""The real HTTP clients: which can run here, and how each starts. See docs/clients.md."""

import platform
import sys
from dataclasses import replace
from pathlib import Path

from urlrift.errors import UsageError
from urlrift.parsers import foreign, offline, releases
from urlrift.parsers.needs import Lack, of_distributions
from urlrift.parsers.recipes import ClientRecipe
from urlrift.parsers.spec import Child
from urlrift.parsers.toolchains import CLIENT_PROGRAMS

# Each client in Python, and its distribution. clients/table.toml has the others.
PYTHON_CLIENTS = {
    "urllib-client": "python",
    "requests-client": "requests",
    "httpx-client": "httpx",
    "urllib3-client": "urllib3",
    "aiohttp-client": "aiohttp",
    "tornado-client": "tornado",
}
CLIENTS = (*PYTHON_CLIENTS, *CLIENT_PROGRAMS)
# From a parser that stands in for a client, to that client.
CLIENT_OF = {
    "urllib": "urllib-client",
    "requests": "requests-client",
    "httpx": "httpx-client",
    "urllib3": "urllib3-client",
    "yarl": "aiohttp-client",
    "node": "fetch-client",
    "go": "go-client",
    "java-url": "java-client",
    "curl": "curl-client",
    "ruby": "ruby-client",
}


def language(name: str) -> str:
    return "python" if name in PYTHON_CLIENTS else CLIENT_PROGRAMS[name].language


def module(name: str) -> str:
    return f"urlrift_adapters.clients.{name.replace('-', '_')}"


def has_seal(name: str) -> bool:
    """Whether a barrier inside its process can stand in for a network namespace."""
    return name in PYTHON_CLIENTS or CLIENT_PROGRAMS[name].sealed


def lack(name: str) -> Lack:
    return of_distributions(PYTHON_CLIENTS[name]) if name in PYTHON_CLIENTS else foreign.lack(name)


def missing(name: str) -> str | None:
    """For a client that cannot run here, what it needs."""
    if name in PYTHON_CLIENTS:
        return lack(name).advice
    try:
        offline.client_leaves_network(has_seal(name))
    except OSError as error:
        return str(error)
    return foreign.missing(name)


def version(name: str) -> str | None:
    """None for an npm package before its first use."""
    from importlib import metadata

    if name not in PYTHON_CLIENTS:
        return foreign.version(name)
    distribution = PYTHON_CLIENTS[name]
    return platform.python_version() if distribution == "python" else metadata.version(distribution)


def is_installed(name: str) -> bool:
    """It can run with no download, beside any other subject."""
    if missing(name) or not (has_seal(name) or offline.has_nested_namespaces()):
        return False
    return name in PYTHON_CLIENTS or bool(foreign.version(name))


def spec(name: str) -> Child:
    if problem := missing(name):
        raise UsageError(f"{name} is not available: {problem}")
    if name not in PYTHON_CLIENTS:
        return replace(foreign.spec(name), recipe=ClientRecipe(name))
    return _served(name, ClientRecipe(name))


def _served(name: str, recipe: ClientRecipe, *packages: str) -> Child:
    program = str(Path(__file__).with_name("serve_client.py"))
    command = (sys.executable, "-P", program, module(recipe.client), *packages)
    return Child(name, command, recipe, library=recipe.client, is_offline=True)


def can_be_pinned(client: str) -> bool:
    if client in PYTHON_CLIENTS:
        return PYTHON_CLIENTS[client] != "python"
    return bool(CLIENT_PROGRAMS[client].package)


def release(client: str, version: str, name: str) -> Child:
    """Installs it on first use. Its barrier and its hook are tested as it starts, like any."""
    if not can_be_pinned(client):
        raise UsageError(f"{client} cannot be pinned: it runs the release that is installed")
    if version == name:
        raise UsageError(f"{client} cannot be pinned in that way; write {client}==VERSION")
    if client not in PYTHON_CLIENTS:
        child = foreign.release(client, version)
        return replace(child, name=name, recipe=ClientRecipe(client, release=version))
    if version == releases.NEWEST:
        from urlrift.parsers import index

        version = index.versions(PYTHON_CLIENTS[client])[-1]
    releases.check_version(version, name)
    packages = releases.installed(PYTHON_CLIENTS[client], version)
    return _served(name, ClientRecipe(client, release=version), str(packages))
