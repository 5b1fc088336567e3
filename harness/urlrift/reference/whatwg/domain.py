"""The domain parser, and domain to Unicode.

The Unicode tables take longer to load than everything else here, so `uts46` is imported only
for a domain that is not ASCII or that holds Punycode.
"""

import re

from .errors import Errors, Failure

_FORBIDDEN_DOMAIN_CODE_POINT = re.compile(r"[\x00-\x20#%/:<>?@\[\\\]^|\x7f]")
_DNS_LABEL = re.compile("(?!-|..--)[a-z0-9-]{1,63}(?<!-)")


def parse_domain(domain: str, errors: Errors) -> str:
    """The domain parser with beStrict false.

    Whatever fails here fails strict ToASCII too, so the one name covers every failure.
    """
    if domain.isascii():
        result: str | None = domain.lower()
    else:
        from . import uts46

        result = uts46.to_ascii(domain, strict=False)
    if not result or _FORBIDDEN_DOMAIN_CODE_POINT.search(result):
        raise Failure("domain-to-ASCII")
    if errors is not None and not _passes_strictly(result):
        errors.append("domain-to-ASCII")
    return result


def _passes_strictly(domain: str) -> bool:
    """Whether strict ToASCII accepts a result of the lenient one, and hence its input."""
    if len(domain) > 253:
        return False
    if "xn--" not in domain:
        return all(map(_DNS_LABEL.fullmatch, domain.split(".")))
    from . import uts46

    return uts46.to_ascii(domain, strict=True) is not None


def domain_to_unicode(domain: str) -> str:
    """A domain as it is shown to people, or unchanged if ToUnicode finds fault with it."""
    if domain.isascii() and "xn--" not in domain.lower():
        return domain.lower()
    from . import uts46

    return uts46.to_unicode(domain) or domain


def unicode_version() -> str:
    """The version of Unicode whose characters a domain may hold."""
    from . import repertoire

    return repertoire.UNICODE_VERSION
