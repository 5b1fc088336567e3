"""Reads adapters/toolchains.toml, and joins an adapter's sources into one program."""

import re
import tomllib
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

ADAPTERS = Path(import_module("urlrift_adapters").__path__[0])
# Go, Java and PHP want these lines first, and once.
_PREAMBLE = re.compile(r"^(?:<\?php|package |import ).*\n+", re.MULTILINE)
LOOP = re.compile(r"^\S+ The protocol loop\.", re.MULTILINE)  # where that starts in a source


class Program(NamedTuple):
    """One parser. The data file explains the fields."""

    language: str
    main: str
    source: str
    sources: Sequence[str]
    needs: Sequence[str]
    probe: Sequence[str]
    get: str
    run: Sequence[str]
    by_hand: str = ""
    pattern: str = r"(\d+(?:\.\d+)+)"
    beside: Sequence[str] = ()
    modules: Sequence[str] = ()
    package: str = ""
    build: Sequence[str] = ()
    sealed: bool = False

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
        if not self.package:
            return [list(self.build)] if self.build else []
        # For `*`, npm takes the newest release that supports this Node.
        return [npm_install(f"{self.package}@{release or '*'}")]


def npm_install(release: str) -> list[str]:
    options = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
    return ["npm", "install", *options, release]


def hoisted(code: str) -> str:
    preamble = dict.fromkeys(line.strip() + "\n" for line in _PREAMBLE.findall(code))
    return "".join(preamble) + "\n" * bool(preamble) + _PREAMBLE.sub("", code)


def _load(table: str) -> dict[str, Program]:
    data = tomllib.loads((ADAPTERS / "toolchains.toml").read_text("utf-8"))
    return {
        name: Program(**data["toolchains"][entry.pop("toolchain")] | entry)
        for name, entry in data[table].items()
    }


PROGRAMS, CLIENT_PROGRAMS = _load("parsers"), _load("clients")
EVERY_PROGRAM = PROGRAMS | CLIENT_PROGRAMS
