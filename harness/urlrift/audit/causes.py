"""Names the tricks that a bypassing input holds, and tells who could own where it leads."""

import re
import tomllib
from collections.abc import Callable, Iterator
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from urlrift.audit.policy import (
    OPAQUE_ORIGIN,
    Policy,
    address_of,
    ascii_host,
    is_internal,
    is_reachable,
    served_path,
)
from urlrift.audit.required import objection
from urlrift.compare.addresses import block_rank, carried, class_of
from urlrift.model import Reading

_WORDING = tomllib.loads((files("urlrift.audit") / "causes.toml").read_text(encoding="utf-8"))
RULES: dict[str, dict[str, str]] = _WORDING["rules"]
TRICKS: dict[str, dict[str, Any]] = _WORDING["tricks"]
ADVICE: dict[str, str] = _WORDING["advice"]
TITLES: dict[str, str] = _WORDING["titles"]
ORDER = list(TRICKS)
AFTER_THE_HOST = ("path", "query", "fragment")
_USUAL_CLASSES = ("loopback", "link-local", "private", "unspecified")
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


def _kinds_of_internal(host: str) -> Iterator[str]:
    address = address_of(host)
    if not is_internal(host):
        yield "listed"
    elif address and address.version == 4 and class_of(address) not in _USUAL_CLASSES:
        yield "special-range"
    if address and carried(address):
        yield "ipv4-carried"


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
        found.update([OPAQUE_ORIGIN] * (text == OPAQUE_ORIGIN and policy.purpose == "origin"))
    if rule == "internal":
        found.update(_kinds_of_internal(reading.host or ""))
    paths = tuple(urlsplit(url).path for url in policy.exact)
    if rule in AFTER_THE_HOST and (reading.path or "").startswith(paths):
        found.add("longer")
    if policy.purpose != "html-link":
        found.discard("character-reference")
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
    if host == OPAQUE_ORIGIN and policy.purpose == "origin":
        return 2
    if address := address_of(host):
        return 1 + (block_rank(address) is None)
    site = _site(host)
    return 2 if site and "_" not in site and site not in map(_site, bare_names(policy)) else 1


class Bypass(NamedTuple):
    """An input that leads one consumer outside the policy."""

    text: str
    passed: str  # what the check makes of it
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


def bypass_of(
    text: str, passed: str, consumer: str, goes: Callable[[str], Reading], policy: Policy
) -> Bypass | None:
    """`goes` gives the consumer's destination."""
    if not (breach := policy.breach(reading := goes(passed))):
        return None
    rule, _ = breach
    tricks = tricks_in(text, rule, reading, policy)
    if passed != text:
        before = goes(text)
        if (policy.breach(before), before.host, before.path) != (
            breach,
            reading.host,
            reading.path,
        ):
            tricks |= {"rewritten"}
    return Bypass(text, passed, consumer, reading, rule, reach(rule, reading, policy), tricks)


def advice_for(policy: Policy) -> str:
    """The name of the check that mends it."""
    by_purpose = {"origin": "listed_origin", "oauth": "registered_callback"}
    if not policy.hosts:
        by_purpose |= {"link": "web_link", "html-link": "web_link_in_markup"}
    if policy.purpose in by_purpose:
        return by_purpose[policy.purpose]
    if policy.path_prefix:
        return "public_folder"
    if not policy.hosts:
        return "public_host"
    if policy.base and not policy.allow:
        return "local_path"
    return "subdomain" if any(name.startswith("*.") for name in policy.allow) else "exact_host"


def advice_in_words(policy: Policy) -> str:
    """A check of hosts refuses every relative URL, which a redirect often needs."""
    name = advice_for(policy)
    if name in ("exact_host", "subdomain") and policy.page and not objection("/", policy):
        return f"{ADVICE[name]} For a relative URL: {ADVICE['local_path']}"
    return ADVICE[name]
