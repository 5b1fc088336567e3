"""A URL cut into *slots*: the parts that its author seems to have meant.

Nothing is refused or repaired, so `str(dissect(url)) == url`. Unlike a parser, it finds the host of
`http:/a.example/`, and keeps the one slash as an oddity of its own.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from urlrift.compare.literal import split_authority

WEB_SCHEMES = ("http", "https", "ws", "wss", "ftp")
WITHOUT_TABS = dict.fromkeys(map(ord, "\t\n\r"))
_PADDING = "".join(map(chr, range(0x21)))

_SCHEME = re.compile(r"(?![\\]{2})([^:/?#]*):")  # valid or not
_ANY_SLASHES = re.compile(r"[/\\\t\n\r]*")
_TWO_SLASHES = re.compile(r"[\t\n\r]*/[\t\n\r]*/")
_TWO_OF_EITHER = re.compile(r"[\t\n\r]*[/\\][\t\n\r]*[/\\]")
_TWO_OR_MORE_SLASHES = re.compile(r"(?:[/\\][\t\n\r]*){2,}")
_AUTHORITY = re.compile(r"[^/?#]*")


class Shape(NamedTuple):
    """The defaults spell the plain URL. `str()` gives back exactly the text that was dissected."""

    lead: str = ""
    scheme: str | None = "http"
    slashes: str = "//"
    userinfo: str | None = None
    host: str | None = "a.example"
    port: str | None = None
    path: str = "/"
    query: str | None = None
    fragment: str | None = None
    trail: str = ""

    def __str__(self) -> str:
        lead, scheme, slashes, userinfo, host, port, path, query, fragment, trail = self
        return (
            f"{lead}{'' if scheme is None else scheme + ':'}{slashes}"
            f"{'' if userinfo is None else userinfo + '@'}{host or ''}"
            f"{'' if port is None else ':' + port}{path}{'' if query is None else '?' + query}"
            f"{'' if fragment is None else '#' + fragment}{trail}"
        )

    def put(self, slot: str, text: str | None) -> "Shape":
        at = _POSITIONS[slot]
        return tuple.__new__(Shape, (*self[:at], text, *self[at + 1 :]))

    def in_plain_frame(self) -> "Shape":
        """The same slots in an absolute HTTP URL."""
        path = self.path if self.path.startswith("/") or self.host else "/" + self.path
        return self._replace(scheme="http", slashes="//", host=self.host or PLAIN.host, path=path)


_POSITIONS = {slot: at for at, slot in enumerate(Shape._fields)}
PLAIN = Shape()
PLAIN_BASE = Shape(path="/x/y", query="k=v")
PLAIN_REFERENCE = Shape(scheme=None, slashes="", host=None, path="z")


@lru_cache(maxsize=256)
def dissect(url: str) -> Shape:
    rest = url.strip(_PADDING)
    lead = trail = ""
    if len(rest) != len(url):
        lead = url[: len(url) - len(url.lstrip(_PADDING))]
        trail = url[len(lead) + len(rest) :]
    scheme = None
    opening = _TWO_OR_MORE_SLASHES
    if match := _SCHEME.match(rest):
        scheme, rest = match[1], rest[match.end() :]
        web = scheme in WEB_SCHEMES or scheme.translate(WITHOUT_TABS).lower() in WEB_SCHEMES
        opening = (
            _ANY_SLASHES if web else _TWO_OF_EITHER if scheme.lower() == "file" else _TWO_SLASHES
        )
    slashes, userinfo, host, port = "", None, None, None
    if match := opening.match(rest):
        authority = _AUTHORITY.match(rest, match.end())
        assert authority
        slashes, rest = match[0], rest[authority.end() :]
        userinfo, host, port = split_authority(authority[0])
    rest, hash_sign, fragment = rest.partition("#")
    path, question_mark, query = rest.partition("?")
    ending = (query if question_mark else None, fragment if hash_sign else None, trail)
    return tuple.__new__(Shape, (lead, scheme, slashes, userinfo, host, port, path, *ending))
