"""The sealed process that calls a user's fetcher. It speaks the protocol of docs/protocol.md.

A case's base holds a scenario. The reading is `ok`, with the place, if the fetcher walks into the
scenario's trap, and `reject` if it does not.
It may run in the user's own environment, and so imports no library: see parsers/guest.py.
"""

from __future__ import annotations

import asyncio
import importlib
import inspect
import json
import os
import socket
import ssl
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from typing import Any, NoReturn, TextIO
from urllib.parse import urlsplit

from urlrift.parsers import seal
from urlrift.parsers.serve import EXAMPLE_VARIABLE, PROTOCOL, describe, import_target

# These resolve or connect in C, past the seal.
_NATIVE = ("curl_cffi", "gevent", "primp", "pycares", "pycurl", "rnet", "uvloop")
_SPAWNING = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn")
# Nobody refuses a URL with these. A KeyError may be no more than a look into the empty answer.
_MISTAKES = (NameError, ImportError, AttributeError, TypeError)
# Clients import these on first use, which every fork would repeat.
_LAZY = {"httpx": ("httpcore", "anyio._backends._asyncio"), "socket": ("encodings.idna",)}


def _refuse_spawning(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _SPAWNING:
        raise PermissionError("urlrift cannot observe a subprocess, so it starts none")


def _certificate(hosts: list[str]) -> str | None:
    """A throwaway key and certificate; the standard library cannot make one."""
    names = [
        f"IP:{host.strip('[]')}" if ":" in host or host.split(".")[-1].isdigit() else f"DNS:{host}"
        for host in hosts
    ]
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1"
    command += " -subj /CN=urlrift -keyout /dev/stdout -addext"
    try:
        arguments = [*command.split(), "subjectAltName=" + ",".join(names)]
        return subprocess.check_output(arguments, stdin=subprocess.DEVNULL, text=True, timeout=20)
    except (OSError, subprocess.SubprocessError):
        return None


def _trust(pem: str) -> ssl.SSLContext:
    """Have every client trust the server's certificate. Names are still verified."""

    def trusting(wrap: Any) -> Any:
        def method(context: ssl.SSLContext, *arguments: Any, **options: Any) -> Any:
            if context is not server:
                context.load_verify_locations(cadata=pem[pem.index("-----BEGIN CERT") :])
            return wrap(context, *arguments, **options)

        return method

    server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with tempfile.NamedTemporaryFile(buffering=0) as file:
        file.write(pem.encode())
        server.load_cert_chain(file.name)
    for name in ("wrap_socket", "wrap_bio"):
        setattr(ssl.SSLContext, name, trusting(getattr(ssl.SSLContext, name)))
    return server


class _Handler(BaseHTTPRequestHandler):
    def answer(self) -> None:
        play: Any = self.server
        self.rfile.read(int(self.headers.get("Content-Length") or 0))
        path = self.path.partition("?")[0]
        play.note("https" if isinstance(self.request, ssl.SSLSocket) else "http", path)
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


class _Play(seal.Network):
    """One scenario, with its own loopback server. It ends its process."""

    def __init__(self, request: Any, tls: ssl.SSLContext | None, replies: TextIO) -> None:
        super().__init__()
        [case], self._sequence = request["cases"], request["seq"]
        self.scenario = json.loads(case["base"])
        self.names = self.scenario["names"]
        self._tls, self._replies, self._ending = tls, replies, threading.Lock()
        self._listener = socket.create_server(("127.0.0.1", 0))

    def route(self, endpoint: seal.Endpoint) -> int | None:
        served = "{}:{}".format(*endpoint) in self.scenario["served"]
        return self._listener.getsockname()[1] if served else None

    def refuse(self, endpoint: seal.Endpoint) -> None:
        super().refuse(endpoint)
        self.note(endpoint[0].removeprefix("::ffff:"), endpoint[1])

    def note(self, where: str, what: str | int) -> None:
        if f"{where}:{what}" != self.scenario["trap"]:
            return
        # At once: the fetcher might retry for long.
        if isinstance(what, str):
            self.finish("ok", scheme=where, path=what)
        self.finish("ok", host=f"[{where}]" if ":" in where else where, port=str(what))

    def finish(self, outcome: str, **fields: str) -> NoReturn:
        self._ending.acquire()
        reply = {"seq": self._sequence, "readings": [{"outcome": outcome, **fields}]}
        print(json.dumps(reply), file=self._replies, flush=True)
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

    def run(self, fetch: Callable[[str], object]) -> NoReturn:
        seal.network = self
        threading.Thread(target=self._accept).start()
        if self.scenario["url"].startswith("https:") and not self._tls:
            self.finish("reject", error="https cannot be tried without a working openssl command")
        try:
            result = fetch(self.scenario["url"])
            if inspect.isawaitable(result):
                asyncio.run(_awaited(result))
        except _MISTAKES as error:
            self.finish("crash", error=describe(error))
        except BaseException as error:
            self.finish("reject", error=describe(error))
        self.finish("reject", error="it returned without a request")


async def _awaited(result: Any) -> None:
    await result


def _serve(target: str, tls: ssl.SSLContext | None, requests: int, replies: TextIO) -> NoReturn:
    """Exits 0 if a fresh process should take over."""
    try:
        fetch = import_target(target)
        if not callable(fetch):
            raise TypeError("it is not a function")
    except BaseException as error:
        print("cannot load it:", *describe(error).split(), file=sys.stderr, flush=True)
        os._exit(1)
    for name in [name for client in _LAZY.keys() & sys.modules for name in _LAZY[client]]:
        with suppress(ImportError):
            importlib.import_module(name)
    print(json.dumps({"protocol": PROTOCOL, "capabilities": ["join"]}), file=replies, flush=True)
    for line in os.fdopen(requests):
        # A fork keeps the fetcher's caches from one scenario out of the next, but it would lose
        # threads. Then this process plays one scenario, and is replaced.
        if threading.active_count() > 1 or not (child := os.fork()):
            _Play(json.loads(line), tls, replies).run(fetch)
        if os.waitpid(child, 0)[1]:
            break
    os._exit(1)


def main(target: str, *hosts: str) -> None:
    requests, replies = os.dup(0), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what the fetcher prints is no reply
    pem = _certificate([*hosts, urlsplit(os.environ[EXAMPLE_VARIABLE]).hostname or "a.example"])
    seal.seal()
    native: Any = dict.fromkeys(_NATIVE)
    sys.modules.update(native)
    sys.addaudithook(_refuse_spawning)
    tls = _trust(pem) if pem else None
    while child := os.fork():
        if os.waitpid(child, 0)[1]:
            return
    _serve(target, tls, requests, replies)


if __name__ == "__main__":
    main(*sys.argv[1:])
