"""Two requests in a row, which show what a cache gives to the wrong one."""

import posixpath
import re
from collections.abc import Callable
from urllib.parse import quote, unquote

from urlrift.chain.stack.records import Guard
from urlrift.chain.stack.servers import Exchange, Servers


def normal_path(target: str) -> str:
    """Decoded, without dot segments, doubled slashes and `;` parameters."""
    path = re.sub(r";[^/]*", "", unquote(re.split(r"[?#]", target)[0], errors="surrogateescape"))
    stem = posixpath.normpath(re.sub("/+", "/", f"/{path}")).rstrip("/")
    return stem + "/" * (not stem or path.endswith(("/", "/.", "/..")))


def _respelled(target: str) -> str:
    query = "".join(target.partition("?")[1:])
    return quote(normal_path(target), errors="surrogateescape") + query


def _in_a_plain_path(pattern: str, edit: Callable[[re.Match[str]], str]) -> Callable[[str], str]:
    """An edit in the query or before `..` would show another fault of the key, under this name."""

    def partner(target: str) -> str:
        path, mark, query = target.partition("?")
        return re.sub(pattern, edit, path) + mark + query if _respelled(path) == path else target

    return partner


# Each gives the target whose cache entry a key may confuse with this one's.
PARTNERS: dict[str, Callable[[str], str]] = {
    "query": lambda target: target.partition("?")[0],
    "case": _in_a_plain_path(r"%..|[A-Z]", lambda c: c[0] if c[0][1:] else c[0].lower()),
    "spelling": _respelled,
    "folder": _in_a_plain_path(r"/[\w-]+(?=/[\w.-]*$)", lambda _: ""),
}


def _is_replayed(first: Exchange, second: Exchange) -> bool:
    return bool(first.forwarded) and not second.forwarded and first.reply == second.reply


def leaks(servers: Servers, guard: Guard, target: str) -> bool:
    """For a target that reaches a private handler: whether a stranger then gets that answer."""
    trial = servers.new_trial()
    first = servers.ask(target, guard.site, trial=trial)
    second = servers.ask(target, guard.site, is_signed_in=False, trial=trial)
    if not (_is_replayed(first, second) and first.forwarded and first.target):
        return False
    # A cache may strip the cookie, and a page under a private path may be for everyone.
    names = (f"\n{name}:".lower().encode() for name, _ in servers.credentials)
    anyones = servers.ask(first.target, guard.site, servers.app, is_signed_in=False)
    return any(name in first.forwarded.whole.lower() for name in names) and (
        anyones.reply != first.reply
    )


def collides(servers: Servers, guard: Guard, target: str) -> bool:
    """Whether its answer is then given for its partner, which the app answers otherwise."""
    partner, trial = PARTNERS[guard.path](target), servers.new_trial()
    if partner == target or not target.startswith("/"):
        return False

    def ask(one: str, trial: str = "") -> Exchange:
        return servers.ask(one, guard.site, is_signed_in=False, trial=trial)

    first = ask(target, trial)
    if not _is_replayed(first, ask(partner, trial)):
        return False
    own = ask(partner)
    # An answer that changes by itself would differ from any other.
    return bool(own.forwarded) and first.reply != own.reply == ask(partner).reply
