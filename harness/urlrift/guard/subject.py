"""A draft of a guard as a subject, so that the proof runs the very code that is written."""

import shutil
from importlib.resources import files
from pathlib import Path

from urlrift.errors import UsageError
from urlrift.guard.languages import GO, PYTHON
from urlrift.guard.rendering import guard_text
from urlrift.guard.subset import Subset
from urlrift.guard.target import Target
from urlrift.parsers import cache, scripts
from urlrift.parsers.recipes import CommandRecipe, ScriptRecipe
from urlrift.parsers.spec import Child, InProcess, ParserSpec

NAME = "the guard"
_TOOLS = {"javascript": ("node", "nodejs"), "go": ("go", "golang-go")}


def check_toolchain(target: Target) -> None:
    tool, package = _TOOLS.get(target.language.name, ("", ""))
    if tool and not shutil.which(tool):
        raise UsageError(f"a guard is run before it is written, which needs: apt install {package}")


def drafted(subset: Subset, target: Target, folder: Path) -> ParserSpec:
    """`folder` is empty, and must last as long as the subject."""
    suffix = target.path.suffix
    if suffix == ".js":
        suffix = ".mjs" if target.is_module else ".cjs"
    file = folder / f"drafted_guard{suffix}"
    file.write_text(guard_text(subset, target._replace(package="main")), "ascii")
    if target.language is PYTHON:
        return InProcess(NAME, f"{file}:check", own=True)
    if target.language is not GO:
        return scripts.spec(NAME, ScriptRecipe(str(file), "check"))
    server = (files("urlrift.guard") / "templates" / "serve.go").read_bytes()
    (folder / "serve.go").write_bytes(server)
    cache.run_tool("build the guard", ["go", "build", "-o", "main", file.name, "serve.go"], folder)
    recipe = CommandRecipe((str(folder / "main"),))
    return Child(NAME, recipe.command, recipe, own=True, is_offline=True)
