"""w3lib.url.safe_url_string, through which Scrapy passes the URL of every request."""

from __future__ import annotations

from w3lib.url import safe_url_string

DISTRIBUTION = "w3lib"
TOLD_SHAPE = "rewriter"
REFUSALS = (ValueError,)
LEAKS = (UnicodeError,)  # a ValueError, but not meant as a refusal


def parse(url: str) -> dict[str, object]:
    return {"href": safe_url_string(url)}
