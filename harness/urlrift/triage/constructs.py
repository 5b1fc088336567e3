"""Recognises *constructs*: what is unusual about a slot as a whole, with no one token to blame.

`0xc0.0.2.1` holds only letters, digits and dots, yet is an address in another radix.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from urlrift.compare.spelling import normal_host
from urlrift.reference import whatwg


class Construct(NamedTuple):
    """`filler` makes the span ordinary. `text` fills the slot to try the construct alone."""

    kind: str
    start: int
    end: int
    filler: str
    text: str | None = None  # None: the kind's first sample text


# For each kind, the slot's text in its plainest instances.
SAMPLE_TEXTS: dict[str, tuple[str, ...]] = {
    "userinfo:present": ("u",),
    "userinfo:password": ("u:p",),
    "userinfo:empty": ("",),
    "userinfo:empty-user": (":p",),
    "userinfo:empty-password": ("u:",),
    "userinfo:extra-colon": ("u:p:x",),
    "host:empty": ("",),
    "host:localhost": ("localhost",),
    "host:trailing-dot": ("a.example.",),
    "host:empty-label": ("a..example", ".a.example"),
    "host:edge-hyphen": ("-a.example", "a-.example"),
    "host:long-label": ("x" * 64 + ".example",),
    "host:long-name": (("x" * 62 + ".") * 4 + "example",),
    "host:punycode": ("xn--bcher-kva.example", "xn--fa-hia.example", "a.xn--bcher-kva.example"),
    "host:bad-punycode": ("xn--a.example", "xn--.example", "a.xn--a.example", "xn--a-.example"),
    "host:ipv4": ("192.0.2.1",),
    "host:ipv4-radix": ("0xc0.0.2.1", "0300.0.2.1", "192.0.2.01", "0xc0000201"),
    "host:ipv4-short": ("192.0.513", "3221225985", "192.513"),
    "host:ipv4-range": ("192.0.2.256", "4294967296"),
    "host:ipv4-long": ("192.0.2.1.1",),
    "host:ends-in-number": ("a.example.1", "192.0.2.09", "a.0x1"),
    "host:ipv6": ("[2001:db8::1]", "[2001:0DB8:0:0:0:0:0:1]"),
    "host:ipv6-with-ipv4": ("[::ffff:192.0.2.1]",),
    "host:ipv6-zone": ("[2001:db8::1%25e]", "[2001:db8::1%e]", "[2001:db8::1%]", "[::1%25%41]"),
    "host:ipv6-invalid": ("[2001:db8::1::1]", "[::g]", "[::ffff:192.0.2.01]", "[:]", "[::1 ]"),
    "host:ipvfuture": ("[v1.a.example]", "[v1.a:b]", "[V1.a]"),
    "host:bracketed-name": ("[a.example]", "[192.0.2.1]", "[]"),
    "host:around-brackets": ("a.example[2001:db8::1]", "[2001:db8::1]a.example", "[[::1]]"),
    "host:lone-bracket": ("[2001:db8::1", "a]b.example", "a[b.example"),
    "port:present": ("81",),
    "port:empty": ("",),
    "port:default": ("80", "443"),
    "port:zero": ("0",),
    "port:leading-zero": ("081", "0000081"),
    "port:range": ("65536", "4294967377"),
    "port:lenient": ("+81", "8_1", " 81", "81 ", "+0"),
    "port:negative": ("-1", "-0"),
    "port:other-digits": ("\uff18\uff11", "\u0668\u0661", "\xb2"),
    "port:extra-colon": ("81:82", ":81", "81:", "x:81"),
    "port:text": ("x", "81x", "0x51", "\xfc"),
    "path:present": ("/x",),
    "path:empty": ("",),
    "path:trailing-slash": ("/x/",),
    "path:empty-segment": ("/x//y", "//x"),
    "path:dots": ("/x/../y", "/x/./y", "/../y", "/x/.."),
    "path:escaped-dots": ("/x/%2e%2e/y", "/x/%2e/y", "/x/.%2e/y"),
    "path:drive": ("/c:/x", "/c|/x"),
    "query:present": ("k=v",),
    "query:empty": ("",),
    "query:several": ("k=v&a=b",),
    "query:repeated-key": ("k=v&k=w",),
    "query:flag": ("k",),
    "query:empty-value": ("k=",),
    "query:empty-key": ("=v",),
    "query:empty-pair": ("k=v&&a=b", "k=v&"),
    "fragment:present": ("f",),
    "fragment:empty": ("",),
    "fragment:pair": ("f=v",),
}

# The URL Standard names these itself. The first that applies is the cause.
_IPV4_ERRORS = {
    "IPv4-too-many-parts": "ipv4-long",
    "IPv4-non-numeric-part": "ends-in-number",
    "IPv4-non-decimal-part": "ipv4-radix",
    "IPv4-too-few-parts": "ipv4-short",
}
_IP_FUTURE = re.compile(r"[vV][0-9A-Fa-f]+\..+", re.DOTALL)
_HOST_CONSTRUCTS = re.compile(
    r"(?P<empty_label>(?<![^.])(?=\.))|(?P<trailing_dot>\.\Z)|(?P<edge_hyphen>(?<![^.])-|-(?![^.]))"
)
_PATH_CONSTRUCTS = re.compile(
    r"(?<![^/])(?:(?P<dots>\.\.?)|(?P<escaped_dots>(?:\.|%2e){1,2}))(?![^/])"
    r"|(?P<empty_segment>(?<=/)/)|(?P<trailing_slash>(?<=.)/\Z)|(?P<drive>^/?[a-z][:|](?![^/]))",
    re.IGNORECASE | re.DOTALL,
)
_PATH_FILLERS = {"empty_segment": "x/", "trailing_slash": "", "drive": "/x"}


def _accepted(host: str) -> bool:
    try:
        whatwg.parse_host(host)
    except whatwg.Failure:
        return False
    return True


def _bracket_kind(host: str) -> str:
    if "[" not in host or "]" not in host:
        return "lone-bracket"
    inside = host[1:-1]
    if host != f"[{inside}]" or "[" in inside or "]" in inside:
        return "around-brackets"
    if _IP_FUTURE.fullmatch(inside):
        return "ipvfuture"
    if ":" not in inside:
        return "bracketed-name"
    if not _accepted(f"[{inside.partition('%')[0]}]"):
        return "ipv6-invalid"
    return "ipv6-zone" if "%" in inside else "ipv6-with-ipv4" if "." in inside else "ipv6"


def _number_kind(host: str) -> str:
    if not all(part[:1].isdigit() for part in host.split(".")):
        return "ends-in-number"  # however many labels stand before it
    errors = whatwg.host_errors(host)
    if "IPv4-out-of-range-part" in errors and not _accepted(host):
        return "ipv4-range"
    return next((kind for error, kind in _IPV4_ERRORS.items() if error in errors), "ipv4")


def in_host(host: str, bare: str) -> Iterator[Construct]:
    """`bare` is the host without the tokens that are causes of their own."""
    if not host:
        yield Construct("empty", 0, 0, "a.example")
        return
    if "[" in bare or "]" in bare:
        yield Construct(_bracket_kind(bare), 0, len(host), "a.example", bare)
        return
    name = bare.lower().removesuffix(".")
    if name == "localhost":
        yield Construct("localhost", 0, len(host), "a.example")
    elif re.fullmatch(r"[a-z0-9.\-]*[a-z0-9]", name) and whatwg.ends_in_a_number(name):
        yield Construct(_number_kind(name), 0, len(host), "a.example", name)
    elif re.search(r"\.(?:[0-9]+|0x[0-9a-f]*)\Z", name):
        yield Construct("ends-in-number", len(host), len(host), ".example")
    for match in _HOST_CONSTRUCTS.finditer(host):
        kind = str(match.lastgroup).replace("_", "-")
        filler = {"trailing-dot": ""}.get(kind, "x")
        yield Construct(kind, *match.span(), filler)
    for match in re.finditer(r"(?<![^.])(?:(?i:xn--)[^.]*|[^.]{20,})", host):
        label = match[0].lower()
        if len(label) > 63 or len(normal_host(label)) > 63:
            yield Construct("long-label", *match.span(), "x")
        elif label.startswith("xn--"):
            valid = label.isascii() and whatwg.domain_to_unicode(label) != label
            kind = "punycode" if valid else "bad-punycode"
            plain = re.fullmatch(r"[a-z0-9\-]+", label)
            yield Construct(kind, *match.span(), "x", f"{label}.example" if plain else None)
    if len(name) > 253:
        yield Construct("long-name", 0, len(host), "a.example")


def _port_kind(port: str) -> str | None:
    if not port:
        return "empty"
    if port.isascii() and port.isdigit():
        number = port.lstrip("0")
        if not number:
            return "zero"
        if len(number) > 5 or int(number) > 65535:
            return "range"
        return "default" if number in ("80", "443") else None
    if ":" in port:
        return "extra-colon"
    if port.isdigit():
        return "other-digits"
    if re.fullmatch(r"\s*[+-]?\d+(?:_\d+)*\s*", port):
        return "negative" if "-" in port else "lenient"
    return "text"


def in_port(port: str, bare: str) -> Iterator[Construct]:
    if kind := _port_kind(bare):
        yield Construct(kind, 0, len(port), "81", bare.lstrip("0") or bare[:1])
    if bare.isascii() and bare.isdigit() and (zeros := len(bare[:-1]) - len(bare[:-1].lstrip("0"))):
        yield Construct("leading-zero", 0, zeros, "", "0" * zeros + "81")


def in_userinfo(userinfo: str) -> Iterator[Construct]:
    user, colon, password = userinfo.partition(":")
    if not user:
        yield Construct("empty-user" if colon else "empty", 0, 0, "u")
    if colon:
        kind, filler = ("password", "") if password else ("empty-password", ":p")
        yield Construct(kind, len(user), len(user) + 1, filler)
    for match in re.compile(":").finditer(userinfo, len(user) + 1):
        yield Construct("extra-colon", *match.span(), "x")


def in_path(path: str) -> Iterator[Construct]:
    for match in _PATH_CONSTRUCTS.finditer(path):
        group = str(match.lastgroup)
        text = f"/x/{match[0]}/y" if group.endswith("dots") else None
        yield Construct(group.replace("_", "-"), *match.span(), _PATH_FILLERS.get(group, "x"), text)


def in_query(query: str) -> Iterator[Construct]:
    if not query:
        yield Construct("empty", 0, 0, "k=v")
        return
    start, keys = 0, set()
    for pair in query.split("&"):
        key, equals, value = pair.partition("=")
        end = start + len(pair)
        if start:
            yield Construct("several", start - 1, start, "")
        if not pair:
            yield Construct("empty-pair", start, end, f"x{start}=v")
        elif not equals:
            yield Construct("flag", end, end, "=v")
        else:
            if not key:
                yield Construct("empty-key", start, start, f"x{start}")
            kind, filler = ("present", "=") if value else ("empty-value", "=v")
            yield Construct(kind, start + len(key), start + len(key) + 1, filler)
        if key and key in keys:
            yield Construct("repeated-key", start, start, f"x{start}")
        keys.add(key)
        start = end + 1


def in_fragment(fragment: str) -> Iterator[Construct]:
    if not fragment:
        yield Construct("empty", 0, 0, "f")
    if (equals := fragment.find("=")) >= 0:
        yield Construct("pair", equals, equals + 1, "x")
