"""report.html: one file that works offline.

Findings travel as JSON, and the page's script turns them into text nodes, never into markup.
"""

import json
from base64 import b64encode
from hashlib import sha256
from importlib import resources

from urlrift.compare.comparison import Comparer, Comparison
from urlrift.engine.results import Results
from urlrift.model import SEVERITIES, Disagreement, Finding, Json, ParserInfo, Reading
from urlrift.report import statistics
from urlrift.report.commands import repro_commands
from urlrift.report.picture import LIMIT, picture
from urlrift.report.rendering import clause_name, environment
from urlrift.report.table import case_text
from urlrift.text import quoted, visible

_STANDARDS = ("https://www.rfc-editor.org/", "https://url.spec.whatwg.org/")


def _sides(finding: Finding, comparer: Comparer) -> dict[str, list[int]]:
    """Component → each parser's side on the finding's own case, or 0 if it takes none."""
    found: list[Disagreement | Finding] = []
    if finding.kind != "bypass":  # which holds the readings of one pair alone
        readings = [finding.readings.get(name, Reading("abstain")) for name in comparer.names]
        found += Comparison(comparer, finding.case, readings).disagreements()
    disputes = {
        one.component: one.groups
        for one in [*found, finding]
        if one.kind in ("value", "accept") and one.severity != "cosmetic"
    }
    sides = {}
    for component, groups in disputes.items():
        side = {name: n for n, group in enumerate(groups, 1) for name in group}
        sides[component] = [side.get(name, 0) for name in comparer.names]
    return sides


def _finding(results: Results, finding: Finding, comparer: Comparer | None) -> Json:
    run = results.run
    involved = {*finding.concerned, *(one.parser for one in finding.behaviours)}
    prose = "id severity component kind title cause verdict impact defence remedy".split()
    return {name: visible(getattr(finding, name)) for name in prose} | {
        "class": visible(finding.category or ""),
        "case": case_text(finding.case, LIMIT),
        "count": finding.count,
        "share": statistics.share(finding.count, run.inputs),
        "parsers": [n for n, name in enumerate(run.parsers) if name in involved],
        "sides": _sides(finding, comparer) if comparer else {},
        "groups": picture(finding, results.question.reading_word),
        "clauses": [(clause_name(to), to) for to in finding.clauses if to.startswith(_STANDARDS)],
        "tokens": " ".join(map(quoted, finding.tokens)),
        "commands": repro_commands(results, finding),
        "examples": [(case_text(e.case), visible(e.source or "")) for e in finding.examples],
        "behaviours": [
            (visible(one.parser), one.component, visible(one.effect), case_text(one.case))
            for one in finding.behaviours
            if one.case != finding.case
        ],
    }


def _asset(*names: str) -> tuple[str, str]:
    """The files as one text, and the hash by which the page's policy admits it."""
    folder = resources.files("urlrift.report") / "templates"
    text = "".join((folder / name).read_text("utf-8") for name in names)
    return text, f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def export(results: Results) -> bytes:
    _, run, question, findings = results
    names, comparer = list(run.parsers), None
    if statistics.compares_parsers(run):
        comparer = Comparer([ParserInfo(name, traits=question.traits) for name in names])
    data: Json = {
        "inputs": run.inputs,
        "parsers": [visible(name) for name in names],
        "compared": [[run.read_by_both(a, b) for b in names] for a in names],
        "differing": {
            component: [[statistics.differing(run, component, a, b) for b in names] for a in names]
            for component in (statistics.components(run) if comparer else ())
        },
        "findings": [_finding(results, finding, comparer) for finding in findings],
    }
    style, style_hash = _asset("report.css")
    script, script_hash = _asset("report-view.js", "report-filter.js")
    template = environment().get_template("report.html.j2")
    return template.render(
        results._asdict(),
        grades={s: sum(f.severity == s for f in findings) for s in reversed(SEVERITIES)},
        components=list(data["differing"]),
        # Without `<`, no input can end the element that holds the data.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        style=style,
        style_hash=style_hash,
        script=script,
        script_hash=script_hash,
    ).encode()
