"""Whether two readings lead to different places, which is what the grade `high` means.

`b.example` against `a.example` does. `a"b.example` against `a%22b.example` does not, as nobody
can reach either. Nor does `aａb.example` against `aab.example`, which is one name before and after
IDNA mapping. `0x7f.1` against `127.0.0.1` is one place too, but counts: a check takes the first
for a name, and so never holds it against its list of addresses.

Every host here is in normal spelling.
"""

import ipaddress
import re
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from urlrift.compare.forms import HOST, PORT, REFUSED, SCHEME, UNKNOWN, Form
from urlrift.reference import whatwg
from urlrift.reference.whatwg import punycode
from urlrift.reference.whatwg.domain import parse_domain

_NAME = re.compile(r"(?=.{1,253}\Z)[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*")
_NUMBERS = re.compile(r"(?:0x[0-9a-f]*|[0-9]+)(?:\.(?:0x[0-9a-f]*|[0-9]+)){0,3}\.?")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*")
_PORT = re.compile(r"[1-9][0-9]{0,4}")
_BLANKS = re.compile(r"[\0- ]")
_ACT_WITHOUT_HOST = ("javascript", "vbscript", "data", "file")
_LONGEST_HOST = 1024  # mapping is quadratic


def _mapped(host: str) -> str | None:
    """After IDNA, for which the plain Punycode of normal spelling must first be undone."""
    if len(host) > _LONGEST_HOST:
        return None
    labels = [
        (label.startswith("xn--") and label.isascii() and punycode.decode(label[4:])) or label
        for label in host.split(".")
    ]
    name = ".".join(labels)
    try:
        return host if name.isascii() else parse_domain(name, None)
    except whatwg.Failure:
        return None


def _cleaned(host: str) -> str:
    """Mapped, and less the escapes and blanks that some parsers take out."""
    return _mapped(_BLANKS.sub("", unquote(host))) or ""


def _address(host: str) -> str | None:
    """The address of a host that a check would know for one."""
    bare = host[1:-1] if host[:1] + host[-1:] == "[]" and ":" in host else host
    try:
        address = ipaddress.ip_address(bare.partition("%")[0] if ":" in bare else bare)
    except ValueError:
        return None
    return str(getattr(address, "ipv4_mapped", None) or address)


@lru_cache(maxsize=4096)
def place_of(host: str) -> str | None:
    """The name or the address that a client would dial, or None if there is none."""
    if address := _address(host):
        return address
    name = (_mapped(host) or "").removesuffix(".")
    if not _NAME.fullmatch(name):
        return None
    try:
        return whatwg.parse_host(name) if whatwg.ends_in_a_number(name) else name
    except whatwg.Failure:
        return None


@lru_cache(maxsize=4096)
def _hosts_diverge(a: str, b: str) -> bool:
    def hides_address(spelled: str, other: str) -> bool:
        is_numeric = _NUMBERS.fullmatch(_cleaned(spelled)) and not _address(spelled)
        return bool(is_numeric and _address(place_of(other) or ""))

    here, there = place_of(a), place_of(b)
    return bool(here and there and here != there) or hides_address(a, b) or hides_address(b, a)


def _can_be_dialled(port: Any) -> bool:
    """No port stands for the scheme's own."""
    return not port or port is UNKNOWN or bool(_PORT.fullmatch(port) and int(port) < 65536)


def _goes_somewhere(form: Form) -> bool:
    _, scheme, _, host, port, *_ = form
    if not _SCHEME.fullmatch(scheme):
        return False
    if scheme in _ACT_WITHOUT_HOST or host is UNKNOWN:
        return True
    return bool(place_of(host)) and _can_be_dialled(port)


def diverge(a: Form, b: Form, bits: int) -> bool:
    """Whether a difference in `bits` sends two normal forms to different places."""
    if bits & SCHEME and _goes_somewhere(a) and _goes_somewhere(b):
        return True
    hosts, ports = [host for host in (a[3], b[3]) if host is not UNKNOWN], (a[4], b[4])
    if not all(hosts):
        return False
    if bits & HOST and _hosts_diverge(*hosts):
        # A check that reads only the host never meets the refusal of the port.
        return all(port == REFUSED or _can_be_dialled(port) for port in ports)
    if not bits & PORT or (a[1] != b[1] and UNKNOWN not in (a[1], b[1])):
        return False
    places = set(map(place_of, hosts))
    return len(places) < 2 and None not in places and all(map(_can_be_dialled, ports))
