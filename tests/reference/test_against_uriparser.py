"""The RFC 3986 reference against uriparser. docs/references.md settles each excused difference."""

import ctypes
import ctypes.util
from collections import Counter
from contextlib import ExitStack
from ctypes import POINTER, Structure, byref, c_int, c_void_p

import pytest

from urlrift.reference import rfc3986


class Range(Structure):
    _fields_ = (("first", c_void_p), ("after_last", c_void_p))

    def text(self):
        if self.first is None:
            return None
        return ctypes.string_at(self.first, self.after_last - self.first).decode()


class Segment(Structure):
    pass


Segment._fields_ = (("range", Range), ("next", POINTER(Segment)), ("reserved", c_void_p))


class Uri(Structure):
    _fields_ = (
        ("scheme", Range),
        ("userinfo", Range),
        ("host", Range),
        ("ip4", c_void_p),
        ("ip6", c_void_p),
        ("ip_future", Range),
        ("port", Range),
        ("path_head", POINTER(Segment)),
        ("path_tail", POINTER(Segment)),
        ("query", Range),
        ("fragment", Range),
        ("absolute_path", c_int),
        ("owner", c_int),
        ("reserved", c_void_p),
    )

    def components(self):
        host = self.host.text()
        if self.ip6 or self.ip_future.first:
            host = f"[{host}]"
        segments, link = [], self.path_head
        while link:
            segments.append(link.contents.range.text())
            link = link.contents.next
        rooted = self.absolute_path or (host is not None and segments)
        return rfc3986.Reference(
            self.scheme.text(),
            self.userinfo.text(),
            host,
            self.port.text(),
            ("/" if rooted else "") + "/".join(segments),
            self.query.text(),
            self.fragment.text(),
        )


@pytest.fixture(scope="module")
def library(require):
    name = ctypes.util.find_library("uriparser")
    require(name, "liburiparser1")
    return ctypes.CDLL(name)


def theirs(library, text, base=None):
    with ExitStack() as stack:
        uris = []
        # A Uri points into its text, so the buffers must outlive it.
        buffers = [ctypes.create_string_buffer(x.encode()) for x in (text, base) if x is not None]
        for buffer in buffers:
            uri, end = Uri(), byref(buffer, len(buffer) - 1)
            if library.uriParseSingleUriExA(byref(uri), buffer, end, None):
                return None
            stack.callback(library.uriFreeUriMembersA, byref(uri))
            uris.append(uri)
        if base is None:
            return uris[0].components()
        target = Uri()
        if library.uriAddBaseUriA(byref(target), *map(byref, uris)):
            return None
        stack.callback(library.uriFreeUriMembersA, byref(target))
        return target.components()


def ours(text, base=None):
    try:
        return rfc3986.parse(text) if base is None else rfc3986.resolve(base, text)
    except rfc3986.Refusal:
        return None


def excuse(text, base, mine, other):
    if mine is None or other is None or mine._replace(path=other.path) != other:
        return None
    if other.path == f"/.{mine.path}" and (
        mine.path.startswith("//") or (mine.path == "/" and mine.host is None)
    ):
        return "a dot segment before an empty first segment"
    source = rfc3986.parse(text)
    if source.scheme is None and not source.path.startswith("/"):
        source = rfc3986.parse(base)
    rootless = mine.host is None and not source.path.startswith("/")
    if rootless and mine.path.startswith("/"):
        unguarded = other.path.removeprefix("./") if other.path.startswith(".//") else other.path
        if unguarded == mine.path[1:] or other.path == f"./{mine.path}":
            return "a rootless path stays rootless"
    return None


def test_parses_as_uriparser(library, oracle_cases):
    tally = Counter()
    for text, _ in oracle_cases:
        mine = ours(text)
        assert mine == theirs(library, text), text
        tally["both accept" if mine else "both refuse"] += 1
    print(tally)
    assert min(tally["both accept"], tally["both refuse"]) > len(oracle_cases) / 5


def test_resolves_as_uriparser(library, oracle_cases):
    tally = Counter()
    for text, base in oracle_cases:
        # Section 5.1 leaves it to the caller to strip the base's fragment.
        base = (base or "http://a.example/b/c/d;p?q").partition("#")[0]
        mine, other = ours(text, base), theirs(library, text, base)
        if mine == other:
            tally["both accept" if mine else "both refuse"] += 1
        else:
            reason = excuse(text, base, mine, other)
            assert reason, (text, base, mine, other)
            tally[reason] += 1
    print(tally)
    assert min(tally["both accept"], tally["both refuse"]) > len(oracle_cases) / 5
