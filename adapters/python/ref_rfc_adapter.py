"""The project's strict RFC 3986 parser."""

from urlrift.reference import rfc3986

VERSION = "RFC 3986"
REFUSALS = (rfc3986.Refusal,)


def _components(reference: rfc3986.Reference) -> dict[str, object]:
    return reference._asdict() | {"href": reference.recompose()}


def parse(url: str) -> dict[str, object]:
    return _components(rfc3986.parse(url))


def join(base: str, url: str) -> dict[str, object]:
    return _components(rfc3986.resolve(base, url))
