"""The plain list, with one URL on each line."""

from collections.abc import Iterator

from urlrift.model import Case
from urlrift.store.readers.lines import NOT_UTF8, Lines, undecoded
from urlrift.store.readers.rows import Aside, Job, Row, Skip
from urlrift.store.readers.shapes import COMMENT


def read(lines: Lines, job: Job) -> Iterator[Row | Skip]:
    # `--format text` is for odd strings, and `# x` is one.
    name, has_comments = job.name, job.options.format is None
    for number, line in lines:
        if isinstance(line, Skip):
            yield line
        elif not line.strip(" \t\r"):
            continue
        elif line[0] in "#/" and has_comments and COMMENT.match(line):
            yield Aside(f"{name}:{number}", "a comment")
        elif undecoded(line):
            yield Skip(f"{name}:{number}", NOT_UTF8)
        else:
            yield Row(Case(line.removesuffix("\r")), f"{name}:{number}")
