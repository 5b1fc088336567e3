"""The host parser. A host is returned serialised, which loses nothing that a URL needs."""

import re

from . import percent
from .domain import parse_domain
from .errors import Errors, Failure
from .ip import ends_in_a_number, parse_ipv4, parse_ipv6

_FORBIDDEN_HOST_CODE_POINT = re.compile(r"[\x00\t\n\r #/:<>?@\[\\\]^|]")
_PERCENT_ENCODED_BYTE = re.compile("%[0-9A-Fa-f]{2}")


def parse_host(text: str, opaque: bool = False) -> str:
    """Parse and serialise a host, or raise `Failure`. `opaque` is for non-special schemes."""
    return read_host(percent.scalar_values(text), opaque, None)


def host_errors(text: str) -> list[str]:
    """The validation errors of a special URL's host, in order, with the fatal one last."""
    errors: list[str] = []
    try:
        read_host(percent.scalar_values(text), False, errors)
    except Failure as failure:
        errors.append(failure.error)
    return errors


def read_host(text: str, opaque: bool, errors: Errors) -> str:
    if text.startswith("["):
        if not text.endswith("]"):
            raise Failure("IPv6-unclosed")
        return f"[{parse_ipv6(text[1:-1], errors)}]"
    if opaque:
        return _opaque_host(text, errors)
    if not text:
        raise Failure("host-missing")
    if errors is not None and _PERCENT_ENCODED_BYTE.search(text):
        errors.append("domain-percent-encoded")
    domain = parse_domain(percent.decode(text), errors)
    return parse_ipv4(domain, errors) if ends_in_a_number(domain) else domain


def _opaque_host(text: str, errors: Errors) -> str:
    if _FORBIDDEN_HOST_CODE_POINT.search(text):
        raise Failure("host-invalid-code-point")
    if errors is not None:
        for fault in (percent.NOT_URL_CODE_POINT, percent.STRAY_PERCENT):
            if fault.search(text):
                errors.append("invalid-URL-unit")
    return percent.C0_CONTROL.encode(text)
