"""The WHATWG URL Standard at `REVISION`: parser, serialiser, setters, origin and form encoding.

The encoding is always UTF-8.
"""

from .domain import domain_to_unicode, unicode_version
from .errors import Failure
from .form import parse_form, serialize_form
from .host import host_errors, parse_host
from .ip import ends_in_a_number
from .parser import parse, validation_errors
from .setters import ATTRIBUTES, set_attribute
from .url import SPECIAL_SCHEMES, URL

REVISION = "6ae84860d12800bcf563668e7cc821360dce6062 (2026-07-02)"

__all__ = [
    "ATTRIBUTES",
    "REVISION",
    "SPECIAL_SCHEMES",
    "URL",
    "Failure",
    "domain_to_unicode",
    "ends_in_a_number",
    "host_errors",
    "parse",
    "parse_form",
    "parse_host",
    "serialize_form",
    "set_attribute",
    "unicode_version",
    "validation_errors",
]
