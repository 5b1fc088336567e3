"""Changes of meaning that a subject may make on purpose.

A *habit* is one that the subject makes to every such URL. It is reported once, with the line that
declares it. Every other case is judged with the habit applied to both sides, so that it hides
nothing and repeats nowhere.
"""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from urlrift.laws.features import PLAIN, with_slots
from urlrift.laws.meaning import decoded, normal, symptom_of, without_dots
from urlrift.laws.standards import setting_of
from urlrift.reference.rfc3986 import Reference


class Rewrite(NamedTuple):
    component: str
    edit: Callable[[str], str | None]
    probes: tuple[
        str, ...
    ]  # texts of that component, which a habit changes; none if it is never one

    def __call__(self, url: Reference) -> Reference:
        text = getattr(url, self.component)
        return url if text is None else with_slots(url, {self.component: self.edit(text)})


def _pairs(edit: Callable[[list[str]], Iterable[str]]) -> Callable[[str], str | None]:
    return lambda query: query and ("&".join(edit(query.split("&"))) or None)


def _without(pattern: str) -> Callable[[str], str | None]:
    return _pairs(lambda pairs: (one for one in pairs if not re.fullmatch(pattern, one, re.S)))


def _by_value(pair: str) -> list[bytes]:
    return [b"0" if pair else b"1", *map(decoded, pair.replace("+", " ").partition("=")[::2])]


def _one_value(at: int) -> Callable[[str], str | None]:
    """As a mapping keeps them: each name once, in the place where it first stood."""

    def edit(pairs: list[str]) -> Iterable[str]:
        by_name: dict[bytes, list[str]] = {}
        for pair in pairs:
            by_name.setdefault(_by_value(pair)[1], []).append(pair)
        return (alike[at] for alike in by_name.values())

    return _pairs(edit)


def _path(pattern: str, new: str) -> Callable[[str], str]:
    return lambda path: re.sub(pattern, new, without_dots(normal(path)))


def _dropped(_: str) -> None:
    return None


ADD_PARAMS = "add-params"  # which names it adds is the subject's own, so the subject takes them out
REWRITES = {
    "force-https": Rewrite("scheme", lambda s: re.sub("(?i)^http$", "https", s), ("http",)),
    "force-http": Rewrite("scheme", lambda s: re.sub("(?i)^https$", "http", s), ("https",)),
    "drop-userinfo": Rewrite("userinfo", _dropped, ("u:p", "u")),
    "drop-password": Rewrite("userinfo", lambda u: u.partition(":")[0], ("u:p", "me:secret")),
    "mask-password": Rewrite("userinfo", lambda u: re.sub(":.*", ":***", u), ("u:p", "me:secret")),
    "drop-www": Rewrite("host", lambda h: re.sub(r"(?i)^(www\.)+", "", h), ("www.a.example",)),
    "drop-trailing-dot": Rewrite("host", lambda h: h.removesuffix("."), ("a.example.",)),
    "drop-port": Rewrite("port", _dropped, ()),
    "drop-path": Rewrite("path", lambda _: "", ("/x", "/x/y/")),
    "merge-slashes": Rewrite(
        "path", lambda path: without_dots(re.sub("//+", "/", path)), ("/x//y", "/x///y/z")
    ),
    "drop-index-file": Rewrite("path", _path(r"(?<=/)index\.[a-z]+$", ""), ("/index.html",)),
    "drop-trailing-slash": Rewrite("path", _path("(?<=.)/+$", ""), ("/x/", "/x/y/")),
    "add-trailing-slash": Rewrite("path", _path("(?<=[^/])$", "/"), ("/x", "/x/y")),
    "lowercase-path": Rewrite("path", lambda p: normal(normal(p).lower()), ("/X", "/x/Yz")),
    "drop-query": Rewrite("query", _dropped, ("k=v", "j=w&k=v")),
    "drop-tracking-params": Rewrite("query", _without("(?i:utm_).*"), ("k=v&utm_source=x",)),
    "drop-blank-params": Rewrite("query", _without("[^=]*=?"), ("j=&k=v", "j&k=v")),
    "keep-first-value": Rewrite("query", _one_value(0), ()),
    "keep-last-value": Rewrite("query", _one_value(-1), ()),
    "drop-repeated-params": Rewrite("query", _pairs(dict.fromkeys), ("j=w&j=w&k=v",)),
    "sort-query": Rewrite(
        "query", _pairs(lambda pairs: sorted(pairs, key=_by_value)), ("k=v&j=w", "c=1&a=2&b=3")
    ),
    ADD_PARAMS: Rewrite("query", lambda query: query, ()),
    "drop-fragment": Rewrite("fragment", _dropped, ("f", "/x/y")),
}
# These lose data, so they are bugs until they are declared. The offered line does name them.
ONLY_OFFERED = dict.fromkeys(("keep-first-value", "keep-last-value"), ("k=v&k=w", "j=w&j=v&k=v"))


def rewritten(url: Reference, names: Iterable[str]) -> Reference:
    for name in names:
        url = REWRITES[name](url)
    return url


def probe_urls(name: str) -> list[str]:
    component, _, probes = REWRITES[name]
    return [
        with_slots(PLAIN, {component: text}).recompose() for text in ONLY_OFFERED.get(name, probes)
    ]


def is_made(name: str, given: Reference, result: Reference) -> bool:
    """Whether the result shows just this rewrite, in the component that it concerns."""
    component, setting = REWRITES[name].component, setting_of(given, is_accessor=True)
    got, before, after = (getattr(one, component) for one in (result, given, REWRITES[name](given)))
    is_changed = symptom_of(component, got, before, setting._replace(scheme=""))
    return bool(is_changed) and not symptom_of(component, got, after, setting)
