r"""The one description of what a guard admits. Every language's file is rendered from it.

A URL is split by one pattern, and each rule then looks for a pattern in one part. So the rule
`Rule("authority", r"\\", ...)` refuses `http://a.example\@b.example/` and admits
`http://a.example/x\y`.

Patterns are written for Python, and keep to what RE2 and JavaScript read alike: no flags, no
look-around, no `.` and no `$`. Each takes linear time in a backtracking engine too.
"""

import re
import string
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network

# It matches every text. Userinfo and port keep their delimiters, so that an empty one shows.
SPLIT = (
    r"^(?P<origin>(?:(?P<scheme>[^:/?#]*):)?",
    r"(?://(?P<authority>(?P<userinfo>[^/?#]*@)?",
    r"(?P<host>(?:\[[^\]/?#]*\])?[^:/?#]*)(?P<port>[^/?#]*)))?)",
    r"(?P<tail>(?P<path>[^?#]*)[\s\S]*)",
)
ADDRESS = r"^\[|^[0-9.]+\Z"  # a host that the rules have left, and that is no name
INTERNAL = "leads to an internal address"
GLOBAL_UNICAST = IPv6Network("2000::/3")
MAPPED, NAT64 = IPv6Network("::ffff:0:0/96"), IPv6Network("64:ff9b::/96")

_SPLIT = re.compile("".join(SPLIT))
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
Network = IPv4Network | IPv6Network


@dataclass(frozen=True)
class Rule:
    """It says nothing of a URL that lacks its part."""

    part: str  # "url" as written, or a group of SPLIT with its ASCII letters in lower case
    pattern: str
    reason: str  # completes "the URL …"
    must_match: bool = False
    closes: str = ""  # the id of a finding
    evidence: str = ""  # what the consumers do with `witness`
    witness: str | None = None  # a URL that only this rule refuses


@dataclass(frozen=True)
class Subset:
    rules: tuple[Rule, ...]
    known_hosts: tuple[str, ...] = ()  # no rule about the host applies to these
    internal: tuple[Network, ...] = ()  # with none, the guard has no check of addresses
    judges_literals: bool = False  # whether a host that is an address must pass that check
    allowed_addresses: tuple[str, ...] = ()
    carriers: tuple[IPv6Network, ...] = (MAPPED, NAT64)  # judged by the IPv4 address inside

    def parts(self, url: str) -> dict[str, str | None]:
        found = _SPLIT.match(url.translate(_LOWER))
        assert found
        parts = found.groupdict() | {"url": url}
        return parts | {"host": None} if parts["host"] in self.known_hosts else parts

    def refusing(self, url: str) -> Iterator[Rule]:
        parts = self.parts(url)
        for rule in self.rules:
            text = parts[rule.part]
            if text is not None and bool(re.search(rule.pattern, text)) != rule.must_match:
                yield rule

    def refusal(self, url: str) -> str | None:
        """The first reason against the URL."""
        if rule := next(self.refusing(url), None):
            return rule.reason
        host = self.parts(url)["host"] if self.judges_literals else None
        with suppress(ValueError):  # a name, or a spelling that only a dropped rule refuses
            if host and not self.may_dial(host.strip("[]")):
                return INTERNAL
        return None

    def admits(self, url: str) -> bool:
        return self.refusal(url) is None

    def may_dial(self, text: str) -> bool:
        address = ip_address(text)
        if any(address in carrier for carrier in self.carriers):
            address = ip_address(int(address) & 0xFFFFFFFF)
        if any(address in ip_network(one) for one in self.allowed_addresses):
            return True
        is_assigned = address.version == 4 or address in GLOBAL_UNICAST
        return is_assigned and not any(address in block for block in self.internal)


def literal(text: str) -> str:
    """A pattern for exactly this text, with nothing in it that any language's string ends at."""

    def escaped(character: str) -> str:
        code = ord(character)
        if re.fullmatch("[A-Za-z0-9/:=&%@,;_~-]", character):
            return character
        if character in ".?+*()[]":
            return "\\" + character
        return f"\\x{code:02x}" if code < 128 else f"\\U{code:08x}"

    return "".join(map(escaped, text))


def any_of(patterns: list[str]) -> str:
    distinct = list(dict.fromkeys(patterns))
    return distinct[0] if len(distinct) == 1 else f"({'|'.join(distinct)})"
