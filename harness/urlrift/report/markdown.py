"""report.md."""

from collections.abc import Sequence

from urlrift.model import Finding
from urlrift.report.rendering import environment
from urlrift.store.run_folder import Run


def render(run: Run, findings: Sequence[Finding]) -> str:
    return environment().get_template("report.md.j2").render(run=run, findings=findings)
