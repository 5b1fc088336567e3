"""repro/ID.py, for a finding of any question: a script that exits 1 while the finding holds.

Where the question's test takes only readings, the script stands alone. It carries that test and
the adapters' own code, so it makes exactly the calls that the run made. Otherwise it calls urlrift.
"""

import json
from dataclasses import replace
from pathlib import Path
from textwrap import indent
from typing import Any

from urlrift.compare.claims import claim_of
from urlrift.engine.discretion import LABEL
from urlrift.engine.question import Question
from urlrift.engine.redaction import WITHHELD
from urlrift.model import REFERENCES, Case, Finding, Json
from urlrift.parsers import serve
from urlrift.parsers.recipes import (
    AdapterRecipe,
    CommandRecipe,
    PinnedRecipe,
    ProgramRecipe,
    Recipe,
    stages_of,
)
from urlrift.parsers.toolchains import ADAPTERS, PROGRAMS
from urlrift.report import repro_runtime
from urlrift.report.excerpt import bundle, excerpt, source_of
from urlrift.report.rendering import environment
from urlrift.report.repro_native import block
from urlrift.store.run import Run

_LONGEST_LINE = 130
# What a parser's code may call, and where each comes from.
_TOOLS = {
    "as_first_adapted": claim_of.__module__,
    "adapted": repro_runtime.__name__,
    "start_child": repro_runtime.__name__,
    "load": serve.__name__,
    "load_validator": serve.__name__,
    "seal": "urlrift.parsers.seal",
}


def _pinned(recipe: PinnedRecipe, version: str) -> Json:
    adapter = ADAPTERS / "python" / f"{recipe.pinned.replace('-', '_')}_adapter.py"
    command = ["{python}", "-I", "-S", "{dir}/serve.py", "{dir}/adapter.py"]
    pythons, steps = [recipe.python] if recipe.python else [], []
    if recipe.requirements:
        command.append("{dir}/packages")
        install = ["uv", "pip", "install", "--python", "{python}", "--target", "packages"]
        steps.append([*install, "--", *recipe.requirements])
    elif pythons and version:  # the standard library, whose version is the interpreter's
        pythons.append("python" + ".".join(version.split(".")[:2]))
    files = {"adapter.py": adapter, "serve.py": Path(serve.__file__)}
    texts = {name: path.read_text("utf-8") for name, path in files.items()}
    return {"command": command, "steps": steps, "pythons": pythons, "files": texts}


def _child(arguments: Json) -> str:
    files = "".join(f"{n!a}: {block(text)}, " for n, text in arguments.pop("files", {}).items())
    lines = [f"{key}={value!a}," for key, value in arguments.items() if value]
    return "\n        ".join(["return start_child(", *lines, f"files={{{files}}},"]) + "\n    )"


def _opening(recipe: Recipe, case: Case, version: str, is_validator: bool) -> tuple[str, list[str]]:
    """The body of a function that gives a parser, and the tools that it calls."""
    match recipe:
        case AdapterRecipe(target) if is_validator:
            code = f"seal()\n    return adapted(load_validator({target!a}))"
            return code, ["seal", "adapted", "load_validator"]
        case AdapterRecipe(target, own=True):
            return f"return adapted(load({target!a}))", ["adapted", "load"]
        case AdapterRecipe(module):
            operation = "build" if case.build else "parse" if case.base is None else "join"
            names = ["parse", "REFUSALS", "LEAKS", operation, *["SETTERS"] * bool(case.build)]
            code = excerpt(source_of(module), names)
            return f"{indent(code, '    ').strip()}\n\n    return adapted(locals())", ["adapted"]
        case CommandRecipe(command, _, directory):
            return _child({"command": command, "directory": directory}), ["start_child"]
        case ProgramRecipe(name, release):
            program = PROGRAMS[name]
            arguments = {"command": [*program.run, name, ""], "steps": program.steps(release)}
            return _child(arguments | {"files": program.files()}), ["start_child"]
    assert isinstance(recipe, PinnedRecipe)
    return _child(_pinned(recipe, version)), ["start_child"]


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


def _standalone(run: Run, question: Question, finding: Finding) -> Json:
    test, tools = question.standalone_test, {"conclude"}
    assert test
    subjects: dict[str, list[str]] = {name: [] for name in finding.concerned}
    # A reference's reading stands in for the reference, unless nothing else would run.
    for name in [one for one in subjects if one not in REFERENCES] or subjects:
        for recipe in stages_of(run.recipes[name]):
            is_validator = name == question.validator_function
            code, called = _opening(recipe, finding.case, run.parsers[name], is_validator)
            subjects[name].append(code)
            tools.update(called, ["piped"] * (len(subjects[name]) > 1))
    tools.update(["as_first_adapted"] * bool(run.settings.merged))  # it may hold an old finding
    readings = {name: finding.readings[name] for name in subjects}
    wanted = [(_TOOLS.get(tool, repro_runtime.__name__), tool) for tool in sorted(tools)]
    runtime = bundle(("urlrift.model", "Build"), (test.__module__, test.__name__), *wanted)
    claim = _source(claim_of(finding)._replace(readings=readings), "    ")
    return {"test": test.__name__, "claim": claim, "subjects": subjects, "runtime": runtime}


def scripts(run: Run, question: Question, finding: Finding) -> dict[str, str]:
    """File name → text."""
    withholds = LABEL.search(repr(finding.case)) or WITHHELD.search(repr(finding))
    if question.standalone_test and not withholds:
        values = _standalone(run, question, finding)
    else:
        asked = Run(run.command, None, run.parsers, {}, run.question, run.terms, run.home)
        asked.recipes, asked.settings.deadline = run.recipes, run.settings.deadline
        stored = json.dumps(asked.to_json()), json.dumps(replace(finding, examples=()).to_json())
        values = {"test": None, "stored_run": stored[0], "stored_finding": stored[1]}
    values |= {"run": run, "question": question, "finding": finding}
    template = environment().get_template("repro.py.j2")
    found = {f"{finding.id}.py": template.render(values, as_test=False)}
    if question.has_test_files:
        found[f"test_{finding.id.replace('-', '_')}.py"] = template.render(values, as_test=True)
    return found
