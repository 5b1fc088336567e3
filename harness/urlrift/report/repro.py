"""repro/ID.py: a script that needs only the libraries concerned, and exits 1 while they disagree.

It carries the adapters' own code, so that it makes exactly the calls that the run made.
"""

from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from urlrift.compare import spelling
from urlrift.compare.forms import ApiShape, difference, normal_form, written_form
from urlrift.compare.literal import as_written
from urlrift.model import REFERENCES, Finding, Json
from urlrift.parsers import serve
from urlrift.parsers.toolchains import ADAPTERS, PROGRAMS
from urlrift.report import repro_child
from urlrift.report.excerpt import excerpt
from urlrift.report.rendering import environment
from urlrift.report.repro_native import block
from urlrift.store.run_folder import Run

_NORMALISERS = {
    "scheme": "normal_scheme",
    "userinfo": "normal_userinfo",
    "host": "normal_host",
    "port": "normal_port",
    "path": "normal_path",
    "query": "normal_text",
    "fragment": "normal_text",
}


class Stage(NamedTuple):
    """One adapter in the script: its code, a user's target to import, or a child to start."""

    code: str = ""
    target: str = ""
    child: Json | None = None  # the arguments of repro_child.start_child


class Side(NamedTuple):
    name: str
    version: str
    stages: list[Stage]
    expected: Json | None = None  # a reference's reading, standing in for the reference


def _child(recipe: Json, version: str) -> Json:
    if "command" in recipe:
        return {key: recipe[key] for key in ("command", "directory", "environment")}
    if "program" in recipe:
        program = PROGRAMS[recipe["program"]]
        return {
            "command": [*program.run, recipe["program"], ""],
            "files": program.files(),
            "steps": program.steps(recipe["release"]),
        }
    adapter = ADAPTERS / "python" / f"{recipe['pinned'].replace('-', '_')}_adapter.py"
    command = ["{python}", "-I", "-S", "{dir}/serve.py", "{dir}/adapter.py"]
    pythons, steps = [recipe["python"]] if recipe["python"] else [], []
    if recipe["requirements"]:
        command.append("{dir}/packages")
        install = ["uv", "pip", "install", "--python", "{python}", "--target", "packages"]
        steps.append([*install, "--", *recipe["requirements"]])
    elif pythons and version:  # the standard library, whose version is the interpreter's
        pythons.append("python" + ".".join(version.split(".")[:2]))
    files = {"adapter.py": adapter, "serve.py": Path(serve.__file__)}
    texts = {name: path.read_text("utf-8") for name, path in files.items()}
    return {"command": command, "files": texts, "steps": steps, "pythons": pythons}


def _stage(recipe: Json, finding: Finding, first: bool, version: str) -> Stage:
    if "adapter" not in recipe:
        return Stage(child=_child(recipe, version))
    if recipe["own"]:
        return Stage(target=recipe["adapter"])
    module = find_spec(recipe["adapter"])
    assert module and module.origin
    case = finding.case
    operation = "build" if case.build else "parse" if case.base is None else "join"
    names = ["parse", "REFUSALS", "LEAKS", operation if first else "parse"]
    return Stage(excerpt(Path(module.origin), names))


def _needs_exact_values(finding: Finding) -> bool:
    """Whether safe normalisation would hide the difference, as between two releases."""
    if finding.severity == "cosmetic" or finding.component in ("href", "error"):
        return True
    shape = ApiShape(frozenset(["empty-is-absent"]))
    readings = [finding.readings[name] for name in finding.concerned]
    forms = [normal_form(written_form(reading, shape, finding.case)) for reading in readings]
    position = {name: n for n, name in enumerate(_NORMALISERS, 1)}.get(finding.component)
    return bool(position and len(forms) == 2 and not difference(*forms) >> position & 1)


def render(run: Run, finding: Finding) -> str:
    real = [name for name in finding.concerned if name not in REFERENCES]
    sides = []
    for name in finding.concerned:
        version, recipe = run.parsers[name], run.recipes[name]
        if name in REFERENCES and real:
            sides.append(Side(name, version, [], finding.readings[name].to_json()))
        else:
            parts = recipe.get("stages") or [recipe]
            stages = [_stage(part, finding, part is parts[0], version) for part in parts]
            sides.append(Side(name, version, stages))
    if finding.case.build and finding.kind == "value" and len(sides) == 1:
        sides.append(Side("intended", "", [], as_written(finding.case).to_json()))
    exact = finding.kind == "value" and not finding.case.build and _needs_exact_values(finding)
    compared = list(_NORMALISERS) if finding.kind == "unstable" else [finding.component]
    normalisers = {} if exact else {c: _NORMALISERS[c] for c in compared if c in _NORMALISERS}
    imports_users_code = any(stage.target for side in sides for stage in side.stages)
    has_child = any(stage.child for side in sides for stage in side.stages)
    return (
        environment()
        .get_template("repro.py.j2")
        .render(
            finding=finding,
            sides=sides,
            exact=exact,
            compared=compared,
            normalisers=normalisers,
            spelling=excerpt(Path(spelling.__file__), normalisers.values()),
            loader=excerpt(Path(serve.__file__), ["load"]) if imports_users_code else "",
            starter=excerpt(Path(repro_child.__file__), ["start_child"]) if has_child else "",
            block=block,
            deadline=run.settings.get("deadline", 2),
        )
    )
