"""Whether a component means what it should, and if not, the symptom.

Spellings that RFC 3986 section 6 calls equivalent mean the same, and so does a character that needs
an escape and its escape. An accessor may also decode once, which a written URL may not.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote, unquote_plus, unquote_to_bytes

from urlrift.compare import spelling
from urlrift.reference import rfc3986, whatwg

_NEEDS_RESPELLING = re.compile(r"%[0-9A-Fa-f]{2}|[^A-Za-z0-9._~!$&'()*+,;=:@/?-]")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_HIGH_BYTES = re.compile(r"(%[89A-F][0-9A-F])+")
_GARBLED = r"(?:%(?:25)?[89A-F][0-9A-F]|%25u[0-9A-F]{4}|%3F|\?)++"
_BLANK = re.compile(r"[\x00-\x20]")
# A library may know more default ports than the URL Standard does.
_OTHER_DEFAULT_PORTS = {"ssh": "22", "sftp": "22", "git+ssh": "22", "git": "9418", "gopher": "70"}


class Setting(NamedTuple):
    """What decides which spellings of a component are equal."""

    scheme: str
    has_host: bool
    is_accessor: bool = False  # it may be decoded, and cannot tell empty from absent
    is_resolved: bool = False  # dot segments must be gone


def _respelled(match: re.Match[str]) -> str:
    unit = match[0]
    if len(unit) == 1:
        return "%" + unit.encode(errors="surrogatepass").hex("%").upper()
    character = chr(int(unit[1:], 16))
    return character if _UNRESERVED.match(character) else unit.upper()


@lru_cache(maxsize=4096)
def normal(text: str) -> str:
    return _NEEDS_RESPELLING.sub(_respelled, text)


def decoded(text: str) -> bytes:
    return unquote_to_bytes(normal(text))


def _decodings(component: str, text: str) -> set[str]:
    """What an accessor that decodes once may give. Only in a query is a plus a space."""
    ways = (unquote(text, errors=errors) for errors in ("replace", "surrogateescape"))
    return {*ways, unquote_plus(text)} if component == "query" else {*ways}


@lru_cache(maxsize=1024)
def normal_host(host: str) -> str:
    with suppress(whatwg.Failure):
        if not (host.isascii() and "%" not in host and "[" not in host):
            return whatwg.parse_host(host)
    return spelling.normal_host(unquote(host))


def without_dots(path: str) -> str:
    """A relative path keeps the parent segments that it starts with: it has no root to stop at."""
    if path.startswith("/") or not path:
        return rfc3986.remove_dot_segments(path)
    depth = path.count("/") + 1
    climbed = rfc3986.remove_dot_segments("/\0" * depth + "/" + path)
    return "../" * (depth - climbed.count("/\0")) + climbed.replace("/\0", "")[1:] or "./"


def _pairs(query: str) -> list[tuple[bytes, ...]]:
    pairs = (one.replace("+", " ").split("=", 1) for one in query.split("&"))
    return [tuple(map(decoded, pair)) for pair in pairs]


def _values(component: str, text: str) -> object:
    """The data that a component carries, whichever delimiters it escapes."""
    if component == "query":
        return _pairs(text)
    if component == "userinfo":
        return [*map(decoded, text.partition(":")[::2])]
    return [*map(decoded, text.split("/"))] if component == "path" else decoded(text)


def _is_within(part: str, whole: str) -> bool:
    rest = iter(whole)
    return all(character in rest for character in part)


def _common_symptom(got: str, right: str) -> str:
    if not got or not right:
        return "invented" if got else "lost"
    if got.lower() == right.lower():
        return "case-changed"
    if right.startswith(got):
        return "cut-short"
    if got.startswith(right):
        return "runs-on"
    return "loses-text" if _is_within(got, right) else "wrong"


def fully_decoded(text: str) -> str:
    while (plainer := unquote(text, "latin-1")) != text:
        text = plainer
    return text


def _query_symptom(got: str, right: str) -> str | None:
    def alike(edit: Callable[[list[tuple[bytes, ...]]], object]) -> bool:
        return edit(_pairs(got)) == edit(_pairs(right))

    if alike(lambda pairs: [(*pair, b"")[:2] for pair in pairs]):
        return "equals-sign"
    if alike(lambda pairs: [pair for pair in pairs if any(pair)]):
        return "empty-pair-lost"
    if alike(sorted):
        return "reordered"
    if alike(lambda pairs: [[text.replace(b"+", b" ") for text in pair] for pair in pairs]):
        return "plus-and-space"
    return None


def _text_symptom(component: str, got: str, right: str) -> str:
    """Both are in normal spelling, and carry different data."""
    if component == "query" and (symptom := _query_symptom(got, right)):
        return symptom
    if got != right and got.replace("%20", "+") == right.replace("%20", "+"):
        return "plus-and-space"
    if unquote(got) != unquote(right) and unquote(got).lower() == unquote(right).lower():
        return "case-changed"
    if got and fully_decoded(got) == fully_decoded(right):
        if got.count("25") > right.count("25"):
            return "escaped-twice"
        return "separator-escaped" if got.count("%") > right.count("%") else "decoded"
    if got and _HIGH_BYTES.search(right):
        outline = re.escape(_HIGH_BYTES.sub("\0", right)).replace("\0", _GARBLED)
        if re.fullmatch(outline, got):
            return "misencoded"
    if component == "path":
        if without_dots(got) == right:
            return "dots-kept"
        if got.rstrip("/") == right.rstrip("/") and "//" not in (got[-2:], right[-2:]):
            return "trailing-slash"
        if re.sub("/+", "/", got) == re.sub("/+", "/", right):
            return "slashes-merged" if len(got) < len(right) else "slash-added"
    return _common_symptom(got, right)


def _is_a_form_of_the_path(got: str, right: str, setting: Setting) -> bool:
    """RFC 3986 also removes dot segments from a path with no root, which may leave nothing."""
    forms = [] if setting.is_resolved else [without_dots(normal(right))]
    if setting.scheme and not right.startswith("/"):
        forms.append(rfc3986.remove_dot_segments(normal(right)))
    if setting.is_accessor:
        return any(got in _decodings("path", one or "/") or normal(got) == one for one in forms)
    return normal(got) in forms and not _BLANK.search(got)


def _text(component: str, got: str, right: str, setting: Setting) -> str | None:
    if setting.is_accessor and got in _decodings(component, right):
        return None
    spelled, proper = normal(got), normal(right)
    if component == "path":
        if _is_a_form_of_the_path(got, right, setting):
            return None
        if not setting.is_resolved:
            spelled, proper = without_dots(spelled), without_dots(proper)
        if setting.has_host or setting.is_accessor:
            spelled, proper = spelled or "/", proper or "/"
    if component == "query":  # the form encoding writes a space either way
        spelled, proper = spelled.replace("%20", "+"), proper.replace("%20", "+")
    if spelled != proper and _values(component, spelled) != _values(component, proper):
        if setting.is_accessor and unquote(normal(right)) == got.replace("%2F", "/"):
            return None
        if component == "query":
            spelled, proper = normal(got), normal(right)
        return _text_symptom(component, spelled, proper) if got else "lost"
    if setting.is_accessor:
        return None
    if component == "userinfo" and "@" in got and "@" not in right:
        return "decoded"
    if _BLANK.search(got) and not _BLANK.search(right):
        return "left-bare"
    if spelled == proper or component == "userinfo":
        return None
    is_escaped = spelled.count("%") > proper.count("%")
    return "delimiter-escaped" if is_escaped else "delimiter-unescaped"


def _normal_port(port: str | None, scheme: str) -> str:
    number = spelling.normal_port(port or "", scheme)
    return "" if number == _OTHER_DEFAULT_PORTS.get(scheme) else number


def symptom_of(component: str, got: str | None, right: str | None, setting: Setting) -> str | None:
    """None if `got` means what `right` does."""
    if got == right:
        return None
    if component == "port":
        got, right = _normal_port(got, setting.scheme), _normal_port(right, setting.scheme)
        return None if got == right else "wrong" if got and right else _common_symptom(got, right)
    if not got and not right:
        is_visible = component in ("host", "query", "fragment") and not setting.is_accessor
        return ("empty-lost" if got is None else "empty-added") if is_visible else None
    got, right = got or "", right or ""
    if component == "scheme":
        return None if got.lower() == right.lower() else _common_symptom(got, right)
    if component == "host":
        got, right = normal_host(got), normal_host(right)
        if got == right or (setting.is_accessor and normal_host(f"[{got}]") == right):
            return None
        return _common_symptom(got, right)
    return _text(component, got, right, setting)
