"""urllib.parse.urlparse. Unlike urlsplit, it moves `;x` out of the last segment of the path."""

from __future__ import annotations

from urllib.parse import parse_qsl, urljoin, urlparse

DISTRIBUTION = "python"
REFUSALS = (ValueError,)
TRAITS = ("empty-is-absent",)


def parse(url: str) -> dict[str, object]:
    parts = urlparse(url)
    host, password = parts.hostname, parts.password
    return {
        "scheme": parts.scheme or None,
        "userinfo": parts.username if password is None else f"{parts.username}:{password}",
        "host": f"[{host}]" if host and ":" in host else host,
        "port": parts.port,  # raises only when it is read
        "path": parts.path,
        "query": parts.query or None,
        "fragment": parts.fragment or None,
        "params": parse_qsl(parts.query, keep_blank_values=True) if parts.query else (),
        "href": parts.geturl(),
    }


def join(base: str, url: str) -> dict[str, object]:
    return parse(urljoin(base, url))
