"""Logs that quote the request line: nginx, Apache and their like, and AWS load balancers."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from urlrift.store.readers.lines import Lines
from urlrift.store.readers.request import Request
from urlrift.store.readers.rows import Job, Row, Skip

_QUOTED = r'(?:[^"\\]++|\\.)*+'
_AFTER_THE_TIME = re.compile(rf'\[\d[\w/:+. -]{{18,34}}\] (?:[^" ]++ ){{0,3}}"({_QUOTED})"')
# An error log's `request: "GET …"` is no entry.
_ANYWHERE = re.compile(rf'(?<![^\s|=])(?<!request: )"([A-Z]++ (?=/|\w++://){_QUOTED})"')
_NAME, _ADDRESS = r"(?=[\d.-]*+[A-Za-z])[\w.-]++", r"[\da-f]*+[.:][\da-f.:]++"
# The site comes before the client, or in the place of the ident field that nobody uses.
_VIRTUAL_HOST = re.compile(
    rf"(?:({_NAME})(?::(\d++))? {_ADDRESS} \S++|{_ADDRESS} (?=\S*\.)({_NAME})) \S++ \["
)
_BALANCER = re.compile(r'(?:\w++ )?\d{4}-\d\d-\d\dT[\d:.]++Z (?:[^" ]++ ){10}"(.*?)"(?: "|\s*$)')
_ESCAPE = re.compile(rb'\\(?:x[0-9A-Fa-f]{2}|u00[0-7][0-9A-Fa-f]|[bfnrtv"\\])')
# A balancer keeps a backslash as it came.
_BALANCER_ESCAPE = re.compile(rb'\\(?:x[0-9A-Fa-f]{2}|")')


def _unescaped(text: str, escape: re.Pattern[bytes]) -> str:
    if "\\" not in text:
        return text
    raw = text.encode(errors="surrogateescape")
    raw = escape.sub(lambda match: match[0].decode("unicode_escape").encode("latin-1"), raw)
    return raw.decode(errors="surrogateescape")


def server_request(line: str) -> Request | None:
    entry = _AFTER_THE_TIME.search(line)
    if not entry or " " not in entry[1]:  # another quoted field may come first
        entry = _ANYWHERE.search(line) or entry
    if not entry:
        return None
    request = Request.from_line(_unescaped(entry[1], _ESCAPE))
    if not (site := _VIRTUAL_HOST.match(line)):
        return request
    host, port = site[1] or site[3], site[2] or ""
    return request._replace(host=host if port in ("", "80", "443") else f"{host}:{port}", port=port)


def balancer_request(line: str) -> Request | None:
    entry = _BALANCER.match(line)
    return Request.from_line(_unescaped(entry[1], _BALANCER_ESCAPE).strip(" ")) if entry else None


def _read(parse: Callable[[str], Request | None], lines: Lines, job: Job) -> Iterator[Row | Skip]:
    job.field = "request"
    for number, line in lines:
        if isinstance(line, Skip):
            yield line
        elif request := parse(line):
            yield request.row(f"{job.name}:{number}", job.options.base)
        elif line.strip():
            yield Skip(f"{job.name}:{number}", "not an access log entry")


read_server = partial(_read, server_request)
read_balancer = partial(_read, balancer_request)
