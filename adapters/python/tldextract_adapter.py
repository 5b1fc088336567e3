"""tldextract, which finds only the host."""

from __future__ import annotations

import re

from tldextract import TLDExtract

DISTRIBUTION = "tldextract"
REFUSALS = ()
TRAITS = ("no-scheme", "no-userinfo", "no-port", "no-path", "no-query", "no-fragment")

# It takes any other text, such as `a.example/x` or `u@a.example`, for a bare host, as it should.
_AS_A_URL = re.compile(r"[\0- ]*([/\\]|(https?|wss?|ftp):|[^/?#:]*://)", re.I)
# With the suffix list that it ships: by default it downloads one, and writes that to a cache.
_EXTRACT = TLDExtract(
    cache_dir=None, suffix_list_urls=(), extra_suffixes=("example", "invalid", "localhost", "test")
)


def parse(url: str) -> dict[str, object] | None:
    if not _AS_A_URL.match(url):
        return None
    found = _EXTRACT(url)
    ipv6 = getattr(found, "ipv6", "")  # from 3.5
    host = f"[{ipv6}]" if ipv6 else found.ipv4 or found.fqdn
    if not (host or found.suffix):  # `fqdn` gives none that ends in an unknown suffix
        host = f"{found.subdomain}.{found.domain}" if found.subdomain else found.domain
    return {"host": host} if host else None
