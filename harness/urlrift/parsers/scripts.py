"""The user's JavaScript: a function or an adapter, from a file or an npm package."""

import json
import re
import shutil
from pathlib import Path

from urlrift.errors import UsageError
from urlrift.parsers import cache, foreign
from urlrift.parsers.recipes import ScriptRecipe
from urlrift.parsers.spec import Child
from urlrift.parsers.toolchains import ADAPTERS, LOOP, npm_install

FILE = re.compile(r"(?P<place>.+\.(?:[cm]?[jt]s|[jt]sx))(?::(?P<function>[\w$.]+))?")
PACKAGE = re.compile(r"(?:@[a-z0-9][\w.-]*/)?[a-z0-9][\w.-]*", re.IGNORECASE | re.ASCII)
MODULE = re.compile(
    rf"npm:(?P<place>(?P<package>{PACKAGE.pattern})(?:/[\w./-]+)?)"
    r"(?:@(?P<version>[^:]*))?(?::(?P<function>[\w$.]+))?"
)
_TRANSPILED = (".ts", ".mts", ".cts", ".tsx", ".jsx")
_TRANSPILER = "jiti@2.7.0"
_PARTS = ("barrier.js", "importing.js", "results.js", "probing.js", "main.js")


def program() -> str:
    """One CommonJS file, which serves whatever its arguments name."""
    folder = ADAPTERS / "javascript"
    shared = LOOP.split((folder / "serve.js").read_text("utf-8"))[0]
    return "\n".join([shared, *((ADAPTERS / "own" / name).read_text("utf-8") for name in _PARTS)])


def is_transpiled(recipe: ScriptRecipe) -> bool:
    return recipe.script.endswith(_TRANSPILED) and not recipe.script.startswith("npm:")


def needs(recipe: ScriptRecipe) -> str:
    """The release that is installed for it, if any."""
    return _TRANSPILER if is_transpiled(recipe) else recipe.release


def arguments(recipe: ScriptRecipe, installed_in: str) -> list[str]:
    package = recipe.release.rpartition("@")[0]
    return [recipe.script, recipe.function, package, installed_in if needs(recipe) else ""]


def is_release(text: str) -> bool:
    """Whether it is PACKAGE@VERSION, and so no option, path or URL to npm."""
    package, _, version = text.rpartition("@")
    return bool(PACKAGE.fullmatch(package)) and foreign.is_exact(version)


def is_installed(package: str, folder: Path) -> bool:
    start = folder.absolute()
    return any((one / "node_modules" / package).is_dir() for one in (start, *start.parents))


def _installed(release: str) -> Path:
    package, _, version = release.rpartition("@")
    if not is_release(release):
        raise UsageError(f"npm:{package} needs an exact version such as 1.5.1, not {version!r}")

    def fill(draft: Path) -> None:
        # Without this file, npm installs into a folder above.
        (draft / "package.json").write_text(json.dumps({"private": True}))
        cache.run_tool(f"install npm:{release}", npm_install(release), draft)

    return cache.ensure(cache.location(f"npm-{release}", "any subject"), fill)


def spec(name: str, recipe: ScriptRecipe) -> Child:
    if recipe.release and is_transpiled(recipe):
        raise UsageError(f"parser {name}: TypeScript takes no pin; name the compiled JavaScript")
    for tool in ("node", "npm") if needs(recipe) else ("node",):
        if not shutil.which(tool):
            raise UsageError(f"parser {name} needs {tool}: apt install nodejs npm")
    text = program()

    def fill(draft: Path) -> None:
        (draft / "main.cjs").write_text(text, "utf-8")

    main = cache.ensure(cache.location("javascript", text), fill) / "main.cjs"
    installed_in = str(_installed(needs(recipe))) if needs(recipe) else ""
    command = ("node", "--no-deprecation", str(main), *arguments(recipe, installed_in))
    library = f"{recipe.script}:{recipe.function}"
    return Child(name, command, recipe, True, library, recipe.directory, is_offline=True)
