"""Saves a run, with the reports and scripts that every run folder holds."""

from collections.abc import Iterator

from urlrift.engine.results import Results
from urlrift.model import Finding
from urlrift.report import html, markdown, repro, repro_native
from urlrift.report.places import Places
from urlrift.store.run_folder import write_whole
from urlrift.text import visible


def _scripts(results: Results, finding: Finding, places: Places) -> Iterator[tuple[str, str]]:
    _, run, question, _ = results
    yield from repro.scripts(run, question, finding, places).items()
    if question.reads_urls:
        yield from repro_native.render(run, finding).items()
    if parts := [
        "\n".join(
            [f"== {visible(name)}", "", *question.configurations().get(name, ()), "", line, ""]
        )
        for name, line in question.requests(finding)
    ]:
        yield f"{finding.id}.txt", places.in_prose("\n".join(parts))


def publish(results: Results) -> Results:
    path = results.folder.path
    results.folder.save(results.run, results.findings)
    (path / "repro").mkdir(exist_ok=True)
    if results.question.has_test_files:
        results.folder.hide_from_pytest()
    places = Places(results.run, path)
    places.save()
    for finding in results.findings:
        for name, text in _scripts(results, finding, places):
            write_whole(path / "repro" / name, text)
    write_whole(path / "report.md", markdown.export(results))
    write_whole(path / "report.html", html.export(results))
    return results
