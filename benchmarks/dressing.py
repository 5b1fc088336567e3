"""Dresses a cause's input in other hosts, paths and queries, alone or with a second cause."""

import random
import re

from common import Record

_HOSTS = ("shop.example", "api.v2.example.com", "mail.test", "cdn-7.example.org")
_FOLDERS = ("", "/app", "/v1/users", "/static/img")
_QUERIES = ("", "id=7", "lang=en&page=2")
_PARTS = re.compile(r"(http://)([^/?#]*)(/[^?#]*)(?:\?([^#]*))?(#.*)?", re.DOTALL)


def _with_query(url: str, query: str) -> str:
    rest, sign, fragment = url.rstrip().partition("#")
    if not query or rest.endswith("?"):
        return url
    trail = url[len(url.rstrip()) :]  # a trailing blank is a cause only while it stays last
    return f"{rest}{'&' if '?' in rest else '?'}{query}{sign}{fragment}{trail}"


def dressed(case: Record, chance: random.Random) -> Record:
    first, second = chance.sample(_HOSTS, 2)

    def renamed(url: str) -> str:
        url = re.sub(r"(?<![a-z-])a\.example", first, url).replace("b.example", second)
        url = url.replace(".example/", chance.choice((".example/", ".test/", ".example.com/")), 1)
        return re.sub(
            r"(?<=//)[^/?#]+(?=/)", lambda m: m[0] + chance.choice(_FOLDERS), url, count=1
        )

    query = chance.choice(_QUERIES)
    if case["base"]:
        return {"input": renamed(case["input"]), "base": _with_query(renamed(case["base"]), query)}
    return {"input": _with_query(renamed(case["input"]), query), "base": None}


def paired(first: Record, second: Record) -> Record | None:
    """One's authority with the other's path and query, where each cause lies wholly there."""
    a, b = _PARTS.fullmatch(first["input"]), _PARTS.fullmatch(second["input"])
    if not a or not b or first["base"] or second["base"]:
        return None
    if a[0] != f"{a[1]}{a[2]}/" or b[2] != "a.example":
        return None
    return {"input": a[1] + a[2] + b[0][len(b[1] + b[2]) :], "base": None}
