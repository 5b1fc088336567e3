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
from urlrift.audit.inputs import LOOPBACK, METADATA, OUTSIDER
from urlrift.audit.policy import Policy, address_of, ascii_host
from urlrift.generate.home import Home

_TARGETS = {"host": OUTSIDER, "internal": LOOPBACK}


def oddness(bypass: Bypass) -> int:
    """Which of two inputs with one cause reads better."""
    reading, host = bypass.reading, bypass.reading.host or ""
    if bypass.rule == "scheme":
        return {"javascript": 0, "file": 1, "ftp": 2}.get(reading.scheme or "", 3)
    telling = {
        "host": f".{host}".endswith(f".{OUTSIDER}") + ("evil" in host),
        "internal": 2 * (host in (LOOPBACK, METADATA, "[::1]")),
        "port": 2 * (reading.port in ("8080", "8443")),
        "path": 2 * (reading.path or "").endswith("x"),
    }
    return 2 - telling[bypass.rule] + (reading.scheme != "https")


def _weight(bypass: Bypass) -> tuple[int, ...]:
    text, rank = bypass.text, causes.ORDER.index(causes.leading(bypass.tricks))
    odd = sum((c not in "x/") + c.isupper() for c in text)
    return rank, oddness(bypass), len(bypass.tricks), len(text), odd


def _plain_forms(bypass: Bypass, home: Home) -> Iterator[str]:
    """If the validator takes one of these as well, it never needed tricking."""
    reading, host = bypass.reading, bypass.reading.host or ""
    if bypass.rule == "scheme":
        yield f"{reading.scheme}:x"
        yield str(home._replace(scheme=reading.scheme or ""))
        return
    address = address_of(host)
    usual = f"[{address}]" if address and address.version == 6 else str(address or ascii_host(host))
    for scheme in dict.fromkeys((home.scheme or "https", reading.scheme or "http")):
        plain = home._replace(scheme=scheme)
        if bypass.rule in _TARGETS:
            yield from map(plain.at, (_TARGETS[bypass.rule], usual))
        elif bypass.rule == "port":
            yield plain._replace(port=f":{reading.port}" if reading.port else "").at(usual)
        else:
            yield from (str(plain._replace(tail=tail)) for tail in ("/x", reading.path or ""))


def _edits(bypass: Bypass, home: Home, names: list[str]) -> Iterator[str]:
    text = bypass.text
    if target := _TARGETS.get(bypass.rule):
        for host in filter(None, (bypass.reading.host, causes.written_host(text)[0])):
            yield text.replace(host, target)
    if "name-as-prefix" in bypass.tricks:
        yield home.at(f"{home.host}.{OUTSIDER}")
    yield from (text.lower(), unquote(text), unicodedata.normalize("NFKC", text))
    whole = [re.escape(name) for name in (home.host, *names, OUTSIDER, LOOPBACK) if name]
    pieces = re.findall("|".join([*whole, r"%[0-9a-fA-F]{2}|[a-z0-9]+|[\s\S]"]), text)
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
    return bool(
        candidate
        and candidate.rule == bypass.rule
        and candidate.reach >= bypass.reach
        and _weight(candidate) < _weight(bypass)
        and (
            causes.leading(candidate.tricks) in bypass.tricks
            or candidate.text in _plain_forms(bypass, home)
        )
    )
