"""One finding as Markdown, for the tracker of the library concerned."""

import re
from dataclasses import replace

from urlrift.engine.results import Results
from urlrift.model import REFERENCES, Finding
from urlrift.parsers.references import reference_readings
from urlrift.report.commands import read_again, repro_commands
from urlrift.report.rendering import environment
from urlrift.report.short.script import needs_withheld_text, short_script
from urlrift.report.table import summary

_STANDARDS = {"ref-rfc": "RFC 3986", "ref-whatwg": "URL Standard"}


def _addressee(finding: Finding) -> str:
    """A library before a reference, and one that follows no standard before one that does."""
    if finding.kind not in ("value", "accept"):
        return finding.concerned[0]
    return min(finding.concerned, key=lambda n: (n in REFERENCES, bool(finding.follows.get(n))))


def _concerning(finding: Finding, parser: str) -> Finding:
    """The finding as this parser shows it, against a reference if one reads it otherwise."""
    if parser in finding.concerned or not any(parser in group for group in finding.groups):
        return finding
    if len(finding.concerned) == 1:
        return replace(finding, concerned=(parser,)) if parser in finding.groups[0] else finding
    others = [name for group in finding.groups if parser not in group for name in group]
    return replace(finding, concerned=(parser, min(others, key=lambda n: n not in REFERENCES)))


def _snippet(results: Results, finding: Finding, parser: str) -> tuple[str, str]:
    """A language and code: a short script where there is one, else a command."""
    shown = _concerning(finding, parser)
    if parser in shown.concerned and (script := short_script(results.run, results.question, shown)):
        return "python", script.rstrip()
    if not results.question.reads_urls:
        return "sh", "\n".join(repro_commands(results, finding))
    return "sh", read_again(shown)


def _by_standard(results: Results, finding: Finding, parser: str) -> dict[str, str]:
    """A verdict goes by the references even if they were not on the panel, and so does this."""
    readings = dict(finding.readings)
    if results.question.reads_urls and not needs_withheld_text(finding):
        judged = reference_readings(finding.case)
        readings = {name: judged[standard] for name, standard in REFERENCES.items()} | readings
    return {
        title: summary(readings[name], [finding.component])
        for name, title in _STANDARDS.items()
        if name in readings and name != parser and readings[name].outcome != "abstain"
    }


def render(results: Results, finding: Finding, parser: str | None = None) -> str:
    parser = parser or _addressee(finding)
    said = {name: summary(r, [finding.component]) for name, r in finding.readings.items()}
    language, code = _snippet(results, finding, parser)
    template = environment().get_template("ticket.md.j2")
    return template.render(
        run=results.run,
        finding=finding,
        parser=parser,
        actual=said.get(parser, "it did not read this case"),
        standards=_by_standard(results, finding, parser),
        language=language,
        code=code,
        fence="`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", code))]),
    )
