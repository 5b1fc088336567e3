"""The one-file formats of `urlrift report`. Each is a module with `export(folder) -> bytes`."""

from importlib import import_module

from urlrift.store.run_folder import RunFolder

FORMATS = {"md": "markdown", "html": "html", "sarif": "sarif", "junit": "junit"}


def export(folder: RunFolder, name: str) -> bytes:
    # Imported on use, to keep start-up short.
    content: bytes = import_module(f"urlrift.report.{FORMATS[name]}").export(folder)
    return content
