"""The rules that a policy asks for, whatever the consumers are.

Each names the finding that an audit reports of a check without it.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from ipaddress import IPv4Network, IPv6Network, ip_network
from urllib.parse import quote, urlsplit

from urlrift.audit.policy import LINK_PURPOSES, OPAQUE_ORIGIN, Policy, address_of, ascii_host
from urlrift.audit.remedy import ANY_SITE
from urlrift.audit.required import objection
from urlrift.compare import addresses
from urlrift.guard.restrictions import RESTRICTIONS
from urlrift.guard.subset import (
    GLOBAL_UNICAST,
    MAPPED,
    NAT64,
    Network,
    Rule,
    Subset,
    any_of,
    literal,
)

_SCHEME = "[A-Za-z][A-Za-z0-9+.-]*"
_LABELS = r"([a-z0-9_-]+\.)*"
_WITH_A_HOST = ("http", "https", "ws", "wss", "ftp", "file")
_LINK_SCHEMES = ("http", "https", "mailto", "tel")
_NEVER_IMPLIED = ("javascript", "vbscript", "data", "blob", "file", "filesystem", "view-source")
_DEFAULT_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443, "ftp": 21}
_LOCAL_NAMES = ("*.localhost", "*.localdomain", "*.local", "*.internal", "*.home.arpa")
_SIX_TO_FOUR = IPv6Network("2002::/16")


def only_agreement(policy: Policy) -> bool:
    """Whether the guard has a panel alone."""
    return policy == Policy(schemes=policy.schemes)


def _chief_rule(policy: Policy) -> str:
    return "host" if policy.hosts else "internal" if policy.deny_internal else "scheme"


def _schemes(policy: Policy, required: Collection[str]) -> list[str]:
    """A link's policy only forbids, and a guard must list what it allows."""
    written = (found[1].lower() for url in required if (found := re.match(f"({_SCHEME}):", url)))
    implied = [one for one in (*_LINK_SCHEMES, *written) if one not in _NEVER_IMPLIED]
    return list(dict.fromkeys(policy.schemes or implied))


def _start(policy: Policy, schemes: list[str], required: Collection[str]) -> Rule:
    forms, words = [f"{_SCHEME}://[^/?#]"], "does not start with a scheme and a host"
    hostless = [literal(one) for one in schemes if one not in _WITH_A_HOST]
    if hostless and policy.purpose in LINK_PURPOSES:
        forms.append(rf"{any_of(hostless)}:[^/\\]")
    if policy.page and not objection(policy.path_prefix or "/", policy):
        forms.append(r"/([^/\\]|\Z)")
        words = "starts neither with a scheme and a host nor with a single slash"
        if not policy.path_prefix:
            forms.append("[?#]")
            # These are safe only as they stand, and code often puts its own origin in front.
            rare = [r"[A-Za-z0-9._~-]+([/?#]|\Z)", *["//[^/?#]"] * (not policy.ports)]
            forms += (one for one in rare if any(re.match(one, url) for url in required))
    if policy.base == ANY_SITE:
        forms, words = (
            [one for one in forms if "//" not in one],
            "does not start with a single slash",
        )
    closes = "slash-count" if only_agreement(policy) else f"{_chief_rule(policy)}-slash-count"
    return Rule("url", f"^{any_of(forms)}", words, True, closes)


def _host(name: str) -> str:
    if address := address_of(name):
        return literal(addresses.as_host(address))
    return _LABELS * name.startswith("*.") + literal(ascii_host(name.removeprefix("*.")))


def _public_host(policy: Policy) -> Iterator[Rule]:
    """The guard can only judge a host that it reads as every resolver does."""
    plain = rf"^{_LABELS}[a-z0-9_-]+\.?\Z|^\["
    yield Rule("host", plain, "has a host that is not plain ASCII", True, "internal-escape")
    for name in ("host-brackets", "ipv6-groups", "ipv4-spelling"):
        trick = "ipv4-spelling" if name == "ipv4-spelling" else "brackets"
        yield replace(RESTRICTIONS[name], closes=f"internal-{trick}")
    names = [*_LOCAL_NAMES, *(one for one in policy.internal if "/" not in one)]
    under = [literal(ascii_host(one[2:])) for one in names if one.startswith("*.")]
    exact = [literal(ascii_host(one)) for one in names if not one.startswith("*.")]
    # A name with no dot is completed from the machine's own search domains.
    pattern = rf"(^|\.){any_of(under)}\.?\Z|^{any_of([*exact, '[a-z0-9_-]+'])}\.?\Z"
    yield Rule("host", pattern, "has an internal name", closes="internal-localhost")


def _ports(policy: Policy, schemes: list[str]) -> Iterator[Rule]:
    reason, listed = "has a port that is not allowed", any_of([*map(str, policy.ports)])
    yield Rule("port", rf"^(:{listed})?\Z", reason, True, "port-unchecked")
    usual = [one for one in schemes if _DEFAULT_PORTS.get(one, policy.ports[0]) in policy.ports]
    if usual != schemes:
        implied = any_of([r"\Z", *(f"{literal(one)}:" for one in usual)])
        reason = "leaves out its port, and its scheme's own is not allowed"
        yield Rule("origin", rf"^{implied}|:[0-9]+\Z", reason, True, "port-unchecked")


def escaped(path: str) -> str:
    return quote(path, safe="/%:@!$&'()*+,;=")


def _folder(prefix: str) -> Iterator[Rule]:
    folder = escaped(prefix.rstrip("/"))
    inside = rf"^([^/?#]*//[^/?#]*)?{literal(folder)}([/?#]|\Z)"
    yield Rule("url", inside, "has a path outside the allowed folder", True, "path-unchecked")
    way_out = r"/(\.|%2e){2} *([/;%]|\Z)|\\|%2f|%5c|%25"
    reason = "has a dot segment, a backslash or an escaped delimiter in its path"
    yield Rule("path", way_out, reason, closes="path-dot-segments")


def _destination(policy: Policy, schemes: list[str]) -> Iterator[Rule]:
    closes = "other-scheme" if only_agreement(policy) else "scheme-unchecked"
    listed = rf"^{any_of([*map(literal, schemes)])}\Z"
    yield Rule("scheme", listed, "has a scheme that is not allowed", True, closes)
    if policy.hosts or policy.deny_internal:  # a host can be judged only once it is found
        plain = r"^([a-z0-9._~%!$&\x27()*+,;=:-]+@)?\Z"
        reason = "has a backslash, a second @ or another illegal character before its host"
        yield Rule("userinfo", plain, reason, True, f"{_chief_rule(policy)}-backslash")
    if policy.hosts:
        listed = rf"^{any_of([*map(_host, policy.hosts)])}\Z"
        yield Rule("host", listed, "has a host that is not allowed", True, "host-unchecked")
    elif policy.deny_internal:
        yield from _public_host(policy)
    if policy.ports:
        yield from _ports(policy, schemes)


def _open_ended(policy: Policy, required: Collection[str]) -> Iterator[Rule]:
    schemes = _schemes(policy, required)
    if not only_agreement(policy):  # a line break would also split a header or a request
        yield replace(RESTRICTIONS["control"], closes=f"{_chief_rule(policy)}-control-character")
    if policy.purpose == "html-link":
        markup = r"[\x22\x27<>]|^[^?]*&(#|[A-Za-z0-9]+;)"
        reason = "has a quote, an angle bracket, or a character reference before its query"
        yield Rule("url", markup, reason, closes="scheme-character-reference")
    yield _start(policy, schemes, required)
    if policy.base != ANY_SITE:
        yield from _destination(policy, schemes)
    if policy.path_prefix:
        yield from _folder(policy.path_prefix)
    if policy.purpose == "redirect":
        # Go's http.Redirect, for one, tidies `/./\evil.test` into `/\evil.test`.
        dormant = r"(^|[/\\])(\.|%2[Ee]){1,2}[/\\]{2}"
        reason = "has a dot segment before two slashes"
        yield Rule("url", dormant, reason, closes="host-rewritten")


def _registered(url: str) -> str:
    """A native app listens on whatever loopback port is free (RFC 8252, section 7.3)."""
    parts = urlsplit(url)
    if parts.hostname not in ("127.0.0.1", "::1"):
        return literal(url)
    host, rest = re.sub(r":\d+\Z", "", parts.netloc), url.partition(parts.netloc)[2]
    return f"{literal(f'{parts.scheme}://{host}')}(:[1-9][0-9]{{0,4}})?{literal(rest)}"


def _origins(policy: Policy) -> list[str]:
    found = [literal(url.removesuffix("/")) for url in policy.exact]
    registered = {urlsplit(url).hostname for url in policy.exact}
    for name in (one for one in policy.allow if one not in registered):
        if name == OPAQUE_ORIGIN:
            found.append(name)
            continue
        for scheme in policy.schemes:
            usual = _DEFAULT_PORTS.get(scheme)
            ports = ["" if one == usual else f":{one}" for one in policy.ports]
            port = any_of(ports) if ports else "(:[1-9][0-9]{0,4})?"
            found.append(f"{literal(scheme)}://{_host(name)}{port}")
    return found


def _dialled(block: Network) -> Iterator[Network]:
    """No IPv6 address outside 2000::/3 is dialled as such, so what lies out there is not listed."""
    if isinstance(block, IPv4Network) or block.subnet_of(GLOBAL_UNICAST):
        yield block
    elif block.subnet_of(MAPPED):
        yield IPv4Network((block[0].packed[-4:], block.prefixlen - MAPPED.prefixlen))
    elif block.supernet_of(GLOBAL_UNICAST):
        yield GLOBAL_UNICAST


def _internal_blocks(own: Sequence[Network]) -> tuple[Network, ...]:
    blocks = {one for block in (*addresses.blocks(), _SIX_TO_FOUR, *own) for one in _dialled(block)}
    return tuple(sorted(blocks, key=lambda one: (one.version, int(one[0]), one.prefixlen)))


def required_by(policy: Policy, required: Collection[str]) -> Subset:
    """`required` holds URLs that have to keep working."""
    if policy.purpose in ("origin", "oauth"):
        forms = _origins(policy) if policy.purpose == "origin" else map(_registered, policy.exact)
        reason = "is not one that is listed"
        return Subset((Rule("url", rf"^{any_of([*forms])}\Z", reason, True, "host-unchecked"),))
    rules = tuple(_open_ended(policy, required))
    if not policy.deny_internal:
        return Subset(rules)
    allowed = tuple(str(one) for one in map(address_of, policy.allow) if one)
    own = [ip_network(one) for one in policy.internal if "/" in one]
    is_nat64_internal = any(isinstance(one, IPv6Network) and one.overlaps(NAT64) for one in own)
    carriers = (MAPPED,) if is_nat64_internal else (MAPPED, NAT64)
    return Subset(rules, (), _internal_blocks(own), not policy.hosts, allowed, carriers)
