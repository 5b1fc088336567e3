"""report.md."""

from urlrift.engine.results import Results
from urlrift.report.rendering import environment


def export(results: Results) -> bytes:
    template = environment().get_template("report.md.j2")
    return template.render(results._asdict(), results=results).encode()
