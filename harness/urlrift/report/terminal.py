"""Results for a terminal. Every string from outside goes in as `Text`, never as markup."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from urlrift.model import SEVERITIES, Finding
from urlrift.report import chain
from urlrift.report.table import audit_summary, case_text
from urlrift.text import counted, visible

if TYPE_CHECKING:
    from urlrift.store.run_folder import Run

SEVERITY_STYLES = {"high": "bold red", "medium": "yellow", "low": "cyan", "cosmetic": "dim"}
TOP = 10


def console(stderr: bool = False) -> Console:
    made = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not made.is_terminal:
        made.width = 10_000  # in a pipe or a log, a URL stays on one line
    return made


def severity_label(severity: str) -> Text:
    return Text(f"{severity:<8}", SEVERITY_STYLES[severity])


def indented(out: Console, text: Text | str, depth: int = 9) -> None:
    if out.is_terminal:
        out.print(Padding(text, (0, 0, 0, depth), expand=False))
    else:
        out.print(Text(" " * depth) + text)


def show_finding(out: Console, finding: Finding) -> None:
    count = Text(f"  {counted(finding.count, 'input')}", "dim")
    out.print(severity_label(finding.severity), Text(finding.id, "bold") + count)
    indented(out, Text(case_text(finding.case), "green"))
    indented(out, visible(finding.cause))
    if finding.kind == "bypass":
        indented(out, f"Fix: {visible(finding.defence)}")


def show_run(run: "Run", findings: Sequence[Finding], path: Path) -> None:
    out = console()
    ranked = [finding for finding in findings if finding.severity != "cosmetic"]
    for finding in ranked[:TOP]:
        show_finding(out, finding)
        for pair, line in chain.requests(run, finding):
            indented(out, f"{visible(pair)}: {line}")
    if len(ranked) > TOP:
        out.print(f"… and {len(ranked) - TOP} more in the report")
    for name, passes in run.expected.get("passes", {}).items():
        out.print(f"{visible(name)}: {passes:,} of {run.expected['cases']:,} as expected")
    grades = SEVERITIES[::-1]
    tally = ", ".join(f"{sum(f.severity == s for f in findings)} {s}" for s in grades)
    graded = ", ".join(f"{run.graded[s]:,} {s}" for s in grades if s in run.graded)
    inputs = f"{counted(run.inputs, 'input')} in {run.seconds:g} s, {run.disagreeing:,} disagreeing"
    if ranked or run.expected:
        out.print()
    if run.command == "audit":
        out.print(visible(audit_summary(run, findings)))
    else:
        out.print(f"Findings: {tally if findings else 'none'}")
        out.print(f"Inputs:   {inputs}{f' ({graded})' if graded else ''}")
    if run.skipped:
        out.print(f"Skipped:  {counted(run.skipped, 'row')}")
    if run.unplaced:
        out.print(
            f"Unplaced: {counted(sum(run.unplaced.values()), 'input')}, in disagreements.jsonl"
        )
    if not run.complete:
        out.print("The run did not finish; the folder holds what it had found.")
    for label, name in (("Report:", "report.md"), ("As HTML:", "report.html")):
        out.print(f"{label:<10}{visible(str(path / name))}", soft_wrap=True)
