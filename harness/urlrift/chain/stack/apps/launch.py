"""Serves one Python app on an inherited listener, without root."""

import asyncio
import ctypes
import inspect
import json
import os
import signal
import socket
import sys
from collections.abc import Callable
from importlib import import_module
from importlib.metadata import version
from typing import Any

from urlrift.chain.stack.apps import builtin, observe, routes
from urlrift.chain.stack.records import APPS
from urlrift.parsers.serve import describe, import_target

_IDLE = 3600  # seconds: a connection that closes under the proxy would look like a refusal
_LAZY = ("concurrent.futures.thread", "encodings.idna", "encodings.unicode_escape")
_PR_SET_PDEATHSIG, _PR_SET_KEEPCAPS, _CAPABILITY_V3, _DAC_READ_SEARCH = 1, 8, 0x20080522, 1 << 2

Serve = Callable[[], object]


def _give_up_root(settings: dict[str, Any], needed: list[str]) -> None:
    """If the new user cannot read a `needed` folder, the right to read is kept, and no other."""
    if "user" not in settings:
        return
    needed = [path for path in needed if os.path.exists(path)]
    libc = ctypes.CDLL(None) if sys.platform == "linux" else None
    if libc:
        libc.prctl(_PR_SET_KEEPCAPS, 1, 0, 0, 0)
    os.setgroups([])
    os.setgid(settings["group"])
    os.setuid(settings["user"])
    if libc:
        header = (ctypes.c_uint32 * 2)(_CAPABILITY_V3, 0)
        kept = 0 if all(os.access(path, os.R_OK) for path in needed) else _DAC_READ_SEARCH
        if libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)):
            libc.capset(header, (ctypes.c_uint32 * 6)())
        libc.prctl(_PR_SET_PDEATHSIG, int(signal.SIGTERM), 0, 0, 0)  # a change of user clears it


def _gunicorn(app: Any, settings: dict[str, Any]) -> Serve:
    from gunicorn.app.base import BaseApplication
    from gunicorn.arbiter import Arbiter

    options = {
        "bind": f"fd://{settings['fd']}",
        "worker_class": "gthread",
        "threads": 2,
        "keepalive": _IDLE,
        "worker_tmp_dir": settings["tmp"],
        "control_socket_disable": True,
        "loglevel": "error",
        # A worker that was quietly replaced would go unreported.
        "child_exit": lambda server, worker: os._exit(1),
    }
    if "user" in settings:
        options |= {"user": settings["user"], "group": settings["group"]}

    class Application(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name in options.keys() & self.cfg.settings.keys():
                self.cfg.set(name, options[name])

        def load(self) -> Any:
            return observe.wsgi(app)

    return Arbiter(Application()).run  # type: ignore[no-any-return]


def _uvicorn(app: Any, settings: dict[str, Any]) -> Serve:
    import uvicorn

    # The parser is pinned because h11 reads `#` differently.
    config = uvicorn.Config(
        observe.asgi(app), http="httptools", ws="none", timeout_keep_alive=_IDLE, log_level="error"
    )
    config.load()
    listener = socket.socket(fileno=settings["fd"])
    return lambda: asyncio.run(uvicorn.Server(config).serve([listener]))


def _aiohttp(app: Any, settings: dict[str, Any]) -> Serve:
    from aiohttp import web

    listener = socket.socket(fileno=settings["fd"])
    return lambda: web.run_app(app, sock=listener, print=None, access_log=None)


def _is_asgi(app: Any) -> bool:
    calls = (app, type(app).__call__)
    return any(map(inspect.iscoroutinefunction, calls)) or (
        list(inspect.signature(app).parameters)[1:3] == ["receive", "send"]
    )


def main(settings: dict[str, Any]) -> None:
    name, observe.journal = settings["name"], settings["journal"]
    if name in APPS:
        # Loaded whole while still root, since the interpreter may lie in root's home.
        app = getattr(builtin, name)(settings)
        server = {"starlette": _uvicorn, "aiohttp": _aiohttp}.get(name, _gunicorn)
        serve = server(app, settings)
        observe.note(version=version(name))
        for module in _LAZY:
            import_module(module)
        _give_up_root(settings, [])
    else:
        # A user's code never runs as root, and may import more at any time.
        location = os.path.abspath(name.rpartition(":")[0])
        _give_up_root(settings, [*sys.path, os.getcwd(), location])
        try:
            app = import_target(name)
            if not callable(app):
                raise TypeError("it is neither a WSGI nor an ASGI app")
        except Exception as error:
            sys.exit(f"Error: {describe(error)}")
        observe.note(paths=routes.paths_of(name.rpartition(":")[0]))
        serve = (_uvicorn if _is_asgi(app) else _gunicorn)(app, settings)
    serve()


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
