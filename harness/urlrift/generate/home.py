"""The home of a run: an ordinary URL that its subjects accept.

Generators and triage work around one plain URL, `http://a.example/`. A home translates their cases
on the way to the subjects (`place`), and real inputs on the way back (`lift`). With the home
`https://api.example.com/v1/`, the case `http://a.example/x,y` is read and shown as
`https://api.example.com/v1/x,y`, and its cause keeps the name that it has at any other home.
"""

import re
from functools import lru_cache
from typing import NamedTuple, Self

from urlrift.compare.literal import split
from urlrift.errors import UsageError
from urlrift.model import Case


class Home(NamedTuple):
    """Each part holds its own delimiter. A relative home has only a tail."""

    scheme: str = "http"
    host: str = "a.example"
    port: str = ""
    tail: str = "/"  # the path and any query
    userinfo: str = ""
    ending: str = ""  # what a subject needs at the end of every path, such as `.png`

    @classmethod
    def of(cls, url: str) -> Self:
        scheme, userinfo, host, port, path, query, _ = split(url)
        is_relative = scheme is None and host is None and path.startswith("/")
        if not (is_relative or (scheme and host is not None)) or re.search(r"[\x00- \\]", url):
            raise UsageError("--home takes an ordinary URL, such as https://api.example.com/v1/")
        return cls(
            scheme or "",
            host or "",
            f":{port}" if port else "",
            (path or "/") + (f"?{query}" if query else ""),
            f"{userinfo}@" if userinfo else "",
        )

    def __str__(self) -> str:
        origin = f"{self.scheme}://{self.userinfo}{self.host}{self.port}"
        return origin + self.tail if self.scheme else self.tail

    def at(self, host: str) -> str:
        return str(self._replace(scheme=self.scheme or "https", host=host))

    def place(self, case: Case) -> Case:
        if self == PLAIN_HOME:
            return case
        return Case(_placed(case.input, self), case.base and _placed(case.base, self), case.build)

    def lift(self, case: Case) -> tuple["Home", Case]:
        """The case around the plain URL, and the home that places it back exactly.

        That home is this one, less whatever of it the case lacks: its folder, host or scheme.
        """
        if self != PLAIN_HOME:
            for home in (self, Home(self.scheme, self.host), Home(self.scheme)):
                base = case.base and _lifted(case.base, home)
                lifted = Case(_lifted(case.input, home), base, case.build)
                if home.place(lifted) == case:
                    return home, lifted
        return PLAIN_HOME, case


PLAIN_HOME = Home()


@lru_cache(maxsize=32)
def _scheme_pattern(scheme: str) -> re.Pattern[str]:
    """The scheme behind any padding, perhaps broken up by one odd character."""
    start, end = re.escape(scheme[:2]), re.escape(scheme[2:])
    return re.compile(rf"\A([\W_]*)({start})([^a-z0-9:/]?)({end}):", re.IGNORECASE | re.ASCII)


def _with_scheme(url: str, old: str, new: str) -> str:
    def swap(found: re.Match[str]) -> str:
        written = found[2] + found[4]
        name = new if written == old else new.upper() if written.isupper() else new.capitalize()
        return f"{found[1]}{name[:2]}{found[3]}{name[2:]}:"

    return _scheme_pattern(old).sub(swap, url)


def _with_host(url: str, old: str, new: str) -> str:
    """A host that starts with `a.` stands for every name in its zone, as `a.example` does."""
    if not (old and new):
        return url
    if old.startswith("a.") and new.startswith("a."):
        pattern, new = rf"{re.escape(old[1:])}(?!\.?[a-z0-9])", new[1:]
    else:
        pattern = rf"(?<![a-z0-9]){re.escape(old)}(?![a-z0-9])"
    return re.sub(pattern, lambda _: new, url)


def _placed(url: str, home: Home) -> str:
    url = _with_host(_with_scheme(url, "http", home.scheme), "a.example", home.host)
    parts = split(url)
    if not parts.host:
        return url
    path, _, query = home.tail.partition("?")
    folder, ending = path.rpartition("/")[0], home.ending * parts.path.startswith("/")
    return parts._replace(
        host=parts.host if home.host else parts.host.replace("a.example", ""),
        userinfo=home.userinfo[:-1] or None if parts.userinfo is None else parts.userinfo,
        port=home.port[1:] or None if parts.port is None else parts.port,
        path=path if parts.path == "/" else folder + parts.path + ending,
        query=query or None if parts.query is None else f"{query}&" * bool(query) + parts.query,
    ).recompose()


def _lifted(url: str, home: Home) -> str:
    parts = split(url)
    if parts.host or (parts.host == "" == home.host):
        path, _, query = home.tail.partition("?")
        folder = path.rpartition("/")[0]
        inner = parts.path.removeprefix(folder).removesuffix(home.ending)
        rest = parts.query and parts.query.removeprefix(f"{query}&" * bool(query))
        url = parts._replace(
            host=parts.host or "a.example",
            userinfo=None if f"{parts.userinfo}@" == home.userinfo else parts.userinfo,
            port=None if f":{parts.port}" == home.port else parts.port,
            path="/" if parts.path == path else inner,
            query=None if query and parts.query == query else rest,
        ).recompose()
    return _with_host(_with_scheme(url, home.scheme, "http"), home.host, "a.example")
