"""What differs between the languages: how patterns and strings are spelled, and file names."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from urlrift.errors import UsageError

_TOKEN = re.compile(r"\\u[0-9a-f]{4}|\\U[0-9a-f]{8}|\\.|/")


def _python_pattern(pattern: str) -> str:
    return f'r"{pattern}"'


def _javascript_pattern(pattern: str) -> str:
    def spelled(token: re.Match[str]) -> str:
        if token[0].startswith("\\U"):
            return f"\\u{{{int(token[0][2:], 16):x}}}"
        return {r"\Z": "$", "/": r"\/"}.get(token[0], token[0])

    return f"/{_TOKEN.sub(spelled, pattern)}/u"


def _go_pattern(pattern: str) -> str:
    def spelled(token: re.Match[str]) -> str:
        if token[0].startswith(("\\u", "\\U")):
            return f"\\x{{{int(token[0][2:], 16):x}}}"
        return "$" if token[0] == r"\Z" else token[0]

    return f"`{_TOKEN.sub(spelled, pattern)}`"


def _string(text: str, escaped: Callable[[str], str]) -> str:
    """In double quotes and in ASCII. JSON's escapes for ASCII mean the same in all three."""
    return re.sub(r"[^ -~]", lambda one: escaped(one[0]), json.dumps(text, ensure_ascii=False))


def _in_python(character: str) -> str:
    return character.encode("unicode_escape").decode()


def _in_go(character: str) -> str:
    """Its strings are bytes, and a lone surrogate has no other spelling."""
    return "".join(f"\\x{byte:02x}" for byte in character.encode(errors="surrogatepass"))


class Language(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    comment: str
    test_name: str  # from {stem} and {suffix}
    pattern: Callable[[str], str]
    string: Callable[[str], str]

    def test_file(self, path: Path) -> Path:
        return path.with_name(self.test_name.format(stem=path.stem, suffix=path.suffix))


PYTHON = Language(
    "python",
    (".py",),
    "#",
    "test_{stem}{suffix}",
    _python_pattern,
    lambda text: _string(text, _in_python),
)
JAVASCRIPT = Language(
    "javascript",
    (".js", ".mjs", ".cjs"),
    "//",
    "{stem}.test{suffix}",
    _javascript_pattern,
    json.dumps,
)
GO = Language(
    "go", (".go",), "//", "{stem}_test{suffix}", _go_pattern, lambda text: _string(text, _in_go)
)
LANGUAGES = {one.name: one for one in (PYTHON, JAVASCRIPT, GO)}


def language_of(name: str | None, path: Path) -> Language:
    """The one that is named, or else that of the file's suffix."""
    choices = [LANGUAGES[name]] if name else list(LANGUAGES.values())
    if not (found := next((one for one in choices if path.suffix in one.suffixes), None)):
        suffixes = ", ".join(suffix for one in choices for suffix in one.suffixes)
        raise UsageError(f"-o {path} must end in one of: {suffixes}")
    if found is GO and (path.stem.endswith("_test") or path.stem.startswith(("_", "."))):
        raise UsageError(f"Go would leave {path.name} out of its package; choose another name")
    return found
