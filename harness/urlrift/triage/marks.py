"""Finds everything in a case that the plain URL lacks. Each such thing is a *mark*.

`https://a.example/x;y` has three: its scheme, a path, and a semicolon in that path. A mark's *key*
says where it is and of what kind (`path:delimiter`). Its *probe* is the plain URL with that one
thing transplanted into it (`http://a.example/x;y`). The *samples* of a key are a fixed list of its
plainest instances.
"""

import re
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from itertools import takewhile
from typing import NamedTuple

from urlrift.compare.literal import as_written
from urlrift.model import Build, Case
from urlrift.reference.rfc3986 import Reference
from urlrift.triage import constructs, frames, tokens
from urlrift.triage.anatomy import PLAIN, WITHOUT_TABS, Shape, dissect
from urlrift.triage.constructs import SAMPLE_TEXTS, Construct

SLOTS = ("userinfo", "host", "port", "path", "query", "fragment")
BUILD_INPUT = "http://a.example/p"

# The look-ahead passes over an ordinary character without trying each kind of token on it.
_TOKEN = re.compile(f"(?![a-z0-9.\\-])(?:{tokens.TOKEN})")
_PATH_TOKEN = re.compile(f"(?![a-z0-9.\\-/])(?:{tokens.TOKEN})")
# Causes of their own even within a port or brackets, where other tokens belong to the whole.
_ALIEN_TOKEN = re.compile(r"[\x00-\x1f\x7f\\\ud800-\udfff]")
# What stands before and after a token in the middle of each slot, then at its edges.
_SURROUNDINGS = {
    "userinfo": ("u", "v", ""),
    "host": ("a", "b.example", "a.example"),
    "port": ("8", "1", "81"),
    "path": ("/x", "y", ""),
    "query": ("k=x", "y", ""),
    "fragment": ("x", "y", ""),
}
_FINDERS = {
    "userinfo": constructs.in_userinfo,
    "path": constructs.in_path,
    "query": constructs.in_query,
    "fragment": constructs.in_fragment,
}
# These values have no escapes, so each is one mark as a whole. An "overrun" holds a delimiter.
_WHOLE_VALUES = {
    "build-scheme:present": ("https",),
    "build-scheme:overrun": ("https:", "http://b.example/#"),
    "build-scheme:value": ("foo", "ftp", "1a"),
    "build-host:present": ("b.example",),
    "build-host:overrun": ("b.example/x", "b.example:81", "u@b.example"),
    "build-host:value": ("[2001:db8::1]", "\u00fc.example", "a b"),
    "build-port:present": ("81",),
    "build-port:overrun": ("81/x", "81@b.example"),
    "build-port:value": ("0", "65536", "x"),
}
_PATH_VALUES = {"build-path:present": ("/x",), "build-path:rootless": ("x",)}
_PLAIN_VALUES = {"present": ("x",), "dots": ("..", "."), "empty": ("",)}
_OVERRUN = re.compile(r"[/?#@\\]|^[^\[]*:|\]:")
_PLAIN_OPENING = PLAIN[:3]
_MOST_PER_KIND = 4  # of tokens outside ASCII, so that a page of Chinese costs four probes


class Mark(NamedTuple):
    key: str  # "slot:kind"
    probe: Case
    token: str = ""  # what to call this instance of its kind
    start: int = 0  # the span in its slot, and what makes that span ordinary
    end: int = 0
    filler: str = ""

    @property
    def slot(self) -> str:
        return self.key.partition(":")[0]

    @property
    def kind(self) -> str:
        return self.key.partition(":")[2]


PLAIN_MARK = Mark("frame:plain", Case(str(PLAIN)))
OTHER_HOST = "host:other"  # no case lists this key: it only matters to a parser of one host


def _in_plain_url(slot: str, text: str) -> Case:
    shape = PLAIN.put(slot, text)
    return Case(str(shape if shape.host else shape.put("path", "")))


def in_path(text: str) -> Case:
    """The plain URL with text in its path, where a parser that finds no host would put it."""
    return _in_plain_url("path", "/x" + text)


def with_plain_host(case: Case) -> Case | None:
    """For a case that has no host as written, its path, query and fragment in the plain URL."""
    url = as_written(case)
    rest = Reference(None, None, None, None, url.path or "", url.query, url.fragment)
    return None if url.host or case.build else in_path(rest.recompose())


@lru_cache(maxsize=8192)
def _token_probe(slot: str, token: str, first: bool = False, last: bool = False) -> Case:
    if slot.startswith("build-"):
        value = ("" if first else "x") + token + ("" if last else "y")
        value = "/" * (slot == "build-path" and not first) + value
        return Case(BUILD_INPUT, None, Build(slot.removeprefix("build-"), value))
    before, after, whole = _SURROUNDINGS[slot]
    if first:
        text = ("/" if slot == "path" else "") + token + (whole or after)
        text += "=v" if slot == "query" else ""
    elif last and token.strip():  # trailing blanks would become a mark of their own
        text = (whole or before) + token
    else:
        text = before + token + after
    return _in_plain_url(slot, text)


def _constructs_in(slot: str, text: str) -> Iterator[Construct]:
    if slot in _FINDERS:
        return _FINDERS[slot](text)
    bare = _ALIEN_TOKEN.sub("", text.partition("\\")[0])
    return constructs.in_host(text, bare) if slot == "host" else constructs.in_port(text, bare)


def _token_marks(slot: str, text: str, taken: Collection[int], whole: bool) -> Iterator[Mark]:
    seen: dict[str, set[str]] = {}
    for match in (_ALIEN_TOKEN if whole else _PATH_TOKEN if slot == "path" else _TOKEN).finditer(
        text
    ):
        token, (start, end) = match[0], match.span()
        if start in taken:
            continue
        kind = tokens.kind_of(token, slot)
        if kind == "escaped-twice" and token != token.lower():  # its last two digits are plain text
            token = token.lower()
            yield samples(f"{slot}:uppercase")[0]._replace(
                start=end - 2, end=end, filler=token[-2:]
            )
        if kind not in tokens.ASCII_KINDS:
            others = seen.setdefault(kind, set())
            others.add(token)
            if kind == "uppercase" or len(others) > _MOST_PER_KIND:
                token = tokens.SAMPLE_TOKENS[kind][0]
        first = start == 0 or (slot == "path" and text[start - 1] == "/")
        first &= slot != "build-path"  # its probe keeps the leading slash
        probe = _token_probe(slot, token, first, end == len(text))
        yield Mark(f"{slot}:{kind}", probe, token, start, end, "" if kind == "tab" else "x")


@cache
def _sample_mark(key: str, filler: str = "") -> Mark:
    return Mark(key, _in_plain_url(key.partition(":")[0], SAMPLE_TEXTS[key][0]), filler=filler)


def _find_slot_marks(slot: str, text: str) -> tuple[Mark, ...]:
    found = []
    if slot != "host" and text != getattr(PLAIN, slot):
        found.append(_sample_mark(f"{slot}:present"))
    taken: set[int] = set()
    for kind, start, end, filler, alone in _constructs_in(slot, text):
        if slot not in ("host", "port"):
            taken.update(range(start, end))
        if kind != "present":
            key = f"{slot}:{kind}"
            probe = _sample_mark(key).probe if alone is None else _in_plain_url(slot, alone)
            found.append(Mark(key, probe, alone or "", start, end, filler))
    if not text.isprintable() and (joined := text.translate(WITHOUT_TABS)) not in (text, ""):
        # Parsers that delete tabs find constructs that a tab breaks up.
        known = {mark.key for mark in found}
        hidden = (mark for mark in _find_slot_marks(slot, joined) if mark.key not in known)
        found += [
            Mark(mark.key, mark.probe, mark.token) for mark in hidden if mark.key in SAMPLE_TEXTS
        ]
    whole = slot == "port" or (slot == "host" and ("[" in text or "]" in text))
    return (*found, *_token_marks(slot, text, taken, whole))


_short_slot_marks = lru_cache(maxsize=16_384)(_find_slot_marks)


def slot_marks(slot: str, text: str | None) -> tuple[Mark, ...]:
    if text is None:
        return ()
    return _short_slot_marks(slot, text) if len(text) < 40 else _find_slot_marks(slot, text)


def frame_marks(shape: Shape, base: Shape | None = None) -> tuple[Mark, ...]:
    if shape[:3] == _PLAIN_OPENING and shape.host and not shape.trail and base is None:
        return ()
    return _frame_marks(frames.Frame.of(shape, base))


@lru_cache(maxsize=2048)
def _frame_marks(frame: frames.Frame) -> tuple[Mark, ...]:
    return tuple(Mark(key, probe, token) for key, probe, token in frames.oddities(frame))


def shape_marks(shape: Shape, base: Shape | None = None) -> list[Mark]:
    found = list(frame_marks(shape, base))
    _, _, _, userinfo, host, port, path, query, fragment, _ = shape
    if userinfo is not None:
        found += slot_marks("userinfo", userinfo)
    if host != "a.example" and (host or (host == "" and not frames.may_lack_host(shape))):
        found += slot_marks("host", host)
    if port is not None:
        found += slot_marks("port", port)
    if not path and host:
        found.append(_sample_mark("path:empty", "/"))
    elif path and path != "/":
        found += slot_marks("path", path)
    if query is not None:
        found += slot_marks("query", query)
    if fragment is not None:
        found += slot_marks("fragment", fragment)
    return found


def _path_value_marks(build: Build) -> Iterator[Mark]:
    """In a whole path, slashes are no tokens."""
    alone, value = Case(BUILD_INPUT, None, build), build.value
    if not value:
        yield Mark("build-path:empty", alone, filler="/x")
    elif not value.startswith("/"):
        yield samples("build-path:rootless")[0]._replace(filler="/")
    for mark in _token_marks("build-path", value, (), whole=False):
        if mark.token != "/":
            yield mark


def build_marks(build: Build) -> list[Mark]:
    slot = f"build-{build.component}"
    found = [samples(f"{slot}:present")[0]]
    if found[0].key in _WHOLE_VALUES:
        kind = "overrun" if _OVERRUN.search(build.value) else "value" if build.value else "empty"
        alone, plain = Case(BUILD_INPUT, None, build), found[0].token
        odd = Mark(f"{slot}:{kind}", alone, "", 0, len(build.value), plain)
        return found if build.value == plain else [*found, odd]
    if build.component == "path":
        return found + list(_path_value_marks(build))
    if build.value in (".", "..", ""):
        key = f"{slot}:{'dots' if build.value else 'empty'}"
        found.append(Mark(key, Case(BUILD_INPUT, None, build), "", 0, len(build.value), "x"))
    return found + list(_token_marks(slot, build.value, (), whole=False))


def _ladder(build: Build) -> list[Build]:
    """The sample values of a component that no filler fits, for the kinds that this one has."""
    keys = (mark.key for mark in build_marks(build))
    values = (_WHOLE_VALUES.get(key) or _PATH_VALUES.get(key, ()) for key in keys)
    return [build._replace(value=value) for some in values for value in some]


def plainer_builds(build: Build) -> Iterator[Build]:
    return takewhile(build.__ne__, _ladder(build))


def is_sample(build: Build) -> bool:
    return build in _ladder(build)


def marks_of(case: Case) -> tuple[list[Mark], list[Mark]]:
    """The marks of the input, and those of its base. A built value's come first."""
    if case.build:
        of_input = [] if case.input == BUILD_INPUT else shape_marks(dissect(case.input))
        return build_marks(case.build) + of_input, []
    if case.base is None:
        return shape_marks(dissect(case.input)), []
    base = dissect(case.base)
    return shape_marks(dissect(case.input), base), shape_marks(base)


@lru_cache(maxsize=256)
def keys_of(case: Case) -> frozenset[str]:
    in_input, in_base = marks_of(case)
    return frozenset([mark.key for mark in in_input + in_base])


@cache
def samples(key: str) -> tuple[Mark, ...]:
    """The samples of a kind in a slot, the plainest first."""
    slot, _, kind = key.partition(":")
    if key == PLAIN_MARK.key:
        return (PLAIN_MARK,)
    if key == OTHER_HOST:
        return tuple(Mark(key, _in_plain_url(slot, host), host) for host in ("b.example", "b.test"))
    if key in frames.SAMPLE_CASES:
        return tuple(Mark(key, case, case.input) for case in frames.SAMPLE_CASES[key])
    if key in SAMPLE_TEXTS:
        return tuple(Mark(key, _in_plain_url(slot, text), text) for text in SAMPLE_TEXTS[key])
    if values := _WHOLE_VALUES.get(key) or _PATH_VALUES.get(key) or _PLAIN_VALUES.get(kind):
        return tuple(Mark(key, _token_probe(slot, value, True, True), value) for value in values)
    listed = [Mark(key, _token_probe(slot, token), token) for token in tokens.SAMPLE_TOKENS[kind]]
    # A delimiter that would end the slot is no token of it.
    return tuple(mark for mark in listed if key in keys_of(mark.probe))


@cache
def controls(key: str) -> tuple[Case, ...]:
    """Cases that hold a mark's slot with nothing odd in it. What they show is not its doing."""
    slot, _, kind = key.partition(":")
    if key == PLAIN_MARK.key:
        return ()
    if kind == "present" or slot == "frame" or key == OTHER_HOST:
        return (PLAIN_MARK.probe,)
    return PLAIN_MARK.probe, samples(OTHER_HOST if slot == "host" else f"{slot}:present")[0].probe


def _filled(text: str, marks: Collection[Mark]) -> str:
    pieces, done = [], 0
    for mark in sorted(marks, key=lambda mark: (mark.start, -mark.end)):
        if mark.start >= done:
            pieces += [text[done : mark.start], mark.filler]
            done = mark.end
    return "".join([*pieces, text[done:]])


def _peeled(url: str, marks: Collection[Mark]) -> str:
    shape = dissect(url)
    for slot in SLOTS:
        if chosen := [mark for mark in marks if mark.slot == slot]:
            whole = any(mark.kind == "present" for mark in chosen)
            text = getattr(PLAIN, slot) if whole else _filled(getattr(shape, slot), chosen)
            shape = shape.put(slot, text)
    for mark in marks:
        if mark.slot == "frame":
            shape = frames.without(shape, mark.kind)
    return str(shape)


def peel(case: Case, in_input: Collection[Mark], in_base: Collection[Mark]) -> Case:
    """The case without these marks of its own."""
    if case.build:
        of_value = [mark for mark in in_input if mark.slot.startswith("build-")]
        build = case.build._replace(value=_filled(case.build.value, of_value))
        url = case.input if len(of_value) == len(in_input) else _peeled(case.input, in_input)
        return Case(url, None, build)
    return Case(_peeled(case.input, in_input), case.base and _peeled(case.base, in_base))


def every_sample() -> Iterator[Case]:
    tokens_in_slots = (f"{slot}:{kind}" for slot in SLOTS for kind in tokens.SAMPLE_TOKENS)
    for key in (*frames.SAMPLE_CASES, *SAMPLE_TEXTS, OTHER_HOST, *tokens_in_slots):
        yield from (mark.probe for mark in samples(key))
