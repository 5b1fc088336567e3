"""Access logs in JSON: Caddy's, Traefik's, and any that uses nginx's names or the like."""

from collections.abc import Mapping
from typing import NamedTuple

from urlrift.model import Json
from urlrift.store.readers.request import Fields
from urlrift.store.readers.rows import Aside, Row, Skip
from urlrift.store.readers.w3c_log import undo_cloudfront

_SERVERS = {"request.uri": "caddy", "RequestPath": "traefik"}
FORMATS = (*_SERVERS.values(), "json-log")


class JsonLog(NamedTuple):
    fields: Fields

    @classmethod
    def find(cls, samples: Mapping[str, list[str]]) -> "JsonLog | None":
        fields = Fields.find(samples, samples.__getitem__)
        return cls(fields) if fields else None

    @property
    def format(self) -> str:
        return _SERVERS.get(self.fields.target, "json-log")

    def row(self, entry: Json, source: str, base: str | None) -> Row | Skip:
        """`entry` is flat, with names such as `request.uri`."""
        if self.fields.target not in entry:
            return Aside(source, "a message of the server's, not a request")
        request = self.fields.request(entry)
        if self.format == "caddy":  # which logs no scheme, but the TLS state where there is one
            scheme = request.scheme or ("https" if "request.tls" in entry else "")
            request = request._replace(scheme=scheme, default_scheme="http")
        elif "x-edge-location" in entry:
            request = request._replace(target=undo_cloudfront(request.target))
        return request.row(source, base)
