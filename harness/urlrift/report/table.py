"""The readings of one case as a table: parsers that agree share a column."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from urlrift.compare.forms import ApiShape, normal_form, written_form
from urlrift.compare.spelling import DEFAULT_PORTS
from urlrift.compare.values import shown
from urlrift.model import URL_COMPONENTS, Case, Finding, Reading
from urlrift.text import clipped, quoted

Sides = Sequence[Sequence[str]]  # the parsers, by what they give for one component


class Cluster(NamedTuple):
    parsers: tuple[str, ...]
    reading: Reading  # the first parser's


def clusters(readings: Mapping[str, Reading], disputes: Iterable[Sides] = ()) -> list[Cluster]:
    """Parsers that mean the same and that no dispute sets apart, those that accept first."""
    places = [{name: n for n, side in enumerate(sides) for name in side} for sides in disputes]
    found: dict[object, list[str]] = {}
    for name, reading in readings.items():
        key: list[object] = [reading.outcome]
        if reading.outcome == "ok":
            meaning = normal_form(written_form(reading, ApiShape(), Case("")))
            key += [value or None for value in meaning[1:8]] + [p.get(name) for p in places]
        elif reading.outcome != "reject":
            key.append(reading.error)
        found.setdefault(tuple(key), []).append(name)
    ordered = sorted(found.values(), key=lambda names: readings[names[0]].outcome != "ok")
    return [Cluster(tuple(names), readings[names[0]]) for names in ordered]


def rows_in_use(groups: Sequence[Cluster], disputed: Collection[str] = ()) -> list[str]:
    def says_something(reading: Reading, component: str) -> bool:
        if component in reading.refused or component in reading.lacks:
            return component in reading.refused
        if component == "port":  # some libraries fill in the default
            return reading.port not in (None, "", DEFAULT_PORTS.get(reading.scheme or ""))
        return bool(getattr(reading, component))

    used = [
        c
        for c in URL_COMPONENTS
        if c in disputed or any(says_something(group.reading, c) for group in groups)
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
    if lacking := [c for c in URL_COMPONENTS if c in reading.lacks and c not in used]:
        text = f"{text or 'empty'}; not compared: {', '.join(lacking)}"
    return text or "every component is empty"


def finding_rows(finding: Finding) -> list[tuple[tuple[str, ...], str]]:
    """Each cluster's parsers, with words that are true of them all."""
    rows: list[tuple[tuple[str, ...], str]] = []
    for names, reading in clusters(finding.readings, [finding.groups]):
        first, *rest = (summary(finding.readings[name], [finding.component]) for name in names)
        if set(rest) - {first}:
            is_ok = reading.outcome == "ok"
            first = f"{first} (in one spelling or another)" if is_ok else reading.outcome
        if finding.kind == "bypass" and reading.is_bare_consent:
            first = "accepts"
        rows.append((names, first))
    return rows


def case_text(case: Case, limit: int = 120) -> str:
    text = quoted(case.input, limit)
    if case.build:
        return f"{quoted(case.build.value, limit)} built into the {case.build.component} of {text}"
    return text if case.base is None else f"{text} against the base {quoted(case.base, limit)}"
