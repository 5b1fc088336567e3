"""Access logs in JSON: Caddy's, Traefik's, and any that uses nginx's names or the like."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from urlrift.model import Json
from urlrift.store.readers import columns
from urlrift.store.readers.request import Fields, is_request_line
from urlrift.store.readers.rows import Aside, Job, Row, Skip
from urlrift.store.readers.w3c_log import undo_cloudfront

_SERVERS = {"request.uri": "caddy", "RequestPath": "traefik"}
FORMATS = (*_SERVERS.values(), "json-log")
_around = lru_cache(maxsize=16)(Fields.around)


class JsonLog(NamedTuple):
    fields: Fields

    @classmethod
    def find(cls, samples: Mapping[str, list[str]], job: Job) -> "JsonLog | None":
        """From the first values of each field, unless `--column` asks for something else."""
        column, asked = job.options.column, job.options.format
        fields = Fields.find(samples)
        if column and (asked in FORMATS or (fields and not asked)):
            names = list(samples)
            target = names[columns.choose(names, column, declared=True)]
            is_line = any(map(is_request_line, samples[target]))
            is_target = is_line or any(value.startswith("/") for value in samples[target])
            return cls(Fields.around(target, is_line, names)) if is_target else None
        log = cls(fields) if fields and not column else None
        if asked in FORMATS and not (log and asked in (log.format, "json-log")):
            raise columns.NoColumn(f"no request as {asked} has it; name its field with --column")
        return log

    @property
    def format(self) -> str:
        return _SERVERS.get(self.fields.target, "json-log")

    def row(self, entry: Json, source: str, base: str | None) -> Row | Skip:
        """`entry` is flat, with names such as `request.uri`."""
        if self.fields.target not in entry:
            return Aside(source, "a message of the server's, not a request")
        # Loggers leave out empty fields, so an entry may have one that the first entries lacked.
        names = (*entry, *self.fields.hosts)
        request = _around(self.fields.target, self.fields.is_line, names).request(entry)
        if self.format == "caddy":  # which logs no scheme, but the TLS state where there is one
            scheme = request.scheme or ("https" if "request.tls" in entry else "")
            request = request._replace(scheme=scheme, default_scheme="http")
        elif "x-edge-location" in entry:
            request = request._replace(target=undo_cloudfront(request.target))
        return request.row(source, base)
