"""One finding as Markdown, for the tracker of the library concerned."""

import re
from importlib.util import find_spec
from pathlib import Path

from urlrift.model import REFERENCES, Finding
from urlrift.report.commands import read_again, repro_commands
from urlrift.report.excerpt import excerpt
from urlrift.report.rendering import environment
from urlrift.report.table import summary
from urlrift.store.run_folder import Run

_STANDARDS = {"ref-rfc": "RFC 3986", "ref-whatwg": "URL Standard"}


def _addressee(finding: Finding) -> str:
    """A library before a reference, and one that follows no standard before one that does."""
    if finding.kind not in ("value", "accept"):
        return finding.concerned[0]
    return min(finding.concerned, key=lambda n: (n in REFERENCES, bool(finding.follows.get(n))))


def _snippet(run: Run, finding: Finding, parser: str) -> tuple[str, str]:
    """A language and code: the adapter's own calls where those run alone, else a command."""
    if run.command == "audit" or "chain" in run.settings:
        return "sh", "\n".join(repro_commands(run, finding))
    recipe, case = run.recipes.get(parser, {}), finding.case
    adapter = "" if recipe.get("own") or parser in REFERENCES else recipe.get("adapter", "")
    module = find_spec(adapter) if adapter.startswith("urlrift_adapters.") else None
    if not (module and module.origin):
        return "sh", read_again(finding)
    names, call = ["parse"], f"parse({case.input!a})"
    if case.build:
        names.append("build")
        call = f"parse(build({case.input!a}, {case.build.component!a}, {case.build.value!a}))"
    elif case.base is not None:
        names, call = ["join"], f"join({case.base!a}, {case.input!a})"
    lines = [f"print({call})"]
    if finding.kind == "unstable":
        names.append("parse")
        lines.append(f'print(parse({call}["href"]))')
    return "python", "\n".join([excerpt(Path(module.origin), names).strip(), "", "", *lines])


def render(run: Run, finding: Finding, parser: str | None = None) -> str:
    parser = parser or _addressee(finding)
    said = {name: summary(r, [finding.component]) for name, r in finding.readings.items()}
    standards = {
        title: said[name]
        for name, title in _STANDARDS.items()
        if name in said and name != parser and finding.readings[name].outcome != "abstain"
    }
    language, code = _snippet(run, finding, parser)
    template = environment().get_template("ticket.md.j2")
    return template.render(
        run=run,
        finding=finding,
        parser=parser,
        actual=said[parser],
        standards=standards,
        language=language,
        code=code,
        fence="`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", code))]),
    )
