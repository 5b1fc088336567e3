"""The sealed process that calls a user's fetcher: a job on stdin, outcomes on stdout."""

import asyncio
import importlib
import inspect
import json
import os
import signal
import socket
import ssl
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from typing import Any, NoReturn, TextIO

from urlrift.audit import sandbox
from urlrift.model import Json
from urlrift.parsers.serve import describe, import_target

# These resolve or connect in C, past the seal.
_NATIVE = ("curl_cffi", "gevent", "primp", "pycares", "pycurl", "rnet", "uvloop")
_SPAWNING = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn")
# Clients import these on first use, which every fork would repeat.
_LAZY = {"httpx": ("httpcore", "anyio._backends._asyncio"), "socket": ("encodings.idna",)}


def _refuse_spawning(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _SPAWNING:
        raise PermissionError("urlrift cannot observe a subprocess, so it starts none")


def _trust(certificate: str) -> ssl.SSLContext:
    """Have every client trust the server's certificate. Names are still verified."""

    def trusting(wrap: Any) -> Any:
        def method(context: ssl.SSLContext, *arguments: Any, **options: Any) -> Any:
            if context is not server:
                context.load_verify_locations(certificate)
            return wrap(context, *arguments, **options)

        return method

    server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server.load_cert_chain(certificate)
    for name in ("wrap_socket", "wrap_bio"):
        setattr(ssl.SSLContext, name, trusting(getattr(ssl.SSLContext, name)))
    return server


class _Handler(BaseHTTPRequestHandler):
    def answer(self) -> None:
        play: Any = self.server
        self.rfile.read(int(self.headers.get("Content-Length") or 0))
        path = self.path.partition("?")[0]
        play.note("https" if isinstance(self.request, ssl.SSLSocket) else "http", path)
        play.reached = True
        status, location = play.scenario["redirects"].get(path, (200, None))
        self.send_response(status)
        if location:
            self.send_header("Location", location)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", "2")
        self.send_header("Connection", "close")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(b"{}")

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = answer


class _Play(sandbox.Network):
    """One scenario, with its own loopback server. It ends its process."""

    def __init__(self, scenario: Json, tls: ssl.SSLContext | None, replies: TextIO) -> None:
        super().__init__()
        self.scenario, self.names, self.reached = scenario, scenario["names"], False
        self._tls, self._replies, self._ending = tls, replies, threading.Lock()
        self._listener = socket.create_server(("127.0.0.1", 0))

    def route(self, endpoint: sandbox.Endpoint) -> int | None:
        served = "{}:{}".format(*endpoint) in self.scenario["served"]
        return self._listener.getsockname()[1] if served else None

    def refuse(self, endpoint: sandbox.Endpoint) -> None:
        super().refuse(endpoint)
        self.note(endpoint[0].removeprefix("::ffff:"), endpoint[1])

    def note(self, where: str, what: object) -> None:
        if f"{where}:{what}" == self.scenario["trap"]:
            self.finish(trapped=True)  # at once: the fetcher might retry for long

    def finish(self, **outcome: object) -> NoReturn:
        self._ending.acquire()
        outcome |= {"reached": self.reached, "refused": self.refused[:3]}
        print(json.dumps(outcome), file=self._replies, flush=True)
        os._exit(0)

    def _accept(self) -> None:
        while True:
            threading.Thread(target=self._serve, args=self._listener.accept()).start()

    def _serve(self, connection: socket.socket, peer: Any) -> None:
        server: Any = self
        with suppress(OSError), connection:
            if self._tls and connection.recv(1, socket.MSG_PEEK) == b"\x16":  # a handshake
                connection = self._tls.wrap_socket(connection, server_side=True)
            with connection:
                _Handler(connection, peer, server)

    def run(self, fetch: Callable[[str], object], deadline: int) -> NoReturn:
        sandbox.network = self
        threading.Thread(target=self._accept).start()
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(deadline)
        try:
            result = fetch(self.scenario["url"])
            if inspect.isawaitable(result):
                asyncio.run(_awaited(result))
        except BaseException as error:
            self.finish(error=describe(error))
        self.finish()


async def _awaited(result: Any) -> None:
    await result


def main() -> None:
    job, replies = json.load(sys.stdin), os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what the fetcher prints is no reply
    sandbox.seal()
    native: Any = dict.fromkeys(_NATIVE)
    sys.modules.update(native)
    sys.addaudithook(_refuse_spawning)
    tls = _trust(job["certificate"]) if job["certificate"] else None
    try:
        fetch = import_target(job["target"])
        if not callable(fetch):
            raise TypeError("it is not a function")
    except BaseException as error:
        print(json.dumps({"unloadable": describe(error)}), file=replies, flush=True)
        os._exit(0)
    for name in [name for client in _LAZY.keys() & sys.modules for name in _LAZY[client]]:
        with suppress(ImportError):
            importlib.import_module(name)
    for scenario in job["scenarios"]:
        # A fork keeps the fetcher's caches from one scenario out of the next, but it would lose
        # threads. Then this process plays one scenario, and the parent starts another.
        if threading.active_count() > 1 or not (child := os.fork()):
            _Play(scenario, tls, replies).run(fetch, job["deadline"])
        if os.waitpid(child, 0)[1]:
            break
    os._exit(0)


if __name__ == "__main__":
    main()
