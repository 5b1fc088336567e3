"""`--export`: the bugs as a table of calls and right values, for the subject's own test suite.

The file needs only the subject and pytest or node:test, and it names files by relative paths.
"""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from urlrift.compare.literal import split
from urlrift.compare.spelling import DEFAULT_PORTS
from urlrift.engine.discretion import LABEL
from urlrift.engine.redaction import WITHHELD
from urlrift.engine.results import Results
from urlrift.errors import UsageError
from urlrift.laws.export_file import Row, earlier, marker, with_rows
from urlrift.laws.intended import HABITS
from urlrift.laws.standards import CONTESTED, validity_of
from urlrift.model import Finding, Json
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
_FIRST_WORDS = "Each case is a known bug in handling URLs, and fails until that is fixed."
_LONGEST_INPUT = 1000


class Exported(NamedTuple):
    """Numbers of bugs."""

    added: int
    held_already: int
    left_out: int  # those that cannot be a test
    is_new: bool  # of the file
    has_rewrites: bool  # undeclared ones, which look deliberate, and so are no test either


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
    earlier(path, _subject(recipe, path)["name"])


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


def _python_subject(recipe: Recipe, path: Path) -> Json:
    """The user's code is imported. A built-in adapter is copied: it is the library's calls."""
    if isinstance(recipe, AdapterRecipe) and recipe.own:
        target = recipe.adapter
        place, _, name = (target, "", "") if target.endswith(".py") else target.rpartition(":")
        place, name = (place, name) if place else (name, "")
        file = _relative(place, path) if place.endswith(".py") else None
        root = None
        if file and (member := membership(Path(place))):  # it may not load outside its package
            file, place, root = None, member.module, _relative(str(member.top.parent), path)
        found = {"copied": None, "file": file, "module": place, "function": name, "root": root}
        return found | {"name": f"{file or place}:{name}".removesuffix(":")}
    if isinstance(recipe, PinnedRecipe):
        source = ADAPTERS / "python" / f"{recipe.pinned.replace('-', '_')}_adapter.py"
    else:
        assert isinstance(recipe, AdapterRecipe)
        source = source_of(recipe.adapter)
    copied = excerpt(source, ["parse", "join", "build", "REFUSALS", "LEAKS"])
    name = source.stem.removesuffix("_adapter")
    return {"copied": copied, "has_leaks": "LEAKS = " in copied, "function": "", "name": name}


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
        return values | {"copied": copied.strip(), "function": "", "name": recipe.program}
    assert isinstance(recipe, ScriptRecipe)
    if recipe.script.startswith("npm:"):
        specifier, function = recipe.script.removeprefix("npm:"), recipe.function or "default"
    else:
        specifier, function = f"./{_relative(recipe.script, path)}", recipe.function or ""
    name = f"{specifier}:{function}".removesuffix(":")
    return values | {"specifier": specifier, "function": function, "name": name}


def _subject(recipe: Recipe, path: Path) -> Json:
    """What the template needs to call it, and its `name` as seen from the file."""
    if _language(recipe) == "Python":
        return _python_subject(recipe, path)
    return _javascript_subject(recipe, path)


def export(results: Results, path: Path) -> Exported:
    """Writes the file, or adds to it. It has every helper, since later rows may need any."""
    [(name, recipe)] = results.run.recipes.items()
    failing = [one for one in results.findings if results.question.fails(one)]
    bugs = [one for one in failing if one.id != HABITS]
    refusals = [one.readings[name].error or "" for one in bugs if one.component == "accept"]
    none_accepts = not any(error.endswith(": refused") for error in refusals)
    rows = [_row(one)._replace(none_accepts=none_accepts) for one in bugs if _can_be_a_row(one)]
    subject = _subject(recipe, path)
    values = subject | {
        "first_words": _FIRST_WORDS,
        "marker": marker(subject["name"]),
        "aliases": ALIASES,
        "text": json.dumps,
    }
    suffix = "py" if _language(recipe) == "Python" else "js"
    frame, entry = (
        environment().get_template(f"{one}.{suffix}.j2") for one in ("export", "export_row")
    )
    old = earlier(path, subject["name"])
    text, added = with_rows(
        old or frame.render(values), rows, lambda row: entry.render(values, row=row)
    )
    if text != old:
        write_whole(path.resolve(), text.encode(errors="surrogateescape"))
    return Exported(added, len(rows) - added, len(bugs) - len(rows), not old, bugs != failing)
