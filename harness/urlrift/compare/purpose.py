"""Whether two URLs are the same, for a stated purpose."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from urlrift.compare import spelling
from urlrift.compare.literal import split
from urlrift.model import URL_COMPONENTS, Reading
from urlrift.reference import whatwg
from urlrift.reference.rfc3986 import Reference

PURPOSES = ("origin", "cache", "crawl", "resource")
_TRACKING = re.compile(r"(?:utm_[a-z_]+|gclid|fbclid|msclkid)(?:=|\Z)")
_SAFE_RULES = {
    "scheme": "case of the scheme",
    "userinfo": "spelling of escapes",
    "host": "spelling of the host (case, IPv6, plain Punycode)",
    "port": "default port and leading zeros",
    "path": "dot segments, empty path and spelling of escapes",
    "query": "spelling of escapes",
    "fragment": "spelling of escapes",
}


def _with_pairs(url: Reference, change: Callable[[list[str]], list[str]]) -> Reference:
    return url._replace(query="&".join(change(url.query.split("&"))) or None) if url.query else url


# Unsafe in general, but true of many sites. They apply in this order, and only when asked for.
LOOSER_RULES: dict[str, Callable[[Reference], Reference]] = {
    "scheme": lambda url: url._replace(scheme="http") if url.scheme == "https" else url,
    "www": lambda url: url._replace(host=url.host and url.host.removeprefix("www.")),
    "path-case": lambda url: url._replace(path=url.path.lower()),
    "doubled-slashes": lambda url: url._replace(path=re.sub("/{2,}", "/", url.path)),
    "index-page": lambda url: url._replace(path=re.sub(r"/index\.(?:html?|php)\Z", "/", url.path)),
    "trailing-slash": lambda url: url._replace(path=url.path.removesuffix("/") or url.path),
    "tracking": lambda url: _with_pairs(url, lambda ps: [p for p in ps if not _TRACKING.match(p)]),
    # By name alone: the order of one name's values is data.
    "query-order": lambda url: _with_pairs(
        url, lambda ps: sorted(ps, key=lambda p: p.split("=")[0])
    ),
    "empty-query": lambda url: url._replace(query=url.query or None),
}


class Equivalence(NamedTuple):
    """True when the URLs are equal."""

    equal: bool
    rules: tuple[str, ...]  # those that changed either URL
    component: str | None = None  # the first that differs
    values: tuple[str | None, str | None] = (None, None)

    def __bool__(self) -> bool:
        return self.equal


def normalise(url: Reference) -> Reference:
    """The safe rules alone."""
    scheme = url.scheme and spelling.normal_scheme(url.scheme)
    host = url.host and spelling.normal_host(url.host)
    return Reference(
        scheme,
        url.userinfo and spelling.normal_text(url.userinfo),
        host,
        spelling.normal_port(url.port or "", scheme or "") or None,
        spelling.normal_path(url.path, scheme or "", host or ""),
        url.query and spelling.normal_text(url.query),
        url.fragment and spelling.normal_text(url.fragment),
    )


def _key(url: Reference, purpose: str, loose: Collection[str], rules: list[str]) -> Reference:
    key = normalise(url)
    rules += [
        _SAFE_RULES[name] for name, a, b in zip(URL_COMPONENTS, url, key, strict=True) if a != b
    ]
    if purpose == "origin":
        port = key.port or spelling.DEFAULT_PORTS.get(key.scheme or "")
        return Reference(key.scheme, None, key.host, port, "", None, None)
    if purpose != "resource" and key.fragment is not None:
        key = key._replace(fragment=None)
        rules.append("fragment left out")
    for name, rule in LOOSER_RULES.items():
        if name in loose and (looser := rule(key)) != key:
            key = looser
            rules.append(f"ignore {name}")
    return key


def _compare_parts(a: Reference, b: Reference, purpose: str, loose: Collection[str]) -> Equivalence:
    rules: list[str] = []
    keys = _key(a, purpose, loose, rules), _key(b, purpose, loose, rules)
    applied = tuple(dict.fromkeys(rules))
    for name, first, second in zip(URL_COMPONENTS, *keys, strict=True):
        if first != second:
            return Equivalence(False, applied, name, (first, second))
    return Equivalence(True, applied)


def _origin(url: str) -> str:
    try:
        return whatwg.parse(url).origin
    except whatwg.Failure as failure:
        raise ValueError(f"{url!a} has no origin, as a browser refuses it: {failure}") from None


def equivalent(a: str, b: str, purpose: str, ignore: Collection[str] = ()) -> Equivalence:
    """`ignore` names looser rules, for `crawl` only. Raises ValueError where there is no answer."""
    if purpose not in PURPOSES:
        raise ValueError(f"unknown purpose {purpose!r}; choose from {', '.join(PURPOSES)}")
    if unknown := set(ignore) - set(LOOSER_RULES):
        raise ValueError(f"unknown rule {min(unknown)!r}; choose from {', '.join(LOOSER_RULES)}")
    if ignore and purpose != "crawl":
        raise ValueError("looser rules apply to the purpose crawl only")
    if purpose != "origin":
        # Not the WHATWG parser: it equates pairs that are not safe, such as %2e%2e and `..`.
        return _compare_parts(split(a), split(b), purpose, ignore)
    first, second = _origin(a), _origin(b)
    if "null" in (first, second):
        return Equivalence(False, ("an opaque origin equals no other",), "origin", (first, second))
    result = _compare_parts(split(first), split(second), purpose, ())
    return result._replace(rules=("scheme, host and effective port, as a browser reads them",))


def unread_for(a: Reading, b: Reading, purpose: str) -> list[str]:
    """The components that the purpose needs, and that a parser does not give for both."""
    needed = {"origin": ("scheme", "host", "port"), "resource": URL_COMPONENTS}
    unread = a.lacks | a.refused | b.lacks | b.refused
    return [name for name in needed.get(purpose, URL_COMPONENTS[:-1]) if name in unread]


def parser_answer(a: Reading, b: Reading, purpose: str, ignore: Collection[str]) -> bool | None:
    """What one would conclude from one parser's readings; None if they do not settle it."""
    if a.outcome != "ok" or b.outcome != "ok":
        return None
    unread = unread_for(a, b, purpose)
    is_opaque = (a.scheme or "").lower() not in spelling.DEFAULT_PORTS and "scheme" not in unread
    if purpose == "origin" and is_opaque:
        return False  # an opaque origin equals no other
    a, b = (one._replace(**dict.fromkeys(unread)) for one in (a, b))  # type: ignore[arg-type]
    first, second = (Reference(*r[1:5], r.path or "", r.query, r.fragment) for r in (a, b))
    equal = _compare_parts(first, second, purpose, ignore).equal
    return None if equal and unread else equal
