"""Before the search: turns the protected paths, the folders and the caches into guards.

Each guard is first shown to have something behind it. Whatever has not becomes a gap, since a
search that finds nothing there would prove nothing.
"""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

from urlrift.chain.configs.layout import Entrance, Site, canonical
from urlrift.chain.stack import decoys, subpaths
from urlrift.chain.stack.apps.commands import Route
from urlrift.chain.stack.caches import PARTNERS
from urlrift.chain.stack.foreign import Foreign
from urlrift.chain.stack.handlers import Handlers, is_under
from urlrift.chain.stack.parts import is_plain
from urlrift.chain.stack.records import Guard, Protected
from urlrift.chain.stack.scout import Scout, path_in
from urlrift.chain.stack.servers import Servers
from urlrift.errors import UsageError
from urlrift.text import listed


@dataclass(frozen=True)
class Survey:
    site: Site = Site()  # noqa: RUF009 - immutable; where the hops' readings are compared
    guards: tuple[Guard, ...] = ()
    forwarding: tuple[Entrance, ...] = ()  # those that lead to the app
    others: tuple[Entrance, ...] = ()
    below: tuple[str, ...] = ()  # paths of handlers under the protected ones, in a user's app
    gaps: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()  # worth a look, though they change no verdict
    home: str = "/"  # a folder of `site` that leads to the app


class _Shielded(NamedTuple):
    """What lies behind a protected path."""

    protected: Protected
    sites: list[Site]  # that hold the rule
    upstreams: set[str]
    behind: list[str]  # the app's likely paths, the likeliest first
    files: tuple[str, ...] = ()
    needs_handler: bool = True  # or else its files are enough to test


def routes_for(denied: list[Protected], personal: list[Protected]) -> list[Route]:
    """The longest first, since the first route that matches wins."""
    found = {
        one.behind or one.public: Route(one.behind or one.public, one.is_exact, is_private)
        for is_private, group in ((False, denied), (True, personal))
        for one in group
    }
    return sorted((one for one in found.values() if one.path != "/"), key=lambda r: -len(r.path))


def _meets(upstreams: set[str], apps: set[str]) -> bool:
    """`--upstream` names one link of an upstream such as `app>127.0.0.1:8000`."""
    return any(not apps or apps & {one, *one.split(">")} for one in upstreams)


class Surveyor:
    def __init__(
        self, servers: Servers, handlers: Handlers, notify: Callable[[str], object]
    ) -> None:
        self._servers, self._handlers, self._notify = servers, handlers, notify
        self._pair, self._scout = servers.pair, Scout(servers)
        self._gaps = list(self._scout.gaps())
        self._below: list[str] = []
        self.untested: list[str] = []  # the gaps that are about a protected path

    def survey(self) -> Survey:
        scout = self._scout
        known = {name for layout in scout.layouts for name in layout.upstreams}
        if strange := [one for one in self._pair.upstreams if canonical(one) not in known]:
            choices = ", ".join(sorted(known))
            raise UsageError(f"--upstream {strange[0]} is not among the upstreams: {choices}")
        with closing(scout):
            refused = self._pair.denied or self._derived()
            foreign = Foreign(self._servers, scout, [*refused, *self._pair.personal])
            self._gaps += foreign.gaps()
            denied = [*filter(None, map(self._shielded, refused))]
        personal = [self._personal(one) for one in self._pair.personal]
        likeliest = (
            [one.protected._replace(behind=one.behind[0]) for one in group if one.behind]
            for group in (denied, personal)
        )
        self._servers.route(routes_for(*likeliest))
        guards = [guard for one in denied for guard in self._denial_guards(one)]
        guards += [guard for one in personal for guard in self._privacy_guards(one)]
        guards += self._unnamed_guards()
        self._tell_of_other_rules()
        cautions = (*subpaths.cautions(scout, self._servers), *foreign.cautions())
        for caution in cautions:
            self._notify(caution)
        sites = [*(one.site for one in guards), *scout.sites]
        asked = {one.site for one in guards if not one.method}
        forwarding = {one for site in asked for one in scout.forwarding[site]}
        chief = next((site for site in sites if scout.reached[site]), sites[0])
        return Survey(
            chief,
            tuple(dict.fromkeys(guards)),
            tuple(one for one in scout.entrances if one in forwarding),
            tuple(one for one in scout.entrances if one not in forwarding),
            tuple(dict.fromkeys(self._below)),
            tuple(dict.fromkeys([*self.untested, *self._gaps])),
            tuple(dict.fromkeys(cautions)),
            scout.home(chief),
        )

    def _derived(self) -> list[Protected]:
        """With no path named, those that the file itself refuses."""
        scout, proxies = self._scout, self._servers.proxies
        if self._pair.private or not (proxies and proxies[0].file):
            return []
        found = [
            Protected(path, None, rule.is_exact, rule.shields_handlers)
            for site in scout.sites
            for rule in scout.rules(site)
            for path in rule.paths
            if is_plain(path) and (rule.is_location or scout.is_forbidden(path, site))
        ]
        # Only the rules of nginx are read. Those of another proxy show in its answers.
        for site in () if scout.layout.unguarded else filter(scout.reached.get, scout.sites):
            found += [
                Protected(path, is_exact=not scout.is_forbidden(f"{path.rstrip('/')}/x", site))
                for path in (one.before for one in scout.entrances if not one.after)
                if is_plain(path) and "." not in path and scout.is_forbidden(path, site)
            ]
        paths = listed([*dict.fromkeys(one.public for one in found)]) or "no path"
        self._notify(f"with no --deny, the paths are those that {proxies[0].name} refuses: {paths}")
        return list(dict.fromkeys(found))

    def _shielded(self, protected: Protected) -> _Shielded | None:
        scout, path, proxy = self._scout, protected.public, self._pair.proxy
        sites = scout.holders(path) if scout.layouts else scout.sites
        if not sites:
            status = self._servers.ask(path, scout.sites[0]).reply.status
            hint = f"; it refuses {path}/, so deny that" * bool(scout.holders(path + "/"))
            if not self._gaps:  # or the rule may be in what was left out
                raise UsageError(f"{proxy} does not refuse {path}: status {status}{hint}")
            self.untested.append(f"The copy of {proxy} does not refuse {path}{hint}.")
            return None
        ways = [way for site in sites if (way := scout.way(protected, site))]
        files = {file for site in sites if (file := scout.file_behind(path, site))}
        if protected.is_exact or not self._pair.deny:  # then a file below it may well be public
            plain = decoys.file_at(path)
            files -= {self._servers.ask(plain, site, method="GET").file for site in sites}
        if not (ways or protected.behind or any(scout.has_rule(path, site) for site in sites)):
            self._gaps.append(
                f"{proxy} has neither a rule nor a route for {path}; check that path, or if it is "
                f"the app's own, give --deny {path}={path}."
            )
        upstreams = {way.upstream for way in ways}
        behind = [protected.behind] if protected.behind else [*(way.path for way in ways), path]
        if behind[0] == "/" and any(scout.reached[site] & upstreams for site in sites):
            behind = [path]  # other routes lead there openly, so not all of it is protected
        rules = [rule for site in sites for rule in scout.covering(path, site)]
        is_for_files = bool(rules) and not any(one.shields_handlers for one in rules)
        is_static = bool(files) and not (ways or protected.behind)
        if not protected.shields_handlers or (is_static and (is_for_files or not self._pair.deny)):
            behind = []
        needs_handler = not (files and (is_static or is_for_files))
        return _Shielded(protected, sites, upstreams, behind, tuple(sorted(files)), needs_handler)

    def _personal(self, protected: Protected) -> _Shielded:
        asked = ((site, self._servers.ask(protected.public, site)) for site in self._scout.sites)
        through = {site: exchange for site, exchange in asked if exchange.forwarded}
        paths = [*filter(is_plain, map(path_in, through.values())), protected.public]
        upstreams = {exchange.upstream or "" for exchange in through.values()}
        return _Shielded(
            protected, [*through], upstreams, [protected.behind] if protected.behind else paths
        )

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

    def _denial_guards(self, shielded: _Shielded) -> Iterator[Guard]:
        path, holders, reached = shielded.protected.public, shielded.sites, self._scout.reached
        # A listener on an address of its own is for insiders.
        doors = {site.door for site in holders}
        sites = [site for site in self._scout.sites if site.is_public or site.door in doors]
        yield from (Guard("file", path, file, site) for file in shielded.files for site in sites)
        if not shielded.behind:
            return
        behind, _ = self._learnt(shielded)
        upstreams = shielded.upstreams or {one for site in holders for one in reached[site]}
        is_alive = behind == "/" or any(reached[site] for site in sites)
        if behind and is_alive:
            apps = upstreams | set(map(canonical, self._pair.upstreams))
            for site in (one for one in sites if one in holders or _meets(reached[one], apps)):
                yield Guard("handler", path, behind, site, tuple(sorted(upstreams)))
            for site in (one for one in reached if one not in sites and _meets(reached[one], apps)):
                address = self._scout.layout.doors[site.door]
                self._notify(
                    f"the server on {address} is taken to be for insiders, and may get {path}"
                )
        elif shielded.needs_handler and not is_alive:
            self.untested.append(f"{path} went untested. {self._scout.dead_end(holders[0])}")
        elif shielded.needs_handler:
            self.untested.append(self._no_handler(shielded))

    def _privacy_guards(self, shielded: _Shielded) -> Iterator[Guard]:
        path, servers = shielded.protected.public, self._servers
        proxy, app = self._pair[:2]
        if not servers.credentials:
            raise UsageError(f"--private needs a --header that signs in to {app}")
        if not shielded.sites:
            self.untested.append(f"{proxy} forwards no request for {path}; check that path.")
            return

        def is_personal(target: str) -> bool:
            direct = target, shielded.sites[0], servers.app
            return servers.ask(*direct).reply != servers.ask(*direct, is_signed_in=False).reply

        behind, paths = self._learnt(shielded, is_private=True)
        if not behind:
            self.untested.append(self._no_handler(shielded))
        elif not any(map(is_personal, paths)):
            self.untested.append(
                f"{app} answers {behind} alike with and without the headers, so {path} went "
                "untested; give a --header that signs in."
            )
        elif servers.caches:
            upstreams = tuple(sorted(shielded.upstreams))
            yield from (Guard("private", path, behind, site, upstreams) for site in shielded.sites)
        else:
            self._notify(f"{proxy} has no cache, so it stores nothing of {path}")

    def _unnamed_guards(self) -> Iterator[Guard]:
        """What no configuration means to allow, whichever paths it protects."""
        scout = self._scout
        for folder in (one for layout in scout.layouts for one in layout.folders):
            for site in [one for one in scout.sites if one == folder.site] or scout.sites:
                yield Guard("folder", "", decoys.parent_of(folder), site)
        yield from subpaths.guards(scout)
        if self._servers.caches and self._pair.method == "GET":
            for site in filter(scout.reached.get, scout.sites):
                yield from (Guard("entry", way, site=site) for way in PARTNERS)

    def _tell_of_other_rules(self) -> None:
        named = [one.public for one in self._pair.denied]
        rules = (rule for rule in self._scout.layout.rules if rule.shields_handlers)
        paths = dict.fromkeys(path for rule in rules for path in filter(is_plain, rule.paths))
        others = [one for one in paths if not any(is_under(one, path) for path in named)]
        if others and (named or self._pair.private):
            self._notify(
                f"{self._pair.proxy} also refuses {listed(others)}; add --deny to test those"
            )
