"""Hides what may be secret in a URL from a user's file.

The parse is in dispute, so anything that some parser could take for userinfo, a query value, a
fragment or a long path segment is masked. Punctuation stays, as it is what parsers differ on.
"""

import re
from collections.abc import Iterator

from urlrift.model import Case

_LONG_SEGMENT = 20
_FEWEST_IN_SECRET = 4  # different letters and digits
# Delimiters, and the words that triage builds its own cases from.
_BETWEEN_PIECES = re.compile(r"[ /\\?#@:&=]|\.?example|localhost|https?|file")
_OPENING = re.compile(r"[\x00- ]*(?:(?:https?|wss?|ftp|file):[/\\]+|//)", re.IGNORECASE)
_HOST = re.compile(r"(?:\[[0-9A-Fa-f:.]*\]|[^/?#\\:]*)(?::[0-9]{0,5}(?![^/?#]))?")
_AUTHORITY_END = re.compile(r"[/\\?#]")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_AT_SIGNS = "@\uff20\ufe6b"


def _secret_spans(url: str) -> Iterator[tuple[int, int]]:
    opening = _OPENING.match(url)
    start = opening.end() if opening else 0
    at = max(map(url.rfind, _AT_SIGNS))
    if at >= start:
        yield start, at
    fragment = url.find("#") % (len(url) + 1)
    yield fragment, len(url)
    query = url.find("?", 0, fragment) % (fragment + 1)
    for pair in re.compile("[^&]+").finditer(url, query + 1, fragment):
        key, _, value = pair[0].partition("=")
        # With no value, or a long key, the "key" is likely a token, perhaps with its padding.
        named = value.strip("=") and len(key) < _LONG_SEGMENT
        yield pair.start() + (len(key) if named else 0), pair.end()
    if opening and opening[0].rpartition(":")[2].lstrip() == "//":
        in_authority = start <= at and not _AUTHORITY_END.search(url, start, at)
        host = _HOST.match(url, at + 1 if in_authority else start)
        assert host
        start = host.end()
        if url.startswith(":", start):  # no port, so perhaps a password that lost its `@`
            yield start, url.find("/", start) % (len(url) + 1)
    elif opening:  # under RFC 3986 the backslashes are part of the first segment
        start = len(opening[0].rstrip("/\\"))
    for segment in re.compile(f"[^/]{{{_LONG_SEGMENT},}}").finditer(url, start, query):
        yield segment.span()


def mask_text(text: str) -> str:
    return _LETTER_OR_DIGIT.sub(lambda match: "0" if match[0].isdigit() else "x", text)


def mask_url(url: str) -> str:
    pieces, done = [], 0
    for start, end in sorted(_secret_spans(url)):
        if end > done:
            start = max(start, done)
            pieces += [url[done:start], mask_text(url[start:end])]
            done = end
    return "".join([*pieces, url[done:]])


def mask(case: Case) -> Case:
    build = case.build and case.build._replace(value=mask_text(case.build.value))
    return Case(mask_url(case.input), case.base and mask_url(case.base), build)


def _texts(case: Case) -> list[str]:
    return [case.input, case.base or "", case.build.value if case.build else ""]


def leaks(reduced: Case, private: Case) -> bool:
    """Whether a reduced case still spells out a secret, as when a parser reacts to one."""
    pieces = _BETWEEN_PIECES.split(" ".join(_texts(reduced)).lower())
    pieces = [p for p in pieces if len(set(_LETTER_OR_DIGIT.findall(p))) >= _FEWEST_IN_SECRET]
    if not pieces:
        return False
    raw, masked = (" ".join(_texts(case)).lower() for case in (private, mask(private)))
    return any(piece in raw and piece not in masked for piece in pieces)
