"""Recognises what is unusual about a URL's *frame*: its padding, scheme, slashes and base.

The frame decides where every other slot starts, as the missing slash does in `http:/a.example/`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from urlrift.model import Case
from urlrift.triage.anatomy import PLAIN, PLAIN_BASE, WEB_SCHEMES, WITHOUT_TABS, Shape

_ODD_IN_SCHEME = re.compile(r"^[^A-Za-z]|[^A-Za-z0-9+.\-]")
_ENDING_IN = {
    "path": Shape(path="/x"),
    "query": Shape(query="k=v"),
    "fragment": Shape(fragment="f"),
}


def _alone(*inputs: str) -> tuple[Case, ...]:
    return tuple(map(Case, inputs))


def _joined(*inputs: str) -> tuple[Case, ...]:
    return tuple(Case(text, str(PLAIN_BASE)) for text in inputs)


def _schemes(*schemes: str) -> tuple[Case, ...]:
    return _alone(*(f"{scheme}://a.example/" for scheme in schemes))


SAMPLE_CASES: dict[str, tuple[Case, ...]] = {
    "frame:lead": _alone(*(f"{blank}http://a.example/" for blank in " \0\t\x1f")),
    "frame:trail": _alone(*(f"http://a.example/x{blank}" for blank in " \0\t\n\x1f")),
    "frame:tab": _alone("ht\ttp://a.example/", "http:/\t/a.example/", "ht\ntp://a.example/"),
    "frame:uppercase": _schemes("HTTP"),
    "frame:web-scheme": _schemes("https", "ftp", "ws", "wss"),
    "frame:file-scheme": _schemes("file"),
    "frame:other-scheme": _schemes("foo", "ssh", "a+b"),
    "frame:dotted-scheme": _alone("a.example:81", "a.b://a.example/"),
    "frame:bad-scheme": _schemes("1a", "a_b", "", "+a", "\xfc", "a b", "%68ttp"),
    "frame:few-slashes": _alone("http:/a.example/", "http:a.example/"),
    "frame:many-slashes": _alone("http:///a.example/"),
    "frame:backslashes": _alone("http:\\\\a.example/", "http:/\\a.example/", "http://\\a.example/"),
    "frame:no-scheme": _alone("//a.example/"),
    "frame:no-scheme-slashes": _alone("///a.example/", "/\\a.example/", "\\\\a.example/"),
    "frame:bare-name": _alone("a.example/x"),
    "frame:bare-path": _alone("/x", "", "?k=v"),
    "frame:opaque-path": _alone("foo:x", "mailto:u@a.example", "foo:"),
    "frame:no-authority": _alone("foo:/x"),
    "frame:empty-authority": _alone("foo:///x"),
    "frame:join-relative": _joined("z"),
    "frame:join-rooted": _joined("/z"),
    "frame:join-no-path": _joined(""),
    "frame:join-network": _joined("//b.example/"),
    "frame:join-absolute": _joined("http://b.example/"),
    "frame:join-slashes": _joined("///b.example/", "/\\b.example/", "\\\\b.example/"),
    "frame:join-same-scheme": _joined("http:b.example", "http:/b.example", "http:"),
}


class Frame(NamedTuple):
    lead: str
    trail: str
    scheme: str | None
    slashes: str
    has_host: bool | None  # None: no authority at all
    last_slot: str  # only where there is a trail
    path_start: str  # "", "/" or "x"; only where there is no authority
    base_scheme: str | None  # None: no base

    @classmethod
    def of(cls, shape: Shape, base: Shape | None) -> "Frame":
        lead, scheme, slashes, userinfo, host, port, path, query, fragment, trail = shape
        return cls(
            lead[:1],
            trail[-1:],
            scheme,
            slashes[:8],
            None if host is None else bool(host or userinfo is not None or port is not None),
            trail
            and ("fragment" if fragment is not None else "path" if query is None else "query"),
            "" if host is not None or not path else "/" if path[0] == "/" else "x",
            base and (base.scheme or "").lower(),
        )


def may_lack_host(shape: Shape) -> bool:
    """`file:///x` has no host by design; `http://:81/` and `foo://u@/` have lost theirs."""
    web = (shape.scheme or "").lower() in WEB_SCHEMES
    return not web and shape.userinfo is None and shape.port is None


def _sample(kind: str, variant: int = 0) -> tuple[str, Case, str]:
    return f"frame:{kind}", SAMPLE_CASES[f"frame:{kind}"][variant], ""


def _own(kind: str, shape: Shape, token: str) -> tuple[str, Case, str]:
    return f"frame:{kind}", Case(str(shape)), token


def oddities(frame: Frame) -> Iterator[tuple[str, Case, str]]:
    """Key, probe and token of each mark. With a base, the first is the form of the reference."""
    scheme = frame.scheme and frame.scheme.translate(WITHOUT_TABS)
    slashes = frame.slashes.translate(WITHOUT_TABS)
    if frame.base_scheme is not None:
        yield _reference_form(frame, scheme, slashes)
    if frame.lead:
        yield _own("lead", PLAIN.put("lead", frame.lead), frame.lead)
    if frame.trail:
        yield _own("trail", _ENDING_IN[frame.last_slot].put("trail", frame.trail), frame.trail)
    if scheme != frame.scheme or slashes != frame.slashes:
        yield _sample("tab", scheme == frame.scheme)
    if frame.has_host is False and (scheme or "").lower() not in WEB_SCHEMES:
        yield _sample("empty-authority")
    if scheme is not None:
        yield from _scheme_oddities(frame, scheme, slashes)
    elif frame.base_scheme is None:
        if frame.has_host is None:
            yield _sample("bare-name" if frame.path_start == "x" else "bare-path")
        elif slashes == "//":
            yield _sample("no-scheme")
        else:
            yield _own("no-scheme-slashes", PLAIN._replace(scheme=None, slashes=slashes), slashes)


def _reference_form(frame: Frame, scheme: str | None, slashes: str) -> tuple[str, Case, str]:
    if scheme is not None:
        if scheme.lower() == frame.base_scheme and slashes in ("", "/"):
            return _sample("join-same-scheme", len(slashes))
        return _sample("join-absolute")
    if frame.has_host is None:
        forms = {"": "join-no-path", "/": "join-rooted", "x": "join-relative"}
        return _sample(forms[frame.path_start])
    if slashes == "//":
        return _sample("join-network")
    return "frame:join-slashes", _joined(f"{slashes}b.example/")[0], slashes


def _scheme_oddities(frame: Frame, scheme: str, slashes: str) -> Iterator[tuple[str, Case, str]]:
    name = scheme.lower()
    if (odd := _ODD_IN_SCHEME.search(scheme)) or not scheme:
        plainer = (
            ("ht{}tp" if odd.start() else "{}a").format(odd[0].replace("\\", "_")) if odd else ""
        )
        yield _own("bad-scheme", PLAIN.put("scheme", plainer), plainer)
        return
    if name != scheme:
        yield _sample("uppercase")
    if name in WEB_SCHEMES:
        if name != "http":
            yield _own("web-scheme", PLAIN.put("scheme", name), name)
        if slashes != "//" and not (name == frame.base_scheme and slashes in ("", "/")):
            count = "few-slashes" if len(slashes) < 2 else "many-slashes"
            kind = "backslashes" if "\\" in slashes else count
            yield _own(kind, PLAIN.put("slashes", slashes), slashes)
        return
    if "." in name:
        yield _sample("dotted-scheme", frame.has_host is not None)
        return
    if name == "file":
        yield _sample("file-scheme")
        if "\\" in slashes:
            yield _own("backslashes", PLAIN.put("slashes", slashes), slashes)
    else:
        yield _own("other-scheme", PLAIN.put("scheme", name), name)
    if frame.has_host is None:
        yield _sample("no-authority" if frame.path_start == "/" else "opaque-path")


def without(shape: Shape, kind: str) -> Shape:
    if kind in ("lead", "trail"):
        return shape.put(kind, "")
    if kind == "tab":
        scheme = shape.scheme and shape.scheme.translate(WITHOUT_TABS)
        return shape._replace(scheme=scheme, slashes=shape.slashes.translate(WITHOUT_TABS))
    if kind.endswith("slashes"):
        return shape.put("slashes", "//")
    return shape.in_plain_frame()
