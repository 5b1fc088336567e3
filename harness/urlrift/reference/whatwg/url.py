"""The URL record, its serialiser and its origin."""

from collections.abc import Mapping
from typing import NamedTuple

from .errors import Failure

SPECIAL_SCHEMES: Mapping[str, int | None] = {
    "ftp": 21,
    "file": None,
    "http": 80,
    "https": 443,
    "ws": 80,
    "wss": 443,
}


class URL(NamedTuple):
    """A URL record, with host and path serialised. None is the standard's null."""

    scheme: str
    username: str
    password: str
    host: str | None
    port: int | None
    pathname: str
    query: str | None
    fragment: str | None

    @property
    def has_opaque_path(self) -> bool:
        # Without a host, a list of segments is never empty, so it serialises with a slash.
        return self.host is None and not self.pathname.startswith("/")

    @property
    def href(self) -> str:
        scheme, username, password, host, port, pathname, query, fragment = self
        if host is None:
            # "/." keeps an empty first segment from being read back as an authority.
            text = f"{scheme}:/." if pathname.startswith("//") else f"{scheme}:"
        elif password:
            text = f"{scheme}://{username}:{password}@{host}"
        elif username:
            text = f"{scheme}://{username}@{host}"
        else:
            text = f"{scheme}://{host}"
        if port is not None:
            text += f":{port}"
        text += pathname
        if query is not None:
            text += f"?{query}"
        if fragment is not None:
            text += f"#{fragment}"
        return text

    @property
    def origin(self) -> str:
        """The serialised origin: "null" when it is opaque, as it is here for every file URL."""
        if self.scheme == "blob":
            from .parser import parse  # the parser imports this module

            try:
                inner = parse(self.pathname)
            except Failure:
                return "null"
            return inner.origin if inner.scheme in ("http", "https") else "null"
        if self.scheme == "file" or self.scheme not in SPECIAL_SCHEMES:
            return "null"
        port = "" if self.port is None else f":{self.port}"
        return f"{self.scheme}://{self.host}{port}"
