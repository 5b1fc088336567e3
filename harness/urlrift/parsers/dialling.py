"""From what a client's hook saw to where the client would go. Repro scripts carry a copy.

A hook sits before the resolver. It reports the text that the resolver would get as `host`, and the
request line as `path`. The resolver then reads `0x7f.1` as 127.0.0.1, and never asks DNS for
`a@b.example`. Only libc's numeric conversion is called here, which looks nothing up.
"""

import ipaddress
import re
import socket
from collections.abc import Callable, Sequence
from functools import lru_cache

from urlrift.compare.clients import NO_HEADER_HOLDS
from urlrift.model import Case, Reading

_DNS_NAME = re.compile(r"(?!-)(?=.{1,253}\.?\Z)[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*\.?")
_ENDS_IN_A_NUMBER = re.compile(r"(?:^|\.)(?:[0-9]+|0x[0-9a-f]*)\.?\Z")  # no top-level domain does
_DNS_ESCAPE = re.compile(r"\\([01]\d\d|\D)", re.ASCII)  # RFC 1035, 5.1, which glibc applies
_ZONE = re.compile(r"[0-9]{1,9}|[A-Za-z][\w.-]{0,14}", re.ASCII)
_REQUEST_LINE = re.compile(r"GET (.*) HTTP/1\.[01]", re.DOTALL)
_UNSENT = frozenset(["path", "query"])


def _ipv6(host: str) -> str | None:
    """The answer must not depend on this machine's interfaces, so any is taken to exist."""
    bare, percent, zone = host.partition("%")
    try:
        address = ipaddress.IPv6Address(bare)
    except ValueError:
        return None
    is_scoped = address in ipaddress.IPv6Network("fe80::/10")
    if percent and not (_ZONE.fullmatch(zone) and (is_scoped or zone.isdigit())):
        return None
    if address.ipv4_mapped:  # releases of Python spell this differently
        return f"[::ffff:{address.ipv4_mapped}]"
    return f"[{address}%25{zone}]" if percent and is_scoped else f"[{address}]"


def _unescaped(escape: re.Match[str]) -> str:
    character = chr(int(escape[1])) if escape[1].isdigit() else escape[1]
    return escape[0] if character == "." else character  # an escaped dot ends no label


@lru_cache(maxsize=4096)
def resolved(host: str) -> str | None:
    """The address that `host` spells, or the name that DNS would be asked for, if either."""
    if not (host and host.isascii() and host.isprintable()):
        return None
    if ":" in host:
        return _ipv6(host[1:-1] if host[0] + host[-1] == "[]" else host)
    try:
        numeric = socket.AI_NUMERICHOST
        return str(socket.getaddrinfo(host.encode(), None, socket.AF_INET, flags=numeric)[0][4][0])
    except OSError:
        name = _DNS_ESCAPE.sub(_unescaped, host).lower()
        return name if _DNS_NAME.fullmatch(name) and not _ENDS_IN_A_NUMBER.search(name) else None


def _arrival(seen: Reading) -> Reading:
    if seen.outcome != "ok":
        return seen
    handed = seen.host or ""
    host = resolved(handed)
    if host is None:
        return Reading("reject", error=f"Unresolvable: no resolver looks up {handed[:200]}")
    where = Reading("ok", seen.scheme, None, host, seen.port)
    if not (request := _REQUEST_LINE.fullmatch(seen.path or "")):
        return where._replace(lacks=_UNSENT)
    path, question_mark, query = request[1].partition("?")
    return where._replace(path=path, query=query if question_mark else None)


def as_client(
    read: Callable[[Sequence[Case]], list[Reading]],
) -> Callable[[Sequence[Case]], list[Reading]]:
    @lru_cache(maxsize=256)
    def fetches(base: str) -> bool:
        return _arrival(read([Case(base)])[0]).path is not None

    def settled(case: Case) -> Reading | None:
        if case.build:
            return Reading("abstain", error="a client has no setters")
        if case.base is not None and not fetches(case.base):
            return Reading("abstain", error="it does not fetch the base")
        if case.base is not None and NO_HEADER_HOLDS.search(case.input):
            return Reading("reject", error="Refusal: no Location header can hold this")
        return None

    def read_all(cases: Sequence[Case]) -> list[Reading]:
        known = list(map(settled, cases))
        seen = iter(read([case for case, one in zip(cases, known, strict=True) if not one]))
        return [one or _arrival(next(seen)) for one in known]

    return read_all
