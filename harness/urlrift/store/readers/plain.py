"""The plain list, with one URL on each line. `--format text` takes each line verbatim."""

from collections.abc import Iterator

from urlrift.model import Case
from urlrift.store.readers.lines import NOT_UTF8, Lines, undecoded
from urlrift.store.readers.rows import Aside, Job, Row, Skip, ahead
from urlrift.store.readers.shapes import COMMENT

_SAMPLE = 100


def _is_padded(sample: Lines) -> bool:
    """A space after one URL is an oddity to test. After every line, it is a terminal's padding."""
    texts = [line.rstrip("\r") for _, line in sample if isinstance(line, str) and line.strip()]
    return len(texts) > 1 and all(text.endswith(" ") for text in texts)


def read(lines: Lines, job: Job) -> Iterator[Row | Skip]:
    name, verbatim = job.name, job.options.format is not None
    sample, lines = ahead(lines, _SAMPLE)
    padding = " " if not verbatim and _is_padded(sample) else ""
    for number, line in lines:
        if isinstance(line, Skip):
            yield line
        elif not line.strip(" \t\r"):
            continue
        elif line[0] in "#/`" and not verbatim and COMMENT.match(line):
            yield Aside(f"{name}:{number}", "a comment")
        elif undecoded(line):
            yield Skip(f"{name}:{number}", NOT_UTF8)
        else:
            yield Row(Case(line.removesuffix("\r").rstrip(padding)), f"{name}:{number}")
