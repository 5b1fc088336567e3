"""URLs with nothing odd in them, as applications meet them. A baseline holds them all."""

from collections.abc import Iterator
from itertools import combinations, product

from urlrift.model import Case

# For each part, the plain text first. Each holds its delimiter.
_PARTS = (
    ("http://", "https://"),
    ("", "user@", "user:pass@"),
    (
        *("a.example", "www.example.com", "example.com", "api.eu.example.com", "m.shop.example"),
        *("my-site2.example", "localhost", "192.0.2.1", "[2001:db8::1]"),
    ),
    ("", ":8080", ":443"),
    (
        *("/", "", "/docs/", "/index.html", "/api/v1/users/42", "/Files/Report-2.PDF"),
        *("/a%20b.tar.gz", "/.well-known/security.txt", "/~me/a_b"),
    ),
    ("", "?q=1", "?b=2&a=1&a=3", "?utm_source=mail&id=7", "?next=%2Fhome&q=two+words", "?debug="),
    ("", "#top", "#/route/2"),
)
_BASES = (
    "https://user:pass@a.example:8443/docs/guide?lang=en#intro",
    "https://user:pass@a.example/docs/guide",
    "http://user@a.example/docs/",
    "http://a.example:8080/docs/guide",
    "http://a.example:8080",
)
_REFERENCES = (
    *("page", "../up", "/top", "?page=2", "#part", "", "//b.example", "//b.example/page"),
    *("//b.example:9000/page", "//me@b.example/", "//a.example/page", "https://b.example/page"),
    *("http://b.example/", "http://a.example/page"),
)
# Only one of the two standards accepts each of these, and yet every site's log has them.
_COMMON = (
    *("https://a.example/über", "https://a.example/?q=über", "https://bücher.example/"),
    *("https://a.example/?ids[]=1", "/docs/page", "/search?q=1"),
)


def _cases() -> Iterator[Case]:
    """Every two features together, everything at once, and then the joins."""
    plain = [texts[0] for texts in _PARTS]
    for first, second in combinations(range(len(_PARTS)), 2):
        for one, other in product(_PARTS[first], _PARTS[second]):
            chosen = {first: one, second: other}
            yield Case("".join(chosen.get(at, text) for at, text in enumerate(plain)))
    yield Case("https://user:pass@www.example.com:8080/api/v1/users/42?b=2&a=1&a=3#top")
    yield from map(Case, _COMMON)
    yield from (Case(reference, base) for base, reference in product(_BASES, _REFERENCES))


def everyday_cases() -> list[Case]:
    return list(dict.fromkeys(_cases()))
