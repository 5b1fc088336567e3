"""Hypothesis strategies, valid by construction. The first choice is always the plain one.

`st.text` is left out: it builds a table of Unicode and caches it in the working directory.
"""

import re
from collections.abc import Sequence
from functools import cache
from ipaddress import IPv4Address
from string import ascii_letters, ascii_lowercase, digits
from typing import Literal

from hypothesis import strategies as st
from hypothesis.strategies import SearchStrategy

from urlrift.generate import vocabulary as words
from urlrift.model import Case

Standard = Literal["rfc3986", "whatwg"]
Texts = SearchStrategy[str]

_NAME_UNITS = (*ascii_letters, *digits, *"-._~!$&'()*+,;=", *"%41 %2e %2F %25 %00 %C3%BC".split())
_RFC_UNITS = (*_NAME_UNITS, *":@", *"%20 %3F %23 %26 %5C %0A %FF %252F".split())
_WHATWG_UNITS = (*_RFC_UNITS, *"\xfc\xdf\xa0\u0301\u05d0\u200b\u4e2d\uff0f\ufffd\U0001f600")
_SEGMENTS = ("p", "", ".", "..", "%2e", "%2E%2e", "p;k=v")
_IDN_LABELS = ("bücher", "xn--bcher-kva", "BÜCHER", "faß", "商店", "ａｂ", "e\u0301", "ς", "a\xadb")
# Splits any text, so that a near miss can aim at one component.
_SLOTS = re.compile(
    r"([^:/?#]*:)?(//)?([^/?#]*@)?([^/?#]*?)(:\d*)?(/[^?#]*)?(\?[^#]*)?(#.*)?", re.S
)


def _joined(*parts: Texts | str) -> Texts:
    return st.tuples(*(st.just(p) if isinstance(p, str) else p for p in parts)).map("".join)


def _optional(*parts: Texts | str) -> Texts:
    return st.just("") | _joined(*parts)


def _run(units: Sequence[str], least: int = 0, most: int = 6) -> Texts:
    return st.lists(st.sampled_from(units), min_size=least, max_size=most).map("".join)


def _either(*options: Texts) -> Texts:
    """Shrinks to the first option. Hypothesis prefers fewer draws, so make that one a constant."""
    return st.sampled_from(options).flatmap(lambda option: option)


@st.composite
def _ipv6(draw: st.DrawFn, forms: Sequence[str]) -> str:
    last = [draw(_ipv4())] if draw(st.booleans()) else []
    room = 8 - 2 * len(last)
    count = draw(st.integers(0, room))
    form = draw(st.sampled_from(forms))
    groups = [form.format(draw(st.integers(0, 0xFFFF))) for _ in range(count)]
    if count == room:
        return f"[{':'.join(groups + last)}]"
    gap = draw(st.integers(0, count))
    return f"[{':'.join(groups[:gap])}::{':'.join(groups[gap:] + last)}]"


@cache
def _ipv4() -> Texts:
    return st.integers(0, 2**32 - 1).map(lambda number: str(IPv4Address(number)))


def _domains(labels: Texts) -> Texts:
    return _joined(st.lists(labels, min_size=1, max_size=3).map(".".join), ".example")


@cache
def hosts(standard: Standard = "rfc3986") -> Texts:
    """Hosts that are valid under `standard`, with IP literals in brackets."""
    plain, label = st.just("a.example"), _run(ascii_letters + digits, 1)
    if standard == "whatwg":
        names = _domains(label | st.sampled_from(_IDN_LABELS))
        return _either(plain, names, _ipv4(), _ipv6(("{:x}", "{:X}")))
    if standard != "rfc3986":
        raise ValueError(f'the standard is "rfc3986" or "whatwg", not {standard!r}')
    future = _joined("[v", _run("1aF", 1, 2), ".", _run("a1.:!-", 1), "]")
    odd = _joined(_run(_NAME_UNITS, 1), st.sampled_from((".example", ".example.")))
    literal = _ipv6(("{:x}", "{:X}", "{:04x}"))
    return _either(plain, _domains(label), odd, _ipv4(), literal, future, st.just(""))


def _path(units: Sequence[str]) -> Texts:
    segments = st.lists(st.sampled_from(_SEGMENTS) | _run(units), min_size=1, max_size=4)
    return _either(st.just("/"), segments.map(lambda found: "/" + "/".join(found)))


def _tail(units: Sequence[str]) -> Texts:
    text = _run((*units, *"/?&="))
    query = text | st.sampled_from(("k=v", "k=v&k=w", "k=v+w", "k&&j="))
    return _joined(_optional("?", query), _optional("#", text))


def _ports() -> Texts:
    return st.sampled_from(("81", "", "0", "80", "443", "080")) | st.integers(0, 65535).map(str)


@cache
def _rfc_authority() -> Texts:
    userinfo = _joined(_run(_NAME_UNITS), _optional(":", _run((*_NAME_UNITS, ":"))))
    port = _ports() | _run(digits, 1, 25)
    return _joined("//", _optional(userinfo, "@"), hosts(), _optional(":", port))


@cache
def rfc3986_urls() -> Texts:
    """Texts that match the rule `URI`. They shrink to `http://a.example/`."""
    odd = _joined(st.sampled_from(ascii_letters), _run(ascii_lowercase + digits + "+-."))
    scheme = _either(st.just("http"), st.sampled_from(("https", "HTTP", "ws", "file")), odd)
    path = _path(_RFC_UNITS)
    usual = _joined(_rfc_authority(), path)
    hostless = _joined(st.sampled_from(("", "/")), _run(_RFC_UNITS, 1), _optional(path))
    rest = _either(st.just("//a.example/"), usual, usual, usual, usual, _rfc_authority(), hostless)
    return _joined(scheme, ":", rest, _tail(_RFC_UNITS))


@cache
def whatwg_urls() -> Texts:
    """Absolute URLs that parse with no validation error. They shrink to `http://a.example/`."""
    path, port = _path(_WHATWG_UNITS), _optional(":", _ports())
    scheme = st.sampled_from(("http", "https", "ws", "wss", "ftp", "HTTP"))
    special = _joined(scheme, "://", hosts("whatwg"), port, _optional(path))
    opaque_host = _joined("foo://", _run(ascii_letters + "_!~", 1), ".example", port, path)
    opaque_path = _joined(st.sampled_from(("foo:", "mailto:", "data:")), _run(_WHATWG_UNITS))
    others = _either(_joined("file://", path), opaque_host, opaque_path)
    start = _either(st.just("http://a.example/"), special, special, special, special, others)
    return _joined(start, _tail(_WHATWG_UNITS))


@st.composite
def _damaged(draw: st.DrawFn, urls: Texts, tokens: Texts) -> str:
    match = _SLOTS.fullmatch(draw(urls))
    assert match
    slots = list(match.groups(""))
    slot = draw(st.sampled_from((5, 3, 3, 2, 4, 6, 7, 0, 1)))
    text = slots[slot]
    at = len(text) - draw(st.integers(0, len(text)))
    edit = draw(st.sampled_from(("insert", "insert", "replace", "delete")))
    token = "" if edit == "delete" else draw(tokens)
    slots[slot] = text[:at] + token + text[at + (edit != "insert") :]
    return "".join(slots)


@cache
def near_misses(extra_tokens: tuple[str, ...] = ()) -> Texts:
    """Valid URLs with one edit, or with one hostile component. Some are still valid."""
    tokens = st.sampled_from(words.TYPICAL_TOKENS) | st.sampled_from(words.TOKENS)
    if extra_tokens:
        tokens |= st.sampled_from(extra_tokens)
    swapped = [
        _joined(before, st.sampled_from(texts.every), after)
        for before, texts, after in (
            ("http://", words.HOSTS, "/"),
            ("http://", words.USERINFOS, "@a.example/"),
            ("http://a.example:", words.PORTS, "/"),
            ("http://a.example", words.PATHS, ""),
            ("http:", words.SLASHES, "a.example/"),
            ("", words.SCHEMES, "://a.example/"),
        )
    ]
    plain = st.just("http://a.example/")
    damaged = _damaged(_either(plain, rfc3986_urls(), whatwg_urls()), tokens)
    hostile = _joined(_either(*swapped), _tail(_RFC_UNITS))
    return _either(_joined(plain, tokens), damaged, damaged, damaged, hostile)


@cache
def references_with_base() -> SearchStrategy[tuple[str, str]]:
    """Pairs of an RFC 3986 reference and an absolute base, in that order."""
    path = _path(_RFC_UNITS)
    # A colon in the first segment would make it a scheme.
    relative = _joined(st.sampled_from(("r", ".", "..", "../..", "%2e%2e")), _optional(path))
    rooted = _joined("/", relative)
    network = _joined(_rfc_authority(), _optional(path))
    start = _either(
        st.just("r"), relative, rooted, network, st.just(""), _joined("http:", relative)
    )
    reference = _joined(start, _tail(_RFC_UNITS))
    absolute = rfc3986_urls().map(lambda url: url.partition("#")[0])
    base = _either(st.just("http://a.example/p/q"), absolute)
    return st.tuples(_either(reference, reference, reference, rfc3986_urls()), base)


@cache
def cases(extra_tokens: tuple[str, ...] = ()) -> SearchStrategy[Case]:
    """The engine's mixture. Parsers differ most just outside the standards."""
    near = near_misses(extra_tokens)
    urls = _either(near, near, near, near, rfc3986_urls(), whatwg_urls()).map(Case)
    joins = references_with_base().map(lambda pair: Case(*pair))
    return st.integers(0, 7).flatmap(lambda roll: joins if roll == 7 else urls)
