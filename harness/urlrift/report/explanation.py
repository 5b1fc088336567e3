"""The terminal view of `explain`."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from rich.console import Console
from rich.text import Text

from urlrift.compare.insight import Insight
from urlrift.compare.opinions import not_compared
from urlrift.compare.roster import HANDFUL, WIDE, Group, named, the_main
from urlrift.compare.standing import href_meaning
from urlrift.compare.values import shown
from urlrift.compare.verdict import Verdict
from urlrift.model import REFERENCES, URL_COMPONENTS, Case, Disagreement, Reading
from urlrift.report.table import Cluster, case_text, clusters, rows_in_use, summary
from urlrift.report.terminal import SEVERITY_STYLES, console, indented, severity_label
from urlrift.text import clipped, quoted, visible
from urlrift.triage.wording import own_among

_MOST_GROUPS = 6
_LIMIT = 2000  # the difference may lie in the middle of a long value
_FACTS = {
    "host_header": "Host header",
    "request_target": "Request target",
    "host_unicode": "Host in Unicode",
    "host_ascii": "Host in ASCII",
    "registrable_domain": "Registrable domain",
    "address_class": "Address class",
}


class _Naming(NamedTuple):
    """Whether groups are cut short, as on a wide panel, and who is named all the same."""

    is_brief: bool
    own: Sequence[str]

    def __call__(self, names: Sequence[str], also: Collection[str] = ()) -> str:
        return visible(named(names, {*self.own, *also}, HANDFUL if self.is_brief else len(names)))

    def column(self, names: Sequence[str], also: Collection[str] = ()) -> str:
        return self(names, also) if self.is_brief else visible(", ".join(names))

    def main(self, groups: Sequence[Group], also: Collection[str] = ()) -> tuple[list[Group], str]:
        """The groups to show, and who is in the others."""
        if not self.is_brief:
            return list(groups), ""
        kept, rest = the_main(groups, {*self.own, *also}, _MOST_GROUPS)
        return kept, self([name for group in rest for name in group]) if rest else ""


def _show_failures(
    out: Console, names: Sequence[str], readings: Mapping[str, Reading], naming: _Naming
) -> None:
    if naming.is_brief and len(names) > HANDFUL:
        names = [one for one in names if one in (*naming.own, *REFERENCES, names[0])]
    elif len(names) == 1:
        indented(out, summary(readings[names[0]]), 4)
        return
    for name in names:
        indented(out, f"{visible(name)}: {summary(readings[name])}", 4)


def _show_cluster(
    out: Console,
    cluster: Cluster,
    rows: Sequence[str],
    readings: Mapping[str, Reading],
    disputed: Mapping[str, str],
    naming: _Naming,
) -> None:
    out.print(Text(naming.column(cluster.parsers, REFERENCES), "bold"))
    if cluster.reading.outcome != "ok":
        _show_failures(out, cluster.parsers, readings, naming)
        return
    if all(readings[name].lacks >= set(URL_COMPONENTS) for name in cluster.parsers):
        indented(out, "accepts it, and gives no components", 4)
        return
    for row in rows:
        spellings: dict[str, list[str]] = {}
        for name in cluster.parsers:
            spellings.setdefault(shown(readings[name], row, _LIMIT), []).append(name)
        usual, *others = sorted(spellings, key=lambda value: -len(spellings[value]))
        severity = disputed.get(row, "cosmetic")
        mark, style = (" ", "") if severity == "cosmetic" else ("*", SEVERITY_STYLES[severity])
        out.print(Text(f"  {mark} {row:<9}{usual}", style))
        for value in others:
            out.print(Text(f"{'':<13}{value} in {naming(spellings[value])}", "dim"))


def _show_disagreement(
    out: Console, one: Disagreement, readings: Mapping[str, Reading], naming: _Naming
) -> None:
    what = one.component if one.kind in ("value", "accept") else one.kind
    # In a fault, the first group is at fault on its own.
    sides, others = naming.main(one.groups if what == one.component else one.groups[:1])
    words = [naming.column(side) for side in sides]
    words += [f"{len(one.groups) - len(sides)} smaller groups"] * bool(others)
    line = f"{what}: {'  ≠  '.join(words)}"
    outcomes = [{readings[name].outcome for name in side} for side in sides]
    if what == "accept" and outcomes in ([{"ok"}, {"reject"}], [{"reject"}, {"ok"}]):
        accepting, refusing = words if outcomes[0] == {"ok"} else words[::-1]
        line = f"accepted by {accepting}; refused by {refusing}"
    out.print(severity_label(one.severity), Text(line))
    changes: dict[str, list[str]] = {}
    for name in sides[0] if one.kind == "unstable" else ():
        href, again = readings[name].href, readings[name].reread
        assert again
        changes.setdefault(f"{quoted(href)}, and reads that as {summary(again)}", []).append(name)
    kept, _ = naming.main(list(changes.values()))
    for change, names in changes.items():
        if names in kept:
            indented(out, f"{'each of ' * (len(names) > 1)}{naming(names)} writes {change}")


def _gaps(readings: Mapping[str, Reading], naming: _Naming) -> list[str]:
    """Why anything was not compared."""
    if len(readings) == 1:
        return ["the panel has one parser"]
    reasons: dict[str, list[str]] = {}
    for name, reading in readings.items():
        if reading.outcome == "abstain":
            reasons.setdefault("no opinion on this input", []).append(name)
        elif lacking := [one for one in URL_COMPONENTS if one in reading.lacks]:
            what = f"no {', '.join(lacking)}"
            if naming.is_brief and name not in naming.own:
                what = "no components" if lacking == [*URL_COMPONENTS] else "only some components"
            reasons.setdefault(what, []).append(name)
    return [
        f"{naming(names)} give{'s' * (len(names) == 1)} {why}" for why, names in reasons.items()
    ]


def _without_disagreement(readings: Mapping[str, Reading], naming: _Naming) -> list[str]:
    written: dict[object, list[str]] = {}
    for name, reading in readings.items():
        if reading.href is not None:
            written.setdefault(href_meaning(reading.href), []).append(name)
    if len(written) > 1:
        return ["No component differs, but the URL is written differently:"] + [
            f"  {quoted(readings[names[0]].href, _LIMIT)} by {naming(names)}"
            for names in written.values()
        ]
    if {"ok", "reject"} <= {reading.outcome for reading in readings.values()}:
        return ["No difference in what was compared. A client is judged only on HTTP and HTTPS."]
    if not (gaps := not_compared(readings)):
        return ["The parsers agree."]
    is_void = all(gaps.get(name) == list(URL_COMPONENTS) for name in readings)
    return [] if is_void else ["No difference in what was compared."]


def show(
    case: Case,
    readings: Mapping[str, Reading],
    disagreements: Sequence[Disagreement],
    verdict: Verdict,
    clauses: Sequence[str],
    insight: Insight,
    is_full: bool = False,
) -> None:
    out = console()
    out.print(Text(case_text(case, _LIMIT), "green"), end="\n\n")
    values = [one for one in disagreements if one.kind == "value"]
    disputed = {one.component: one.severity for one in values if one.component != "error"}
    groups = clusters(readings, [one.groups for one in values if one.severity != "cosmetic"])
    naming = _Naming(len(readings) > WIDE and not is_full, own_among(readings))
    failing = [name for name, one in readings.items() if one.outcome in ("crash", "hang")]
    kept, others = naming.main([one.parsers for one in groups], [*REFERENCES, *failing])
    told = [one for one in groups if one.parsers in kept]
    for cluster in told:
        _show_cluster(out, cluster, rows_in_use(told, disputed), readings, disputed, naming)
    if others:
        out.print(Text(others, "bold"))
        indented(out, f"{len(groups) - len(kept)} other readings", 4)
    if naming.is_brief:
        out.print(Text("Add --full for every reading and every name.", "dim"))
    out.print()
    for one in disagreements:
        _show_disagreement(out, one, readings, naming)
    for line in () if disagreements else _without_disagreement(readings, naming):
        out.print(Text(line))
    for gap in _gaps(readings, naming):
        out.print(Text(f"Not compared: {gap}.", "yellow"))
    out.print(visible(verdict.words))
    for link in clauses:
        out.print(Text(f"  {link}", "dim"), soft_wrap=True)
    out.print()
    out.print(Text("Split as in RFC 3986:", "dim"))
    out.print(f"{'Normal form':<20}{clipped(insight.normal_form, _LIMIT)}", soft_wrap=True)
    facts = {label: getattr(insight, field) for field, label in _FACTS.items()}
    if any(facts.values()) or insight.validation_errors:
        out.print(Text("As a browser reads the URL:", "dim"))
    for label, value in facts.items():
        if value is not None:
            out.print(f"{label:<20}{clipped(value, _LIMIT)}", soft_wrap=True)
    if insight.validation_errors:
        out.print(f"{'Validation errors':<20}{', '.join(insight.validation_errors)}")
    for warning in insight.warnings:
        out.print(Text(f"{'Warning':<20}{warning}", "yellow"))
