"""Reads the user's JavaScript as text: its strings, and the files that it imports.

It matches tokens with a pattern and parses nothing, so it may miss a string in unusual code.
"""

import re
from collections.abc import Iterator
from pathlib import Path

_SUFFIXES = (".js", ".cjs", ".mjs", ".ts", ".cts", ".mts", ".tsx", ".jsx")
_RELATIVE_IMPORT = re.compile(
    r"""\b(?:require\s*\(|import\s*\(?|from)\s*["'](\.\.?/[^"'\n]*)["']"""
)
_TOKEN = re.compile(
    r"""//.* | /\*[\s\S]*?\*/
    | (?:\brequire\s*\( | \bimport\s*\(? | \bfrom | \w*Error\s*\() \s* (?:".*?" | '.*?' | `.*?`)
    | ^(?:export\s+)?(?:const|let|var|class|(?:async\s+)?function)\s+(?P<declared>[\w$]+)
    | ^(?:module\.)?exports\.(?P<exported>[\w$]+)
    | (?P<quote>["'`]) (?P<string>(?:\\. | (?!(?P=quote)).)*) (?P=quote)
    | (?:[=(,:!&|?>\[] | \breturn) \s*
      / (?![/*]) (?P<pattern>(?:\\. | \[(?:\\.|[^\]\\\n])*\] | [^/\\\[\n])+) /
    """,
    re.VERBOSE | re.MULTILINE,
)
_MOST_FILES = 200


def is_script(file: str) -> bool:
    return file.endswith((*_SUFFIXES, ".json"))


def _imported(file: Path) -> Iterator[Path]:
    for specifier in _RELATIVE_IMPORT.findall(file.read_text("utf-8", "replace")):
        endings = ("", *_SUFFIXES, ".json", "/index.js", "/index.ts")
        names = [specifier + ending for ending in endings]
        # TypeScript imports a file by the name that it will have once it is compiled.
        candidates = map(file.parent.joinpath, [*names, re.sub("js$", "ts", specifier)])
        if found := next((one for one in candidates if one.is_file()), None):
            yield found.resolve()


def files_of(script: str) -> dict[str, bool]:
    """The file itself (True), and what it imports by a relative path. An npm module has none."""
    files = [Path(script).resolve()] if Path(script).is_file() else []
    for file in files:  # grows as it goes
        if len(files) < _MOST_FILES:
            files += [one for one in dict.fromkeys(_imported(file)) if one not in files]
    return {str(file): not number for number, file in enumerate(files)}


def named_constants(file: str) -> Iterator[tuple[str, str]]:
    """Strings and patterns, each after the last top-level name. Not comments or error messages."""
    name = "_"
    for token in _TOKEN.finditer(Path(file).read_text("utf-8", "replace")):
        name = (token["declared"] or token["exported"] or name).replace("$", "_")
        if token["string"] and token["string"] != "use strict":
            yield name, re.sub(r"\\([\\\"'`/])", r"\1", token["string"])
        elif token["pattern"]:
            yield name, token["pattern"].replace("\\/", "/")
