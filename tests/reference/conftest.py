"""Seeded cases for the comparisons with other implementations."""

import os
import random

import pytest

SCHEMES = ["http", "https", "HtTp", "ws", "wss", "ftp", "file", "file", "app", "blob", "a+b.c-1"]
SLASHES = ["//"] * 12 + ["", "/", "///", "\\\\", "/\\"]
USERINFOS = [""] * 12 + ["u@", "u:p@", ":@", "@", "u:@", ":p@", "u:p:q@", "a@b@", "%41;=@"]
PORTS = [""] * 12 + [":", ":0", ":21", ":80", ":443", ":0080", ":65535", ":65536", ":8x"]
LABELS = ["a", "www", "Example", "test", "localhost", "a-b", "-a", "ab--c", "a_b", "", "1", "%61"]
IDN_LABELS = [
    *["faß", "é", "e\u0301", "\u0301e", "商店", "ＡＢ", "a。b", "ς", "İ", "☕", "%C3%A9", "%FF"],
    *["\u05d0", "\u05d01", "\u0628\u0661", "\u0628\u200c\u0628", "\u0915\u094d\u200d", "a\u200d"],
    *["a\u00adb", "xn--9ca", "XN--FA-HIA", "xn--a", "xn--", "xn---9ca", "xn--a-", "xn--4db"],
]
NUMBERS = ["0", "1", "127", "255", "256", "010", "08", "0x7F", "0x", "65536", "4294967295", ""]
PIECES = ["0", "0", "0", "1", "a", "00", "FFFF", "0db8"]
SEGMENTS = ["a", "b", "c.d", "", ".", "..", "..", "%2e", ".%2E", "...", "C:", "c|", "a:b", "x;y=1"]
TOKENS = [
    *map(chr, range(0x80)),
    *":/?#@[].%\\" * 6,
    *["%00", "%2F", "%2e", "%25", "%4", "%zz", "//", "::", "/../", "/./", "://"],
    *"\x80\xa0é商\u200b\u202e\ufeff\ufffd\uffff／：＠．１😀",
]
BASES = [
    "https://docs.example.com/guide/url/index.html?lang=zh#start",
    "http://u:p@a.example:8080",
    "ws://[::1]/a//b/",
    "file:///C:/a/b",
    "file://a.example/a?q",
    "app://a.example/a/b?q",
    "app://",
    "app:/a/b",
    "app:a/b?q",
]


def ipv6(rng):
    pieces = rng.choices(PIECES, k=rng.choice([0, 1, 2, 3, 5, 6, 6, 7, 8, 8, 9]))
    if rng.random() < 0.25:
        pieces.append(".".join(rng.choices(NUMBERS[:6], [5, 5, 5, 5, 1, 1], k=4)))
    if rng.random() < 0.3:
        return ":".join(pieces)
    gap = rng.randint(0, len(pieces))
    return ":".join(pieces[:gap]) + "::" + ":".join(pieces[gap:])


def host(rng):
    kind = rng.random()
    if kind < 0.15:
        return f"[{ipv6(rng)}]"
    if kind < 0.17:
        return rng.choice(["[v1.a]", "[VfF.:!]", "[v.a]", "[v1.]"])
    labels = NUMBERS if kind < 0.35 else LABELS + IDN_LABELS if kind < 0.55 else LABELS
    return ".".join(rng.choices(labels, k=rng.choice([1, 1, 2, 2, 3, 4, 5])))


def reference(rng, relative):
    """A URL built from parts, then damaged in up to three places."""
    text = "" if rng.random() < relative else f"{rng.choice(SCHEMES)}:"
    segments = rng.choices(SEGMENTS, k=rng.randint(0, 5))
    if rng.random() < (0.8 if text else 0.25):
        text += rng.choice(SLASHES) + rng.choice(USERINFOS) + host(rng) + rng.choice(PORTS)
        segments.insert(0, "")
    text += "/".join(segments)
    text += rng.choice(["", "", "", "?", "?a=1&b", "?/../'?"])
    text += rng.choice(["", "", "", "#", "#f", "#/./?"])
    for _ in range(rng.choice([0, 0, 0, 1, 1, 2, 3])):
        at = rng.randint(0, len(text))
        token = rng.choice(TOKENS) if rng.random() < 0.8 else ""
        text = text[:at] + token + text[at + rng.randint(0, 1) :]
    return text


@pytest.fixture(scope="session")
def oracle_cases():
    """Distinct pairs of input and base, about half of them with a base."""
    count = int(os.environ.get("URLRIFT_ORACLE_CASES", "5000"))
    rng = random.Random(3986)
    cases = {}
    while len(cases) < count:
        kind = rng.random()
        base = None if kind < 0.5 else rng.choice(BASES) if kind < 0.85 else reference(rng, 0)
        cases[reference(rng, 0.05 if base is None else 0.7), base] = None
    return list(cases)
