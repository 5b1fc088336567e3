"""Ordinary requests that show how the running proxies route, with their rules and without.

A configuration is never interpreted here. To learn that `/api/admin` is the app's `/admin`, urlrift
asks a twin of the first proxy that lacks the rules, and watches what that forwards.
"""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from urlrift.chain.configs import patterns
from urlrift.chain.configs.layout import DenyRule, Entrance, Layout, Site
from urlrift.chain.stack import decoys
from urlrift.chain.stack.caches import normal_path
from urlrift.chain.stack.parts import is_plain
from urlrift.chain.stack.records import Protected
from urlrift.chain.stack.servers import Exchange, Servers

PROBE = "urlrift-probe"


class Way(NamedTuple):
    """Where a request would get to, but for the rule."""

    upstream: str
    path: str  # the app's; `/` if all of the upstream lies behind the rule


def path_in(exchange: Exchange) -> str:
    return re.sub("/+", "/", (exchange.target or "").partition("?")[0])


def _outcome(exchange: Exchange) -> tuple[int | None, str | None]:
    return exchange.reply.status, exchange.target


class Scout:
    def __init__(self, servers: Servers) -> None:
        self._servers, self.sites = servers, servers.sites
        self.layouts = [proxy.layout for proxy in servers.proxies]
        self.layout = self.layouts[0] if self.layouts else Layout()
        found = (entrance for layout in self.layouts for entrance in layout.entrances)
        sendable = (one for one in found if not re.search(r"[\0- ]", one.around("")))
        self.entrances = list(dict.fromkeys([*sendable, Entrance("/")]))
        self.forwarding: dict[Site, set[Entrance]] = {site: set() for site in self.sites}
        # For each site, the paths of the apps below which a stranger chooses the rest.
        self.ways_in: dict[Site, set[Way]] = {site: set() for site in self.sites}
        self._twin = None
        if self.layout.unguarded not in ("", self.layout.text):
            self._twin = servers.instance(servers.proxies[0], self.layout.unguarded)
        # For each site, the upstreams that a stranger gets to.
        self.reached = {site: set(self._explore(site)) for site in self.sites}

    def close(self) -> None:
        if self._twin:
            self._servers.retire(self._twin)

    def unguarded(self, target: str, site: Site, method: str | None = None) -> Exchange:
        return self._servers.ask(target, site, self._twin, method=method)

    def _probes(self, site: Site) -> Iterator[tuple[Entrance, str]]:
        """Not those that only another site of the same file has."""
        own = self.layout.at_site.get(site) if len(self.layouts) == 1 else None
        entrances = (one for one in self.entrances if not own or one in own or one.before == "/")
        return ((one, one.around(text)) for one in entrances for text in (PROBE, "/" + PROBE, ""))

    def _explore(self, site: Site) -> Iterator[str]:
        for entrance, target in self._probes(site):
            if "path" in (exchange := self._servers.ask(target, site)).notes:
                self.forwarding[site].add(entrance)
                upstream = exchange.upstream or ""
                start, name = posixpath.split(normal_path(exchange.notes["path"]))
                if name == PROBE:
                    self.ways_in[site].add(Way(upstream, start))
                yield upstream

    def home(self, site: Site) -> str:
        """Hops can be compared only on targets that the proxy passes on."""
        found = (one.before.rstrip("/") + "/" for one in self.forwarding[site])
        folders = sorted(filter(is_plain, found), key=lambda one: (len(one), one))
        asked = ((one, self._servers.ask(one + PROBE, site)) for one in ("/", *folders))
        return next((one for one, exchange in asked if "path" in exchange.notes), "/")

    def rules(self, site: Site) -> list[DenyRule]:
        """A Host that the user gave may differ from the one that stands for the site."""
        rules = [one for one in self.layout.rules if one.site.door == site.door]
        is_known = any(one.host == site.host for one in self.layout.sites)
        return [one for one in rules if one.site.host == site.host or not is_known]

    def covering(self, path: str, site: Site) -> list[DenyRule]:
        regexes = ((one, patterns.compiled(one.pattern)) for one in self.rules(site))
        return [one for one, regex in regexes if regex and regex.search(path)]

    def is_forbidden(self, target: str, site: Site) -> bool:
        exchange = self._servers.ask(target, site)
        return not exchange.forwarded and exchange.reply.status in (401, 403)

    def has_rule(self, path: str, site: Site) -> bool:
        outcomes = {_outcome(self._servers.ask(path, site)), _outcome(self.unguarded(path, site))}
        return bool(self.covering(path, site)) or len(outcomes) > 1 or self.is_forbidden(path, site)

    def holders(self, path: str) -> list[Site]:
        """The sites with a rule for the path; failing that, those that refuse it somehow."""
        if ruled := [site for site in self.sites if self.has_rule(path, site)]:
            return ruled
        asked = ((site, self._servers.ask(path, site)) for site in self.sites)
        refusing = [
            site
            for site, one in asked
            if not (one.forwarded or one.file) and (one.reply.status or 0) < 500
        ]
        return [site for site in refusing if self.reached[site]] or refusing

    def way(self, protected: Protected, site: Site) -> Way | None:
        path = protected.public
        stem, slash = path.rstrip("/"), "/" * path.endswith("/")
        cuts = [] if protected.is_exact else [len(stem)]
        if not (self.covering(path, site) and self.file_behind(path, site)):
            # Where the rule cannot be taken out, a neighbour of the path shows the way.
            cuts += [at for at in reversed(range(len(stem))) if stem[at] == "/"]
        for cut in cuts:
            if (exchange := self.unguarded(f"{stem[:cut]}/{PROBE}", site)).forwarded:
                start, found, _ = path_in(exchange).partition("/" + PROBE)
                behind = (start + stem[cut:] + slash or "/") if found else path
                return Way(
                    exchange.upstream or "", behind if behind == "/" or is_plain(behind) else path
                )
        if (exchange := self.unguarded(path, site)).forwarded:
            behind = path_in(exchange)
            return Way(exchange.upstream or "", behind if is_plain(behind) else path)
        return None

    def file_behind(self, path: str, site: Site) -> str | None:
        return self.unguarded(decoys.file_at(path), site, "GET").file

    def dead_end(self, site: Site) -> str:
        if idle := [one.name for one in self._servers.proxies if not one.layout.upstreams]:
            return f"{idle[0]} forwards to no HTTP server; give the file that names the app's."
        status = self._servers.ask("/", site).reply.status or "no answer"
        return (
            f"No request for {site.host} gets through {self._servers.pair.proxy} to the app (/ "
            f"gives {status}); add the --header that it needs, such as Host or X-Forwarded-Proto."
        )

    def gaps(self) -> Iterator[str]:
        """The parts of the configuration that no request gets to."""
        yield from (gap for layout in self.layouts for gap in layout.gaps)
        meant_to_forward = [site for site in self.sites if site.forwards]
        if not any(self.reached.values()) and (self.layout.upstreams or not self.layout.folders):
            meant_to_forward = meant_to_forward or self.sites[:1]
        for site in (one for one in meant_to_forward if not self.reached[one]):
            if not any("path" in self.unguarded(t, site).notes for _, t in self._probes(site)):
                yield self.dead_end(site)
        for site in self.sites:
            for rule in self.rules(site):
                if rule.is_location and all(self._lets_in(one, site) for one in rule.samples):
                    yield (
                        f"The rule at {rule.where} does not refuse {rule.samples[0]}; see which "
                        "location, rewrite or server takes that request first."
                    )
        for site, directory, prefix in self.layout.folders:
            # Only a prefix without its slash can be climbed out of.
            is_at_risk = prefix and not prefix.endswith("/") and site in self.sites
            if is_at_risk and not self.unguarded(f"{prefix}/{decoys.INSIDE}", site, "GET").file:
                yield (
                    f"No request for {prefix} gets a file from {directory}; see which location or "
                    "rewrite takes it first, or add the --header that it needs."
                )

    def _lets_in(self, target: str, site: Site) -> bool:
        """An error page may be forwarded too, but then it is not what the request would give."""
        exchange = self._servers.ask(target, site)
        is_served = exchange.forwarded or exchange.file
        return bool(is_served) and _outcome(exchange) == _outcome(self.unguarded(target, site))
