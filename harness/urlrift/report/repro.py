"""repro/ID.py, for a finding of any question: a script that exits 1 while the finding holds.

A finding about built-in Python libraries gets a short script, from `short/`. Otherwise, where the
question's test takes only readings, a long one carries that test and the code that starts each
parser. Any other script calls urlrift.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from textwrap import indent
from typing import Any

from urlrift.compare.claims import claim_of
from urlrift.engine.bench import example_at
from urlrift.engine.question import Question
from urlrift.generate.home import PLAIN_HOME, Home
from urlrift.model import CHECK, REFERENCES, Case, Finding, Json
from urlrift.parsers import clients
from urlrift.parsers import scripts as javascript
from urlrift.parsers.loading import load
from urlrift.parsers.recipes import (
    AdapterRecipe,
    ClientRecipe,
    CommandRecipe,
    PinnedRecipe,
    ProgramRecipe,
    Recipe,
    ScriptRecipe,
    shape_in,
    stages_of,
)
from urlrift.parsers.seal import seal
from urlrift.parsers.serve import serve_built_in
from urlrift.parsers.serve_client import serve_client
from urlrift.parsers.serve_sealed import serve_sealed
from urlrift.parsers.toolchains import ADAPTERS, EVERY_PROGRAM, npm_install
from urlrift.report import repro_runtime
from urlrift.report.excerpt import bundle, excerpt, source_of
from urlrift.report.locating import enter_project
from urlrift.report.places import Places
from urlrift.report.rendering import environment
from urlrift.report.repro_native import block
from urlrift.report.short.script import needs_withheld_text, short_script
from urlrift.store.run import Run

_LONGEST_LINE = 130
# What a parser's code may call, and where each comes from if not from repro_runtime.
_TOOLS = {
    "as_first_adapted": claim_of.__module__,
    "enter_project": enter_project.__module__,
    "located": enter_project.__module__,
    "load": load.__module__,
    "seal": seal.__module__,
}


def _server(function: Callable[..., None]) -> str:
    """A program that calls one of urlrift's functions with its arguments, and needs no urlrift."""
    code = bundle((function.__module__, function.__name__))
    start = f"{function.__name__}(*sys.argv[1:])"
    return f"from __future__ import annotations\n\nimport sys\n{code}\n\n\n{start}\n"


def _installing(requirements: Sequence[str]) -> list[str]:
    install = ["uv", "pip", "install", "--python", "{python}", "--target", "packages"]
    return [*install, "--", *requirements]


def _unformatted(words: Iterable[str]) -> list[str]:
    return [word.replace("{", "{{").replace("}", "}}") for word in words]


def _pinned(recipe: PinnedRecipe, version: str) -> Json:
    adapter = ADAPTERS / "python" / f"{recipe.pinned.replace('-', '_')}_adapter.py"
    command = ["{python}", "-I", "-S", "{dir}/serve.py", "{dir}/adapter.py"]
    pythons, steps = [recipe.python] if recipe.python else [], []
    if recipe.requirements:
        command.append("{dir}/packages")
        steps.append(_installing(recipe.requirements))
    elif pythons and version:  # the standard library, whose version is the interpreter's
        pythons.append("python" + ".".join(version.split(".")[:2]))
    files = {"adapter.py": adapter.read_text("utf-8"), "serve.py": _server(serve_built_in)}
    return {"command": command, "steps": steps, "pythons": pythons, "files": files}


def _against(recipe: AdapterRecipe) -> Json:
    files, [target] = {"serve.py": _server(serve_sealed)}, _unformatted([recipe.adapter])
    if not recipe.own:
        files["adapter.py"], target = source_of(target).read_text("utf-8"), "{dir}/adapter.py"
    # A project's interpreter may be older than -P.
    pythons, flags = ([recipe.python], []) if recipe.python else ([], ["-P"])
    command, steps = ["{python}", *flags, "{dir}/serve.py", target], []
    if recipe.release:
        command.append("{dir}/packages")
        steps.append(_installing(recipe.requirements))
    arguments = {"command": command, "steps": steps, "pythons": pythons, "files": files}
    return arguments | {"offline": "if possible"}


def _script(recipe: ScriptRecipe) -> Json:
    *named, folder = javascript.arguments(recipe, "{dir}")
    return {
        "command": ["node", "--no-deprecation", "{dir}/main.cjs", *_unformatted(named), folder],
        "steps": [npm_install(needed)] if (needed := javascript.needs(recipe)) else [],
        "files": {"main.cjs": javascript.program(), "package.json": "{}"},
        "directory": recipe.directory,
        "offline": "if possible",
    }


def _program(name: str, release: str = "") -> Json:
    program = EVERY_PROGRAM[name]
    command = [*program.run, name, ""]
    return {"command": command, "steps": program.steps(release), "files": program.files()}


def _client(name: str, release: str) -> Json:
    if name not in clients.PYTHON_CLIENTS:
        return _program(name, release) | {"has_seal": clients.has_seal(name)}
    adapter = bundle((clients.module(name), "DISTRIBUTION"), (clients.module(name), "client"))
    files = {"adapter.py": adapter, "serve.py": _server(serve_client)}
    command = ["{python}", "-P", "{dir}/serve.py", "{dir}/adapter.py"]
    command += ["{dir}/packages"] * bool(release)
    steps = [_installing([f"{clients.PYTHON_CLIENTS[name]}=={release}"])] * bool(release)
    return {"command": command, "steps": steps, "files": files, "has_seal": True}


def _child(arguments: Json, start: str = "start_child") -> str:
    files = "".join(f"{n!a}: {block(text)}, " for n, text in arguments.pop("files", {}).items())
    lines = [f"{key}={value!a}," for key, value in arguments.items() if value]
    return "\n        ".join([f"return {start}(", *lines, f"files={{{files}}},"]) + "\n    )"


def _opening(
    recipe: Recipe, case: Case, version: str, home: Home, shape: str | None, places: Places
) -> tuple[str, list[str]]:
    """The body of a function that gives a parser, and the tools that it calls."""
    told = (example_at(home), str(home), shape)  # as in the run, so that it shows the same shape
    recipe = replace(recipe, **places.marked(vars(recipe)))
    match recipe:
        case AdapterRecipe(target, own=True, release="", python=""):
            loaded = f"load(located({target!a}), {', '.join(map(ascii, told))})"
            code = f"seal()\n    return adapted({loaded}, {shape!a})"
            return code, ["seal", "adapted", "load", "located"]
        case AdapterRecipe(module, own=False, release=""):
            operation = "build" if case.build else "parse" if case.base is None else "join"
            wanted = ["parse", "REFUSALS", "LEAKS", "SETTERS", "TOLD_SHAPE", operation]
            code = indent(excerpt(source_of(module), wanted), "    ").strip()
            return f"{code}\n\n    return adapted(locals(){f', {shape!a}' * bool(shape)})", [
                "adapted"
            ]
        case AdapterRecipe():
            arguments = _against(recipe)
        case ScriptRecipe():
            arguments = _script(recipe)
        case CommandRecipe(command, _, directory):
            arguments = {"command": command, "directory": directory, "offline": "always"}
        case ProgramRecipe(name, release):
            arguments = _program(name, release) | {"offline": "if possible"}
        case ClientRecipe(name, _, release):
            return _child(_client(name, release), "start_client"), ["start_client"]
        case PinnedRecipe():
            arguments = _pinned(recipe, version)
    if "offline" in arguments:
        arguments |= {"example": told[0], "home": told[1]}
    return _child(arguments | {"shape": shape}), ["start_child"]


def _source(value: Any, margin: str) -> str:
    """An ASCII literal with no default values, broken into lines where it is long."""
    if isinstance(value, dict):
        start, end, items = "{", "}", {f"{key!a}: ": one for key, one in value.items()}
    elif hasattr(value, "_fields"):
        given = {k: v for k, v in value._asdict().items() if v != value._field_defaults.get(k, ...)}
        start, end, items = f"{type(value).__name__}(", ")", {f"{k}=": v for k, v in given.items()}
    else:
        return ascii(value)
    parts = [label + _source(one, margin + "    ") for label, one in items.items()]
    if len(flat := ", ".join(parts)) < _LONGEST_LINE and "\n" not in flat:
        return start + flat + end
    return "".join([start, *(f"\n{margin}    {part}," for part in parts), f"\n{margin}{end}"])


def _standalone(run: Run, question: Question, finding: Finding, places: Places) -> Json:
    test, tools = question.standalone_test, {"conclude"}
    assert test
    home = Home.of(run.home) if run.home else PLAIN_HOME
    subjects: dict[str, list[str]] = {name: [] for name in finding.concerned}
    # A reference's reading stands in for the reference, unless nothing else would run.
    for name in [one for one in subjects if one not in REFERENCES] or subjects:
        for recipe in stages_of(run.recipes[name]):
            shape = CHECK if name == question.validator_function else shape_in(recipe)
            version = run.parsers[name]
            code, called = _opening(recipe, finding.case, version, home, shape, places)
            subjects[name].append(code)
            tools.update(called, ["piped"] * (len(subjects[name]) > 1))
            tools.update(["enter_project"] * _is_the_users(recipe))
    tools.update(["as_first_adapted"] * bool(run.settings.merged))  # it may hold an old finding
    wanted = [(_TOOLS.get(tool, repro_runtime.__name__), tool) for tool in sorted(tools)]
    runtime = bundle(("urlrift.model", "Build"), (test.__module__, test.__name__), *wanted)
    finding = places.finding(finding)
    readings = {name: finding.readings[name] for name in finding.concerned}
    codes = [code for stages in subjects.values() for code in stages]
    return {
        "test": test.__name__,
        "claim": _source(claim_of(finding)._replace(readings=readings), "    "),
        "subjects": {places.marked(name): stages for name, stages in subjects.items()},
        "versions": {places.marked(n): places.in_prose(run.parsers[n]) for n in subjects},
        "terms": places.terms(question.terms),
        "runtime": runtime,
        "files": places.files_in(*codes) if "enter_project" in tools else None,
    }


def _is_the_users(recipe: Recipe) -> bool:
    return bool(getattr(recipe, "own", False) or getattr(recipe, "python", ""))


def _through_urlrift(run: Run, finding: Finding, places: Places) -> Json:
    versions = {places.marked(n): places.in_prose(one) for n, one in run.parsers.items()}
    kind, terms = places.marked(run.question), places.terms(run.terms)
    asked = Run(run.command, None, versions, {}, kind, terms, run.home)
    asked.settings.deadline = run.settings.deadline
    stored = json.dumps(asked.to_json() | {"recipes": places.marked(run.to_json()["recipes"])})
    return {
        "test": None,
        "stored_run": stored,
        "stored_finding": json.dumps(places.finding(finding).to_json()),
        "files": places.files_in(stored) if places.are_needed else None,
    }


def scripts(run: Run, question: Question, finding: Finding, places: Places) -> dict[str, str]:
    """File name → text."""
    if short := short_script(run, question, finding):
        return {f"{finding.id}.py": short}
    if question.standalone_test and not needs_withheld_text(finding):
        values = _standalone(run, question, finding, places)
    else:
        values = _through_urlrift(run, finding, places)
    values |= {"run": run, "finding": places.finding(finding), "way_back": places.way_back()}
    template = environment().get_template("repro.py.j2")
    found = {f"{finding.id}.py": template.render(values, as_test=False)}
    if question.has_test_files:
        found[f"test_{finding.id.replace('-', '_')}.py"] = template.render(values, as_test=True)
    return found
