"""Looks inside a user's own subject, which may hide a bug behind one particular string."""

import ast
import os
import re
import sysconfig
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from urllib.parse import quote, unquote

from urlrift.model import Hint, Json
from urlrift.parsers import cache, script_sources
from urlrift.parsers.child import ChildParser
from urlrift.parsers.components import ALIASES
from urlrift.parsers.importing import files_of, module_strings
from urlrift.parsers.panel import LocalParser, Panel, PipedParser, unshaped
from urlrift.parsers.recipes import AdapterRecipe, ScriptRecipe
from urlrift.parsers.spec import Hosted, InProcess, Parser, Piped, SubjectSpec
from urlrift.parsers.toolchains import ADAPTERS

SHORTEST_SECRET = 4
_USUAL = {"http", "https", "file", "localhost", "example", "test", "none", "error", "withheld"}
_MOST_WORDS = 150
_MOST_FILES = 20
_LONGEST_WORD = 40
_FIELD_NAMES = {name for names in ALIASES.values() for name in names} | {"params", "__main__"}
# What is literal in a regular expression, or in any other string.
_LITERAL_RUN = re.compile(r"\\[A-Za-z]|\[[^\]]*\]|\(\?P<\w+>|((?:[\w%/:@;=&~-]|\\\.)+)")
_ORIGIN = re.compile(r"([a-z][a-z0-9+]*)://(?:[^/]*@)?([\w.-]+)(?::[0-9]+)?(/[\w/-]+)?")


def _loaded(spec: SubjectSpec, parser: Parser) -> Iterator[Json]:
    """For each own subject: its `files`, and the `strings` of all that its process has loaded."""
    parser = unshaped(parser)
    if isinstance(spec, Piped) and isinstance(parser, PipedParser):
        for stage in zip(spec.stages, parser.stages, strict=True):
            yield from _loaded(*stage)
    elif spec.own and isinstance(spec, InProcess) and isinstance(parser, LocalParser):
        yield {"files": files_of(spec.target), "strings": module_strings()}
    elif spec.own and isinstance(parser, ChildParser) and not isinstance(spec, Hosted):
        if isinstance(recipe := spec.recipe, ScriptRecipe):
            files = script_sources.files_of(recipe.script)
            yield {"files": files, "strings": dict.fromkeys(files, ())}
        elif isinstance(recipe, AdapterRecipe) and (told := parser.sources()):
            yield told


def _all_loaded(panel: Panel) -> list[Json]:
    return [one for pair in zip(panel.specs, panel.parsers, strict=True) for one in _loaded(*pair)]


def own_files(panel: Panel) -> dict[str, bool]:
    """The source of each own parser (True), and of what it imports from its own folder."""
    files: dict[str, bool] = {}
    for loaded in _all_loaded(panel):
        for file, is_own in loaded["files"].items():
            files[file] = is_own or files.get(file, False)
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


def _named_constants(file: str) -> Iterator[tuple[str, str]]:
    """Each constant of a source file, after the name of the statement that holds it."""
    if script_sources.is_script(file):
        yield from script_sources.named_constants(file)
    elif file.endswith(".py"):
        try:
            statements = ast.parse(Path(file).read_bytes()).body
        except SyntaxError:  # it is for a later Python, whose quotes are still quotes
            yield from script_sources.named_constants(file)
            return
        for statement in statements:
            name = _name_of(statement)
            yield from ((name, text) for text in _constants(statement))


def _words_in(text: str) -> Iterator[str]:
    runs = [run.replace("\\.", ".") for run in _LITERAL_RUN.findall(text)]
    origin = _ORIGIN.search(text.replace("\\.", "."))  # a whole URL is too long to be a word
    for word in (text, *runs, *(origin.groups("") if origin else ())):
        is_sign = len(word) == 1 and not (word.isascii() and word.isalnum())
        if (is_sign or 1 < len(word) <= _LONGEST_WORD) and word not in _FIELD_NAMES:
            yield word


def harvest(files: Mapping[str, bool]) -> tuple[Hint, ...]:
    hints: dict[str, Hint] = {}
    for file in sorted(files, key=lambda one: not files[one]):
        seen: Counter[str] = Counter()
        for name, text in _named_constants(file):
            for word in _words_in(text):
                seen[name] += 1
                label = f"{{{Path(file).name}:{name}.{seen[name]}}}"
                hints.setdefault(word, Hint(word, label, files[file]))
    return tuple(hints.values())[:_MOST_WORDS]


def _is_the_users(file: str) -> bool:
    is_ours = file.startswith((str(Path(__file__).parents[1]), str(ADAPTERS), str(cache.root())))
    is_installed = "-packages" in file or file.startswith(sysconfig.get_path("stdlib"))
    return os.path.isfile(file) and not (is_ours or is_installed)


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
    for loaded in _all_loaded(panel):
        for file in filter(_is_the_users, loaded["strings"]):
            texts.update(text for _, text in _named_constants(file))
            texts.update(loaded["strings"][file])  # such as a key from the environment
    texts = {text for text in texts if not is_harmless(text)}
    spelled = "\n".join(Path(file).read_text("utf-8", "replace") for file in own).lower()
    pieces = {piece.lower() for text in texts for piece in _pieces(text)} - _FIELD_NAMES - _USUAL
    return frozenset(one for one in pieces if len(one) >= SHORTEST_SECRET and one not in spelled)
