"""Looks inside a user's own Python parser, which may hide a bug behind one particular string."""

import ast
import inspect
import re
import sys
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from types import CodeType
from typing import Any

from urlrift.model import Case, Hint
from urlrift.parsers import serve
from urlrift.parsers.panel import LocalParser, Panel
from urlrift.parsers.spec import InProcess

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


def _constants(tree: ast.AST) -> Iterator[tuple[int, str]]:
    """Each with its line. Not docstrings, and not the messages of exceptions."""
    for node in ast.iter_child_nodes(tree):
        if isinstance(node, ast.Constant):
            if isinstance(node.value, bytes):
                yield node.lineno, node.value.decode("latin-1")
            elif isinstance(node.value, str) and not isinstance(tree, ast.Expr):
                yield node.lineno, node.value
            elif type(node.value) is int and node.value > 8:
                yield from ((node.lineno, str(node.value + step)) for step in (0, 1))
        elif not isinstance(node, ast.Raise):
            yield from _constants(node)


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
        on_line: Counter[int] = Counter()
        for line, text in _constants(ast.parse(Path(file).read_bytes())):
            for word in _words_in(text):
                on_line[line] += 1
                label = f"{{{Path(file).name}:{line}.{on_line[line]}}}"
                hints.setdefault(word, Hint(word, label, files[file]))
    return tuple(hints.values())[:_MOST_WORDS]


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
