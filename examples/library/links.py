"""A URL normaliser with typical bugs. See docs/walkthrough-library.md."""

from urllib.parse import urlsplit, urlunsplit

DEFAULT_PORTS = {"http": 80, "https": 443}


def normalize(url):
    """Lower-case the host, and drop a default port and the fragment."""
    parts = urlsplit(url)
    if parts.scheme not in DEFAULT_PORTS or not parts.hostname:
        raise ValueError("not a web URL")
    userinfo, at, _ = parts.netloc.rpartition("@")
    host = parts.hostname
    if parts.port not in (None, *DEFAULT_PORTS.values()):
        host += f":{parts.port}"
    return urlunsplit((parts.scheme, userinfo + at + host, parts.path, parts.query, ""))
