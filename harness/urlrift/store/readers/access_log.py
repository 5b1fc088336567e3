"""nginx and Apache access logs: any layout with the quoted request after the bracketed time."""

import re
from collections.abc import Iterator

from urlrift.errors import UsageError
from urlrift.model import Case
from urlrift.store.readers.lines import NOT_UTF8, Lines, undecoded
from urlrift.store.readers.rows import Row, Skip

_ENTRY = re.compile(r' \[\d[\w/:+. -]{18,34}\] (?:[^" ]+ ){0,3}"((?:[^"\\]++|\\.)*+)"')
_REQUEST = re.compile(r"[A-Z_-]+ (.+?)(?: HTTP/[\d.]+)?")
_ESCAPE = re.compile(rb'\\(?:x[0-9A-Fa-f]{2}|[bfnrtv"\\])')
_ORIGIN = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://[^/?#]+")


def recognises(head: str) -> bool:
    lines = [line for line in head.splitlines() if line.strip()][:10]
    return sum(bool(_ENTRY.search(line)) for line in lines) >= max(len(lines) / 3, 1)


def _unescaped(target: str) -> str:
    raw = target.encode(errors="surrogateescape")
    raw = _ESCAPE.sub(lambda match: match[0].decode("unicode_escape").encode("latin-1"), raw)
    return raw.decode(errors="surrogateescape")


def read(lines: Lines, name: str, base: str | None) -> Iterator[Row | Skip]:
    origin = _ORIGIN.match(base or "")
    for number, line in lines:
        source = f"{name}:{number}"
        if isinstance(line, Skip):
            yield line
        elif not (entry := _ENTRY.search(line)):
            if line.strip():
                yield Skip(source, "not an access log entry")
        elif not (request := _REQUEST.fullmatch(entry[1])) or request[1] == "*":
            yield Skip(source, "the request has no URL")
        else:
            target = _unescaped(request[1]) if "\\" in request[1] else request[1]
            if entry[1].startswith("CONNECT "):
                target = f"//{target}"
            elif target.startswith("/"):
                if not origin:
                    raise UsageError(
                        f"{source}: a log holds only paths; "
                        "name the site, as in --base https://site.example"
                    )
                target = origin[0] + target  # joined as a server does, so `//x` stays a path
            yield Skip(source, NOT_UTF8) if undecoded(target) else Row(Case(target), source)
