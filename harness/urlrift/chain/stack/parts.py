"""Whether the parts of a pair are known and installed, and how an app is started."""

import re
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from urlrift.chain.stack import proxy
from urlrift.chain.stack.records import APPS, PROXIES, Pair
from urlrift.errors import UsageError

_EXPRESS = "express@5.3.0"
_WSGI, _ASGI = ("gunicorn",), ("uvicorn", "httptools")
_MODULES = {
    "flask": ("flask", *_WSGI),
    "django": ("django", *_WSGI),
    "starlette": ("starlette", *_ASGI),
    "aiohttp": ("aiohttp",),
}
# These characters mean themselves in every configuration and route syntax.
_PLAIN_PATH = re.compile(r"(/(?!\.\.?(/|$))[A-Za-z0-9._~-]+)+/?")


def missing(name: str) -> str | None:
    """How to get a proxy or an app, or None if it is there."""
    program = name.partition(":")[0]
    if program == "none":
        return None
    if program in PROXIES:
        package = proxy.program(program)["package"]
        return None if proxy.executable(program) else f"install {package} (apt install {package})"
    if name == "express":
        present = shutil.which("node") and shutil.which("npm")
        return None if present else "install Node.js (apt install nodejs npm)"
    present_all = all(map(find_spec, _MODULES.get(name, _WSGI + _ASGI)))
    return None if present_all else "pip install 'urlrift[chain]'"


def check(pair: Pair) -> None:
    """Raise UsageError for whatever can be known to be wrong before anything starts."""
    if pair.deny is not None and not (_PLAIN_PATH.fullmatch(pair.deny) and len(pair.deny) <= 200):
        raise UsageError(
            f"cannot deny {pair.deny!r}: give a plain path such as /admin, of at most 200"
            " letters, digits and -._~ between single slashes"
        )
    if pair.proxy != "none":
        proxy.Proxy(pair)
    if pair.app not in APPS:
        location, _, attribute = pair.app.rpartition(":")
        if not location or not attribute:
            raise UsageError(
                f"unknown app {pair.app!r}; choose from {', '.join(APPS)},"
                " or give your own as MODULE:APP or FILE.py:APP"
            )
        if location.endswith(".py") and not Path(location).is_file():
            raise UsageError(f"cannot load the app {pair.app}: no such file")
    for kind, name in (("proxy", pair.proxy), ("app", pair.app)):
        if advice := missing(name):
            raise UsageError(f"{kind} {name} is not available: {advice}")


def app_command(app: str) -> list[str]:
    """It takes one more argument: the settings, as JSON."""
    if app != "express":
        return [sys.executable, "-P", "-m", "urlrift.chain.stack.apps.launch"]
    from urlrift.parsers import cache

    def install(draft: Path) -> None:
        options = ["--prefix", ".", "--ignore-scripts", "--no-audit", "--no-fund"]
        cache.run_tool("install express", ["npm", "install", *options, _EXPRESS], draft)

    folder = cache.ensure(cache.location(_EXPRESS), install)
    script = Path(__file__).parent / "apps" / "express.js"
    return ["node", str(script), str(folder / "node_modules" / "express")]
