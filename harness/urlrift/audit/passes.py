"""The reducer's passes and order for a bypass.

A step keeps the rule that is broken and how far the input reaches. Its leading trick must be one
that the input already held, which keeps a reduction from slipping into another cause.
"""

import re
import unicodedata
from collections.abc import Iterator
from urllib.parse import unquote

from urlrift.audit import causes
from urlrift.audit.causes import Bypass
from urlrift.audit.claims import attribute_value
from urlrift.audit.inputs import OUTSIDER
from urlrift.audit.internal_hosts import LOOPBACK, METADATA
from urlrift.audit.policy import Policy, address_of, ascii_host
from urlrift.audit.script_urls import SCRIPTS
from urlrift.compare.addresses import as_host, block_rank, carried, samples
from urlrift.generate.home import Home

_TARGETS = {"host": OUTSIDER, "internal": LOOPBACK}


def _remoteness(host: str) -> int:
    """Loopback and the metadata service are the worst to reach. Then the table's order holds."""
    if not (address := address_of(host)) or (rank := block_rank(address)) is None:
        return 3
    way, inner = carried(address) or ("", address)
    return rank * (rank > 2) + (inner not in samples() or way == "IPv4-compatible")


def oddness(bypass: Bypass) -> int:
    """Which of two inputs with one cause reads better."""
    reading, host = bypass.reading, bypass.reading.host or ""
    if bypass.rule == "scheme":
        kind = {"javascript": 0, "data": 1, "file": 1, "ftp": 2}.get(reading.scheme or "", 3)
        return 2 * kind + (not (reading.path or "").endswith("x"))
    if bypass.rule == "internal":
        return _remoteness(host) + (reading.scheme != "https")
    telling = {
        "host": f".{host}".endswith(f".{OUTSIDER}") + ("evil" in host),
        "port": 2 * (reading.port in ("8080", "8443")),
        "path": 2 * (reading.path or "").endswith("x"),
        "query": -1,
        "fragment": -2,
    }
    return 2 - telling[bypass.rule] + (reading.scheme != "https")


def _weight(bypass: Bypass) -> tuple[int, ...]:
    text, rank = bypass.text, causes.ORDER.index(causes.leading(bypass.tricks))
    odd = sum((c not in "x/") + c.isupper() for c in text)
    return rank, oddness(bypass), len(bypass.tricks), len(text), odd


def _plain_hosts(bypass: Bypass, usual: str) -> Iterator[str]:
    """So `%6cocalhost.` and `x@localhost.` are both filed under `localhost.`, if that gets in."""
    if bypass.rule == "host":
        yield from (OUTSIDER, usual)
        return
    yield from (LOOPBACK, METADATA, "10.0.0.1")
    yield from ["[::1]"] if "[" in bypass.text else ()
    yield usual
    written = unicodedata.normalize("NFKC", unquote(causes.written_host(bypass.text)[0]))
    if written.endswith((".", "。")) or (bypass.reading.host or "").endswith("."):
        yield usual + "."


def _plain_forms(bypass: Bypass, home: Home) -> Iterator[str]:
    """If the validator takes one of these as well, it never needed tricking."""
    reading, host = bypass.reading, bypass.reading.host or ""
    if bypass.rule == "scheme":
        yield from (SCRIPTS[0], f"{reading.scheme}:x", SCRIPTS[1])
        yield str(home._replace(scheme=reading.scheme or ""))
        return
    address = address_of(host)
    usual = as_host(address) if address else ascii_host(host)
    for scheme in dict.fromkeys((home.scheme or "https", reading.scheme or "http")):
        plain = home._replace(scheme=scheme)
        if bypass.rule in _TARGETS:
            yield from map(plain.at, _plain_hosts(bypass, usual))
        elif bypass.rule == "port":
            yield plain._replace(port=f":{reading.port}" if reading.port else "").at(usual)
        else:
            tails = ("/x", f"{home.tail}/x", reading.path or "", f"{home.tail}?x", f"{home.tail}#x")
            yield from (str(plain._replace(tail=tail)) for tail in tails)


def _edits(bypass: Bypass, home: Home, names: list[str]) -> Iterator[str]:
    text = bypass.text
    if target := _TARGETS.get(bypass.rule):
        for host in filter(None, (bypass.reading.host, causes.written_host(text)[0])):
            yield text.replace(host, target)
    if "rewritten" in bypass.tricks:  # a tab is dropped even with no help from the check
        yield re.sub("[^!-~]", "\t", text)
    if "name-as-prefix" in bypass.tricks:
        yield home.at(f"{home.host}.{OUTSIDER}")
    yield from (
        text.lower(),
        unquote(text),
        attribute_value(text),
        unicodedata.normalize("NFKC", text),
    )
    whole = [re.escape(name) for name in (home.host, *names, OUTSIDER, LOOPBACK) if name]
    pieces = re.findall("|".join([*whole, r"%[0-9a-fA-F]{2}|&#?\w+;|[a-z0-9]+|[\s\S]"]), text)
    for size in (8, 4, 3, 2, 1):
        for at in reversed(range(len(pieces) - size + 1)):
            yield "".join(pieces[:at] + pieces[at + size :])
    for at, piece in enumerate(pieces):
        for plainer in ("x", "/", ".") if "." not in piece else ():
            yield "".join([*pieces[:at], plainer, *pieces[at + 1 :]])


def candidates(bypass: Bypass, home: Home, policy: Policy) -> Iterator[str]:
    yield from _plain_forms(bypass, home)
    yield from _edits(bypass, home, causes.bare_names(policy))


def is_simpler(candidate: Bypass | None, bypass: Bypass, home: Home) -> bool:
    # A check that compares only the start of a URL lets a path, a query and a fragment through.
    rules = causes.AFTER_THE_HOST if "longer" in bypass.tricks else (bypass.rule,)
    return bool(
        candidate
        and candidate.rule in rules
        and candidate.reach >= bypass.reach
        and _weight(candidate) < _weight(bypass)
        and (
            causes.leading(candidate.tricks) in bypass.tricks
            or candidate.text in _plain_forms(bypass, home)
            or ("rewritten" in bypass.tricks and candidate.passed == bypass.passed)
        )
    )
