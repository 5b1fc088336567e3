"""Where the user meant URLs to lead. Repro scripts carry this code: standard library only."""

from __future__ import annotations

import ipaddress
import posixpath
import re
import stringprep
import unicodedata
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

# These act with no host. Under any other scheme, a URL without one goes nowhere.
HOSTLESS_SCHEMES = ("javascript", "vbscript", "data", "file")
_DEFAULT_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443, "ftp": 21}
_INTERNAL = [
    ipaddress.ip_network(network)
    for network in (
        "0.0.0.0/8 10.0.0.0/8 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16"
        " ::/127 fc00::/7 fe80::/10"
    ).split()
]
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
        return any(address in network for network in _INTERNAL)
    name = ascii_host(host)
    return bool(_NAME.fullmatch(name)) and name.rpartition(".")[2] == "localhost"


def is_reachable(host: str) -> bool:
    """Whether it is an address, or has the form of a name."""
    return bool(_NAME.fullmatch(ascii_host(host))) or address_of(host) is not None


def served_path(path: str) -> str:
    """As a server resolves it: decoded once, with slashes merged and dot segments removed."""
    return posixpath.normpath("/" + unquote(path).lstrip("/")).rstrip("/") + "/"


@dataclass(frozen=True)
class Policy:
    allow: tuple[str, ...] = ()
    schemes: tuple[str, ...] = ("http", "https")
    ports: tuple[int, ...] = ()
    path_prefix: str | None = None
    deny_internal: bool = False
    base: str | None = None

    @property
    def hosts(self) -> tuple[str, ...]:
        """The allowed names, the base's among them. With none, any host will do."""
        own = urlsplit(self.base).hostname if self.base else None
        if not own or (self.deny_internal and not self.allow):
            return self.allow
        return (*self.allow, own)

    def lists(self, host: str) -> bool:
        name, address = ascii_host(host), address_of(host)
        for allowed in self.hosts:
            if allowed.startswith("*."):
                if f".{name}".endswith("." + ascii_host(allowed[2:])):
                    return True
            elif name == ascii_host(allowed) or (address and address == address_of(allowed)):
                return True
        return False

    def host_breach(self, host: str) -> tuple[str, str] | None:
        if self.lists(host):
            return None
        if self.deny_internal and is_internal(host):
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
        return None if goes_nowhere else self._broken_rule(reading)

    def _broken_rule(self, reading: Any) -> tuple[str, str] | None:
        scheme, host = (reading.scheme or "").lower(), reading.host
        if scheme and scheme not in self.schemes and (host or scheme in HOSTLESS_SCHEMES):
            return "scheme", "the scheme is not allowed"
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
            and (reading.scheme or "").lower() in self.schemes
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
