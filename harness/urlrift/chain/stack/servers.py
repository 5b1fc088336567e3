"""The running servers of one pair. Requests go one at a time, so what each records is of the last.

client → proxy → tap → [proxy → tap →] app → journal
"""

import json
import os
import tempfile
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from urlrift.chain.configs.layout import TRIAL_HEADER, Site
from urlrift.chain.stack import decoys, headers
from urlrift.chain.stack.apps import commands
from urlrift.chain.stack.apps.commands import App, Route
from urlrift.chain.stack.network import Network
from urlrift.chain.stack.proxy import Proxy
from urlrift.chain.stack.records import APPS, Pair
from urlrift.chain.stack.server import LONGEST_START, Server, Start, account
from urlrift.chain.stack.wire import Client, Forwarded, Reply, Request, Tap

NOWHERE = "/urlrift-no-such-page"
ABSOLUTE_HOST = "localhost"  # in a target in absolute form, it stands for the site's own host
_MOST_FALSE_ALARMS = 20

Notes = dict[str, Any]  # what the app wrote to its journal about one request


class Exchange(NamedTuple):
    reply: Reply
    notes: Notes
    forwarded: Forwarded | None  # what reached the app's server
    upstream: str | None = None  # as deployed; one for each proxy, joined by `>`

    @property
    def target(self) -> str | None:
        return self.forwarded.target.decode("utf-8", "surrogateescape") if self.forwarded else None

    @property
    def file(self) -> str | None:
        return decoys.named_in(self.reply.body) if self.reply.status == 200 else None


def addressed(target: str, host: str) -> str:
    return target if target.startswith("/") else target.replace(ABSOLUTE_HOST, host, 1)


class Servers:
    def __init__(self, pair: Pair, notify: Callable[[str], object]) -> None:
        self.pair, self._notify = pair, notify
        rules = [pair.denied, *[()] * len(pair.stages)]  # the first proxy holds them
        self.proxies = [*map(Proxy, pair.stages, rules)]
        self.caches = any(proxy.layout.caches for proxy in self.proxies)
        self.credentials = headers.credentials(pair.headers) or self._made_up_cookie()
        self.app_notes: Notes = {}  # what it says of itself as it starts
        self.starts: dict[Server, Callable[[], None]] = {}
        self._clients: dict[tuple[Server, int], Client] = {}
        self._taps: list[Tap] = []
        self._routes: tuple[Route, ...] = ()
        self._trials, self._false_alarms = count(1), 0
        self._cleanup = ExitStack()

    def _made_up_cookie(self) -> headers.Headers:
        """It signs in to a built-in app, under each name that the configuration looks for."""
        if not (self.pair.private and self.pair.app in APPS):
            return ()
        names = ["session", *(name for proxy in self.proxies for name in proxy.layout.cookies)]
        return (("Cookie", "; ".join(f"{name}=urlrift" for name in dict.fromkeys(names))),)

    def start(self, routes: Iterable[Route]) -> None:
        self.network = Network(account())
        self._cleanup.callback(self.network.close)
        self._journal = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - until `close`
        self._cleanup.callback(self._journal.close)
        self._routes = tuple(routes)
        self.app = self.front = self._add(self.pair.app, self._start_app)
        door = 0
        for proxy in reversed(self.proxies):
            connect = partial(self.front.connect, door=door)
            self._taps.insert(0, tap := Tap(self.network, len(proxy.layout.upstreams), connect))
            self._cleanup.callback(tap.close)
            self.front = self.instance(proxy, proxy.layout.text)
            door = _chief(proxy.layout.sites).door

    def close(self) -> None:
        self._hang_up()
        self._cleanup.close()

    def _add(self, name: str, start: Callable[[Server], None]) -> Server:
        server = Server(name, self.network)
        self._cleanup.callback(server.stop)
        self.starts[server] = partial(start, server)
        start(server)
        return server

    def instance(self, proxy: Proxy, text: str) -> Server:
        """One more of the proxy that was started last, or is being started, before the same tap."""
        layout, upstreams = proxy.layout, self._taps[0].ports
        protected = [one.public for one in self.pair.denied]
        protected += [path for rule in layout.rules for path in rule.paths]

        def start(ports: list[int], folder: Path) -> Start:
            files = {"conf": proxy.configuration(text, ports, upstreams), "empty/.keep": ""}
            return Start(proxy.command(ports[0], folder), files | decoys.files(layout, protected))

        doors = max(
            (n for n in range(len(layout.doors)) if f"{{{{listen{n}}}}}" in text), default=0
        )
        return self._add(proxy.name, lambda server: server.start_proxy(doors + 1, start))

    def retire(self, server: Server) -> None:
        self._hang_up()
        del self.starts[server]
        server.stop()

    def _start_app(self, server: Server) -> None:
        names = tuple(name for name, _ in self.credentials)
        app = App(self.pair.app, self._routes, names, self._journal.fileno())
        server.start_app(partial(commands.start, app, self.network))
        reply = self.client(server).send(Request(NOWHERE.encode()), LONGEST_START)
        if reply.status is None:  # listening is not ready
            server.alive(1)
            raise server.failure()
        self.app_notes = self._notes()

    def route(self, routes: Iterable[Route]) -> None:
        """A built-in app learns its protected paths as it starts."""
        if (routes := tuple(routes)) != self._routes and self.pair.app in APPS:
            self._routes = routes
            self._restart(self.app)

    def _restart(self, server: Server) -> None:
        self._hang_up()
        server.stop()
        self.starts[server]()

    def _hang_up(self) -> None:
        for client in self._clients.values():
            client.close()

    def client(self, server: Server, door: int = 0) -> Client:
        return self._clients.setdefault((server, door), Client(server, door))

    def _notes(self) -> Notes:
        journal = self._journal.fileno()
        lines = os.pread(journal, os.fstat(journal).st_size, 0).split(b"\n")[:-1]
        if lines:
            os.ftruncate(journal, 0)
            os.lseek(journal, 0, os.SEEK_SET)  # the app shares this offset
        return {key: value for line in lines for key, value in json.loads(line).items()}

    def _revive(self, wait: float = 0) -> bool:
        dead = [server for server in self.starts if not server.alive(wait)]
        for server in dead:
            if not server.process:
                raise RuntimeError("the chain is not running")
            self._notify(f"{server.name} ended with status {server.process.returncode}; restarting")
            for line in server.log().splitlines()[-10:]:
                self._notify(f"{server.name}: {line[:300]}")
            self._restart(server)
        return bool(dead)

    @property
    def sites(self) -> list[Site]:
        """Those that a request can ask for at the first proxy."""
        layouts = [proxy.layout for proxy in self.proxies]
        sites = layouts[0].sites if layouts else [Site()]
        if len(sites) == 1 and sites[0].host == Site().host:  # its Host is for those behind it
            for behind in (one.sites for one in layouts[1:] if one.sites != [Site()]):
                door = _chief(behind).door
                sites = [replace(one, door=sites[0].door) for one in behind if one.door == door]
                break
        given = {name.lower(): value for name, value in headers.plain(self.pair.headers)}
        if host := given.get("host"):
            named = [one for one in sites if one.host == host.partition(":")[0].lower()]
            sites = [replace(one, host=host) for one in named or [_chief(sites)]]
        return list(dict.fromkeys(sites))

    def new_trial(self) -> str:
        return str(next(self._trials))

    def request(
        self,
        target: str,
        site: Site,
        is_signed_in: bool = True,
        trial: str = "",
        method: str | None = None,
    ) -> Request:
        """Requests of one `trial` share the caches. Any other finds them empty."""
        given = [one for one in headers.plain(self.pair.headers) if one[0].lower() != "host"]
        given += self.credentials if is_signed_in else ()
        given += [(TRIAL_HEADER, trial or self.new_trial())] if self.caches else []
        wire = addressed(target, site.host).encode(errors="surrogateescape")
        return Request(wire, method or self.pair.method, (("Host", site.host), *given))

    def ask(self, target: str, site: Site, server: Server | None = None, **manner: Any) -> Exchange:
        """Of the first proxy, unless `server` is the app or another instance of that proxy."""
        client = self.client(server or self.front, 0 if server is self.app else site.door)
        return self.exchange(client, self.request(target, site, **manner), server is self.app)

    def exchange(self, client: Client, request: Request, is_direct: bool) -> Exchange:
        self._revive()
        for _ in range(2):  # a second death is the target's doing
            self._notes()
            for tap in self._taps:
                tap.take()
            reply = client.send(request)
            notes, taken = self._notes(), [tap.take() for tap in self._taps]
            if reply.status not in (None, 502, 503):
                break
            # A configuration may give such answers on purpose, and waiting for each would be slow.
            if not self._revive(0.05 * (self._false_alarms < _MOST_FALSE_ALARMS)):
                self._false_alarms += 1
                break
        if is_direct or not taken:
            return Exchange(reply, notes, Forwarded(0, request.target, bytes(request)))
        names = (
            proxy.layout.upstreams[one.upstream]
            for proxy, one in zip(self.proxies, taken, strict=True)
            if one
        )
        return Exchange(reply, notes, taken[-1], ">".join(names) if taken[-1] else None)


def _chief(sites: list[Site]) -> Site:
    return max(sites, key=lambda one: (one.forwards, one.is_public))
