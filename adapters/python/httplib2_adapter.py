"""httplib2.urlnorm: the URL that httplib2 requests, and under which it caches the response."""

from __future__ import annotations

from httplib2 import RelativeURIError, urlnorm

DISTRIBUTION = "httplib2"
TOLD_SHAPE = "rewriter"  # it gives the authority in one piece, so it has no host to compare
REFUSALS = (RelativeURIError,)


def parse(url: str) -> dict[str, object]:
    _scheme, _authority, _target, without_fragment = urlnorm(url)
    return {"href": without_fragment}
