"""Tells which protected handlers ran. A built-in app says so; a user's own has to be learnt."""

import re
from typing import Any
from urllib.parse import unquote

from urlrift.chain.configs.layout import Site
from urlrift.chain.stack.apps.routes import path_for
from urlrift.chain.stack.records import APPS
from urlrift.chain.stack.servers import NOWHERE, Exchange, Servers
from urlrift.errors import UsageError

_MOST_BELOW = 60

_Signature = tuple[Any, ...]


def is_under(path: str, prefix: str) -> bool:
    return path == prefix or path.startswith(prefix.rstrip("/") + "/")


def _succeeded(exchange: Exchange) -> bool:
    return 200 <= (exchange.reply.status or 0) < 300


def _is_routed_under(exchange: Exchange, path: str) -> bool:
    """`/account<tail>` lies below /account as much as `/account/<tail>` does."""
    pattern = re.sub(r"(?<=\w)(?<!\?P)[<{(]", r"/\g<0>", exchange.notes.get("pattern", ""))
    return bool(pattern) and is_under(path_for(pattern), path)


def _signature(exchange: Exchange) -> _Signature:
    return exchange.reply.status, exchange.notes.get("route") or exchange.reply.body


class Handlers:
    def __init__(self, servers: Servers) -> None:
        self._servers, self._is_built_in = servers, servers.pair.app in APPS
        self._known: dict[_Signature, dict[str, str]] = {}  # protected path → a word of its own
        self._prefixes: set[str] = set()

    def learn(self, path: str, site: Site, is_exact: bool, is_private: bool = False) -> list[str]:
        """The paths at or below a protected one whose handlers will be recognised."""
        if self._is_built_in:
            return [path]

        def direct(target: str) -> Exchange:
            return self._servers.ask(target, site, self._servers.app)

        listed = () if is_exact else self._servers.app_notes.get("paths", ())
        below = [one for one in listed if is_under(one, path) and one != path][:_MOST_BELOW]
        others = [_signature(direct(target)) for target in (NOWHERE, "/")]
        found, doubt = [], ""
        answered = {one: first for one in (path, *below) if _succeeded(first := direct(one))}
        # A route for any page answers too, but counts only where the path has none of its own.
        own = {one: first for one, first in answered.items() if _is_routed_under(first, path)}
        for target, first in (own or answered).items():
            signature = _signature(first)
            if signature != _signature(direct(target)) or signature in others:
                doubt = doubt or ("is that of other paths too" if signature in others else "varies")
                continue
            # Two short answers are easily alike, so one from below must have its own name too.
            word = target.rstrip("/").rpartition("/")[2].lower() * (target != path)
            self._known.setdefault(signature, {}).setdefault(path, word)
            if is_private:  # whatever the route, that very page is private
                self._known.setdefault((first.reply.status, first.reply.body), {})[path] = ""
            found.append(target)
        if doubt and not found:
            app = self._servers.pair.app
            raise UsageError(
                f"cannot tell when {app} runs the handler of {path}: its answer {doubt}"
            )
        self._prefixes |= set() if is_exact else {path}
        return found

    def reached(self, exchange: Exchange) -> frozenset[str]:
        notes, reply = exchange.notes, exchange.reply
        if self._is_built_in or "path" not in notes or not _succeeded(exchange):
            return frozenset([notes["handler"]] if "handler" in notes else ())
        known = self._known.get(_signature(exchange), {})
        known = known | self._known.get((reply.status, reply.body), {})
        found = {path for path, word in known.items() if word in unquote(notes["path"]).lower()}
        found |= {path for path in self._prefixes if _is_routed_under(exchange, path)}
        return frozenset(found)
