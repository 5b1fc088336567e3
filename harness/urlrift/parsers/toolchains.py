"""Reads each adapters/LANGUAGE/table.toml, and joins an adapter's sources into one program.

Python's table has `libraries`. The others have `toolchains`, `parsers` and `clients`: an entry
names its toolchain, and its keys override that one's. In commands, {dir} is the folder of `main`
and {python} is this interpreter.
"""

import re
import tomllib
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

ADAPTERS = Path(import_module("urlrift_adapters").__path__[0])
# Go, Java and PHP want these lines first, and once.
_PREAMBLE = re.compile(r"^(?:<\?php|package |import ).*\n+", re.MULTILINE)
LOOP = re.compile(r"^\S+ The protocol loop\.", re.MULTILINE)  # where that starts in a source


class Library(NamedTuple):
    """One parser in Python. Its adapter is python/NAME_adapter.py."""

    distribution: str  # "python" for the standard library
    companions: Sequence[str] = ()  # optional dependencies, without which it cannot do its job
    shape: str = "parser"  # as its adapter's TOLD_SHAPE gives it


class Program(NamedTuple):
    """One parser or client in another language."""

    language: str
    main: str
    source: str
    sources: Sequence[str]  # joined, in this order, into `main`; "{source}" is the parser's own
    needs: Mapping[str, str]  # a program on PATH, `|` between alternatives → its Debian packages
    run: Sequence[str]  # starts the child, which is then given its name and version
    probe: Sequence[str] = ()  # a quick command that fails without the library
    pattern: str = r"(\d+(?:\.\d+)+)"  # finds the version in that command's output
    apt: Sequence[str] = ()  # the library's Debian packages; with no probe, dpkg is asked for them
    modules: Sequence[str] = ()  # Python's
    jars: Sequence[str] = ()  # Debian's, by name; {jars} adds them to the end of a class path
    package: str = ""  # installed from npm on first use
    beside: Sequence[str] = ()  # copied next to `main`
    build: Sequence[str] = ()  # run once, in the folder of `main`
    by_hand: str = ""  # how to run a repro script, FILE
    shape: str = "parser"  # as its handshake gives it
    gives_host: bool = True  # false for a parser with the trait no-host
    panels: Sequence[str] = ()  # those of `-p` that hold it, besides its language's
    needs_namespace: bool = False  # it makes an empty network namespace, and never runs without
    sealed: bool = False  # a client with a barrier of its own, which needs no network namespace

    def text(self, source: str) -> str:
        path = ADAPTERS / source.format(source=self.source)
        return path.read_text("utf-8").replace("@PACKAGE@", self.package)

    def files(self) -> dict[str, str]:
        files = {self.main: hoisted("\n".join(map(self.text, self.sources)))}
        if self.package:
            files["package.json"] = '{"private": true}\n'  # or npm installs into a folder above
        return files | {Path(name).name: self.text(name) for name in self.beside}

    def steps(self, release: str = "") -> list[list[str]]:
        """The commands that make the files ready to run."""
        install = npm_install(f"{self.package}@{release or '*'}")
        if not release:  # npm 9 would take the tag `latest`, even if that needs a newer Node
            install.append("--tag=newest-for-this-node")
        return [install] * bool(self.package) + [list(self.build)] * bool(self.build)


def npm_install(release: str) -> list[str]:
    options = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
    return ["npm", "install", *options, release]


def hoisted(code: str) -> str:
    preamble = dict.fromkeys(line.strip() + "\n" for line in _PREAMBLE.findall(code))
    return "".join(preamble) + "\n" * bool(preamble) + _PREAMBLE.sub("", code)


def _with_jars(program: Program) -> Program:
    jars = "".join(f":/usr/share/java/{name}.jar" for name in program.jars)
    return program._replace(
        build=[word.replace("{jars}", jars) for word in program.build],
        run=[word.replace("{jars}", jars) for word in program.run],
        by_hand=program.by_hand.replace("{jars}", jars),
    )


def _programs(tables: Sequence[dict[str, Any]], kind: str) -> dict[str, Program]:
    toolchains = {
        name: one for table in tables for name, one in table.get("toolchains", {}).items()
    }
    programs = {}
    for table in tables:
        for name, entry in table.get(kind, {}).items():
            inherited = toolchains[entry.pop("toolchain")]
            if "apt" in entry:  # the toolchain's version is not the library's
                inherited = {k: v for k, v in inherited.items() if k not in ("probe", "pattern")}
            programs[name] = _with_jars(Program(**inherited | entry))
    return programs


_TABLES = [tomllib.loads(file.read_text("utf-8")) for file in sorted(ADAPTERS.glob("*/table.toml"))]
PROGRAMS, CLIENT_PROGRAMS = _programs(_TABLES, "parsers"), _programs(_TABLES, "clients")
EVERY_PROGRAM = PROGRAMS | CLIENT_PROGRAMS
LIBRARIES = {
    name: Library(**entry)
    for table in _TABLES
    for name, entry in table.get("libraries", {}).items()
}
