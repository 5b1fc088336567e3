"""tldextract, which finds only the host."""

from __future__ import annotations

from tldextract import TLDExtract

DISTRIBUTION = "tldextract"
REFUSALS = ()
TRAITS = ("no-scheme", "no-userinfo", "no-port", "no-path", "no-query", "no-fragment")

# With the suffix list that it ships: by default it downloads one, and writes that to a cache.
_EXTRACT = TLDExtract(
    cache_dir=None, suffix_list_urls=(), extra_suffixes=("example", "invalid", "localhost", "test")
)


def parse(url: str) -> dict[str, object] | None:
    found = _EXTRACT(url)
    ipv6 = getattr(found, "ipv6", "")  # from 3.5
    host = f"[{ipv6}]" if ipv6 else found.ipv4 or found.fqdn
    return {"host": host} if host else None  # no accessor gives a host with an unknown suffix
