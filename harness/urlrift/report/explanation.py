"""The terminal view of `explain`."""

from collections.abc import Mapping, Sequence

from rich.console import Console
from rich.text import Text

from urlrift.compare.insight import Insight
from urlrift.compare.opinions import not_compared
from urlrift.compare.standing import href_meaning
from urlrift.compare.values import shown
from urlrift.compare.verdict import Verdict
from urlrift.model import URL_COMPONENTS, Case, Disagreement, Reading
from urlrift.report.table import Cluster, case_text, clusters, rows_in_use, summary
from urlrift.report.terminal import SEVERITY_STYLES, console, indented, severity_label
from urlrift.text import clipped, listed, quoted, visible

_LIMIT = 2000  # the difference may lie in the middle of a long value
_FACTS = {
    "normal_form": "Normal form",
    "host_header": "Host header",
    "request_target": "Request target",
    "host_unicode": "Host in Unicode",
    "host_ascii": "Host in ASCII",
    "registrable_domain": "Registrable domain",
    "address_class": "Address class",
}


def _show_cluster(
    out: Console,
    cluster: Cluster,
    rows: Sequence[str],
    readings: Mapping[str, Reading],
    disputed: Mapping[str, str],
) -> None:
    out.print(Text(visible(", ".join(cluster.parsers)), "bold"))
    if cluster.reading.outcome != "ok":
        for name in cluster.parsers:
            who = f"{visible(name)}: " * (len(cluster.parsers) > 1)
            indented(out, who + summary(readings[name]), 4)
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
            out.print(Text(f"{'':<13}{value} in {visible(listed(spellings[value]))}", "dim"))


def _gaps(readings: Mapping[str, Reading]) -> list[str]:
    """Why anything was not compared."""
    if len(readings) == 1:
        return ["the panel has one parser"]
    reasons: dict[str, list[str]] = {}
    for name, reading in readings.items():
        if reading.outcome == "abstain":
            reasons.setdefault("no opinion on this input", []).append(name)
        elif lacking := [one for one in URL_COMPONENTS if one in reading.lacks]:
            reasons.setdefault(f"no {', '.join(lacking)}", []).append(name)
    return [
        f"{visible(listed(names, len(names)))} give{'s' * (len(names) == 1)} {reason}"
        for reason, names in reasons.items()
    ]


def _without_disagreement(readings: Mapping[str, Reading]) -> list[str]:
    written: dict[object, list[str]] = {}
    for name, reading in readings.items():
        if reading.href is not None:
            written.setdefault(href_meaning(reading.href), []).append(name)
    if len(written) > 1:
        return ["No component differs, but the URL is written differently:"] + [
            f"  {quoted(readings[names[0]].href, _LIMIT)} by {visible(', '.join(names))}"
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
) -> None:
    out = console()
    out.print(Text(case_text(case, _LIMIT), "green"), end="\n\n")
    values = [one for one in disagreements if one.kind == "value"]
    disputed = {one.component: one.severity for one in values if one.component != "error"}
    groups = clusters(readings, [one.groups for one in values if one.severity != "cosmetic"])
    for cluster in groups:
        _show_cluster(out, cluster, rows_in_use(groups, disputed), readings, disputed)
    out.print()
    for one in disagreements:
        what = one.component if one.kind in ("value", "accept") else one.kind
        # In a fault, the first group is at fault on its own.
        sides = one.groups if what == one.component else one.groups[:1]
        words = "  ≠  ".join(", ".join(side) for side in sides)
        out.print(severity_label(one.severity), Text(f"{what}: {visible(words)}"))
        for name in sides[0] if one.kind == "unstable" else ():
            href, again = readings[name].href, readings[name].reread
            assert again
            indented(
                out, f"{visible(name)} writes {quoted(href)}, and reads that as {summary(again)}"
            )
    for line in () if disagreements else _without_disagreement(readings):
        out.print(Text(line))
    for gap in _gaps(readings):
        out.print(Text(f"Not compared: {gap}.", "yellow"))
    out.print(visible(verdict.words))
    for link in clauses:
        out.print(Text(f"  {link}", "dim"), soft_wrap=True)
    out.print()
    for field, label in _FACTS.items():
        if (value := getattr(insight, field)) is not None:
            out.print(f"{label:<20}{clipped(value, _LIMIT)}", soft_wrap=True)
    if insight.validation_errors:
        out.print(f"{'Validation errors':<20}{', '.join(insight.validation_errors)}")
    for warning in insight.warnings:
        out.print(Text(f"{'Warning':<20}{warning}", "yellow"))
