"""The terminal view of `explain`."""

from collections.abc import Mapping, Sequence

from rich.console import Console
from rich.text import Text

from urlrift.compare.insight import Insight
from urlrift.compare.values import shown
from urlrift.compare.verdict import Verdict
from urlrift.model import Case, Disagreement, Reading
from urlrift.report.table import Cluster, case_text, clusters, rows_in_use, summary
from urlrift.report.terminal import SEVERITY_STYLES, console, indented, severity_label
from urlrift.text import clipped, visible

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
    reading = cluster.reading
    if reading.outcome != "ok":
        for name in cluster.parsers:
            who = f"{visible(name)}: " * (len(cluster.parsers) > 1)
            indented(out, who + summary(readings[name]), 4)
        return
    for row in rows:
        style = SEVERITY_STYLES[disputed[row]] if row in disputed else ""
        out.print(Text(f"  {'*' if style else ' '} {row:<9}{shown(reading, row)}", style))
    if reading.reread and "href" in disputed:
        indented(out, f"read again: {summary(reading.reread)}", 4)


def show(
    case: Case,
    readings: Mapping[str, Reading],
    disagreements: Sequence[Disagreement],
    verdict: Verdict,
    clauses: Sequence[str],
    insight: Insight,
) -> None:
    out = console()
    out.print(Text(case_text(case), "green"), end="\n\n")
    disputed = {one.component: one.severity for one in reversed(disagreements)}
    groups = clusters(readings, disputed)
    for cluster in groups:
        _show_cluster(out, cluster, rows_in_use(groups, disputed), readings, disputed)
    out.print()
    for one in disagreements:
        what = one.component if one.kind in ("value", "accept") else one.kind
        sides = "  ≠  ".join(", ".join(group) for group in one.groups)
        out.print(severity_label(one.severity), Text(f"{what}: {visible(sides)}"))
    if not disagreements:
        out.print("The parsers agree.")
    out.print(visible(verdict.words))
    for link in clauses:
        out.print(Text(f"  {link}", "dim"), soft_wrap=True)
    out.print()
    for field, label in _FACTS.items():
        if (value := getattr(insight, field)) is not None:
            out.print(f"{label:<20}{clipped(value, 2000)}", soft_wrap=True)
    if insight.validation_errors:
        out.print(f"{'Validation errors':<20}{', '.join(insight.validation_errors)}")
    for warning in insight.warnings:
        out.print(Text(f"{'Warning':<20}{warning}", "yellow"))
