"""Where the user meant URLs to lead. Repro scripts carry this code: standard library only."""

from __future__ import annotations

import ipaddress
import posixpath
import re
import stringprep
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

from urlrift.compare.addresses import block_rank, carried

# These act with no host. Under any other scheme, a URL without one goes nowhere.
HOSTLESS_SCHEMES = ("javascript", "vbscript", "data", "file")
_DEFAULT_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443, "ftp": 21}
LINK_PURPOSES = ("link", "html-link")
OPAQUE_ORIGIN = "null"
_SCRIPT_SCHEMES = ("javascript", "vbscript")
_SCRIPTABLE_DATA = re.compile(
    r"(?i) *(text/(html|xml)|application/([\w.-]+\+)?xml|image/svg\+xml"
    r"|(text|application)/(x-)?(java|ecma)script) *(;.*)?,"
)
_NUMBER = re.compile("0x[0-9a-f]{1,99}|0[0-7]{0,99}|[1-9][0-9]{0,9}")
_NAME = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*")


def ascii_host(host: str) -> str:
    """As a resolver is asked for it: IDNA-mapped, in lower case, with no final dot."""
    if not host.isascii():
        kept = "".join(c for c in host if not stringprep.in_table_b1(c))
        labels = unicodedata.normalize("NFKC", kept).lower().replace("\u3002", ".").split(".")
        host = ".".join(
            label if label.isascii() else "xn--" + label.encode("punycode").decode()
            for label in labels
        )
    return host.lower().removesuffix(".")


def address_of(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """The address that a numeric host spells, by the rules of inet_aton for IPv4."""
    host = ascii_host(host)
    if ":" in host:
        try:
            address = ipaddress.IPv6Address(re.sub(r"^\[(.*)\]$", r"\1", host).partition("%")[0])
        except ValueError:
            return None
        return address.ipv4_mapped or address
    parts = re.split("[ \t-\r]", host)[0].split(".")
    if len(parts) > 4 or not all(map(_NUMBER.fullmatch, parts)):
        return None
    *leading, last = (int(p, 16 if "x" in p else 8 if p[0] == "0" else 10) for p in parts)
    if any(number > 255 for number in leading) or last >= 256 ** (4 - len(leading)):
        return None
    return ipaddress.IPv4Address(last + sum(n << 24 - 8 * at for at, n in enumerate(leading)))


def is_internal(host_or_address: object) -> bool:
    host = str(host_or_address)
    if (address := address_of(host)) is not None:
        return block_rank(address) is not None
    name = ascii_host(host)
    return bool(_NAME.fullmatch(name)) and name.rpartition(".")[2] == "localhost"


def is_reachable(host: str) -> bool:
    """Whether it is an address, or has the form of a name."""
    return bool(_NAME.fullmatch(ascii_host(host))) or address_of(host) is not None


def served_path(path: str) -> str:
    """As a server resolves it: decoded once, with slashes merged and dot segments removed."""
    return posixpath.normpath("/" + unquote(path).lstrip("/")).rstrip("/") + "/"


def is_named(host: str, names: Iterable[str]) -> bool:
    """Each of `names` is a host, or *.NAME for that name and all under it."""
    name, address = ascii_host(host), address_of(host)
    for one in names:
        if one.startswith("*."):
            if f".{name}".endswith("." + ascii_host(one[2:])):
                return True
        elif name == ascii_host(one) or (address and address == address_of(one)):
            return True
    return False


def runs_script(reading: Any) -> bool:
    """`data:` does only where its type is a document or a script."""
    scheme, content = (reading.scheme or "").lower(), f"{reading.path or ''}?{reading.query or ''}"
    return scheme in _SCRIPT_SCHEMES or (scheme == "data" and bool(_SCRIPTABLE_DATA.match(content)))


def _departure(reading: Any, url: str, is_origin: bool) -> str | None:
    """The first component in which a reading is not that URL."""
    wanted, scheme = urlsplit(url), (reading.scheme or "").lower()
    usual, address = _DEFAULT_PORTS.get(scheme), address_of(wanted.hostname or "")
    # A native app listens on whatever loopback port is free (RFC 8252, section 7.3).
    is_any_port = not is_origin and str(address) in ("127.0.0.1", "::1")
    same = {
        "host": is_named(reading.host or "", [wanted.hostname or ""]),
        "scheme": scheme == wanted.scheme,
        "port": is_any_port or str(reading.port or usual) == str(wanted.port or usual),
        "path": unquote(reading.path or "/") == unquote(wanted.path or "/"),
        "query": unquote(reading.query or "") == unquote(wanted.query),
        "fragment": not reading.fragment,
    }
    return next((component for component in same if not same[component]), None)


@dataclass(frozen=True)
class Policy:
    allow: tuple[str, ...] = ()
    schemes: tuple[str, ...] = ("http", "https")
    ports: tuple[int, ...] = ()
    path_prefix: str | None = None
    deny_internal: bool = False
    base: str | None = None
    purpose: str | None = None
    internal: tuple[str, ...] = ()  # the user's own ranges, each with a slash, and names
    exact: tuple[str, ...] = ()  # registered URLs or origins, whose hosts are in `allow`

    @property
    def hosts(self) -> tuple[str, ...]:
        """The allowed names, the base's among them. With none, any host will do."""
        own = urlsplit(self.base).hostname if self.base else None
        if not own or (not self.allow and (self.deny_internal or self.purpose in LINK_PURPOSES)):
            return self.allow
        return (*self.allow, own)

    @property
    def page(self) -> str | None:
        """What a consumer resolves against. A link always stands on some page."""
        if self.base or self.purpose not in LINK_PURPOSES:
            return self.base
        scheme = "http" if "http" in self.schemes and "https" not in self.schemes else "https"
        host = self.allow[0].removeprefix("*.") if self.allow else "site.example"
        port = f":{self.ports[0]}" if self.ports else ""
        return f"{scheme}://{host}{port}{self.path_prefix or '/'}"

    def lists(self, host: str) -> bool:
        return is_named(host, self.hosts)

    def is_own_internal(self, host: str) -> bool:
        """Whether the user's own ranges and names hold it."""
        if (address := address_of(host)) is None:
            return is_reachable(host) and is_named(host, self.internal)
        ranges = [ipaddress.ip_network(one) for one in self.internal if "/" in one]
        inner = carried(address)
        return any(address in one or (inner and inner[1] in one) for one in ranges)

    def is_internal(self, host: str) -> bool:
        return is_internal(host) or self.is_own_internal(host)

    def host_breach(self, host: str) -> tuple[str, str] | None:
        if self.lists(host):
            return None
        if self.deny_internal and self.is_internal(host):
            return "internal", "the host is internal"
        if not is_reachable(host):
            # A malformed name leads somewhere only through a wildcard in an outsider's zone.
            zone = ascii_host(host).split(".")[-2:]
            ours = [ascii_host(allowed).split(".")[-2:] for allowed in self.hosts]
            if len(zone) < 2 or zone in ours or not _NAME.fullmatch(".".join(zone)):
                return None
        return ("host", "the host is not allowed") if self.hosts else None

    def breach(self, reading: Any) -> tuple[str, str] | None:
        """The rule that a consumer's reading breaks, and the reason in words."""
        goes_nowhere = reading.outcome != "ok" or "port" in getattr(reading, "refused", ())
        if goes_nowhere:
            return None
        if self.purpose == "origin" and reading.host == OPAQUE_ORIGIN and not reading.scheme:
            is_meant = OPAQUE_ORIGIN in self.allow
            return None if is_meant else ("host", "any site can send it, from a sandboxed frame")
        if self.purpose == "redirect" and (reading.scheme or "").lower() in HOSTLESS_SCHEMES:
            return None  # a browser follows no such Location
        return self._broken_rule(reading)

    def _unregistered(self, reading: Any) -> tuple[str, str] | None:
        """Told against the registered URL that it comes nearest to."""
        order = ["host", "scheme", "port", "path", "query", "fragment", None]
        departures = (_departure(reading, url, self.purpose == "origin") for url in self.exact)
        rule = max(departures, key=order.index)
        return (rule, f"the {rule} is not the registered one") if rule else None

    def _scheme_breach(self, reading: Any) -> tuple[str, str] | None:
        scheme = (reading.scheme or "").lower()
        if not scheme or scheme in self.schemes:
            return None
        is_link = self.purpose in LINK_PURPOSES
        if is_link and runs_script(reading):
            return "scheme", "it runs script"
        if self.schemes and (reading.host or is_link or scheme in HOSTLESS_SCHEMES):
            return "scheme", "the scheme is not allowed"
        return None

    def _broken_rule(self, reading: Any) -> tuple[str, str] | None:
        scheme, host = (reading.scheme or "").lower(), reading.host
        registered = [urlsplit(url).hostname or "" for url in self.exact]
        if self.exact and (host or scheme) and is_named(host or "", registered):
            return self._unregistered(reading)
        if breach := self._scheme_breach(reading):
            return breach
        if not host:
            return None
        if (breach := self.host_breach(host)) or not is_reachable(host):
            return breach
        port = str(reading.port or _DEFAULT_PORTS.get(scheme, ""))
        is_port = re.fullmatch("[0-9]{1,5}", port) and 0 < int(port) < 65536
        if self.ports and is_port and int(port) not in self.ports:
            return "port", "the port is not allowed"
        prefix, path = self.path_prefix, reading.path or ""
        # A client that escapes an escape again asks for a missing file, not for another folder.
        served = (served_path(path), served_path(unquote(path)))
        if prefix and not any(one.startswith(served_path(prefix)) for one in served):
            return "path", "the path resolves outside the prefix"
        return None

    def violation(self, reading: Any) -> str | None:
        breach = self.breach(reading)
        return breach[1] if breach else None

    def admits(self, reading: Any) -> bool:
        """As a validator applies it: a reading that goes nowhere is refused too."""
        return bool(
            reading.outcome == "ok"
            and reading.host
            and (not self.schemes or (reading.scheme or "").lower() in self.schemes)
            and (not self.hosts or self.lists(reading.host))
            and not (self.ports and "port" in getattr(reading, "refused", ()))
            and not self._broken_rule(reading)
        )

    def to_json(self) -> dict[str, Any]:
        return {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(self).items()}

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Policy:
        values: Any = {k: tuple(v) if isinstance(v, list) else v for k, v in record.items()}
        return cls(**values)
