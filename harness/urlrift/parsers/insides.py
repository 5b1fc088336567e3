"""Looks inside a user's own Python parser, which may hide a bug behind one particular string."""

import ast
import inspect
import os
import re
import sys
import sysconfig
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from types import CodeType
from typing import Any
from urllib.parse import quote, unquote

from urlrift.model import Case, Hint
from urlrift.parsers import serve
from urlrift.parsers.panel import LocalParser, Panel
from urlrift.parsers.spec import InProcess
from urlrift.parsers.toolchains import ADAPTERS

SHORTEST_SECRET = 4
_USUAL = {"http", "https", "file", "localhost", "example", "test", "none", "error", "withheld"}
_MOST_WORDS = 150
_MOST_FILES = 20
_LONGEST_WORD = 40
_FIELD_NAMES = {name for names in serve.ALIASES.values() for name in names} | {"params", "__main__"}
# What is literal in a regular expression, or in any other string.
_LITERAL_RUN = re.compile(r"\\[A-Za-z]|\[[^\]]*\]|\(\?P<\w+>|((?:[\w%/:@;=&~-]|\\\.)+)")
_ORIGIN = re.compile(r"([a-z][a-z0-9+]*)://(?:[^/]*@)?([\w.-]+)(?::[0-9]+)?(/[\w/-]+)?")


def _own(panel: Panel) -> Iterator[tuple[str, LocalParser]]:
    for spec, parser in zip(panel.specs, panel.parsers, strict=True):
        if spec.own and isinstance(spec, InProcess) and isinstance(parser, LocalParser):
            yield spec.target, parser


def own_files(panel: Panel) -> dict[str, bool]:
    """The source of each own parser (True), and of what it imports from its own folder."""
    files: dict[str, bool] = {}
    for target, _ in _own(panel):
        found = inspect.unwrap(serve.import_target(target))
        names = vars(found) if inspect.ismodule(found) else getattr(found, "__globals__", {})
        if not (file := names.get("__file__")):
            continue
        files[file] = True
        folder = Path(file).parent
        for module in () if folder.name.endswith("-packages") else list(sys.modules.values()):
            other = getattr(module, "__file__", None) or ""
            if other.endswith(".py") and folder in Path(other).parents[:2]:
                files.setdefault(other, False)
    return dict(islice(files.items(), _MOST_FILES))


def _constants(tree: ast.AST) -> Iterator[str]:
    """Not docstrings, and not the messages of exceptions."""
    for node in () if isinstance(tree, ast.Raise) else ast.iter_child_nodes(tree):
        if not isinstance(node, ast.Constant):
            yield from _constants(node)
        elif isinstance(node.value, bytes):
            yield node.value.decode("latin-1")
        elif isinstance(node.value, str) and not isinstance(tree, ast.Expr):
            yield node.value
        elif type(node.value) is int and node.value > 8:
            yield from (str(node.value), str(node.value + 1))


def _name_of(statement: ast.stmt) -> str:
    """Unlike a line number, it outlasts edits elsewhere in the file."""
    names = (node.id for node in ast.walk(statement) if isinstance(node, ast.Name))
    return getattr(statement, "name", None) or next(names, "_")


def _words_in(text: str) -> Iterator[str]:
    runs = [run.replace("\\.", ".") for run in _LITERAL_RUN.findall(text)]
    origin = _ORIGIN.search(text.replace("\\.", "."))  # a whole URL is too long to be a word
    for word in (text, *runs, *(origin.groups("") if origin else ())):
        is_sign = len(word) == 1 and not (word.isascii() and word.isalnum())
        if (is_sign or 1 < len(word) <= _LONGEST_WORD) and word not in _FIELD_NAMES:
            yield word


def harvest(files: Mapping[str, bool]) -> tuple[Hint, ...]:
    hints: dict[str, Hint] = {}
    for file in sorted(
        (one for one in files if one.endswith(".py")), key=lambda one: not files[one]
    ):
        seen: Counter[str] = Counter()
        for statement in ast.parse(Path(file).read_bytes()).body:
            name = _name_of(statement)
            for word in (word for text in _constants(statement) for word in _words_in(text)):
                seen[name] += 1
                label = f"{{{Path(file).name}:{name}.{seen[name]}}}"
                hints.setdefault(word, Hint(word, label, files[file]))
    return tuple(hints.values())[:_MOST_WORDS]


def _is_the_users(file: str) -> bool:
    is_ours = file.startswith((str(Path(__file__).parents[1]), str(ADAPTERS)))
    is_installed = "-packages" in file or file.startswith(sysconfig.get_path("stdlib"))
    return file.endswith(".py") and os.path.isfile(file) and not (is_ours or is_installed)


def _pieces(text: str) -> Iterator[str]:
    """What a parser might take out of a setting, and how it might write that."""
    parts = [*re.split(r"[\s:/@?&=#;,]+", text), *re.findall(r"[^\W_]+", text)]
    is_prose = " " in text.strip()
    for part in (
        text,
        *(part for part in parts if not (is_prose and part[1:].islower() and part.isalpha())),
    ):
        yield from (part, quote(part, safe="", errors="replace"), unquote(part))


def secrets(panel: Panel, is_harmless: Callable[[str], bool]) -> frozenset[str]:
    """In lower case: what the user's loaded modules hold, and no subject's own file spells."""
    if not (own := [file for file, is_own in own_files(panel).items() if is_own]):
        return frozenset()
    texts: set[str] = set()
    for module in list(sys.modules.values()):
        if _is_the_users(file := getattr(module, "__file__", None) or ""):
            with suppress(SyntaxError):  # edited since it was imported
                texts.update(_constants(ast.parse(Path(file).read_bytes())))
            # Such as a key from the environment
            texts.update(v for k, v in vars(module).items() if type(v) is str and k[:2] != "__")
    texts = {text for text in texts if not is_harmless(text)}
    spelled = "\n".join(Path(file).read_text("utf-8", "replace") for file in own).lower()
    pieces = {piece.lower() for text in texts for piece in _pieces(text)} - _FIELD_NAMES - _USUAL
    return frozenset(one for one in pieces if len(one) >= SHORTEST_SECRET and one not in spelled)


class Coverage:
    """The inputs that first reach each line. Needs Python 3.12: `sys.settrace` costs too much."""

    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self._monitoring: Any = getattr(sys, "monitoring", None)
        self._files: set[str] | None = None  # None until the first recording
        self._recording = False
        self._case = Case("")
        self._found: list[tuple[int, Case]] = []

    def _start(self) -> None:
        monitoring = self._monitoring
        self._files = set(own_files(self._panel)) if monitoring else set()
        if not self._files or monitoring.get_tool(monitoring.OPTIMIZER_ID):
            return
        for _, parser in _own(self._panel):
            parser.read_one = self._noting(parser.read_one)
        monitoring.use_tool_id(monitoring.OPTIMIZER_ID, "urlrift")
        monitoring.register_callback(monitoring.OPTIMIZER_ID, monitoring.events.LINE, self._reached)
        monitoring.set_events(monitoring.OPTIMIZER_ID, monitoring.events.LINE)

    def _noting(self, read: Any) -> Any:
        def noted(*case: Any) -> Any:
            self._case = Case(*case)
            return read(*case)

        return noted

    def _reached(self, code: CodeType, line: int) -> Any:
        if self._files and code.co_filename in self._files:
            if not self._recording:
                return None  # triage's trials depend on a worker's caches, so they must not count
            place = f"{code.co_filename}:{line}".encode(errors="replace")
            self._found.append((zlib.crc32(place), self._case))
        return self._monitoring.DISABLE

    @contextmanager
    def recording(self, wanted: bool) -> Iterator[None]:
        if wanted and self._files is None:
            self._start()
        self._recording = wanted
        try:
            yield
        finally:
            self._recording = False

    def take(self) -> list[tuple[int, Case]]:
        found, self._found = self._found, []
        return found
