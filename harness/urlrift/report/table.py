"""The readings of one case as a table: parsers that agree share a column."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from urlrift.compare.values import shown
from urlrift.model import URL_COMPONENTS, Case, Reading
from urlrift.text import clipped, quoted


class Cluster(NamedTuple):
    parsers: tuple[str, ...]
    reading: Reading


def clusters(readings: Mapping[str, Reading], disputed: Collection[str] = ()) -> list[Cluster]:
    """Parsers with the same components, those that accept first."""
    found: dict[object, list[str]] = {}
    for name, reading in readings.items():
        key: list[object] = [reading.outcome, *(value or None for value in reading[1:8])]
        key += [
            getattr(reading, component, None) for component in disputed if component != "accept"
        ]
        key += [reading.reread if "href" in disputed else None]
        found.setdefault(tuple(key) if reading.outcome in ("ok", "reject") else reading, []).append(
            name
        )
    ordered = sorted(found.values(), key=lambda names: readings[names[0]].outcome != "ok")
    return [Cluster(tuple(names), readings[names[0]]) for names in ordered]


def rows_in_use(groups: Sequence[Cluster], disputed: Collection[str] = ()) -> list[str]:
    used = [
        c for c in URL_COMPONENTS if c in disputed or any(getattr(g.reading, c) for g in groups)
    ]
    return used + [component for component in ("params", "href") if component in disputed]


def summary(reading: Reading, disputed: Collection[str] = ()) -> str:
    """One reading on one line."""
    if reading.outcome != "ok":
        return f"{reading.outcome}: {clipped(reading.error or '')}"
    used = rows_in_use([Cluster((), reading)], disputed)
    text = ", ".join(f"{component} {shown(reading, component)}" for component in used)
    if reading.reread and "href" in disputed:
        text += f"; read again: {summary(reading.reread)}"
    return text or "every component is empty"


def case_text(case: Case) -> str:
    text = quoted(case.input)
    if case.build:
        return f"{quoted(case.build.value)} built into the {case.build.component} of {text}"
    return text if case.base is None else f"{text} against the base {quoted(case.base)}"
