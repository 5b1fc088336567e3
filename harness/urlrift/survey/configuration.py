"""The urlrift.toml for a survey. Each name in it is someone else's text, and stays a string."""

import json
import os
import tomllib
from collections.abc import Iterator
from pathlib import Path
from textwrap import wrap
from typing import Any

from urlrift.survey.files import LONGEST_MANIFEST, Unreadable, read_text
from urlrift.survey.repository import Check, Survey
from urlrift.text import clipped, listed, visible

NAME = "urlrift.toml"
_ON_NEEDS = """An entry with `needs` is not run, and keeps `urlrift audit` from passing. Supply what
it needs and remove that key, or remove the entry. A wrapper is a function of your own that takes
the URL alone, calls the check as the application does, and returns true to accept. Name it as the
entry's validator."""


def _value(value: Any) -> str:
    """A JSON string with no control character in it is a TOML string too."""
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    return json.dumps(visible(value), ensure_ascii=False)


def _comment(text: str) -> list[str]:
    return wrap(visible(text), 98, initial_indent="# ", subsequent_indent="# ")


def _entry(check: Check) -> Iterator[str]:
    yield ""
    yield from _comment(
        f"{clipped(check.file, 300)}, line {check.line}: it {listed(check.reasons, 9)}."
    )
    yield from _comment(f"Left out, since {check.left_out}.") if check.left_out else ()
    for line in ("[[audit]]", *(f"{key} = {_value(one)}" for key, one in check.entry.items())):
        yield f"# {line}" if check.left_out else line


def _lines(found: Survey) -> Iterator[str]:
    yield "# Written by `urlrift init` from the source alone. Check each policy."
    if found.python:
        yield from ("", "# Your Python functions run in this environment.")
        yield f"python = {_value(found.python)}"
    elif any(one.file.endswith(".py") for one in found.checks):
        yield from ("", "# No environment was found. Name the one that has the project's packages:")
        yield '# python = ".venv/bin/python"'
    if found.panel:
        notes = found.stack.parsers | found.stack.clients | {"ref-whatwg": "a browser"}
        yield from ("", "panel = [")
        for name in found.panel:
            yield f"  {_value(name)}," + (f"  # {notes[name]}" if notes.get(name) else "")
        yield "]"
        yield "# A parser that cannot run here is replaced or left out, with a notice."
        yield "stand-ins = true"
    if any(one.is_unfinished for one in found.checks):
        yield from ("", *_comment(" ".join(_ON_NEEDS.split())))
    for check in found.checks:
        yield from _entry(check)


def text_of(found: Survey) -> str:
    return "\n".join(_lines(found)) + "\n"


def _configures(pyproject: Path, root: Path) -> bool:
    """One that cannot be read might, and so is not shadowed."""
    real = Path(os.path.realpath(pyproject))
    if pyproject.parent == root and not real.is_relative_to(root):
        return True
    try:
        text = read_text(real, LONGEST_MANIFEST)
        return "urlrift" in text and "urlrift" in tomllib.loads(text).get("tool", {})
    except (Unreadable, ValueError, TypeError, RecursionError):
        return True


def existing(root: Path) -> Path | None:
    """The configuration that a new file in `root` would replace or hide."""
    root = root.resolve()
    for folder in (root, *root.parents):
        if os.path.lexists(folder / NAME):
            return folder / NAME
        if os.path.lexists(file := folder / "pyproject.toml") and _configures(file, root):
            return file
    return None


def write(root: Path, text: str) -> Path:
    with (root / NAME).open("x", encoding="utf-8") as file:
        file.write(text)
    return root / NAME
