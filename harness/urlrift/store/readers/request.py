"""A logged request to its URL, for every log format.

The target is appended to the host as a server does, never resolved, so `//x` stays a path.
An entry's own scheme and host win over `--base`.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from urlrift.model import Case
from urlrift.store.readers.columns import names_a_url
from urlrift.store.readers.lines import UNDECODED
from urlrift.store.readers.rows import NeedsOption, Row, Skip

_REQUEST_LINE = re.compile(r"([A-Z_-]+) (.+?)(?: HTTP/[\d.]+)?", re.DOTALL)
_PLAINLY_A_REQUEST = re.compile(r"[A-Z]++ (?:/|\w++://)")
_HOST_FIRST = re.compile(r"(?:[\w-]++\.)++[\w-]++(?::\d++)?(?=/)")
_ORIGIN = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*)://([^/?#]+)")
_SCHEMES = ("http", "https", "ws", "wss")
_SCHEME_OF_PORT = {"80": "http", "443": "https"}
_ASK_FOR_BASE = "name the site, as in --base https://site.example"

# The names that servers give each part, the best first, without case or punctuation.
_WHOLE_TARGETS = "requesturi requestpath clientrequesturi csuri curi"
_LINES = "request requestline httprequest"
_STEMS = "csuristem csuripath clientrequestpath"
_COMMON_TARGETS = "xenvoyoriginpath uri url path requrl requesturl"  # as common in data as in logs
_QUERIES = "csuriquery args querystring query requestquery"
_HOSTS = (
    "xhostheader requestaddr requesthost clientrequesthost cshost httphost host authority vhost "
    "reqheadershost servername"
)
_SCHEME_NAMES = "requestscheme clientrequestscheme csurischeme csprotocol scheme"
_METHODS = "requestmethod clientrequestmethod csmethod method httpmethod reqmethod"
_PORTS = "sport serverport"


class Request(NamedTuple):
    target: str
    method: str = ""
    host: str | None = None  # None where the log has no such field
    scheme: str = ""
    port: str = ""
    default_scheme: str = ""  # what the log means by naming none

    @classmethod
    def from_line(cls, line: str) -> "Request":
        parts = _REQUEST_LINE.fullmatch(line)
        return cls(parts[2], parts[1]) if parts and parts[1] != "-" else cls("")

    def row(self, source: str, base: str | None) -> Row | Skip:
        url = self.target
        if url in ("", "*", "-"):
            return Skip(source, "the request has no URL")
        if self.method == "CONNECT" and "/" not in url:
            url = f"//{url}"
        elif url.startswith("/"):
            origin = _ORIGIN.match(base or "")
            scheme = (
                self.scheme.lower() if self.scheme.lower() in _SCHEMES else origin and origin[1]
            )
            scheme = scheme or _SCHEME_OF_PORT.get(self.port) or self.default_scheme
            host = self.host or (origin and origin[2])
            if not host and self.host is not None:
                return Skip(source, f"the request names no host; {_ASK_FOR_BASE}")
            if not host or not scheme:
                lack = "names no scheme" if host else "holds only paths"
                raise NeedsOption(f"the log {lack}; {_ASK_FOR_BASE}")
            url = f"{scheme}://{host}{url}"
        if not url.isascii():  # a client may send any byte, and a URL spells a stray one so
            url = UNDECODED.sub(lambda byte: f"%{ord(byte[0]) & 0xFF:02X}", url)
        return Row(Case(url), source)


def is_request_line(text: str) -> bool:
    return bool(_PLAINLY_A_REQUEST.match(text))


def _among(names: Collection[str], keys: str) -> list[str]:
    spelling = {re.sub(r"[\W_]", "", name).lower(): name for name in names}
    return [spelling[key] for key in keys.split() if key in spelling]


class Fields(NamedTuple):
    """Which of a log's named fields hold each part of the request."""

    target: str
    is_line: bool  # the target is within `GET /x HTTP/1.1`
    query: str | None
    hosts: tuple[str, ...]
    scheme: str | None
    method: str | None
    port: str | None

    @classmethod
    def around(cls, target: str, is_line: bool, names: Collection[str]) -> "Fields":
        def first(keys: str) -> str | None:
            return next(iter(_among(names, keys)), None)

        query, hosts = None if is_line else first(_QUERIES), tuple(_among(names, _HOSTS))
        return cls(target, is_line, query, hosts, *map(first, (_SCHEME_NAMES, _METHODS, _PORTS)))

    @classmethod
    def find(cls, samples: Mapping[str, Sequence[str]]) -> "Fields | None":
        """From the first values of each field. None where they are not those of a log."""

        def holding(keys: str, test: Callable[[str], object]) -> list[str]:
            return [name for name in _among(samples, keys) if any(map(test, samples[name]))]

        lines, stems = holding(_LINES, is_request_line), _among(samples, _STEMS)
        has_urls = any(
            names_a_url(name) and values and all(map(_ORIGIN.match, values))
            for name, values in samples.items()
        )
        if _among(samples, f"{_HOSTS} {_METHODS}") and not has_urls:
            stems += holding(_COMMON_TARGETS, lambda value: value.startswith("/"))
        targets = _among(samples, _WHOLE_TARGETS) + lines + stems
        return cls.around(targets[0], targets[0] in lines, samples) if targets else None

    def __str__(self) -> str:
        return " + ".join(filter(None, [self.scheme, *self.hosts[:1], self.target, self.query]))

    def request(self, entry: Mapping[str, object]) -> Request:
        def part(name: str | None) -> str:
            value = entry.get(name or "")
            return str(value) if isinstance(value, str | int) and value != "-" else ""

        target, method, query = part(self.target), part(self.method), part(self.query)
        hosts = [*map(part, self.hosts)]
        if self.is_line:
            target, method = Request.from_line(target)[:2]
        elif target and query and "?" not in target:
            target += "?" + query.removeprefix("?")
        if self.target == "cs-uri" and (site := _HOST_FIRST.match(target)):  # as some CDNs log it
            hosts, target = [site[0]], target[site.end() :]
        # `_` is the name of nginx's default server.
        host = next((host for host in hosts if host not in ("", "_")), "") if hosts else None
        return Request(target, method, host, part(self.scheme), part(self.port))
