"""Keeps the fewest further cases that show everything which a cause does to the panel.

A finding shows one case, but two parsers that agree on it may differ on another case of the same
cause. A *fact* is that two parsers differ on one component, or that one is at fault there. For each
fact the worst case is kept, and of equals the plainest. A case that wins no fact is dropped. Since
each fact keeps a minimum, the result does not depend on the order in which cases come.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any

from urlrift.compare.comparison import exception_type
from urlrift.model import SEVERITIES, Exhibit, Finding, Reading, Rift

_ALONE = 1  # stands for the other side of a fault; the parsers have the higher bits


@lru_cache(maxsize=4096)  # so that exhibits share their readings
def _abridged(reading: Reading, disputed: frozenset[str]) -> Reading:
    """Each library has messages of its own, so without these most readings are alike."""
    if reading.outcome != "ok":
        is_told = reading.outcome != "reject" or "error" in disputed
        built = reading.built and Reading("ok", href=reading.built.href)
        error = exception_type(reading) if is_told else None
        return Reading(reading.outcome, error=error, built=built)
    return reading._replace(
        params=reading.params if "params" in disputed else None,
        href=reading.href if "href" in disputed else None,
        reread=reading.reread if "href" in disputed else None,
        built=reading.built and Reading("ok", href=reading.built.href),
    )


def exhibit_of(finding: Finding, rifts: tuple[Rift, ...]) -> Exhibit:
    """The finding's own case, as it is kept once a plainer or a worse one takes its place."""
    disputed = frozenset(rift.component for rift in rifts)
    is_written = bool(finding.case.build) or any(
        rift.component == "href" and rift.others for rift in rifts
    )
    unstable = {name for rift in rifts if rift.kind == "unstable" for name in rift.parsers}
    with_href, without_href = disputed | {"href"}, disputed - {"href"}
    readings = {
        name: _abridged(reading, with_href if is_written or name in unstable else without_href)
        for name, reading in finding.readings.items()
        if reading.outcome != "abstain"
    }
    follows = {name: finding.follows.get(name, ()) for name in readings}
    return Exhibit(finding.case, finding.clutter, rifts, readings, follows)


def _plainness(exhibit: Exhibit) -> tuple[Any, ...]:
    return exhibit.clutter, exhibit.case.length, repr(exhibit.case), exhibit.rifts


def _in_order(exhibits: Iterable[Exhibit]) -> list[Exhibit]:
    """The plainest first. Two releases of a parser may have read one case in two ways."""
    found: dict[tuple[Any, ...], Exhibit] = {}
    for exhibit in exhibits:
        key = _plainness(exhibit)
        if (rival := found.setdefault(key, exhibit)) != exhibit:
            found[key] = min(rival, exhibit, key=lambda one: str(one.to_json(sorted(one.readings))))
    return [found[key] for key in sorted(found)]


def needed(exhibits: Iterable[Exhibit]) -> list[Exhibit]:
    """Those that win a fact, the plainest first."""
    ordered = _in_order(exhibits)
    bits: defaultdict[str, int] = defaultdict(lambda: _ALONE << len(bits) + 1)
    # For each component and kind, by parser: those from which it is known to differ.
    known: defaultdict[tuple[str, str], defaultdict[str, int]]
    known = defaultdict(lambda: defaultdict(int))
    winners = set()

    def note(rivals: defaultdict[str, int], ours: Collection[str], theirs: Collection[str]) -> bool:
        mask, is_new = sum(map(bits.__getitem__, theirs)) or _ALONE, False
        for name in ours:
            if mask & ~rivals[name]:
                rivals[name] |= mask
                is_new = True
        return is_new

    rifts = [(number, rift) for number, one in enumerate(ordered) for rift in one.rifts]
    for number, rift in sorted(rifts, key=lambda one: -SEVERITIES.index(one[1].severity)):
        rivals = known[rift.component, rift.kind]
        if note(rivals, rift.parsers, rift.others):
            note(rivals, rift.others, rift.parsers)
            winners.add(number)
    return [ordered[number] for number in sorted(winners)]
