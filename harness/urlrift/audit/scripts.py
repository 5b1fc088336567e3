"""A bypass's repro script and pytest file. Each stands alone, and carries the code it needs."""

from pathlib import Path

from urlrift.audit import policy, sandbox
from urlrift.model import REFERENCES, Finding
from urlrift.parsers import serve
from urlrift.report import repro, repro_child
from urlrift.report.excerpt import excerpt
from urlrift.report.rendering import environment
from urlrift.report.repro_native import block
from urlrift.store.run_folder import Run


def scripts(run: Run, finding: Finding) -> dict[str, str]:
    """File name → text."""
    sides = []
    for name in finding.concerned:
        version, recipe = run.parsers[name], run.recipes[name]
        if name in REFERENCES:
            sides.append(repro.Side(name, version, [], finding.readings[name].to_json()))
        else:
            parts = recipe.get("stages") or [recipe]
            stages = [repro._stage(part, finding, part is parts[0], version) for part in parts]
            sides.append(repro.Side(name, version, stages))
    has_child = any(stage.child for side in sides for stage in side.stages)
    modules = {
        "policy": Path(policy.__file__).read_text("utf-8"),
        "sandbox": Path(sandbox.__file__).read_text("utf-8"),
        "serve": excerpt(Path(serve.__file__), ["load", "reader"]),
    }
    if has_child:
        modules["child"] = excerpt(Path(repro_child.__file__), ["start_child"])
    values = {
        "finding": finding,
        "settings": run.settings,
        "own": bool(run.recipes[finding.concerned[0]].get("own")),
        "sides": sides,
        "modules": modules,
        "block": block,
    }
    template = environment().get_template("bypass.py.j2")
    return {
        f"{finding.id}.py": template.render(values, as_test=False),
        f"test_{finding.id.replace('-', '_')}.py": template.render(values, as_test=True),
    }
