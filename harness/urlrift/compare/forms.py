"""A reading as a tuple to compare: first without its API's shape, then in normal spelling."""

import re
from functools import lru_cache
from typing import Any
from urllib.parse import unquote, unquote_plus

from urlrift.compare import spelling
from urlrift.compare.literal import as_written
from urlrift.model import URL_COMPONENTS, Case, Reading

# Positions in a form, which are also the bits of a difference. "accept" holds the outcome.
FIELDS = ("accept", *URL_COMPONENTS, "params")
ACCEPT, SCHEME, USERINFO, HOST, PORT, PATH, QUERY, FRAGMENT, PARAMS = (1 << n for n in range(9))

Form = tuple[Any, ...]
UNKNOWN = ...  # a component that the API lacks: equal to anything
BLANK = False  # absent or empty, in an API that cannot tell: equal to both
REFUSED = "\0refused\0"  # a component whose accessor refuses; no safe rule respells this

# The hops of a chain see a target alone, and its query is compared by the parameters in it.
HOP_TRAITS = frozenset(["hop", "no-scheme", "no-host", "no-query", "no-fragment"])

_ONE_ESCAPED_CHARACTER = re.compile(r"(?i)%[0-7][0-9a-f]|%[c-f][0-9a-f](%[89ab][0-9a-f])+")
_NO_COMPONENTS = (None,) * 8
_FIELD_BITS = tuple((field, 1 << field) for field in range(1, 9))
_normal_host = lru_cache(maxsize=512)(spelling.normal_host)
_normal_path = lru_cache(maxsize=64)(spelling.normal_path)
_normal_text = lru_cache(maxsize=64)(spelling.normal_text)


class ApiShape:
    """A parser's traits, unpacked for the per-input path."""

    __slots__ = ("blurs_empty", "fills_port", "lacks")

    def __init__(self, traits: frozenset[str] = frozenset()) -> None:
        self.blurs_empty = "empty-is-absent" in traits
        self.fills_port = "fills-port" in traits
        self.lacks = {n for n, field in enumerate(FIELDS) if f"no-{field}" in traits}


def written_form(reading: Reading, shape: ApiShape, case: Case) -> Form:
    (
        outcome,
        scheme,
        userinfo,
        host,
        port,
        path,
        query,
        fragment,
        params,
        _,
        _,
        _,
        refused,
        lacks,
        _,
    ) = reading
    if outcome != "ok":
        return (outcome, *_NO_COMPONENTS)
    if shape.blurs_empty:
        text = case.input if case.base is None else case.input + case.base
        query = query or (BLANK if "?" in text else None)  # type: ignore[assignment]
        fragment = fragment or (BLANK if "#" in text else None)  # type: ignore[assignment]
    if port and shape.fills_port:
        default = spelling.DEFAULT_PORTS.get(scheme or "")
        if port == default:
            may_be_written = f":{port}" in case.input or ":0" in case.input or case.base
            port = port if may_be_written and as_written(case).port else None
        elif default is None and not as_written(case).port:
            port = None
    if params:
        # Most decoders cannot tell `flag` from `flag=`.
        params = tuple([(key, value or "") for key, value in params])
    form = (
        outcome,
        scheme or "",
        userinfo or "",
        host or "",
        port or "",
        path or "",
        query,
        fragment,
        UNKNOWN if params is None else params,
    )
    if refused or lacks:
        gaps = dict.fromkeys(refused, REFUSED) | dict.fromkeys(lacks, UNKNOWN)
        form = tuple(map(gaps.get, FIELDS, form))  # type: ignore[assignment]
    if shape.lacks:
        return tuple([UNKNOWN if n in shape.lacks else value for n, value in enumerate(form)])
    return form


def normal_form(form: Form) -> Form:
    outcome, scheme, userinfo, host, port, path, query, fragment, params = form
    if outcome != "ok":
        return form
    if scheme and scheme is not UNKNOWN:
        scheme = spelling.normal_scheme(scheme)
    if userinfo and userinfo is not UNKNOWN:
        userinfo = spelling.normal_userinfo(userinfo)
    if host and host is not UNKNOWN:
        host = _normal_host(host)
    if port and port is not UNKNOWN:
        port = spelling.normal_port(port, scheme)
    if path != "/" and path is not UNKNOWN:
        path = _normal_path(path) if path else spelling.normal_path(path, scheme, host)
    if query and query is not UNKNOWN:
        query = _normal_text(query)
    if fragment and fragment is not UNKNOWN:
        fragment = _normal_text(fragment)
    return outcome, scheme, userinfo, host, port, path, query, fragment, params


def hop_form(case: Case, form: Form) -> Form:
    """Where an access rule reads the path, no normalisation of it is safe, but for one decoding.

    Only the escapes of the case itself count, so a second decoding is still a difference. So is
    one that makes a slash, a dot segment or a control character.
    """
    path, written = form[5], as_written(case).path or ""

    def decoded(escape: re.Match[str]) -> str:
        text = unquote(escape[0], errors="surrogateescape")
        is_ordinary = not re.search("[/\0-\x1f\udc80-\udcff]", text)
        return text if is_ordinary and escape[0].lower() in written.lower() else escape[0]

    if isinstance(path, str) and "%" in path and path != unquote(written):
        path = "/".join(
            one if unquote(one) in (".", "..") else _ONE_ESCAPED_CHARACTER.sub(decoded, one)
            for one in path.split("/")
        )
    return (*normal_form(form)[:5], path, *form[6:])


def decoded_form(form: Form) -> Form:
    """The values that a URL carries. Builders may escape more than they must."""
    outcome, scheme, userinfo, host, port, path, query, fragment, params = normal_form(form)
    if outcome != "ok":
        return form

    def pieces(text: Any, separator: str, decode: Any = unquote) -> Any:
        return text if text is UNKNOWN else tuple(map(decode, (text or "").split(separator)))

    if fragment is not UNKNOWN:
        fragment = unquote(fragment or "")
    if userinfo is not UNKNOWN:  # a password may hold a bare colon
        userinfo = tuple(map(unquote, (userinfo or "").split(":", 1)))
    path = pieces(path, "/")
    query = pieces(query, "&", unquote_plus)
    return outcome, scheme, userinfo, host, port, path, query, fragment, params


def _may_have_no_root(blind: Form, other: Form) -> bool:
    """An empty path means `/` only after a host, which a parser that gives none cannot show."""
    is_web = other[1] in ("http", "https")
    return blind[3] is UNKNOWN and is_web and (blind[5], other[3], other[5]) == ("/", "", "")


def difference(a: Form, b: Form) -> int:
    """One bit for each field in which two forms differ."""
    if a == b:
        return 0
    if a[0] != b[0]:
        return ACCEPT
    if a[8] is not b[8] and (a[8] is UNKNOWN or b[8] is UNKNOWN) and a[:8] == b[:8]:
        return 0  # the usual case, as many parsers decode no query
    bits = 0
    for field, bit in _FIELD_BITS:
        x, y = a[field], b[field]
        if x != y and x is not UNKNOWN and y is not UNKNOWN:  # noqa: SIM102 - mostly false
            if x or y or (x is not BLANK and y is not BLANK):
                bits |= bit
    if bits & PATH and (_may_have_no_root(a, b) or _may_have_no_root(b, a)):
        bits ^= PATH
    return bits
