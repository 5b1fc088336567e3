"""The one-file formats of `urlrift report`. Each is a module with `export(results) -> bytes`."""

from importlib import import_module
from pathlib import Path

from urlrift.engine.results import Results
from urlrift.errors import UsageError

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
_BY_SUFFIX = {".html": "html", ".htm": "html", ".sarif": "sarif", ".xml": "junit"}
_BY_SUFFIX |= {".csv": "csv", ".svg": "svg"}
_UNCLEAR = (".json", ".parquet")  # right for some format, but not for Markdown
_FOREIGN = ".png .jpg .jpeg .gif .webp .pdf .eps .tex .docx .xls .xlsx .ods .tsv .jsonl .zip .gz"


def chosen(name: str | None, output: Path | None) -> str:
    """The format that was named, or else that of the suffix. `out` and `run.2` get Markdown."""
    suffix = output.suffix.lower() if output else ""
    if suffix in _FOREIGN.split():
        raise UsageError(
            f"-o {output}: no format is written as {suffix}; "
            "end the name in .md, .html, .sarif, .xml, .csv or .svg"
        )
    if suffix in _UNCLEAR and not name:
        raise UsageError(f"-o {output} does not tell the format; give --format")
    return name or _BY_SUFFIX.get(suffix, "md")


def export(results: Results, name: str) -> bytes:
    # Imported on use, to keep start-up short.
    content: bytes = import_module(f"urlrift.report.{FORMATS[name]}").export(results)
    return content
