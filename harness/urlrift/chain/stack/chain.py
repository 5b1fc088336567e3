"""Proxies in front of an app, all running: what each makes of a target, and what it achieves."""

import base64
import posixpath
import re
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, partial
from typing import Any, Self
from urllib.parse import quote, unquote

from urlrift.chain.configs import patterns
from urlrift.chain.configs.layout import TRIAL_HEADER, Site, canonical
from urlrift.chain.stack import caches, headers, limits, parts
from urlrift.chain.stack.handlers import Handlers
from urlrift.chain.stack.proxy import EXAMPLE_PORT
from urlrift.chain.stack.records import Guard, Observation, Pair, Pairs
from urlrift.chain.stack.server import Server
from urlrift.chain.stack.servers import ABSOLUTE_HOST, Servers
from urlrift.chain.stack.survey import Surveyor, routes_for
from urlrift.chain.stack.wire import Request
from urlrift.engine.redaction import Redaction, edited
from urlrift.model import Case

# A target in absolute form names no host but the site's own.
SENDABLE = re.compile(rf"((?i:https?)://{ABSOLUTE_HOST})?/[^ \r\n]*")
_PORTS_APART = 100  # between the example ports of one proxy and the next


def _pairs(pairs: list[list[str]] | None) -> Pairs | None:
    return None if pairs is None else tuple((name, value) for name, value in pairs)


class Chain:
    """A context manager."""

    def __init__(self, pair: Pair, notify: Callable[[str], object] = lambda message: None) -> None:
        parts.check(pair)
        self.pair, self._notify = pair, cache(notify)  # each notice once
        self.servers = Servers(pair, notify)
        self.versions: dict[str, str] = {}
        self._handlers = Handlers(self.servers)
        self._secrets = headers.secrets_in(headers.credentials(pair.headers))
        self._redaction = Redaction(secret.lower() for secret in self._secrets)
        self._viewer: Server | None = None
        self._refusals: set[int | None] = set()  # the statuses of the deny rules
        self._is_public = cache(self._has_a_plain_path)

    def __enter__(self) -> Self:
        servers, pair = self.servers, self.pair
        with ExitStack() as cleanup:
            cleanup.callback(servers.close)
            servers.start(routes_for(pair.denied, pair.personal))
            self.versions["app"] = servers.app_notes.get("version", "")
            self.versions["proxy"] = ">".join(proxy.version() for proxy in servers.proxies)
            surveyor = Surveyor(servers, self._handlers, self._notify)
            self.survey, self.untested = surveyor.survey(), surveyor.untested
            if servers.proxies and (viewer := servers.proxies[0].viewer):
                self._viewer = servers.instance(servers.proxies[0], viewer)
            refusals = (servers.ask(one.public, self.survey.site) for one in pair.denied)
            self._refusals = {one.reply.status for one in refusals if not one.forwarded} - {None}
            cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self.servers.close()

    def _view(self, target: str) -> str | None:
        if not self._viewer:
            return None
        reply = self.servers.client(self._viewer).send(
            Request(target.encode(errors="surrogateescape"))
        )
        if reply.status == 204 and reply.echo:
            return base64.b64decode(reply.echo).decode("utf-8", "surrogateescape")
        return reply.body.decode("utf-8", "surrogateescape") if reply.status == 200 else None

    def send(self, wire: bytes, site: Site | None = None, method: str | None = None) -> Observation:
        target = wire.decode("utf-8", "surrogateescape")
        if not SENDABLE.fullmatch(target):
            raise ValueError("a target starts with / and holds no CR, LF or space")
        exchange = self.servers.ask(target, site or self.survey.site, method=method)
        reply, notes, forwarded, upstream = exchange
        handlers, refused_by = self._handlers.reached(exchange), None
        if forwarded is None:
            refused_by = "proxy"
        elif "path" not in notes or (reply.status == 400 and not handlers):
            refused_by = "app"
        seen = Observation(
            status=reply.status,
            refused_by=refused_by,
            denied=forwarded is None and reply.status in self._refusals,
            proxy_path=self._view(target),
            handlers=handlers,
            upstream=upstream,
            file=exchange.file,
        )
        views: dict[str, Any] = {"forwarded": exchange.target, "app_path": notes.get("path")}
        views |= {name: _pairs(notes.get(name)) for name in ("params", "single")}
        if self._secrets:  # a configuration may copy a cookie into the target
            redacted = partial(self._redaction.text, case=Case(target))
            views = {name: edited(view, redacted) for name, view in views.items()}
        return seen._replace(**views)

    def breaks(self, guard: Guard, target: str, seen: Observation) -> bool:
        """`seen` is of that target at the guard's site."""
        match guard.kind:
            case "handler":
                return self._runs(guard, seen) and not self._is_let_in(guard, seen)
            case "file":
                return seen.file == guard.behind
            case "folder":
                return self._climbs_out(guard, target, seen)
            case "subpath":
                return seen.app_path == guard.behind and seen.upstream in guard.upstreams
            case "private":
                return self._runs(guard, seen) and caches.leaks(self.servers, guard, target)
            case "entry":
                return seen.forwarded is not None and caches.collides(self.servers, guard, target)

    def _runs(self, guard: Guard, seen: Observation) -> bool:
        is_whole = guard.behind == "/"
        if not (seen.app_path is not None if is_whole else guard.behind in seen.handlers):
            return False
        upstream = seen.upstream or ""
        named = set(map(canonical, self.pair.upstreams))
        if upstream in guard.upstreams or not guard.upstreams or named & {*upstream.split(">")}:
            return True
        if not is_whole:
            address = upstream.rpartition(">")[2]
            self._notify(
                f"{guard.behind} can be reached on {address}, which is taken for another app than "
                f"that of {guard.path}; if it is the same, add --upstream {address}"
            )
        return False

    def _is_let_in(self, guard: Guard, seen: Observation) -> bool:
        """Whether the configuration opens that part of the denied path on purpose."""
        inner = re.sub("/+", "/", unquote(seen.app_path or "")).removeprefix(
            guard.behind.rstrip("/")
        )
        openings = self.servers.proxies[0].layout.openings if self.servers.proxies else ()
        stem = guard.path.rstrip("/")
        below = (
            one for one in openings if one.sample.startswith(stem) and one.sample != guard.path
        )
        regexes = filter(None, (patterns.compiled(one.pattern) for one in below))
        return any(regex.search(stem + inner) for regex in regexes)

    def _climbs_out(self, guard: Guard, target: str, seen: Observation) -> bool:
        if not seen.file or posixpath.dirname(seen.file) != guard.behind:
            return False
        plain = quote(caches.normal_path(re.sub(r"^\w+://[^/]*", "", target)), errors="replace")
        plain += "".join(target.partition("?")[1:])
        # With no way up left in it, that would be the file's own address.
        if (
            ".." not in unquote(plain)
            and self.servers.ask(plain, guard.site, method="GET").file == seen.file
        ):
            return False
        return not self._is_public(seen.file, guard.site)

    def _has_a_plain_path(self, file: str, site: Site) -> bool:
        """The folder above an alias may be served in its own right."""
        tails = [file[at + 1 :] for at, character in enumerate(file) if character == "/"]
        starts = (one.before for one in (*self.survey.forwarding, *self.survey.others))
        targets = (start.rstrip("/") + "/" + tail for start in set(starts) for tail in tails)
        return any(
            self.servers.ask(t, site, method="GET").file == file
            for t in targets
            if SENDABLE.fullmatch(t)
        )

    def configuration(self) -> str:
        """That of each proxy, with example ports and no credentials. Empty if there is no proxy."""
        proxies, texts = self.servers.proxies, []
        for number, proxy in enumerate(proxies):
            port = EXAMPLE_PORT + number * _PORTS_APART
            texts += [f"# {proxy.name}\n"] * (len(proxies) > 1)
            texts.append(proxy.example(port, None if proxy is proxies[-1] else port + _PORTS_APART))
        return self._redaction.text(headers.without_credentials("".join(texts)))

    def limits(self) -> dict[str, Any]:
        """`longest` and `status` under "proxy" (None if there is none), "app" and "chain"."""
        servers, site = self.servers, self.survey.site

        def measure(server: Server, to_the_app: bool) -> dict[str, int | None]:
            client = servers.client(server, 0 if server is servers.app else site.door)

            def attempt(target: bytes) -> tuple[bool, int | None]:
                trial = [(TRIAL_HEADER, servers.new_trial())] * servers.caches
                request = Request(target, headers=(("Host", site.host), *trial))
                reply, notes, forwarded, _ = servers.exchange(
                    client, request, server is servers.app
                )
                client.close()  # Go's limit depends on what the connection has buffered
                return "path" in notes if to_the_app else forwarded is not None, reply.status

            return limits.longest(attempt)

        return {
            "proxy": measure(servers.front, False) if servers.proxies else None,
            "app": measure(servers.app, True),
            "chain": measure(servers.front, True),
        }
