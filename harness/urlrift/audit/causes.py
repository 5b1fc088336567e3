"""Names the tricks that a bypassing input holds, and tells who could own where it leads."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple
from urllib.parse import unquote

from urlrift.audit.policy import Policy, address_of, ascii_host, is_reachable, served_path
from urlrift.model import Reading

_WORDING = tomllib.loads((files("urlrift.audit") / "causes.toml").read_text(encoding="utf-8"))
RULES: dict[str, dict[str, str]] = _WORDING["rules"]
TRICKS: dict[str, dict[str, Any]] = _WORDING["tricks"]
ORDER = list(TRICKS)
_WRITTEN = re.compile(r"(?s)(?:[^/\\]*:)?[/\\]*(?:[^/?#]*@)?(\[[^\]]*\]|[^/\\?#:]*)(.*)")


def bare_names(policy: Policy) -> list[str]:
    return [ascii_host(name.removeprefix("*.")) for name in policy.hosts]


def written_host(text: str) -> tuple[str, str]:
    """The host as the input spells it, and what follows."""
    match = _WRITTEN.match(text)
    assert match
    return match[1], match[2]


def _likeness(text: str, host: str, name: str) -> str:
    if host.endswith(name):
        return "subdomain" if host.endswith("." + name) else "name-as-suffix"
    if name in host:
        return "name-as-prefix"
    if name not in text and re.search("(?s)" + ".".join(map(re.escape, name.split("."))), text):
        return "dot-replaced"
    return "part-of-name" if host in name else "unchecked"


def tricks_in(text: str, rule: str, reading: Reading, policy: Policy) -> frozenset[str]:
    """With those that a disguise hides, so that a reduction may drop the disguise."""
    bare = re.sub(r"[\x00-\x20]", "", unquote(text))
    host, rest = written_host(text)
    hosts = (host, ascii_host(written_host(bare)[0]))
    places = {"url": (text, re.sub(r"^[\x00-\x20]+", "", text)), "host": hosts}
    found = {"unchecked"}
    for name, trick in TRICKS.items():
        for key in places.keys() & trick.keys() if rule in trick.get("rules", RULES) else ():
            if any(re.search(trick[key], place) for place in places[key]):
                found.add(name)
    if rule == "host":
        names, read = bare_names(policy), ascii_host(reading.host or "")
        found.update(_likeness(text, read, name) for name in names)
        if any(name in read[:-1] for name in names):  # even if it ends with one as well
            found.add("name-as-prefix")
        if any(name in rest.lower() for name in names):
            found.add("name-elsewhere")
    if rule == "path" and (prefix := (policy.path_prefix or "").rstrip("/")):
        if served_path(reading.path or "").startswith(prefix):
            found.add("sibling")
        elif prefix in text and ".." not in text:
            found.add("prefix-elsewhere")
    return frozenset(found)


def leading(tricks: frozenset[str]) -> str:
    return max(tricks, key=ORDER.index)


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(accept_unknown=False, accept_encoded_idn=False)


def _site(host: str) -> str | None:
    """What an owner registers. Reserved endings stand for real ones."""
    labels = host.split(".")
    if len(labels) > 1 and labels[-1] in ("test", "example"):
        return ".".join(labels[-2:])
    site: str | None = _suffixes().privatesuffix(host)
    return site


def reach(rule: str, reading: Reading, policy: Policy) -> int:
    """2: a host that an outsider could own; 1: any other place that exists; 0: a malformed one."""
    host = ascii_host(reading.host or "")
    if rule != "host":
        return 1
    if not is_reachable(host):
        return 0
    if address := address_of(host):
        return 1 + address.is_global
    site = _site(host)
    return 2 if site and "_" not in site and site not in map(_site, bare_names(policy)) else 1


class Bypass(NamedTuple):
    """An input that leads one consumer outside the policy."""

    text: str
    consumer: str
    reading: Reading
    rule: str
    reach: int
    tricks: frozenset[str]

    @property
    def id(self) -> str:
        return f"{self.rule}-{leading(self.tricks)}"

    @property
    def component(self) -> str:
        return "host" if self.rule == "internal" else self.rule


def bypass_of(text: str, consumer: str, reading: Reading, policy: Policy) -> Bypass | None:
    if not (breach := policy.breach(reading)):
        return None
    rule, _ = breach
    tricks = tricks_in(text, rule, reading, policy)
    return Bypass(text, consumer, reading, rule, reach(rule, reading, policy), tricks)
