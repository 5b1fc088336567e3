"""Results for a terminal. Every string from outside goes in as `Text`, never as markup."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from urlrift.model import SEVERITIES, Finding
from urlrift.report.table import case_text
from urlrift.text import counted, listed, prose, visible
from urlrift.triage.families import Family

if TYPE_CHECKING:
    from urlrift.engine.results import Results

SEVERITY_STYLES = {"high": "bold red", "medium": "yellow", "low": "cyan", "cosmetic": "dim"}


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
    if not finding.judgement:  # whose sentence starts with the call
        indented(out, Text(case_text(finding.case), "green"))
    indented(out, prose(finding.cause))
    if places := [one.source for one in finding.examples if one.source]:
        rest = finding.count - len(places)
        indented(out, visible(f"Seen at {', '.join(places)}" + f" and {rest:,} more" * (rest > 0)))


def _defence_lines(finding: Finding, family: Family, members: Sequence[Finding]) -> Iterator[str]:
    """A family's defence stands once, under its first finding. `test` has remarks of its own."""
    if finding.kind != "bypass":
        if finding.judgement:
            return
        first, *others = (one.id for one in members)
        if finding is members[0]:
            extent = f", also for {listed(others, 3)}" if others else ""
            yield f"Defence{extent}: {family.defence}"
        else:
            yield f"Defence: The same as for {first}."
    elif finding.defence == family.defence or not finding.defence.endswith(family.defence):
        yield f"Fix: {finding.defence}"
    else:  # an audit explains the trick, and then gives the one check that stops them all
        yield f"Why: {finding.defence.removesuffix(family.defence).strip()}"
        yield f"Fix: {family.defence if finding is members[0] else 'The same as above.'}"


def _show_table(out: Console, table: Sequence[Sequence[str]]) -> None:
    rows = [[visible(cell) for cell in row] for row in table]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        out.print("  ".join(map(str.ljust, row, widths)).rstrip())
    out.print()


def show_run(results: "Results") -> None:
    from urlrift.report import notes

    (folder, run, question, findings), out = results, console()
    for _, table in question.tables(run, findings):
        _show_table(out, table)
    ranked = [finding for finding in results.leading if finding.severity != "cosmetic"]
    if results.coverage:
        out.print(results.coverage)
        if ranked != [finding for finding in findings if finding.severity != "cosmetic"]:
            out.print("The worst finding under each defence comes first.")
        out.print()
    families = {one.id: (family, kin) for family, kin in results.families for one in kin}
    for finding in ranked[: question.most_shown]:
        show_finding(out, finding)
        for line in _defence_lines(finding, *families[finding.id]):
            indented(out, visible(line))
        for remark in question.remarks(finding):
            indented(out, Text(visible(remark), "dim"))
        for pair, line in question.requests(finding):
            indented(out, f"{visible(pair)}: {line}")
        if finding.remedy:  # on one line, so that it can be copied
            out.print(f"{'':9}Or generate the check: {visible(finding.remedy)}", soft_wrap=True)
    if len(ranked) > question.most_shown:
        out.print(f"… and {len(ranked) - question.most_shown} more in the report")
    if ranked and notes.is_wide(run):
        out.print(Text(notes.MEMBERSHIP, "dim"))
    for line in notes.scores(run):
        out.print(visible(line))
    if ranked or run.expected:
        out.print()
    grades = SEVERITIES[::-1]
    tally = ", ".join(f"{sum(f.severity == s for f in findings)} {s}" for s in grades)
    graded = ", ".join(f"{run.graded[s]:,} {s}" for s in grades if s in run.graded)
    inputs = f"{counted(run.inputs, 'input')} in {run.seconds:g} s, {run.disagreeing:,} disagreeing"
    lines = [("Findings", tally if findings else "none")]
    lines += [("Inputs", inputs + f" (inputs by severity: {graded})" * bool(graded))]
    if question.gives_verdict or question.has_own_headline:
        out.print(visible(question.headline(run, findings)))
        lines = []
    lines += [("Home", f"{run.home} {notes.HOME}")] * notes.has_own_home(run)
    lines += [("Read", text) for text in notes.what_was_read(run)]
    lines += [("Skipped", counted(run.skipped, "row"))] * bool(run.skipped)
    lines += [
        ("Report", str(folder.path / "report.md")),
        ("As HTML", str(folder.path / "report.html")),
    ]
    for label, text in lines:
        out.print(f"{label + ':':<10}{visible(text)}", soft_wrap=True)
    for warning in notes.warnings(run):
        out.print(Text(visible(warning), "yellow"))
