"""report.md."""

from collections.abc import Sequence

from urlrift.model import Finding
from urlrift.report import statistics
from urlrift.report.rendering import environment
from urlrift.store.run_folder import Run, RunFolder


def render(run: Run, findings: Sequence[Finding]) -> str:
    template = environment().get_template("report.md.j2")
    return template.render(run=run, findings=findings, statistics=statistics)


def export(folder: RunFolder) -> bytes:
    return render(folder.run(), folder.findings()).encode()
