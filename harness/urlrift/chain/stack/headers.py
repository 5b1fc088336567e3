"""The headers of `--header`. A value that may be a secret lives in the environment alone.

A plan holds `Accept: text/html` whole, but only the name of `Cookie: id=7`. Its value goes into
URLRIFT_HEADER_COOKIE, where workers, `replay`, scripts and curl lines look for it.
"""

import os
import re
from collections.abc import Iterable

from urlrift.errors import UsageError

Headers = tuple[tuple[str, str], ...]

_HARMLESS = re.compile(
    r"(?i)host|accept(-\w+)?|content-type|user-agent|origin|x-requested-with|x-real-ip"
    r"|x-forwarded-(for|host|port|proto)"
)
_FRAMING = ("content-length", "transfer-encoding", "connection", "expect", "upgrade")
_SHORTEST_SECRET = 6
_NAMES_A_SECRET = re.compile(
    r"(?i)(?<![/\w-])[\w-]*(authorization|cookie|token|secret|passw|api.?key|secure_link"
    r"|(?<![a-z])x[_-][\w-]*(key|auth|session|signature))[\w-]*"
)
_LITERAL = re.compile(r"(?<![\w$/.{+=-])(?![\w.-]*\()\w[\w+/=.-]{7,}")


def variable_for(name: str) -> str:
    return "URLRIFT_HEADER_" + name.upper().replace("-", "_")


def _split(header: str) -> tuple[str, str | None]:
    name, colon, value = header.partition(":")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", name) or re.search(r"[\0-\x08\n-\x1f]", value):
        raise UsageError("--header takes one line, such as 'Cookie: id=7'")
    if name.lower() in _FRAMING:
        raise UsageError(f"--header cannot set {name}, since urlrift frames each request itself")
    return name, value.strip() if colon else None


def stored(given: Iterable[str]) -> tuple[str, ...]:
    """Moves each secret value into the environment."""
    kept: dict[str, str] = {}
    for name, value in map(_split, given):
        if name.lower() in kept:
            raise UsageError(f"--header gives {name} twice; join the values in one")
        is_harmless = value is not None and _HARMLESS.fullmatch(name)
        if value is not None and not is_harmless:
            os.environ[variable_for(name)] = value
        kept[name.lower()] = f"{name}: {value}" if is_harmless else name
    return tuple(kept.values())


def plain(headers: Iterable[str]) -> Headers:
    return tuple((name, value) for name, value in map(_split, headers) if value is not None)


def secret_names(headers: Iterable[str]) -> list[str]:
    return [name for name, value in map(_split, headers) if value is None]


def credentials(headers: Iterable[str]) -> Headers:
    found = []
    for name in secret_names(headers):
        if (value := os.environ.get(variable_for(name))) is None:
            raise UsageError(
                f"the value of the header {name} is never stored; put it in {variable_for(name)}"
            )
        found.append((name, _split(f"{name}:{value}")[1] or ""))
    return tuple(found)


def secrets_in(headers: Headers) -> set[str]:
    """Each value, and each cookie or token within it."""
    pieces = (p for _, value in headers for p in (value, *re.split(r"[;,\s]+|=(?!=|$)", value)))
    names = {name for _, value in headers for name in re.findall(r"([^;\s=]+)=[^=]", value)}
    return {one for one in pieces if len(one) >= _SHORTEST_SECRET and one not in names}


def without_credentials(configuration: str) -> str:
    """Withholds each long literal that follows a word such as `Authorization` or `api_key`."""
    lines, is_inside = [], False
    for line in configuration.split("\n"):
        found = _NAMES_A_SECRET.search(line)
        start = 0 if is_inside else found.end() if found else len(line)
        lines.append(line[:start] + _LITERAL.sub("withheld", line[start:]))
        # The values of a map, or of a list in JSON, stand on the lines below.
        opens = bool(found and re.match(r"\s*map\s|.*\[$", line))
        is_inside = opens or (is_inside and not re.match(r"\s*[\]}]", line))
    return "\n".join(lines)
