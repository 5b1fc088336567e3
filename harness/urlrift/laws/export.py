"""`--export`: the bugs as a table of calls and right values, for the subject's own test suite.

The file needs only the subject and pytest or node:test, and it names files by relative paths.
"""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from urlrift.compare.literal import split
from urlrift.compare.spelling import DEFAULT_PORTS
from urlrift.engine.discretion import LABEL
from urlrift.engine.redaction import WITHHELD
from urlrift.engine.results import Results
from urlrift.errors import UsageError
from urlrift.laws.standards import CONTESTED, validity_of
from urlrift.model import URL_COMPONENTS, Finding, Json
from urlrift.parsers.components import ALIASES
from urlrift.parsers.importing import membership
from urlrift.parsers.recipes import AdapterRecipe, PinnedRecipe, ProgramRecipe, Recipe, ScriptRecipe
from urlrift.parsers.scripts import is_transpiled
from urlrift.parsers.toolchains import ADAPTERS, PROGRAMS
from urlrift.reference.whatwg import parse_form
from urlrift.report.excerpt import excerpt, source_of
from urlrift.report.rendering import environment
from urlrift.store.run_folder import write_whole

_SUFFIXES = {"Python": (".py",), "JavaScript": (".js", ".cjs", ".mjs")}
_FIRST_WORDS = "Each case is a known bug in handling URLs, and fails until that is mended."
_LONGEST_INPUT = 1000


class Row(NamedTuple):
    id: str
    operation: str  # "parse", "join" or "build"
    arguments: tuple[str, ...]
    look: str  # a component, "params", "href", "again" or "verdict"
    right: list[Any]


def _language(recipe: Recipe) -> str | None:
    if isinstance(recipe, AdapterRecipe | PinnedRecipe):
        return "Python"
    if isinstance(recipe, ProgramRecipe):  # node:test would not reach a browser, Deno or Bun
        return "JavaScript" if PROGRAMS[recipe.program].run[0] == "node" else None
    return "JavaScript" if isinstance(recipe, ScriptRecipe) and not is_transpiled(recipe) else None


def check_export(path: Path, recipe: Recipe) -> None:
    """Before the run, so that none is wasted."""
    if not (suffixes := _SUFFIXES.get(_language(recipe) or "")):
        raise UsageError(
            "--export writes tests for subjects in Python and JavaScript only, "
            "and for JavaScript only under Node"
        )
    if path.suffix not in suffixes:
        raise UsageError(f"--export {path} must end in {' or '.join(suffixes)} for this subject")
    if not path.absolute().parent.is_dir():
        raise UsageError(f"--export {path}: no such folder: {path.parent}")
    if path.exists() and _FIRST_WORDS.encode() not in path.read_bytes()[:200]:
        raise UsageError(f"--export {path} is not an earlier export, and is never overwritten")


def _accessor_values(finding: Finding, component: str, right: Sequence[str | None]) -> list[Any]:
    """An accessor may decode, fill in the default port, and give a slash for no path."""
    values = [one or None for one in right]
    values += [unquote(one) for one in values if one and component != "host"]
    if component == "port" and None in values:
        scheme = split(finding.case.base or finding.case.input).scheme or ""
        values += [DEFAULT_PORTS.get(scheme.lower())]
    return values + ["/"] * (component == "path" and None in values)


def _look(finding: Finding) -> tuple[str, list[Any]]:
    assert finding.judgement
    symptom, aspect, right = (
        finding.judgement.symptom,
        finding.judgement.aspect,
        finding.judgement.right,
    )
    if symptom in ("crash", "refused", "strict", "accepted"):
        verdicts = {"crash": ["accepted", "refused"], "accepted": ["refused"]}
        return "verdict", verdicts.get(symptom, ["accepted"])
    if aspect == "again":
        values: list[Any] = ["settled"]
    elif aspect == "params":
        values = [sorted(map(list, parse_form(right[0] or "")), key=lambda pair: pair[0])]
    else:
        values = [*right] if aspect == "href" else _accessor_values(finding, aspect, right)
    may_refuse = symptom in ("injected", "held-otherwise") or aspect == "again"
    may_refuse |= validity_of(finding.case) >= CONTESTED
    values += ["refused"] * may_refuse
    return aspect, [one for at, one in enumerate(values) if one not in values[:at]]


def _can_be_a_row(finding: Finding) -> bool:
    """A test must not hang or be timed, and must not need a string that the run withholds."""
    is_withheld = LABEL.search(repr(finding.case)) or WITHHELD.search(repr(finding.judgement))
    return finding.kind != "hang" and finding.case.length < _LONGEST_INPUT and not is_withheld


def _row(finding: Finding) -> Row:
    text, base, build = finding.case
    if build:
        return Row(finding.id, "build", (text, *build), *_look(finding))
    operation, arguments = ("parse", (text,)) if base is None else ("join", (base, text))
    return Row(finding.id, operation, arguments, *_look(finding))


def _relative(file: str, path: Path) -> str:
    return Path(os.path.relpath(file, path.absolute().parent)).as_posix()


def _python_subject(recipe: Recipe, path: Path, operations: set[str]) -> Json:
    """The user's code is imported. A built-in adapter is copied: it is the library's calls."""
    if isinstance(recipe, AdapterRecipe) and recipe.own:
        target = recipe.adapter
        place, _, name = (target, "", "") if target.endswith(".py") else target.rpartition(":")
        place, name = (place, name) if place else (name, "")
        file = _relative(place, path) if place.endswith(".py") else None
        root = None
        if file and (member := membership(Path(place))):  # it may not load outside its package
            file, place, root = None, member.module, _relative(str(member.top.parent), path)
        return {"copied": None, "file": file, "module": place, "function": name, "root": root}
    if isinstance(recipe, PinnedRecipe):
        source = ADAPTERS / "python" / f"{recipe.pinned.replace('-', '_')}_adapter.py"
    else:
        assert isinstance(recipe, AdapterRecipe)
        source = source_of(recipe.adapter)
    copied = excerpt(source, [*operations, "REFUSALS", "LEAKS"])
    return {"copied": copied, "has_leaks": "LEAKS = " in copied, "function": ""}


def _is_a_module(path: Path) -> bool:
    """Whether Node takes the file for an ES module."""
    manifests = (folder / "package.json" for folder in path.absolute().parents)
    manifest = next((one for one in manifests if one.is_file()), None)
    is_declared = manifest and re.search(rb'"type"\s*:\s*"module"', manifest.read_bytes())
    return path.suffix == ".mjs" or (path.suffix == ".js" and bool(is_declared))


def _javascript_subject(recipe: Recipe, path: Path) -> Json:
    values: Json = {"is_module": _is_a_module(path), "copied": None}
    if isinstance(recipe, ProgramRecipe):
        program = PROGRAMS[recipe.program]
        copied = program.files()[program.main].partition("\nfunction attempt(")[0]
        return values | {"copied": copied.strip(), "function": ""}
    assert isinstance(recipe, ScriptRecipe)
    if recipe.script.startswith("npm:"):
        specifier, function = recipe.script.removeprefix("npm:"), recipe.function or "default"
        return values | {"specifier": specifier, "function": function}
    return values | {
        "specifier": f"./{_relative(recipe.script, path)}",
        "function": recipe.function,
    }


def _aliases(looks: set[str]) -> Iterator[tuple[str, tuple[str, ...]]]:
    needed = looks | ({"user", "password"} if "userinfo" in looks else set())
    return ((name, names) for name, names in ALIASES.items() if name in needed or name == "href")


def export(results: Results, path: Path) -> tuple[int, int]:
    """How many bugs the file holds, and how many cannot be a test."""
    [(name, recipe)] = results.run.recipes.items()
    bugs = [one for one in results.findings if results.question.fails(one)]
    rows = [_row(one) for one in bugs if _can_be_a_row(one)]
    looks, operations = {row.look for row in rows}, {row.operation for row in rows}
    if "again" in looks:
        operations.add("parse")
    refusals = [one.readings[name].error or "" for one in bugs if one.component == "accept"]
    values = {
        "first_words": _FIRST_WORDS,
        "rows": rows,
        "looks": looks,
        "has_components": bool(looks & {*URL_COMPONENTS}),
        "aliases": dict(_aliases(looks)),
        # A validator that refuses by raising may return nothing to accept.
        "none_accepts": not any(error.endswith(": refused") for error in refusals),
        "text": json.dumps,
    }
    if _language(recipe) == "Python":
        template, subject = "export.py.j2", _python_subject(recipe, path, operations)
    else:
        template, subject = "export.js.j2", _javascript_subject(recipe, path)
    write_whole(path.absolute(), environment().get_template(template).render(values | subject))
    return len(rows), len(bugs) - len(rows)
