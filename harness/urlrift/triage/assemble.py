"""Puts samples of a few marks together in one plain case.

The result holds those marks and no other, or there is none: a port and userinfo give
`http://u@a.example:81/`.
"""

from collections.abc import Iterator
from functools import lru_cache

from urlrift.model import Case
from urlrift.triage import marks, tokens
from urlrift.triage.anatomy import PLAIN, PLAIN_BASE, Shape, dissect
from urlrift.triage.marks import Mark

Place = tuple[str, bool]  # a mark's key, and whether it is in the base

# The most general first.
_GENERAL_KINDS = ("illegal", "stray-percent", "escaped-illegal", "non-ascii")
_IN_AUTHORITY = (*(f"host:{kind}" for kind in _GENERAL_KINDS), "host:mapped", "host:ipv6")
_IN_FRAME = {
    "frame:web-scheme": ("frame:other-scheme",),
    "frame:file-scheme": ("frame:other-scheme",),
    "frame:no-scheme": ("frame:other-scheme",),
    "frame:bare-name": ("frame:no-scheme",),
    "frame:bare-path": ("frame:no-scheme",),
    "frame:empty-authority": ("frame:no-authority",),
    "frame:opaque-path": ("frame:no-authority",),
}


def places_of(
    case: Case, in_input: list[Mark], in_base: list[Mark]
) -> tuple[str | None, list[Place]]:
    """The form of the reference, if there is a base, and the other marks."""
    form = None if case.base is None else in_input[0].key
    places = [(mark.key, False) for mark in in_input[bool(form) :]]
    return form, list(dict.fromkeys(places + [(mark.key, True) for mark in in_base]))


def stand_ins(key: str) -> tuple[str, ...]:
    """Keys that are more general than this one."""
    slot, _, kind = key.partition(":")
    if slot == "frame" or kind in ("present", "empty"):
        return _IN_FRAME.get(key, ())
    ladder = _IN_AUTHORITY
    if slot in ("path", "query", "fragment"):
        # A stray percent sign is a fault of escaping, and no mere illegal character.
        kinds = _GENERAL_KINDS[kind == "stray-percent" :]
        ladder = tuple(dict.fromkeys(f"{where}:{k}" for where in ("path", slot) for k in kinds))
    return ladder[: ladder.index(key)] if key in ladder else ladder


def swaps_in(case: Case) -> Iterator[tuple[str, Case]]:
    """The case with one token swapped in place for a more general one, and that one's key."""
    for in_base, found in enumerate(marks.marks_of(case)):
        for mark in found:
            for key in stand_ins(mark.key) if mark.kind in tokens.SAMPLE_TOKENS else ():
                if key.startswith(mark.slot) and key.partition(":")[2] in tokens.SAMPLE_TOKENS:
                    swap = [mark._replace(filler=marks.samples(key)[0].token)]
                    yield key, marks.peel(case, *(([], swap) if in_base else (swap, [])))


def _overlaid(start: Shape, keys: list[str]) -> Shape:
    shape = start
    for key in keys:
        slot = key.partition(":")[0]
        sample = dissect(marks.samples(key)[0].probe.input)
        if slot == "frame":
            changed = {
                f: getattr(sample, f) for f in Shape._fields if f not in ("query", "fragment")
            }
            if shape.scheme != "http" and sample.scheme == "foo":
                del changed["scheme"]  # `foo` only stands for "some scheme"
            shape = shape._replace(**{f: v for f, v in changed.items() if v != getattr(PLAIN, f)})
            continue
        text, current = getattr(sample, slot) or "", getattr(shape, slot)
        if slot == "path" and shape.host is None and not current.startswith("/"):
            text = text.removeprefix("/")
        if current and current != getattr(start, slot) and slot != "port":
            if slot == "host":
                text = current.removesuffix(".example") + text
            else:
                text = current + text.removeprefix("/").removeprefix("k=")
        shape = shape.put(slot, text)
    return shape


@lru_cache(maxsize=16_384)
def assemble(form: str | None, places: tuple[Place, ...]) -> Case | None:
    """None where the marks do not fit together without making another."""
    in_input = [key for key, in_base in places if not in_base]
    if form is None:
        case = Case(str(_overlaid(PLAIN, in_input)))
        expected = frozenset(in_input)
    else:
        plain = marks.samples(form)[0].probe
        base = _overlaid(PLAIN_BASE, [key for key, in_base in places if in_base])
        case = Case(str(_overlaid(dissect(plain.input), in_input)), str(base))
        expected = marks.keys_of(plain) | {key for key, _ in places}
    strangers = marks.keys_of(case) - expected - {"frame:other-scheme"}
    return case if all(key.endswith(":present") for key in strangers) else None
