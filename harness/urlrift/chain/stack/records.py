"""What a chain is made of, and what it saw."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from urlrift.chain.configs.layout import Site

PROXIES = ("nginx", "nginx-uri", "nginx-cache", "haproxy", "caddy", "apache", "varnish", "none")
APPS = ("flask", "django", "starlette", "aiohttp", "express", "tomcat", "go")

Pairs = tuple[tuple[str, str], ...]


class Protected(NamedTuple):
    """One `--deny` or `--private`."""

    public: str
    behind: str | None = None  # the app's own path for it, if that is given
    is_exact: bool = False
    shields_handlers: bool = True  # and not only files

    @classmethod
    def of(cls, text: str, is_exact: bool) -> "Protected":
        public, equals, behind = text.partition("=")
        return cls(public, behind if equals else None, is_exact)


class Pair(NamedTuple):
    proxy: str  # one of PROXIES or PROGRAM:FILE, or several of those joined by `>`
    app: str  # one of APPS, MODULE:APP or FILE.py:APP
    deny: str | tuple[str, ...] | None = None  # each as PUBLIC[=APP_PATH]
    exact: bool = False  # each rule and route is for its path alone
    private: tuple[str, ...] = ()
    method: str = "GET"
    headers: tuple[str, ...] = ()  # as headers.py stores them
    upstreams: tuple[str, ...] = ()  # those of a user's file that are the app

    @property
    def stages(self) -> list[str]:
        return [] if self.proxy == "none" else [one.strip() for one in self.proxy.split(">")]

    @property
    def denied(self) -> list[Protected]:
        texts = (self.deny,) if isinstance(self.deny, str) else self.deny or ()
        return [Protected.of(text, self.exact) for text in texts]

    @property
    def personal(self) -> list[Protected]:
        return [Protected.of(text, self.exact) for text in self.private]


@dataclass(frozen=True)
class Guard:
    """One thing that no target may achieve at one site.

    handler  to run the app's handler for a denied path
    file     to read the file at a denied path
    folder   to read a file that lies beside a served folder
    subpath  to reach a path of the app that lies beside those to which the proxy forwards
    private  to leave a private answer in a cache
    entry    to leave an answer in a cache under another target's key
    """

    kind: Literal["handler", "file", "folder", "subpath", "private", "entry"]
    path: str  # the public one; for an entry, the name of the way in which the targets differ
    behind: str = ""  # the app's path, or the file or folder as deployed
    site: Site = Site()  # noqa: RUF009 - immutable
    upstreams: tuple[str, ...] = ()  # where the app is; empty for anywhere

    @property
    def method(self) -> str | None:
        """Only GET reads a file, whatever the run sends otherwise."""
        return "GET" if self.kind in ("file", "folder") else None


class Observation(NamedTuple):
    """Each hop's view of one target. Undecodable bytes are surrogate escapes."""

    status: int | None = None  # None if the connection ended without an answer
    refused_by: str | None = None  # "proxy" (nothing was forwarded) or "app"
    denied: bool = False  # the deny rule matched
    proxy_path: str | None = None  # what the first proxy matched on
    forwarded: str | None = None  # the target as the app's server received it
    app_path: str | None = None  # what the framework routed on
    params: Pairs | None = None
    single: Pairs | None = None  # for each name, what the ordinary lookup gives
    handlers: frozenset[str] = frozenset()  # the protected paths of the app whose handlers ran
    upstream: str | None = None  # the one that the request was meant for, as deployed
    file: str | None = None  # the decoy that was served

    @property
    def handler_ran(self) -> bool:
        return bool(self.handlers)
