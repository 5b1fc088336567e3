"""W3C extended logs, as IIS and CloudFront write them. Each `#Fields:` line starts a layout."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from urlrift.model import Case
from urlrift.store.readers import columns
from urlrift.store.readers.lines import NOT_UTF8, Lines, undecoded
from urlrift.store.readers.request import Fields
from urlrift.store.readers.rows import Job, Row, Skip, Unreadable

FIELDS = re.compile(r"#Fields:\s*(\S.*)", re.IGNORECASE)
# CloudFront's fields have a fixed order, so its entries can be read after `grep` took the header.
CLOUDFRONT_ENTRY = re.compile(r"\d{4}-\d\d-\d\d\t[\d:]{8}\t[A-Z]{3}[\w-]*+\t(?:[^\t]*+\t){14}")
_CLOUDFRONT_FIELDS = (
    "date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer) "
    "cs(User-Agent) cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id x-host-header "
    "cs-protocol"
).split()
_VALUE = re.compile(r'"((?:[^"]|"")*+)"(?!\S)|(\S+)')
# What CloudFront encodes on its own: `%`, some punctuation and every byte past ASCII. It lists
# spaces and controls too, but no request line holds those, so such an escape is the client's.
_CLOUDFRONT_ESCAPES = re.compile(r"(?:%(?:2[2357]|3[CE]|[57][B-E]|60|[89A-F][0-9A-F]))+")


def undo_cloudfront(text: str) -> str:
    return _CLOUDFRONT_ESCAPES.sub(lambda run: unquote(run[0], errors="surrogateescape"), text)


def _values(line: str, count: int) -> list[str]:
    for separator in "\t ":
        if len(values := line.split(separator)) == count and (separator != " " or '"' not in line):
            return values
    return [bare or quoted.replace('""', '"') for quoted, bare in _VALUE.findall(line)]


def _layout(names: list[str], job: Job) -> Fields | str:
    """The fields of the request, or the one field that the user chose instead."""
    fields, column = Fields.find(dict.fromkeys(names, ())), job.options.column
    chosen = names[columns.choose(names, column, declared=True)] if column else None
    layout = fields if fields and chosen in (None, fields.target) else chosen
    if not layout:
        raise Unreadable("the log has no cs-uri-stem or cs-uri field; choose one with --column")
    job.field = job.field or str(layout)
    return layout


def _row(entry: dict[str, str], layout: Fields | str, source: str, job: Job) -> Row | Skip:
    restore = undo_cloudfront if "x-edge-location" in entry else str
    if isinstance(layout, Fields):
        request = layout.request(entry)
        return request._replace(target=restore(request.target)).row(source, job.options.base)
    if (url := restore(entry[layout])) in ("", "-"):
        return Skip(source, "the URL field is empty")
    return Skip(source, NOT_UTF8) if undecoded(url) else Row(Case(url), source)


def read(lines: Lines, job: Job) -> Iterator[Row | Skip]:
    names: list[str] = []
    layout: Fields | str = ""
    for number, line in lines:
        if isinstance(line, Skip):
            yield line
            continue
        # Logs that were joined keep the byte order mark of each.
        source, line = f"{job.name}:{number}", line.strip("\ufeff\r")
        if declared := FIELDS.match(line):
            names = declared[1].split()
            layout = _layout(names, job)
        elif line.startswith("#") or not line.strip():
            continue
        elif not names and CLOUDFRONT_ENTRY.match(line):
            layout = layout or _layout(_CLOUDFRONT_FIELDS, job)
            entry = dict(zip(_CLOUDFRONT_FIELDS, line.split("\t"), strict=False))
            yield _row(entry, layout, source, job)
        elif not names:
            yield Skip(source, "an entry before any #Fields line")
        elif len(values := _values(line, len(names))) != len(names):
            yield Skip(source, "not as many values as #Fields names")
        else:
            yield _row(dict(zip(names, values, strict=True)), layout, source, job)
