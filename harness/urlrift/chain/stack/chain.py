"""A proxy in front of an app, both running, and what each makes of a target."""

import base64
import json
import os
import re
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, Self

from urlrift.chain.stack import limits, parts
from urlrift.chain.stack.proxy import Proxy
from urlrift.chain.stack.records import APPS, Observation, Pair, Pairs
from urlrift.chain.stack.server import LONGEST_START, Server, account
from urlrift.chain.stack.wire import TIMEOUT, Client, Reply, Tap
from urlrift.errors import UsageError

EXAMPLE_PORT, EXAMPLE_UPSTREAM = 8080, 8000
_NOWHERE = b"/urlrift-no-such-page"

Notes = dict[str, Any]  # what the app wrote to its journal about one request


def _text(raw: bytes | None) -> str | None:
    return None if raw is None else raw.decode("utf-8", "surrogateescape")


def _pairs(pairs: list[list[str]] | None) -> Pairs | None:
    return None if pairs is None else tuple((name, value) for name, value in pairs)


def _signature(reply: Reply, notes: Notes) -> tuple[Any, ...]:
    """What tells one handler of a user's app from another."""
    return reply.status, notes.get("route") or reply.body


class Chain:
    """A context manager. Requests go one at a time, so what each hop records is of the last."""

    def __init__(self, pair: Pair, notify: Callable[[str], object] = lambda message: None) -> None:
        parts.check(pair)
        self.pair, self._notify = pair, notify
        self.versions: dict[str, str] = {}
        self._proxy = None if pair.proxy == "none" else Proxy(pair)
        self._app = Server(pair.app)
        self._direct = self._front = Client(self._app)
        self._viewer: Client | None = None
        self._starts: dict[Server, Callable[[], None]] = {self._app: self._start_app}
        self._refusal: int | None = None  # the status of the deny rule
        self._handler: tuple[Any, ...] | None = None
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            self._journal = cleanup.enter_context(tempfile.TemporaryFile(buffering=0))
            cleanup.callback(self._app.stop)
            cleanup.callback(self._direct.close)
            self._start_app()
            self.versions["proxy"] = self._proxy.version() if self._proxy else ""
            if proxy := self._proxy:
                self._tap = tap = Tap(self._app)
                cleanup.callback(tap.close)
                self._front = self._add(cleanup, lambda port: proxy.configuration(port, tap.port))
                if not proxy.file:  # a template may rewrite the path in ways unknown here
                    self._viewer = self._add(cleanup, proxy.viewer)
            if self.pair.deny:
                self._verify(self.pair.deny)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def _add(self, cleanup: ExitStack, configuration: Callable[[int], str]) -> Client:
        assert self._proxy
        server, command = Server(self.pair.proxy), self._proxy.command()
        client = Client(server)
        cleanup.callback(server.stop)
        cleanup.callback(client.close)
        self._starts[server] = lambda: server.start_proxy(command, configuration)
        self._starts[server]()
        return client

    def _start_app(self) -> None:
        command, journal = parts.app_command(self.pair.app), self._journal.fileno()
        settings = self.pair._asdict() | account() | {"journal": journal}
        self._app.start_app(
            lambda fd: [*command, json.dumps(settings | {"fd": fd, "tmp": str(self._app.folder)})],
            journal,
        )
        if self._direct.get(_NOWHERE, LONGEST_START).status is None:  # listening is not ready
            self._app.alive(1)
            raise self._app.failure()
        self.versions["app"] = self._notes().get("version", "")

    def _notes(self) -> Notes:
        journal = self._journal.fileno()
        lines = os.pread(journal, os.fstat(journal).st_size, 0).split(b"\n")[:-1]
        if lines:
            os.ftruncate(journal, 0)
            os.lseek(journal, 0, os.SEEK_SET)  # the app shares this offset
        return {key: value for line in lines for key, value in json.loads(line).items()}

    def _verify(self, path: str) -> None:
        """A rule that refuses nothing, or guards no handler, would make every verdict void."""
        app, plain = self.pair.app, path.encode()
        reply, notes, _ = self._ask(self._direct, plain)
        if not 200 <= (reply.status or 0) < 300 or (app in APPS and not notes.get("handler")):
            raise UsageError(f"{app} answers {path} with {reply.status}, so it guards no handler")
        if app not in APPS:
            self._handler = _signature(reply, notes)
            again, *others = (
                _signature(*self._ask(self._direct, target)[:2])
                for target in (plain, _NOWHERE, b"/")
            )
            if again != self._handler or self._handler in others:
                raise UsageError(
                    f"cannot tell when {app} runs the handler of {path}: its answer"
                    f" {'is that of other paths too' if again == self._handler else 'varies'}"
                )
        if self._proxy:
            reply, _, forwarded = self._ask(self._front, plain)
            if forwarded is not None or reply.status is None or reply.status >= 500:
                raise UsageError(f"{self.pair.proxy} does not refuse {path}: status {reply.status}")
            self._refusal = reply.status

    def _revive(self, wait: float = 0) -> bool:
        dead = [server for server in self._starts if not server.alive(wait)]
        for server in dead:
            if not server.process:
                raise RuntimeError("the chain is not running")
            self._notify(f"{server.name} ended with status {server.process.returncode}; restarting")
            for line in server.log().splitlines()[-10:]:
                self._notify(f"{server.name}: {line[:300]}")
            server.stop()
            for client in filter(None, (self._direct, self._front, self._viewer)):
                client.close()
            self._starts[server]()
        return bool(dead)

    def _ask(self, client: Client, target: bytes) -> tuple[Reply, Notes, bytes | None]:
        """The reply, the app's notes and the target that reached the app's server."""
        self._revive()
        for _ in range(2):  # a second death is the target's doing
            self._notes()
            if self._proxy:
                self._tap.take()
            reply = client.get(target, TIMEOUT)
            notes, forwarded = self._notes(), target if client is self._direct else self._tap.take()
            if reply.status not in (None, 502, 503) or not self._revive(0.05):
                break
        return reply, notes, forwarded

    def _view(self, target: bytes) -> bytes | None:
        if not self._viewer:
            return None
        reply = self._viewer.get(target)
        if reply.status == 204 and reply.echo:
            return base64.b64decode(reply.echo)
        return reply.body if reply.status == 200 else None

    def send(self, target: bytes) -> Observation:
        if not target.startswith(b"/") or re.search(rb"[\r\n ]", target):
            raise ValueError("a target starts with / and holds no CR, LF or space")
        reply, notes, forwarded = self._ask(self._front, target)
        ran = "path" in notes and (
            _signature(reply, notes) == self._handler if self._handler else "handler" in notes
        )
        refused_by = None
        if forwarded is None:
            refused_by = "proxy"
        elif "path" not in notes or (reply.status == 400 and not ran):
            refused_by = "app"
        return Observation(
            status=reply.status,
            refused_by=refused_by,
            denied=forwarded is None
            and self._refusal is not None
            and reply.status == self._refusal,
            proxy_path=_text(self._view(target)),
            forwarded=_text(forwarded),
            app_path=notes.get("path"),
            params=_pairs(notes.get("params")),
            single=_pairs(notes.get("single")),
            handler_ran=ran,
        )

    def configuration(self) -> str:
        """The proxy's, with example ports. Empty if there is no proxy."""
        return self._proxy.configuration(EXAMPLE_PORT, EXAMPLE_UPSTREAM) if self._proxy else ""

    def limits(self) -> dict[str, Any]:
        """`longest` and `status` under "proxy" (None if there is none), "app" and "chain"."""

        def measure(client: Client, to_the_app: bool) -> dict[str, int | None]:
            def attempt(target: bytes) -> tuple[bool, int | None]:
                reply, notes, forwarded = self._ask(client, target)
                client.close()  # Go's limit depends on what the connection has buffered
                return "path" in notes if to_the_app else forwarded is not None, reply.status

            return limits.longest(attempt)

        return {
            "proxy": measure(self._front, False) if self._proxy else None,
            "app": measure(self._direct, True),
            "chain": measure(self._front, True),
        }
