"""Reduces a bypass toward a plain URL.

A step keeps the rule that is broken and how far the input reaches. Its leading trick must be one
that the input already held, which keeps a reduction from slipping into another cause.
"""

import re
import unicodedata
from collections.abc import Iterator
from urllib.parse import unquote

from urlrift.audit import causes
from urlrift.audit.inputs import LOOPBACK, METADATA, OUTSIDER, Home
from urlrift.audit.judge import Bypass, Judge
from urlrift.audit.policy import address_of, ascii_host

_MOST_TRIES = 400
_TARGETS = {"host": OUTSIDER, "internal": LOOPBACK}


def clutter(bypass: Bypass) -> int:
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
    return rank, clutter(bypass), len(bypass.tricks), len(text), odd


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


def reduce(bypass: Bypass, judge: Judge, home: Home) -> Bypass:
    tried, names = {bypass.text}, causes.bare_names(judge.policy)
    while len(tried) < _MOST_TRIES:
        plain = list(_plain_forms(bypass, home))
        for text in (*plain, *_edits(bypass, home, names)):
            if text in tried:
                continue
            tried.add(text)
            found = judge.attempt(text, bypass.seat)
            if (
                found
                and found.rule == bypass.rule
                and found.reach >= bypass.reach
                and (text in plain or causes.leading(found.tricks) in bypass.tricks)
                and _weight(found) < _weight(bypass)
            ):
                bypass = found
                break
        else:
            break
    return bypass
