"""The reducer's default passes, which lead toward the plain URL, and its default order.

A pass offers candidates, the boldest first: whole slots reset, then samples in place of a slot's
text, then edits within it. A candidate is simpler if it has no mark that the case lacks, ordinary
ones aside. That keeps a reduction from slipping into another cause.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from operator import itemgetter

from urlrift.compare.literal import split
from urlrift.model import Case
from urlrift.reference import rfc3986
from urlrift.triage import marks, tokens
from urlrift.triage.anatomy import PLAIN, PLAIN_BASE, PLAIN_REFERENCE, Shape, dissect
from urlrift.triage.marks import Mark

ORDINARY = {f"{slot}:present" for slot in marks.SLOTS} | {"frame:join-relative"}
VERY_LONG = 1000
_MOST_CHUNKS = 48
_KEPT_END = 150  # so that a host stays longer than DNS allows
_WORD = re.compile(f"{tokens.TOKEN}|([a-z0-9.\\-]+)")


def adds_no_mark(candidate: Case, case: Case) -> bool:
    keys = marks.keys_of(case)
    added = marks.keys_of(candidate) - keys - ORDINARY
    # `//` ends in a slash as much as `/x/` does.
    return not added or (added == {"path:trailing-slash"} and "path:empty-segment" in keys)


def cut_down(case: Case) -> Case:
    """Of each very long slot, only its two ends and the first of each mark between them."""

    def cut(text: str, present: Sequence[Mark]) -> str:
        firsts = {mark.probe: mark.start for mark in reversed(present)}.values()
        kept = {*range(_KEPT_END), *range(len(text) - _KEPT_END, len(text))}
        kept.update(*(range(start - 1, start + 7) for start in firsts))  # room for `/%2e%2e/`
        return "".join(unit[0] for unit in tokens.UNIT.finditer(text) if unit.start() in kept)

    def cut_slots(url: str) -> str:
        shape = dissect(url)
        for slot, text in shape._asdict().items():
            if text and len(text) >= VERY_LONG:
                present = marks.slot_marks(slot, text) if slot in marks.SLOTS else ()
                shape = shape.put(slot, cut(text, present))
        return str(shape)

    if (build := case.build) and len(build.value) >= VERY_LONG:
        build = build._replace(value=cut(build.value, marks.build_marks(build)))
    short = Case(cut_slots(case.input), case.base and cut_slots(case.base), build)
    keys = marks.keys_of(case)  # a seam may make a mark that the case lacks, such as `//`
    added = ([mark for mark in part if mark.key not in keys] for part in marks.marks_of(short))
    return marks.peel(short, *added)


def eroded(case: Case) -> Iterator[Case]:
    """Edits even within samples: `xn--a` has a hyphen, and `192.0.2.1` has four labels."""
    shape, keys = dissect(case.input), marks.keys_of(case)
    for slot in marks.SLOTS:
        text = getattr(shape, slot)
        if not text or text == getattr(PLAIN, slot):
            continue
        present = list(marks.slot_marks(slot, text))
        filled = re.sub(r"(?<![^.])(?=\.)|(?<=/)(?=/)", "x", text)
        padded = [text + "x", "x" + text, text + ".example", filled, filled + "x"]
        padded += [text[: mark.start] + mark.filler + text[mark.end :] for mark in present]
        for other in map(Case, _faithful(shape.put(slot, one) for one in padded)):
            if keys - marks.keys_of(other):  # longer, so only if it loses a mark
                yield other
        shorter = simpler_text(text, present)
        yield from map(Case, _faithful(shape.put(slot, one) for one in shorter))


def toward_home(case: Case) -> Iterator[Case]:
    if case.build:
        build = case.build
        yield case._replace(input=marks.BUILD_INPUT)
        if case.input != marks.BUILD_INPUT:
            yield Case(case.input)  # the setter may have nothing to do with it
            yield from (one._replace(build=build) for one in toward_home(Case(case.input)))
        yield from (case._replace(build=one) for one in marks.plainer_builds(build))
        if marks.is_sample(build):
            return
        for value in simpler_text(build.value, marks.build_marks(build)):
            yield case._replace(build=build._replace(value=value))
        return
    shape = dissect(case.input)
    if case.base is None:
        for steps in (_resets, _replacements, _edits):
            yield from map(Case, _faithful(steps(shape, PLAIN)))
        return
    base = dissect(case.base)
    yield Case(str(shape.in_plain_frame()))
    yield Case(rfc3986.transform(split(case.base), split(case.input)).recompose())
    yield Case(case.input)
    yield Case(case.base)
    yield Case(str(PLAIN_REFERENCE), case.base)
    for steps in (_resets, _replacements, _edits):
        yield from (Case(case.input, text) for text in _faithful(steps(base, PLAIN_BASE)))
        plain = PLAIN_REFERENCE if shape.host is None else PLAIN.put("host", "b.example")
        yield from (Case(text, case.base) for text in _faithful(steps(shape, plain)))


def _faithful(shapes: Iterator[Shape]) -> Iterator[str]:
    """Those whose text keeps every slot where it was put: `//` and `/` do not make `///`."""
    return (text for shape in shapes if dissect(text := str(shape)) == shape)


def _resets(shape: Shape, plain: Shape) -> Iterator[Shape]:
    """Whole slots back to the plain URL's. Most are there already, and cost no candidate."""
    yield plain
    yield from (shape.put(slot, "") for slot in ("lead", "trail") if getattr(shape, slot))
    if plain.scheme and not (shape.host and (shape.scheme, shape.slashes) == ("http", "//")):
        yield shape.in_plain_frame()
        if shape.host is not None:
            yield shape.put("slashes", "//")
            yield shape.put("scheme", "http")
    for slot in reversed(marks.SLOTS):
        text = getattr(plain, slot)
        if text != getattr(shape, slot) and (slot != "host" or shape.host is not None):
            yield shape.put(slot, text)
    if shape.host is None and plain.scheme:
        yield shape.put("path", "/x" if shape.path.startswith("/") else "x")


def _ladder(slot: str, text: str) -> list[str]:
    """Sample texts for a slot, each holding one of its marks, the plainest first."""
    present = marks.slot_marks(slot, text)[:12]
    rungs = [marks.samples(mark.key)[0] for mark in present]
    # Other sample constructs, but no other token: that one might have the effect all by itself.
    whole = [mark for mark in present if mark.kind not in tokens.SAMPLE_TOKENS]
    rungs += [sample for mark in whole for sample in marks.samples(mark.key)[1:4]]
    rungs += [mark for mark in present if mark.kind in tokens.SAMPLE_TOKENS]
    return [getattr(dissect(mark.probe.input), slot) or "" for mark in rungs]


def _replacements(shape: Shape, plain: Shape) -> Iterator[Shape]:
    for slot in ("lead", "trail"):
        if text := getattr(shape, slot):
            yield from (shape.put(slot, blank) for blank in _before(text, [" ", text[0], text[-1]]))
    if shape.scheme not in (None, "http"):
        names = ["foo", "https", "1a", "a_b", "a.b", str(shape.scheme).lower()]
        yield from (shape.put("scheme", name) for name in _before(str(shape.scheme), names))
    if len(shape.slashes) > 2:
        runs = ["\\\\", "/\\", "///"]
        yield from (shape.put("slashes", run) for run in _before(shape.slashes, runs))
    for slot in marks.SLOTS:
        text = getattr(shape, slot)
        if text is not None and text != getattr(plain, slot) and (text or slot != "path"):
            rootless = slot == "path" and not text.startswith("/")
            rungs = [rung[rootless:] for rung in _ladder(slot, text)]
            yield from (shape.put(slot, rung) for rung in _before(text, rungs))


def _before(text: str, ladder: list[str]) -> list[str]:
    """Only the rungs above the current one, so that a reduction never climbs back."""
    return ladder[: ladder.index(text)] if text in ladder else ladder


def _edits(shape: Shape, plain: Shape) -> Iterator[Shape]:
    """Within slots for which no sample text will do."""
    if shape.scheme and shape.scheme not in ("http", "https", "foo", "file", "1a", "a_b", "a.b"):
        yield from (shape.put("scheme", text) for text in simpler_text(shape.scheme, []) if text)
    for slot in marks.SLOTS:
        text = getattr(shape, slot)
        if not text or text == getattr(plain, slot):
            continue
        rootless = slot == "path" and not text.startswith("/")
        if ("/" * rootless + text) in _ladder(slot, text):
            continue
        present = list(marks.slot_marks(slot, text))
        suffix = ""
        if slot == "host" and text.endswith(".example"):
            text, suffix = text.removesuffix(".example"), ".example"
        elif slot == "host":
            yield shape.put(slot, text.rpartition(".")[0] + ".example")
            yield shape.put(slot, text + ".example")
        for simpler in simpler_text(text, present):
            if slot != "path" or simpler.startswith("/") != rootless:
                yield shape.put(slot, simpler + suffix)


def simpler_text(text: str, present: list[Mark]) -> Iterator[str]:
    yield _WORD.sub(lambda match: "x" if match[1] else match[0], text)
    if len(text) > 16:
        yield text[0] + "x" * (len(text) - 1)  # perhaps only its length matters
    units = tokens.UNIT.findall(text)
    size = len(units) // 2 or 1
    while size:
        # Deleting any one chunk of a uniform run gives the same text.
        chunks = ((units[start : start + size], start) for start in range(0, len(units), size))
        for _, ((_, start), *_) in islice(groupby(chunks, itemgetter(0)), _MOST_CHUNKS):
            yield "".join(units[:start] + units[start + size :])
        size //= 2
    for mark in present[:_MOST_CHUNKS]:
        if mark.kind in tokens.SAMPLE_TOKENS:
            yield text[: mark.start] + mark.filler + text[mark.end :]
            yield text[: mark.start] + marks.samples(mark.key)[0].token + text[mark.end :]
    for at, unit in enumerate(units[:_MOST_CHUNKS]):
        if unit.isascii() and unit.isalnum() and unit != "x":
            for plainer in "x1"[: 1 if unit in "01" or unit.isalpha() else 2]:
                yield "".join([*units[:at], plainer, *units[at + 1 :]])
