"""Writes the reports that every run folder holds."""

from collections.abc import Callable, Mapping

from urlrift.model import Finding
from urlrift.report import html, markdown, repro, repro_native
from urlrift.store.run_folder import Run, RunFolder, write_whole

Scripts = Callable[[Run, Finding], Mapping[str, str]]  # file name in repro/ → its text


def parser_scripts(run: Run, finding: Finding) -> dict[str, str]:
    return {f"{finding.id}.py": repro.render(run, finding), **repro_native.render(run, finding)}


def publish(folder: RunFolder, scripts: Scripts = parser_scripts) -> None:
    run, findings = folder.run(), folder.findings()
    (folder.path / "repro").mkdir(exist_ok=True)
    for finding in findings:
        for name, text in scripts(run, finding).items():
            write_whole(folder.path / "repro" / name, text)
    write_whole(folder.path / "report.md", markdown.render(run, findings))
    write_whole(folder.path / "report.html", html.render(run, findings))
