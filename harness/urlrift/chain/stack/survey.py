"""Before the search: finds out from the running servers what each rule shields, and where.

A configuration is never interpreted here. To learn that `/api/admin` is the app's `/admin`, urlrift
asks a second instance that lacks the rules, and watches what it forwards. Whatever cannot be
reached in that way becomes a gap, since a search that finds nothing there would prove nothing.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from urlrift.chain.configs import patterns
from urlrift.chain.configs.layout import AccessRule, Entrance, Layout, Site, canonical
from urlrift.chain.stack import decoys
from urlrift.chain.stack.apps.commands import Route
from urlrift.chain.stack.caches import PARTNERS
from urlrift.chain.stack.handlers import Handlers, is_under
from urlrift.chain.stack.parts import is_plain
from urlrift.chain.stack.records import Guard, Protected
from urlrift.chain.stack.servers import Exchange, Servers
from urlrift.errors import UsageError
from urlrift.text import listed

_PROBE = "urlrift-probe"


@dataclass(frozen=True)
class Survey:
    site: Site = Site()  # noqa: RUF009 - immutable; where the hops' readings are compared
    guards: tuple[Guard, ...] = ()
    forwarding: tuple[Entrance, ...] = ()  # those that lead to the app
    others: tuple[Entrance, ...] = ()
    below: tuple[str, ...] = ()  # paths of handlers under the protected ones, in a user's app
    gaps: tuple[str, ...] = ()


class _Shielded(NamedTuple):
    """What lies behind a protected path."""

    protected: Protected
    sites: list[Site]  # that hold the rule
    upstreams: set[str]
    behind: list[str]  # the app's likely paths, the likeliest first
    files: set[str]


def routes_for(denied: list[Protected], personal: list[Protected]) -> list[Route]:
    """The longest first, since the first route that matches wins."""
    found = {
        one.behind or one.public: Route(one.behind or one.public, one.is_exact, is_private)
        for is_private, group in ((False, denied), (True, personal))
        for one in group
    }
    return sorted((one for one in found.values() if one.path != "/"), key=lambda r: -len(r.path))


def _path_in(exchange: Exchange) -> str:
    return re.sub("/+", "/", (exchange.target or "").partition("?")[0])


def _outcome(exchange: Exchange) -> tuple[int | None, str | None]:
    return exchange.reply.status, exchange.target


class Surveyor:
    def __init__(
        self, servers: Servers, handlers: Handlers, notify: Callable[[str], object]
    ) -> None:
        self._servers, self._handlers, self._notify = servers, handlers, notify
        self._pair, self._sites = servers.pair, servers.sites
        self._layouts = [proxy.layout for proxy in servers.proxies]
        self._layout = self._layouts[0] if self._layouts else Layout(entrances=[Entrance("/")])
        self._entrances = list(
            dict.fromkeys(e for one in (self._layout, *self._layouts) for e in one.entrances)
        )
        self._entrances += [Entrance("/")] * (Entrance("/") not in self._entrances)
        self._gaps = [gap for layout in self._layouts for gap in layout.gaps]
        self._forwarding: dict[Entrance, None] = {}
        self._reached: dict[Site, set[str]] = {}  # the upstreams that a stranger gets to
        self._below: list[str] = []
        self.untested: list[str] = []  # the gaps that are about a protected path
        self._twin = None
        if self._layout.unguarded not in ("", self._layout.text):
            self._twin = servers.instance(servers.proxies[0], self._layout.unguarded)

    def _unguarded(self, target: str, site: Site) -> Exchange:
        return self._servers.ask(target, site, self._twin)

    def survey(self) -> Survey:
        known = {name for layout in self._layouts for name in layout.upstreams}
        if strange := [one for one in self._pair.upstreams if canonical(one) not in known]:
            choices = ", ".join(sorted(known))
            raise UsageError(f"--upstream {strange[0]} is not among the upstreams: {choices}")
        for site in self._sites:
            self._explore(site)
        self._gaps += self._rules_never_reached()
        denied = [*filter(None, map(self._shielded, self._pair.denied or self._derived()))]
        personal = [self._personal(one) for one in self._pair.personal]
        if self._twin:
            self._servers.retire(self._twin)
        likeliest = (
            [one.protected._replace(behind=one.behind[0]) for one in group if one.behind]
            for group in (denied, personal)
        )
        self._servers.route(routes_for(*likeliest))
        guards = [guard for one in denied for guard in self._denial_guards(one)]
        guards += [guard for one in personal for guard in self._privacy_guards(one)]
        guards += self._unnamed_guards()
        self._tell_of_other_rules()
        sites = [*(one.site for one in guards), *self._sites]
        return Survey(
            next((site for site in sites if self._reached[site]), sites[0]),
            tuple(dict.fromkeys(guards)),
            tuple(self._forwarding),
            tuple(one for one in self._entrances if one not in self._forwarding),
            tuple(dict.fromkeys(self._below)),
            tuple(dict.fromkeys([*self.untested, *self._gaps])),
        )

    def _probes(self) -> Iterator[tuple[Entrance, str]]:
        for entrance in self._entrances:
            for text in (_PROBE, "/" + _PROBE, ""):
                if not re.search(r"\s", target := entrance.around(text)):
                    yield entrance, target

    def _explore(self, site: Site) -> None:
        reached = self._reached[site] = set()
        for entrance, target in self._probes():
            if "path" in (exchange := self._servers.ask(target, site)).notes:
                reached.add(exchange.upstream or "")
                self._forwarding[entrance] = None
        is_last_hope = site == self._sites[-1] and not any(self._reached.values())
        is_meant_to = site.forwards or (is_last_hope and self._layout.upstreams)
        if is_meant_to and not reached and not self._is_only_guarded(site):
            self._gaps.append(self._dead_end(site))

    def _is_only_guarded(self, site: Site) -> bool:
        return any("path" in self._unguarded(target, site).notes for _, target in self._probes())

    def _dead_end(self, site: Site) -> str:
        status = self._servers.ask("/", site).reply.status or "no answer"
        return (
            f"No request for {site.host} gets through {self._pair.proxy} to the app (/ gives "
            f"{status}); add the --header that it needs, such as Host or X-Forwarded-Proto."
        )

    def _rules(self, site: Site) -> list[AccessRule]:
        """A Host that the user gave may differ from the one that stands for the site."""
        rules = [one for one in self._layout.rules if one.site.door == site.door]
        is_known = any(one.host == site.host for one in self._layout.sites)
        return [one for one in rules if one.site.host == site.host or not is_known]

    def _covering(self, path: str, site: Site) -> list[AccessRule]:
        regexes = ((one, patterns.compiled(one.pattern)) for one in self._rules(site))
        return [one for one, regex in regexes if regex and regex.search(path)]

    def _lets_in(self, target: str, site: Site) -> bool:
        """An error page may be forwarded too, but then it is not what the request would give."""
        exchange = self._servers.ask(target, site)
        is_served = exchange.forwarded or exchange.file
        return bool(is_served) and _outcome(exchange) == _outcome(self._unguarded(target, site))

    def _rules_never_reached(self) -> Iterator[str]:
        for site in self._sites:
            for rule in self._rules(site):
                if all(self._lets_in(sample, site) for sample in rule.samples):
                    yield (
                        f"The rule at {rule.where} does not refuse {rule.samples[0]}; see which "
                        "location, rewrite or server takes that request first."
                    )

    def _derived(self) -> list[Protected]:
        """With no path named, those that the file itself refuses."""
        if self._pair.private or not (self._servers.proxies and self._servers.proxies[0].file):
            return []
        found = [
            Protected(rule.samples[0], None, rule.is_exact, rule.shields_handlers)
            for site in self._sites
            for rule in self._rules(site)
        ]
        for site in () if self._layout.unguarded else filter(self._reached.get, self._sites):
            found += [
                Protected(path, is_exact=not self._is_forbidden(f"{path.rstrip('/')}/x", site))
                for path in (one.before for one in self._entrances if not one.after)
                if is_plain(path) and "." not in path and self._is_forbidden(path, site)
            ]
        return [one for one in dict.fromkeys(found) if is_plain(one.public)]

    def _is_forbidden(self, target: str, site: Site) -> bool:
        exchange = self._servers.ask(target, site)
        return not exchange.forwarded and exchange.reply.status in (401, 403)

    def _holders(self, path: str) -> list[Site]:
        """The sites with a rule for the path; failing that, those that refuse it somehow."""
        ruled, refusing = [], []
        for site in self._sites:
            exchange = self._servers.ask(path, site)
            is_changed = _outcome(exchange) != _outcome(self._unguarded(path, site))
            if self._covering(path, site) or is_changed or self._is_forbidden(path, site):
                ruled.append(site)
            elif not (exchange.forwarded or exchange.file) and (exchange.reply.status or 0) < 500:
                refusing.append(site)
        return ruled or [site for site in refusing if self._reached[site]] or refusing

    def _shielded(self, protected: Protected) -> _Shielded | None:
        path, is_named = protected.public, bool(self._pair.denied)
        sites = self._holders(path) if self._layouts else self._sites
        if not sites and (self._gaps or not is_named):  # the rule may be in what was left out
            self.untested.append(f"{self._pair.proxy} does not refuse {path} here; see why below.")
            return None
        if not sites:
            status = self._servers.ask(path, self._sites[0]).reply.status
            hint = f"; it refuses {path}/, so deny that" * bool(self._holders(path + "/"))
            raise UsageError(f"{self._pair.proxy} does not refuse {path}: status {status}{hint}")
        ways = [way for site in sites if (way := self._way(protected, site))]
        served = (self._unguarded(decoys.file_at(path), site).file for site in sites)
        files = set(filter(None, served))
        upstreams = {upstream for upstream, _ in ways}
        behind = [protected.behind] if protected.behind else [*(one for _, one in ways), path]
        if behind[0] == "/" and any(self._reached[site] & upstreams for site in sites):
            behind = [path]  # other routes lead there openly, so not all of it is protected
        rules = [rule for site in sites for rule in self._covering(path, site)]
        is_for_files = not is_named or (rules and not any(one.shields_handlers for one in rules))
        if not protected.shields_handlers or (
            files and is_for_files and not (ways or protected.behind)
        ):
            behind = []
        return _Shielded(protected, sites, upstreams, behind, files)

    def _way(self, protected: Protected, site: Site) -> tuple[str, str] | None:
        """The upstream and the path that a request would get to, but for the rule."""
        path = protected.public
        stem, slash = path.rstrip("/"), "/" * path.endswith("/")
        # A neighbour of the path goes the same way, where the rule cannot be taken out.
        cuts = [len(stem), *(at for at in reversed(range(len(stem))) if stem[at] == "/")]
        for cut in cuts[protected.is_exact : 1 if self._twin else None]:
            exchange = self._unguarded(f"{stem[:cut]}/{_PROBE}", site)
            if exchange.forwarded:
                start, found, _ = _path_in(exchange).partition("/" + _PROBE)
                behind = start + stem[cut:] + slash if found else path
                return exchange.upstream or "", behind if is_plain(
                    behind
                ) else path if start else "/"
        if (exchange := self._unguarded(path, site)).forwarded:
            return exchange.upstream or "", _path_in(exchange) if is_plain(
                _path_in(exchange)
            ) else path
        return None

    def _personal(self, protected: Protected) -> _Shielded:
        asked = ((site, self._servers.ask(protected.public, site)) for site in self._sites)
        through = {site: exchange for site, exchange in asked if exchange.forwarded}
        paths = [*filter(is_plain, map(_path_in, through.values())), protected.public]
        behind = [protected.behind] if protected.behind else paths
        upstreams = {exchange.upstream or "" for exchange in through.values()}
        return _Shielded(protected, [*through], upstreams, behind, set())

    def _learnt(self, shielded: _Shielded, is_private: bool = False) -> tuple[str, list[str]]:
        """The app's path, and those at or below it that have a handler."""
        site, is_exact = shielded.sites[0], shielded.protected.is_exact
        for behind in dict.fromkeys(shielded.behind):
            if behind == "/":  # all of an upstream
                return behind, [behind]
            if paths := self._handlers.learn(behind, site, is_exact, is_private):
                self._below += [one for one in paths if one != behind]
                return behind, paths
        return "", []

    def _no_handler(self, shielded: _Shielded) -> str:
        behind, public = shielded.behind[0], shielded.protected.public
        status = self._servers.ask(behind, shielded.sites[0], self._servers.app).reply.status
        return (
            f"{self._pair.app} answers {behind} with {status}, and no handler is known below it, "
            f"so {public} went untested; give {public}=APP_PATH, or the --method or --header that "
            "it needs."
        )

    def _exposed(self, holders: list[Site]) -> list[Site]:
        """A listener on a port or an address of its own may well be for insiders."""
        doors = {site.door for site in holders}
        return [site for site in self._sites if site.is_public or site.door in doors]

    def _denial_guards(self, shielded: _Shielded) -> Iterator[Guard]:
        path, sites = shielded.protected.public, self._exposed(shielded.sites)
        for file in sorted(shielded.files):
            yield from (Guard("file", path, file, site) for site in sites)
        if not shielded.behind:
            return
        behind, _ = self._learnt(shielded)
        upstreams = shielded.upstreams or {u for s in shielded.sites for u in self._reached[s]}
        is_alive = behind == "/" or any(self._reached[site] for site in sites)
        if behind and is_alive:
            for site in (one for one in sites if one in shielded.sites or self._reached[one]):
                yield Guard("handler", path, behind, site, tuple(sorted(upstreams)))
        elif not is_alive and not shielded.files:
            self.untested.append(f"{path} went untested. {self._dead_end(shielded.sites[0])}")
        elif not shielded.files:
            self.untested.append(self._no_handler(shielded))

    def _privacy_guards(self, shielded: _Shielded) -> Iterator[Guard]:
        path, servers = shielded.protected.public, self._servers
        if not servers.credentials:
            raise UsageError(f"--private needs a --header that signs in to {self._pair.app}")
        if not shielded.sites:
            self.untested.append(
                f"{self._pair.proxy} forwards no request for {path}; check that path."
            )
            return
        behind, paths = self._learnt(shielded, is_private=True)

        def is_personal(target: str) -> bool:
            asked = (
                servers.ask(target, shielded.sites[0], servers.app, is_signed_in=s)
                for s in (True, False)
            )
            return len({exchange.reply for exchange in asked}) == 2

        if not behind:
            self.untested.append(self._no_handler(shielded))
        elif not any(map(is_personal, paths)):
            self.untested.append(
                f"{self._pair.app} answers {behind} alike with and without the headers, so {path} "
                "went untested; give a --header that signs in."
            )
        elif servers.caches:
            upstreams = tuple(sorted(shielded.upstreams))
            yield from (Guard("private", path, behind, site, upstreams) for site in shielded.sites)
        elif self._layouts:
            self._notify(f"{self._pair.proxy} has no cache, so it stores nothing of {path}")

    def _unnamed_guards(self) -> Iterator[Guard]:
        """What no configuration means to allow, whichever paths it protects."""
        for layout in self._layouts:
            for folder in layout.folders:
                own = [site for site in self._sites if site == folder.site]
                for site in own or self._sites:
                    yield Guard("folder", "", decoys.parent_of(folder), site)
        if self._servers.caches and self._pair.method == "GET":
            for site in filter(self._reached.get, self._sites):
                yield from (Guard("entry", way, site=site) for way in PARTNERS)

    def _tell_of_other_rules(self) -> None:
        named = [one.public for one in self._pair.denied]
        others = [
            rule.samples[0]
            for rule in self._layout.rules
            if rule.shields_handlers and is_plain(rule.samples[0])
            if not any(is_under(rule.samples[0], path) for path in named)
        ]
        if others and (named or self._pair.private):
            paths = listed([*dict.fromkeys(others)])
            self._notify(f"{self._pair.proxy} also refuses {paths}; add --deny to test those")
