"""One finding as Markdown, for the tracker of the library concerned."""

import re

from urlrift.engine.results import Results
from urlrift.model import REFERENCES, Finding
from urlrift.parsers.recipes import AdapterRecipe
from urlrift.report.commands import read_again, repro_commands
from urlrift.report.excerpt import excerpt, source_of
from urlrift.report.rendering import environment
from urlrift.report.table import summary

_STANDARDS = {"ref-rfc": "RFC 3986", "ref-whatwg": "URL Standard"}


def _addressee(finding: Finding) -> str:
    """A library before a reference, and one that follows no standard before one that does."""
    if finding.kind not in ("value", "accept"):
        return finding.concerned[0]
    return min(finding.concerned, key=lambda n: (n in REFERENCES, bool(finding.follows.get(n))))


def _snippet(results: Results, finding: Finding, parser: str) -> tuple[str, str]:
    """A language and code: the adapter's own calls where those run alone, else a command."""
    if not results.question.reads_urls:
        return "sh", "\n".join(repro_commands(results, finding))
    recipe, case = results.run.recipes.get(parser), finding.case
    if not isinstance(recipe, AdapterRecipe) or parser in REFERENCES:
        return "sh", read_again(finding)
    if recipe.own or recipe.release or recipe.shape:
        return "sh", read_again(finding)
    names, call = ["parse"], f"parse({case.input!a})"
    setup = []
    if case.build:
        names.append("build")
        setup = [f"built = build({case.input!a}, {case.build.component!a}, {case.build.value!a})"]
        call = 'parse(built if isinstance(built, str) else built["href"])'
    elif case.base is not None:
        names, call = ["join"], f"join({case.base!a}, {case.input!a})"
    lines = [*setup, f"print({call})"]
    if finding.kind == "unstable":
        names.append("parse")
        lines.append(f'print(parse({call}["href"]))')
    return "python", "\n".join([excerpt(source_of(recipe.adapter), names).strip(), "", "", *lines])


def render(results: Results, finding: Finding, parser: str | None = None) -> str:
    parser = parser or _addressee(finding)
    said = {name: summary(r, [finding.component]) for name, r in finding.readings.items()}
    standards = {
        title: said[name]
        for name, title in _STANDARDS.items()
        if name in said and name != parser and finding.readings[name].outcome != "abstain"
    }
    language, code = _snippet(results, finding, parser)
    template = environment().get_template("ticket.md.j2")
    return template.render(
        run=results.run,
        finding=finding,
        parser=parser,
        actual=said.get(parser, "it did not read this case"),
        standards=standards,
        language=language,
        code=code,
        fence="`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", code))]),
    )
