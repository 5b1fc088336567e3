"""RFC 3986, strictly: what its grammar matches is split as written, and the rest is refused.

Each ABNF rule is a constant of the rule's name. Matching is linear because no repetition can
consume the delimiter that follows it, so every step of backtracking fails at once.
"""

import re
from typing import NamedTuple

# Section 2. These are the insides of character classes.
ALPHA = "A-Za-z"
DIGIT = "0-9"
HEXDIG = "0-9A-Fa-f"
UNRESERVED = rf"{ALPHA}{DIGIT}\-._~"
SUB_DELIMS = "!$&'()*+,;="

PCT_ENCODED = f"%[{HEXDIG}]{{2}}"


def _one(extra: str) -> str:
    """( unreserved / pct-encoded / sub-delims / extra )"""
    return f"(?:[{UNRESERVED}{SUB_DELIMS}{extra}]|{PCT_ENCODED})"


def _many(extra: str) -> str:
    """Any number of `_one(extra)`, unrolled so that a run without escapes is a single step."""
    run = f"[{UNRESERVED}{SUB_DELIMS}{extra}]*"
    return f"{run}(?:{PCT_ENCODED}{run})*"


# Section 3.1
SCHEME = rf"[{ALPHA}][{ALPHA}{DIGIT}+\-.]*"

# Section 3.2
USERINFO = _many(":")
DEC_OCTET = "(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
IPV4ADDRESS = rf"{DEC_OCTET}(?:\.{DEC_OCTET}){{3}}"
H16 = f"[{HEXDIG}]{{1,4}}"
LS32 = f"(?:{H16}:{H16}|{IPV4ADDRESS})"
IPV6ADDRESS = (
    # The first seven alternatives share their ls32, which halves the time to compile.
    f"(?:(?:(?:{H16}:){{6}}"
    f"|::(?:{H16}:){{5}}"
    f"|(?:{H16})?::(?:{H16}:){{4}}"
    f"|(?:(?:{H16}:){{0,1}}{H16})?::(?:{H16}:){{3}}"
    f"|(?:(?:{H16}:){{0,2}}{H16})?::(?:{H16}:){{2}}"
    f"|(?:(?:{H16}:){{0,3}}{H16})?::{H16}:"
    f"|(?:(?:{H16}:){{0,4}}{H16})?::){LS32}"
    f"|(?:(?:{H16}:){{0,5}}{H16})?::{H16}"
    f"|(?:(?:{H16}:){{0,6}}{H16})?::)"
)
IPVFUTURE = rf"[vV][{HEXDIG}]+\.[{UNRESERVED}{SUB_DELIMS}:]+"  # ABNF literals ignore case
IP_LITERAL = rf"\[(?:{IPV6ADDRESS}|{IPVFUTURE})\]"
REG_NAME = _many("")
HOST = f"(?:{IP_LITERAL}|{REG_NAME})"  # every IPv4address is also a reg-name
PORT = f"[{DIGIT}]*"
AUTHORITY = f"(?:(?P<userinfo>{USERINFO})@)?(?P<host>{HOST})(?::(?P<port>{PORT}))?"

# Section 3.3
PCHAR = _one(":@")
SEGMENT = _many(":@")
SEGMENT_NZ = PCHAR + SEGMENT
SEGMENT_NZ_NC = _one("@") + _many("@")
PATH_ABEMPTY = f"(?:/{_many(':@/')})?"  # *( "/" segment ), as one run
PATH_ABSOLUTE = f"/(?:{SEGMENT_NZ}{PATH_ABEMPTY})?"
PATH_NOSCHEME = SEGMENT_NZ_NC + PATH_ABEMPTY
PATH_ROOTLESS = SEGMENT_NZ + PATH_ABEMPTY
PATH_EMPTY = ""

# Sections 3.4 and 3.5
QUERY = _many(":@/?")
FRAGMENT = QUERY

# Section 4.1. URI and relative-ref are merged, so that each component is one group: the
# conditionals choose the path rules by whether an authority or a scheme came before.
URI_REFERENCE = (
    f"(?:(?P<scheme>{SCHEME}):)?(?://{AUTHORITY})?"
    f"(?P<path>(?(host){PATH_ABEMPTY}"
    f"|(?:{PATH_ABSOLUTE}|(?(scheme){PATH_ROOTLESS}|{PATH_NOSCHEME})|{PATH_EMPTY})))"
    rf"(?:\?(?P<query>{QUERY}))?(?:#(?P<fragment>{FRAGMENT}))?"
)

_match_reference = re.compile(URI_REFERENCE).fullmatch

# Delimiters alone, after appendix B. It matches any string, and serves to place a refusal.
_OUTLINE = re.compile(
    r"(?:(?P<scheme>[^:/?#]+):)?"
    r"(?://(?:(?P<userinfo>[^/?#@]*)@)?(?P<host>\[[^/?#\]]*\]?[^/?#:]*|[^/?#:]*)"
    r"(?::(?P<port>[^/?#]*))?)?"
    r"(?P<path>[^?#]*)(?:\?(?P<query>[^#]*))?(?:#(?P<fragment>.*))?",
    re.DOTALL,
)
_PREFIXES = {
    "scheme": re.compile(SCHEME),
    "userinfo": re.compile(USERINFO),
    "reg-name": re.compile(REG_NAME),
    "port": re.compile(PORT),
    "path-abempty": re.compile(PATH_ABEMPTY),
    "path-absolute": re.compile(PATH_ABSOLUTE),
    "path-rootless": re.compile(PATH_ROOTLESS),
    "path-noscheme": re.compile(PATH_NOSCHEME),
    "query": re.compile(QUERY),
    "fragment": re.compile(FRAGMENT),
}
_LEADING_DOTS = re.compile(r"(?:\.\.?(?:/|\Z))*")


class Refusal(ValueError):
    """The text breaks the ABNF rule `rule` at the character with the index `offset`."""

    def __init__(self, rule: str, offset: int) -> None:
        super().__init__(rule, offset)
        self.rule = rule
        self.offset = offset

    def __str__(self) -> str:
        return f"invalid {self.rule} at offset {self.offset}"


class Reference(NamedTuple):
    """Components as written, without delimiters. None is absent, and "" is present but empty."""

    scheme: str | None
    userinfo: str | None
    host: str | None
    port: str | None
    path: str
    query: str | None
    fragment: str | None

    def recompose(self) -> str:
        """Section 5.3. The inverse of `parse`."""
        scheme, userinfo, host, port, path, query, fragment = self
        text = "" if scheme is None else f"{scheme}:"
        if host is not None:
            text += f"//{host}" if userinfo is None else f"//{userinfo}@{host}"
            if port is not None:
                text += f":{port}"
        text += path
        if query is not None:
            text += f"?{query}"
        if fragment is not None:
            text += f"#{fragment}"
        return text


def parse(text: str) -> Reference:
    """Split a URI-reference, or raise `Refusal`."""
    match = _match_reference(text)
    if match is None:
        raise _first_fault(text)
    return Reference._make(match.groups())


def resolve(base: str, reference: str) -> Reference:
    """Section 5.2, strict. The base needs a scheme, and its fragment is ignored (section 5.1)."""
    parsed_base = parse(base.partition("#")[0])
    if parsed_base.scheme is None:
        raise Refusal("absolute-URI", 0)
    return transform(parsed_base, parse(reference))


def transform(base: Reference, reference: Reference) -> Reference:
    """Section 5.2.2 alone. Nothing is validated, so leniently split parts will do."""
    scheme, userinfo, host, port, path, query, fragment = reference
    if scheme is None:
        scheme = base.scheme
        if host is None:
            userinfo, host, port = base.userinfo, base.host, base.port
            if not path:
                query = base.query if query is None else query
                return Reference(scheme, userinfo, host, port, base.path, query, fragment)
            if not path.startswith("/"):
                path = _merge(base, path)
    return Reference(scheme, userinfo, host, port, remove_dot_segments(path), query, fragment)


def remove_dot_segments(path: str) -> str:
    """Section 5.2.4, by segments: moving text between two buffers would be quadratic."""
    if "/." not in path and not path.startswith("."):
        return path
    # Steps A and D can apply only before the first segment has been moved.
    first, *rest = path[_end_of(_LEADING_DOTS, path, 0, len(path)) :].split("/")
    output = [first]
    for segment in rest:
        if segment == "..":
            del output[-1:]
        elif segment != ".":
            output.append(f"/{segment}")
    if rest and rest[-1] in (".", ".."):
        output.append("/")
    return "".join(output)


def _merge(base: Reference, path: str) -> str:
    """Section 5.2.3."""
    if base.host is not None and not base.path:
        return f"/{path}"
    return base.path[: base.path.rfind("/") + 1] + path


def _first_fault(text: str) -> Refusal:
    """Name the leftmost fault of a text that is not a URI-reference."""
    outline = _OUTLINE.match(text)
    assert outline is not None
    for component, value in outline.groupdict().items():
        if not value:
            continue
        start, end = outline.span(component)
        if component == "host" and value.startswith("["):
            if refusal := _ip_literal_fault(value, start):
                return refusal
            continue
        rule = _rule_for(component, outline)
        stop = _end_of(_PREFIXES[rule], text, start, end)
        if stop < end:
            broken_escape = text[stop] == "%" and rule not in ("scheme", "port")
            return Refusal("pct-encoded" if broken_escape else rule, stop)
    raise AssertionError("the grammar refused a text whose components are all valid")


def _rule_for(component: str, outline: re.Match[str]) -> str:
    if component == "host":
        return "reg-name"
    if component != "path":
        return component
    if outline["host"] is not None:
        return "path-abempty"
    if outline["path"].startswith("/"):
        return "path-absolute"
    return "path-noscheme" if outline["scheme"] is None else "path-rootless"


def _ip_literal_fault(host: str, start: int) -> Refusal | None:
    address, bracket, excess = host[1:].partition("]")
    if not bracket:
        return Refusal("IP-literal", start + len(host))
    if not _match_reference(f"//[{address}]"):
        return Refusal("IPvFuture" if address.startswith(("v", "V")) else "IPv6address", start + 1)
    if excess:
        return Refusal("authority", start + len(host) - len(excess))
    return None


def _end_of(pattern: re.Pattern[str], text: str, start: int, end: int) -> int:
    match = pattern.match(text, start, end)
    return start if match is None else match.end()
