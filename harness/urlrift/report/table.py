"""The readings of one case as a table: parsers that agree share a column."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from urlrift.compare.comparison import exception_type
from urlrift.compare.forms import ApiShape, normal_form, written_form
from urlrift.compare.opinions import has_opinion
from urlrift.compare.roster import HANDFUL, WIDE, named, the_main
from urlrift.compare.spelling import DEFAULT_PORTS
from urlrift.compare.values import shown
from urlrift.model import REFERENCES, SEVERITIES, URL_COMPONENTS, Behaviour, Case, Finding, Reading
from urlrift.text import clipped, listed, quoted
from urlrift.triage.wording import own_among

_MOST_ROWS = 8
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
        return f"{reading.outcome}: {clipped(reading.error)}" if reading.error else reading.outcome
    if reading.lacks >= set(URL_COMPONENTS) and not {"params", "href"} & set(disputed):
        return "accepts it, and gives no components"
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


def stance(reading: Reading, case: Case, component: str, kind: str) -> str:
    """What one parser makes of one component alone."""
    if reading.outcome == "crash":
        return f"crash: {clipped(exception_type(reading))}"
    if reading.outcome != "ok":
        return {"reject": "refuses", "hang": "hangs"}.get(reading.outcome, "has no opinion")
    if kind == "unstable":
        return "reads its own output otherwise" if reading.reread else "accepts"
    if case.build or component == "href":
        href = (reading.built or reading).href
        return "accepts, and writes no URL" if href is None else f"writes {quoted(href)}"
    if component not in (*URL_COMPONENTS, "params"):
        refused = listed(sorted(reading.refused))
        return f"refuses only the {refused}" if refused else "accepts"
    if not has_opinion(reading, component):
        return f"accepts, and gives no {component}"
    return f"{component} {shown(reading, component)}"


def brief_rows(finding: Finding) -> list[tuple[str, str]]:
    """`finding_rows` with each group named. A wide panel is told by the one component at issue."""
    if len(finding.readings) <= WIDE:
        return [(", ".join(names), words) for names, words in finding_rows(finding)]
    stances: dict[str, list[str]] = {}
    for name, reading in finding.readings.items():
        words = stance(reading, finding.case, finding.component, finding.kind)
        stances.setdefault(words, []).append(name)
    always = {*finding.concerned, *own_among(finding.readings), *REFERENCES}
    failing = {name for name, one in finding.readings.items() if one.outcome in ("crash", "hang")}
    kept, rest = the_main(list(stances.values()), always | failing, _MOST_ROWS)
    rows = [(named(names, always), words) for words, names in stances.items() if names in kept]
    if rest:
        others = [name for names in rest for name in names]
        rows.append((named(others), f"{len(rest)} other readings"))
    return rows


def other_behaviours(finding: Finding) -> list[tuple[str, Behaviour]]:
    """Those that its own case does not show, the worst first, each with its parsers."""
    found: dict[Behaviour, list[str]] = {}
    for one in finding.behaviours:
        if one.case != finding.case:
            found.setdefault(one._replace(parser="", follows=()), []).append(one.parser)
    own = own_among(finding.readings)

    def order(one: Behaviour) -> tuple[bool, int]:
        return not any(name in own for name in found[one]), -SEVERITIES.index(one.severity)

    return [(named(list(dict.fromkeys(found[one])), own), one) for one in sorted(found, key=order)]


def case_text(case: Case, limit: int = 120) -> str:
    text = quoted(case.input, limit)
    if case.build:
        return f"{quoted(case.build.value, limit)} built into the {case.build.component} of {text}"
    return text if case.base is None else f"{text} against the base {quoted(case.base, limit)}"


def panel_text(names: Sequence[str]) -> str:
    if len(names) <= 2 * HANDFUL:
        return f"parser{'s' * (len(names) != 1)} {listed(names, len(names))}"
    return f"{len(names)} parsers ({named(names, own_among(names), HANDFUL + 1)})"
