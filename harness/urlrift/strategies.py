"""Hypothesis strategies for URLs, for use in your own tests. Needs `urlrift[hypothesis]`."""

from urlrift.generate.strategies import (
    hosts,
    near_misses,
    references_with_base,
    rfc3986_urls,
    whatwg_urls,
)

__all__ = ["hosts", "near_misses", "references_with_base", "rfc3986_urls", "whatwg_urls"]
