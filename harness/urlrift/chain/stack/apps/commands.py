"""How each app is installed or built, and started on a listener that it inherits."""

import json
import os
import shutil
import sys
from pathlib import Path
from typing import Any, NamedTuple

from urlrift.chain.stack.network import Network
from urlrift.chain.stack.records import APPS
from urlrift.chain.stack.server import account
from urlrift.parsers import cache

_HERE = Path(__file__).parent
_EXPRESS = "express@5.3.0"
_TOMCAT_JAR = "/usr/share/java/tomcat10-embed-core.jar"
_QUICK_JVM = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx128m")


class Route(NamedTuple):
    """A protected path of a built-in app."""

    path: str
    is_exact: bool
    is_private: bool  # it answers only a request that has credentials


class App(NamedTuple):
    name: str
    routes: tuple[Route, ...]
    credentials: tuple[str, ...]  # the names of the headers that sign a request in
    journal: int  # a file descriptor


def tomcat_jars() -> str | None:
    return os.environ.get("URLRIFT_TOMCAT") or (
        _TOMCAT_JAR if os.path.isfile(_TOMCAT_JAR) else None
    )


def _express() -> list[str]:
    def install(draft: Path) -> None:
        options = ["--prefix", ".", "--ignore-scripts", "--no-audit", "--no-fund"]
        cache.run_tool("install express", ["npm", "install", *options, _EXPRESS], draft)

    folder = cache.ensure(cache.location(_EXPRESS), install)
    return ["node", str(_HERE / "express.js"), str(folder / "node_modules" / "express")]


def _build(source: str, compiler: list[str], version: list[str], into: Path) -> None:
    """Its user may not be able to read the cache, so the app gets a copy."""
    text, purpose = (_HERE / source).read_text("utf-8"), f"build the app {source}"

    def compile_it(draft: Path) -> None:
        (draft / source).write_text(text, "utf-8")
        cache.run_tool(purpose, [*compiler, source], draft, {"CGO_ENABLED": "0"})

    place = cache.location(source, text, *compiler, cache.run_tool(purpose, version))
    shutil.copytree(cache.ensure(place, compile_it), into, dirs_exist_ok=True)


def _compiled(app: App, folder: Path) -> list[str]:
    """These take the listener as standard input, and write the journal to standard output."""
    routes = (f"{one.is_exact:d}{one.is_private:d}{one.path}" for one in app.routes)
    arguments = [",".join(app.credentials), *routes]
    if app.name == "go":
        _build("nethttp.go", ["go", "build", "-o", "main"], ["go", "version"], folder / "app")
        return [str(folder / "app" / "main"), *arguments]
    jars = str(tomcat_jars())
    _build("Servlets.java", ["javac", "-cp", jars], ["java", "--version"], folder / "app")
    java = str(shutil.which("java"))
    return [java, *_QUICK_JVM, "-cp", f"app{os.pathsep}{jars}", "Servlets", *arguments]


def start(
    app: App, network: Network, listener: int, folder: Path
) -> tuple[list[str], dict[str, Any]]:
    """The command, and Popen's options."""
    if app.name in ("go", "tomcat"):
        command, owner = network.inside(_compiled(app, folder), account())
        streams = {"stdin": listener, "stdout": app.journal}
        return command, owner | streams | {"cwd": folder, "env": {"PATH": os.defpath}}
    # These give up root themselves, once they have loaded.
    settings = app._asdict() | account() | {"fd": listener, "tmp": str(folder)}
    python = [sys.executable, "-P", "-m", "urlrift.chain.stack.apps.launch"]
    command = [*(_express() if app.name == "express" else python), json.dumps(settings)]
    if app.name in APPS:  # a user's own may need its database
        command = network.inside(command, {})[0]
    return command, {"pass_fds": (listener, app.journal)}
