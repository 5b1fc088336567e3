"""report.html: one file that works offline.

Findings travel as JSON, and the page's script turns them into text nodes, never into markup.
"""

import shlex
from base64 import b64encode
from collections.abc import Callable
from functools import partial
from hashlib import sha256
from importlib import resources

from urlrift.compare.roster import WIDE
from urlrift.engine.results import Results
from urlrift.model import REFERENCES, SEVERITIES, Json
from urlrift.report import statistics
from urlrift.report.html_data import packed
from urlrift.report.html_findings import FindingsForPage
from urlrift.report.neighbours import alike_together
from urlrift.report.rendering import environment
from urlrift.store.run import Run
from urlrift.store.run_folder import CORPUS, LOG
from urlrift.text import prose, visible
from urlrift.triage import stored
from urlrift.triage.wording import own_among

_SCRIPTS = ("data", "view", "map", "filter", "start")
_MOST_BESIDE_THE_LIST = 8  # parsers in a heat map


def _asset(*names: str) -> tuple[str, str]:
    """The files as one text, and the hash by which the page's policy admits it."""
    folder = resources.files("urlrift.report") / "templates"
    text = "".join((folder / name).read_text("utf-8") for name in names)
    return text, f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def _heat_map(run: Run) -> Json:
    names = list(run.parsers)

    def triangle(count: Callable[[str, str], int]) -> list[list[int]]:
        return [[count(a, b) for b in names[:seat]] for seat, a in enumerate(names)]

    return {
        "order": list(map(names.index, alike_together(run) if len(names) > WIDE else names)),
        "compared": triangle(run.read_by_both),
        "differing": {
            component: triangle(partial(statistics.differing, run, component))
            for component in statistics.components(run)
        },
    }


def _file_of_inputs(results: Results) -> str:
    """The one that holds the most of the inputs on which parsers differ."""
    lines = results.run.lines
    if results.question.is_narrowed:
        return ""
    if results.run.command == "scan" or lines.get(LOG, 0) >= max(results.run.disagreeing, 1):
        return LOG
    return CORPUS if (results.folder.path / CORPUS).exists() else ""


def export(results: Results) -> bytes:
    _, run, question, findings = results
    names, has_map = list(run.parsers), statistics.compares_parsers(run)
    families = results.families
    data: Json = {
        "inputs": run.inputs,
        "parsers": [visible(name) for name in names],
        "arguments": [visible(shlex.quote(name)) for name in names],
        "own": list(map(names.index, own_among(names))),
        "file": _file_of_inputs(results),
        "readsUrls": question.reads_urls,
        "isWide": len(names) > WIDE,
        "isMasked": run.masked,
        "hasOneCaseEach": has_map and stored.holds_one_case_each(findings),
        "map": _heat_map(run) if has_map else None,
        "families": {one.id: (prose(one.title), prose(one.defence)) for one, _ in families},
        "findings": list(map(FindingsForPage(results).record, results.leading)),
    }
    style, style_hash = _asset("report.css")
    script, script_hash = _asset(*(f"report-{name}.js" for name in _SCRIPTS))
    template = environment().get_template("report.html.j2")
    return template.render(
        results._asdict(),
        coverage=results.coverage,
        families=families,
        grades=SEVERITIES[::-1],
        references=[name for name in REFERENCES if name in names],
        components=statistics.components(run) if has_map else [],
        is_wide=len(names) > _MOST_BESIDE_THE_LIST,
        data=packed(data),
        style=style,
        style_hash=style_hash,
        script=script,
        script_hash=script_hash,
    ).encode()
