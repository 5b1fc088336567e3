"""The formats by name, and which of them a file is in. One that is in none is refused."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

from urlrift.store.readers import (
    access_log,
    delimited,
    json_array,
    json_log,
    jsonl,
    parquet,
    plain,
    sitemap,
    w3c_log,
    xlsx,
)
from urlrift.store.readers.lines import Lines, first_lines
from urlrift.store.readers.rows import Job, Row, Skip, Unreadable
from urlrift.store.readers.shapes import is_list
from urlrift.store.readers.stream import Meter

Rows = Iterator[Row | Skip]

OF_LINES: dict[str, Callable[[Lines, Job], Rows]] = {
    "text": plain.read,
    "csv": delimited.read,
    "tsv": delimited.read,
    "jsonl": jsonl.read,
    "access-log": access_log.read_server,
    "alb": access_log.read_balancer,
    "w3c": w3c_log.read,
    **dict.fromkeys(json_log.FORMATS, jsonl.read),
}
OF_TEXT: dict[str, Callable[[Iterable[str], Job], Rows]] = {
    "json": json_array.read,
    "har": json_array.read_har,
    "sitemap": sitemap.read,
}
OF_BYTES: dict[str, Callable[[IO[bytes], Job, Meter], Rows]] = {
    "xlsx": xlsx.read,
    "parquet": parquet.read,
}
FORMATS = (*OF_LINES, *OF_TEXT, *OF_BYTES)
WITHOUT_COLUMNS = ("text", "access-log", "alb", "sitemap")
MAGIC = {b"PK\3\4": "xlsx", b"PAR1": "parquet"}

_ARRAY = re.compile(r'\s*\[\s*["{\[\]]')
_OPEN_ARRAY = re.compile(r"\s*\[\s*[{\r\n]")
_OBJECT = re.compile(r'\s*\{\s*"')
_SECOND_OBJECT = re.compile(r"\}[ \t]*[\r\n]+\{")
_HAR = re.compile(r'\s*\{\s*"log"\s*:\s*\{')
_WRAPPER = re.compile(rf'"(?:{"|".join(json_array.WRAPPERS)})"\s*:\s*\[', re.IGNORECASE)
_OWN_URL = re.compile(r'\s*\{[^{\[]*"(?:input|url|uri)"\s*:')
_OPEN_OBJECT = re.compile(r"\s*\{[ \t]*[\r\n]")
_STRING = re.compile(r'"(?:[^"\\]++|\\["\\/bfnrtu])*+"\s*')
_XML = re.compile(r"\s*<(?:\?xml|!DOCTYPE (?!html))")


def _json_document(head: str, suffix: str) -> str | None:
    """Which kind of single JSON value this is, if it is one."""
    if suffix in (".jsonl", ".ndjson"):
        return "json" if _OPEN_ARRAY.match(head) else None
    if _ARRAY.match(head) or (suffix == ".json" and head.lstrip().startswith("[")):
        return "json"
    if not _OBJECT.match(head) or _SECOND_OBJECT.search(head):
        return None
    if suffix == ".har" or _HAR.match(head):
        return "har"
    is_wrapper = _WRAPPER.search(head) and not _OWN_URL.match(head)
    return "json" if is_wrapper or _OPEN_OBJECT.match(head) else None


def recognise(head: str, job: Job) -> str:
    """From the name and the first chunk of a text file."""
    suffix = Path(job.name.lower().removesuffix(".gz")).suffix
    lines, column = first_lines(head), job.options.column

    def many(test: Callable[[str], object]) -> bool:
        """A log has other messages among its entries."""
        return 3 * sum(bool(test(line)) for line in lines[:300]) >= max(len(lines[:300]), 1)

    if suffix in (".csv", ".tsv"):
        return suffix[1:]
    if document := _json_document(head, suffix):
        return document
    if suffix in (".json", ".jsonl", ".ndjson") or _OBJECT.match(head) or many(jsonl.OBJECT.match):
        return "jsonl"
    if lines and all(map(_STRING.fullmatch, lines[:-1] or lines)) and lines[0].lower() != '"url"':
        return "jsonl"
    if _XML.match(head) or (head.lstrip().startswith("<") and sitemap.ROOT.search(head)):
        return "sitemap"
    if any(map(w3c_log.FIELDS.match, lines)) or many(w3c_log.CLOUDFRONT_ENTRY.match):
        return "w3c"
    if many(access_log.balancer_request):
        return "alb"
    if many(access_log.server_request):
        return "access-log"
    if delimited.recognises(lines, column) or (column and column.isdecimal()):
        return "csv"
    if is_list(lines, bool(job.options.base)):
        return "text"
    raise Unreadable(
        "it is no list of URLs, nor in another known format; "
        f"--format text reads each line as it is, and the others are {', '.join(FORMATS[1:])}"
    )
