"""Whether the parts of a pair are known and installed."""

import re
import shutil
from importlib.util import find_spec
from pathlib import Path

from urlrift.chain.stack import headers, proxy
from urlrift.chain.stack.apps import commands
from urlrift.chain.stack.records import APPS, PROXIES, Pair
from urlrift.errors import UsageError

_WSGI, _ASGI = ("gunicorn",), ("uvicorn", "httptools")
_MODULES = {
    "flask": ("flask", *_WSGI),
    "django": ("django", *_WSGI),
    "starlette": ("starlette", *_ASGI),
    "aiohttp": ("aiohttp",),
}
_TOOLS = {
    "express": (("node", "npm"), "install Node.js (apt install nodejs npm)"),
    "go": (("go",), "install Go (apt install golang-go)"),
    "tomcat": (
        ("java", "javac"),
        "install a JDK and Tomcat (apt install default-jdk-headless libtomcat10-embed-java)",
    ),
}
_EXTRA = "pip install 'urlrift[chain]'"
# These characters mean themselves in every configuration and route syntax.
_PLAIN_PATH = re.compile(r"(/(?!\.\.?(/|$))[A-Za-z0-9._~-]+)+/?")


def is_plain(path: str) -> bool:
    return bool(_PLAIN_PATH.fullmatch(path)) and len(path) <= 200


def missing(name: str) -> str | None:
    """How to get a proxy or an app, or None if it is there."""
    program, _, file = name.partition(":")
    if program == "none":
        return None
    if program in PROXIES:
        package = proxy.program(program)["package"]
        if not proxy.executable(program):
            return f"install {package} (apt install {package})"
        return _EXTRA if file and package == "nginx" and not find_spec("crossplane") else None
    if name in _TOOLS:
        tools, advice = _TOOLS[name]
        has_library = name != "tomcat" or commands.tomcat_jars()
        return None if has_library and all(map(shutil.which, tools)) else advice
    return None if all(map(find_spec, _MODULES.get(name, _WSGI + _ASGI))) else _EXTRA


def _check_requests(pair: Pair) -> None:
    for verb, protected in (("deny", pair.denied), ("keep private", pair.personal)):
        for path in (path for one in protected for path in (one.public, one.behind)):
            if path is not None and not is_plain(path):
                raise UsageError(
                    f"cannot {verb} {path!r}: give a plain path such as /admin, of at most 200"
                    " letters, digits and -._~ between single slashes"
                )
    if not re.fullmatch(r"[A-Z][A-Z-]{0,19}", pair.method) or pair.method in ("CONNECT", "TRACE"):
        raise UsageError(f"cannot send the method {pair.method!r}: give one such as GET or POST")
    if pair.private and pair.method != "GET":
        raise UsageError("--private asks what a cache stores for GET; leave out --method")
    headers.credentials(pair.headers)


def check(pair: Pair) -> None:
    """Raise UsageError for whatever can be known to be wrong before anything starts."""
    _check_requests(pair)
    for stage in pair.stages:
        proxy.check_name(stage)
    if pair.app not in APPS:
        location, _, attribute = pair.app.rpartition(":")
        if not location or not attribute:
            raise UsageError(
                f"unknown app {pair.app!r}; choose from {', '.join(APPS)},"
                " or give your own as MODULE:APP or FILE.py:APP"
            )
        if location.endswith(".py") and not Path(location).is_file():
            raise UsageError(f"cannot load the app {pair.app}: no such file")
    for kind, name in (*(("proxy", stage) for stage in pair.stages), ("app", pair.app)):
        if advice := missing(name):
            raise UsageError(f"{kind} {name} is not available: {advice}")
    for stage in pair.stages:
        proxy.Proxy(stage)
