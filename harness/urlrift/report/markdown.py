"""report.md."""

from urlrift.engine.results import Results
from urlrift.report.rendering import environment


def export(results: Results) -> bytes:
    return environment().get_template("report.md.j2").render(results._asdict()).encode()
