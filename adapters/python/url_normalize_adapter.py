"""url_normalize.url_normalize, with its default options."""

from __future__ import annotations

from url_normalize import url_normalize

DISTRIBUTION = "url-normalize"
TOLD_SHAPE = "rewriter"
REFUSALS = (ValueError,)  # its docs name this, and the errors of idna are among them


def parse(url: str) -> dict[str, object]:
    return {"href": url_normalize(url)}
