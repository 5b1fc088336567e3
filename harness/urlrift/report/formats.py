"""The one-file formats of `urlrift report`. Each is a module with `export(results) -> bytes`."""

from importlib import import_module

from urlrift.engine.results import Results

FORMATS = {
    "md": "markdown",
    "html": "html",
    "sarif": "sarif",
    "junit": "junit",
    "csv": "study.causes",
    "conformance": "study.conformance",
    "scores": "study.scores",
    "svg": "study.figure",
    "atlas": "study.atlas",
}


def export(results: Results, name: str) -> bytes:
    # Imported on use, to keep start-up short.
    content: bytes = import_module(f"urlrift.report.{FORMATS[name]}").export(results)
    return content
