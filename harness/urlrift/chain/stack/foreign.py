"""Tells whether a location for FastCGI, uwsgi or the like stands in the way of a verdict.

No app can take the place of such a server. Like any other upstream it is taken for another app, so
it matters only to a protected path that leads there: `/admin` does not depend on `/blog/`, but it
does on `~ \\.php$` if that location takes `/admin/x.php` from the rule.
"""

from collections.abc import Iterator, Sequence

from urlrift.chain.configs.layout import Site
from urlrift.chain.stack.records import Protected
from urlrift.chain.stack.scout import PROBE, Scout
from urlrift.chain.stack.servers import Exchange, Servers


class Foreign:
    def __init__(self, servers: Servers, scout: Scout, protected: Sequence[Protected]) -> None:
        self._servers, self._scout, self._protected = servers, scout, protected
        self._places = {
            answer.encode(): place for one in scout.layouts for answer, place in one.foreign.items()
        }
        self._in_the_way: dict[str, list[str]] = {}  # place → protected paths
        for one in protected if self._places else ():
            for place in self._behind(one):
                self._in_the_way.setdefault(place, []).append(one.public)

    def _answers(self, protected: Protected, site: Site) -> Iterator[Exchange]:
        scout, stem = self._scout, protected.public.rstrip("/")
        # Without the rule, the nearest path that gets to any server shows whose this one is.
        parents = (stem[:at] for at in reversed(range(len(stem))) if stem[at] == "/")
        below = [] if protected.is_exact else [stem]
        for target in (protected.public, *(f"{one}/{PROBE}" for one in (*below, *parents))):
            yield (exchange := scout.unguarded(target, site))
            if exchange.forwarded or exchange.file or exchange.reply.status == 501:
                break
        # A folder that no HTTP app takes may hold scripts, whether or not the rule covers them.
        ask = self._servers.ask if exchange.forwarded else scout.unguarded
        for entrance in scout.entrances if below else ():
            targets = [entrance.around(text) for text in ("", "x", "/x")]
            targets += [f"{stem}/x{entrance.after}", stem + entrance.around("x")]
            for target in (one for one in targets if one.startswith(f"{stem}/")):
                yield ask(target, site)

    def _behind(self, protected: Protected) -> list[str]:
        """The places that take the path, or one below it."""
        scout, path = self._scout, protected.public
        sites = [one for one in scout.sites if scout.has_rule(path, one)] or scout.sites
        answers = (one for site in sites for one in self._answers(protected, site))
        bodies = {one.reply.body for one in answers if one.reply.status == 501}
        # An answer to HEAD has no body to tell them apart.
        return [place for body, place in self._places.items() if bodies & {body, b""}]

    def gaps(self) -> Iterator[str]:
        """With no protected path, the verdict is about all of the file."""
        for place in self._places.values():
            if place in self._in_the_way or not self._protected:
                paths = ", ".join(dict.fromkeys(self._in_the_way.get(place, ["that part"])))
                yield (
                    f"{place}, so {paths} went untested there; review it yourself, or test a copy "
                    "with a proxy_pass in its place."
                )

    def cautions(self) -> Iterator[str]:
        for place in self._places.values():
            if self._protected and place not in self._in_the_way:
                yield f"{place}, and is taken for another app, as no protected path leads there."
