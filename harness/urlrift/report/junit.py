"""JUnit XML: a test for the run, and one for each finding."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from urlrift.engine.results import Results
from urlrift.report.commands import repro_commands
from urlrift.report.notes import narrowing, what_was_read
from urlrift.report.table import case_text, finding_rows
from urlrift.text import counted, visible


def export(results: Results) -> bytes:
    run, root = results.run, Element("testsuites")
    title = visible(f"urlrift.{run.command}")
    suite = SubElement(root, "testsuite", name=title, time=str(run.seconds))
    names: Counter[str] = Counter()

    def add(name: str, result: str = "", message: str = "", *lines: str) -> None:
        # `visible` escapes every character that XML forbids.
        names[name := visible(name)] += 1
        unique = name if names[name] == 1 else f"{name} ({names[name]})"
        case = SubElement(suite, "testcase", classname=title, name=unique)
        if result:
            text = "\n".join(map(visible, lines))
            SubElement(case, result, message=visible(message)).text = text

    add("the run finished", "" if run.complete else "error", "It holds only what it had found.")
    for gap in run.gaps:
        add("the run is conclusive", "error", gap)
    if unplaced := sum(n for grade, n in run.unplaced.items() if grade != "cosmetic"):
        add("under no finding", "failure", f"{counted(unplaced, 'input')}, in disagreements.jsonl")
    for finding in results.findings:
        add(
            finding.id,
            "skipped" if finding.severity == "cosmetic" else "failure",
            f"{finding.severity}: {finding.cause}",
            case_text(finding.case, 2000),
            *(f"  {', '.join(parsers)}: {words}" for parsers, words in finding_rows(finding)),
            finding.verdict,
            finding.defence,
            *(f"Seen at {example.source}" for example in finding.examples if example.source),
            *repro_commands(results, finding),
            *[f"Or generate the check: {finding.remedy}"] * bool(finding.remedy),
        )
    for element in (root, suite):
        element.set("tests", str(len(suite)))
        for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            element.set(total, str(len(suite.findall(f"testcase/{tag}"))))
    if told := [*narrowing(results), *what_was_read(run)]:
        SubElement(suite, "system-out").text = "\n".join(map(visible, told))
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "unicode")}\n'.encode()
