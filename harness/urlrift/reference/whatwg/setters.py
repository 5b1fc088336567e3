"""The setters of the URL class: one function per attribute, named as in the standard.

The standard runs the basic URL parser with a state override, which enters at one state and stops
when that state's component is set. Each function here is that one run. Where the standard returns
early, or returns failure, the URL stays as it was: a setter never raises.
"""

import re
from collections.abc import Callable, Mapping

from . import percent
from .errors import Failure
from .host import read_host
from .parser import parse_path, parse_port
from .url import SPECIAL_SCHEMES, URL

_TAB_OR_NEWLINE = str.maketrans("", "", "\t\n\r")
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+\-.]*)(?::|\Z)")
_DIGITS = re.compile("[0-9]+")
_END_OF_HOST = re.compile("[/?#]")
_END_OF_SPECIAL_HOST = re.compile(r"[/?#\\]")


def set_attribute(url: URL, attribute: str, value: str) -> URL:
    """The URL after `url.attribute = value`, for an attribute in `ATTRIBUTES`."""
    try:
        return _SETTERS[attribute](url, percent.scalar_values(value))
    except Failure:
        return url


def _protocol(url: URL, value: str) -> URL:
    match = _SCHEME.match(_clean(value))
    if match is None:
        return url
    scheme = match[1].lower()
    if (scheme in SPECIAL_SCHEMES) != (url.scheme in SPECIAL_SCHEMES):
        return url
    if scheme == "file" and _has_credentials_or_port(url):
        return url
    if url.scheme == "file" and url.host == "":
        return url
    port = None if url.port == SPECIAL_SCHEMES.get(scheme) else url.port
    return url._replace(scheme=scheme, port=port)


def _username(url: URL, value: str) -> URL:
    if _cannot_have_credentials_or_port(url):
        return url
    return url._replace(username=percent.USERINFO.encode(value))


def _password(url: URL, value: str) -> URL:
    if _cannot_have_credentials_or_port(url):
        return url
    return url._replace(password=percent.USERINFO.encode(value))


def _hostname(url: URL, value: str) -> URL:
    """A colon outside brackets is a failure, which the host parser finds by itself."""
    if url.has_opaque_path:
        return url
    special = url.scheme in SPECIAL_SCHEMES
    end = _END_OF_SPECIAL_HOST if special else _END_OF_HOST
    buffer = end.split(_clean(value), maxsplit=1)[0]
    if url.scheme == "file":
        host = buffer and read_host(buffer, False, None)
        return url._replace(host="" if host == "localhost" else host)
    if not buffer and _has_credentials_or_port(url):
        return url
    return url._replace(host=read_host(buffer, not special, None))


def _port(url: URL, value: str) -> URL:
    """Whatever follows the digits is ignored."""
    if _cannot_have_credentials_or_port(url):
        return url
    if not value:
        return url._replace(port=None)
    digits = _DIGITS.match(_clean(value))
    return url._replace(port=parse_port(digits[0], url.scheme)) if digits else url


def _pathname(url: URL, value: str) -> URL:
    if url.has_opaque_path:
        return url
    value = _clean(value)
    if not value and url.scheme not in SPECIAL_SCHEMES and url.host is not None:
        return url._replace(pathname="")
    return url._replace(pathname=parse_path(value, url.scheme))


def _search(url: URL, value: str) -> URL:
    if not value:
        return url._replace(query=None)
    encode_set = percent.SPECIAL_QUERY if url.scheme in SPECIAL_SCHEMES else percent.QUERY
    return url._replace(query=encode_set.encode(_clean(value.removeprefix("?"))))


def _hash(url: URL, value: str) -> URL:
    if not value:
        return url._replace(fragment=None)
    return url._replace(fragment=percent.FRAGMENT.encode(_clean(value.removeprefix("#"))))


def _clean(value: str) -> str:
    """The steps before the state machine. Given a URL to change, the parser trims nothing."""
    return value.translate(_TAB_OR_NEWLINE)


def _has_credentials_or_port(url: URL) -> bool:
    return bool(url.username or url.password) or url.port is not None


def _cannot_have_credentials_or_port(url: URL) -> bool:
    return not url.host or url.scheme == "file"


_SETTERS: Mapping[str, Callable[[URL, str], URL]] = {
    "protocol": _protocol,
    "username": _username,
    "password": _password,
    "hostname": _hostname,
    "port": _port,
    "pathname": _pathname,
    "search": _search,
    "hash": _hash,
}
ATTRIBUTES = tuple(_SETTERS)
