"""Copies of the reference parsers, each with one planted bug. Use as `-p planted.py:NAME`."""

import re
from collections.abc import Callable
from typing import Any

from urlrift.model import REFERENCES
from urlrift.parsers import serve
from urlrift.parsers.catalogue import builtin

Parts = dict[str, Any]
Bug = Callable[[str, Parts], Parts | None]  # the URL and its right reading → what to change

ORIGINALS: dict[str, str] = {}  # a copy's name → the reference that it copies


def _copy_of(reference: str) -> Callable[[Bug], Callable[[str], Parts]]:
    assert reference in REFERENCES
    adapter = serve.load(builtin(reference).target)

    def plant(bug: Bug) -> Callable[[str], Parts]:
        def parse(url: str) -> Parts:
            parts: Parts = adapter.parse(url)
            text = {name: "" if value is None else str(value) for name, value in parts.items()}
            return parts | (bug(url, text) or {})

        ORIGINALS[bug.__name__] = reference
        return parse

    return plant


rfc, whatwg = _copy_of("ref-rfc"), _copy_of("ref-whatwg")

# One feature.


@rfc
def cuts_path_at_comma(url: str, p: Parts) -> Parts | None:
    return {"path": p["path"].partition(",")[0]}


@whatwg
def merges_slashes(url: str, p: Parts) -> Parts | None:
    return {"path": re.sub("/+", "/", p["path"])}


@whatwg
def strips_trailing_dot(url: str, p: Parts) -> Parts | None:
    return {"host": p["host"].removesuffix(".")}


@rfc
def lowercases_userinfo(url: str, p: Parts) -> Parts | None:
    return {"userinfo": p["userinfo"].lower()}


@whatwg
def signed_port(url: str, p: Parts) -> Parts | None:
    return {"port": int(p["port"]) - 65536} if int(p["port"] or 0) > 32767 else None


@rfc
def decodes_slash(url: str, p: Parts) -> Parts | None:
    return {"path": re.sub("%2[Ff]", "/", p["path"])}


@whatwg
def strips_www(url: str, p: Parts) -> Parts | None:
    return {"host": p["host"].removeprefix("www.")}


@rfc
def truncates_path(url: str, p: Parts) -> Parts | None:
    return {"path": p["path"][:255]}


@whatwg
def crashes_on_tilde_in_query(url: str, p: Parts) -> Parts | None:
    if "~" in p["query"]:
        raise KeyError("~")
    return None


@rfc
def refuses_underscore_host(url: str, p: Parts) -> Parts | None:
    if "_" in p["host"]:
        raise ValueError("bad host")
    return None


@rfc
def keeps_three_labels(url: str, p: Parts) -> Parts | None:
    name = p["host"].isascii() and p["host"].endswith((".example", ".com", ".test"))
    return {"host": ".".join(p["host"].split(".")[-3:])} if name else None


@rfc
def sorts_query(url: str, p: Parts) -> Parts | None:
    return {"query": "&".join(sorted(p["query"].split("&")))} if p["query"] else None


@whatwg
def cuts_query_at_question_mark(url: str, p: Parts) -> Parts | None:
    return {"query": p["query"].partition("?")[0]} if p["query"] else None


# Two features.


@whatwg
def refuses_hyphen_with_port(url: str, p: Parts) -> Parts | None:
    if "-" in p["host"] and p["port"]:
        raise ValueError("bad host")
    return None


@rfc
def drops_port_after_userinfo(url: str, p: Parts) -> Parts | None:
    return {"port": None} if p["userinfo"] and p["port"] else None


@whatwg
def drops_port_after_ipv6(url: str, p: Parts) -> Parts | None:
    return {"port": None} if p["host"].startswith("[") else None


@rfc
def fragment_joins_query(url: str, p: Parts) -> Parts | None:
    return {"query": f"{p['query']}#{p['fragment']}"} if p["query"] and p["fragment"] else None


@whatwg
def at_in_path_after_port(url: str, p: Parts) -> Parts | None:
    return {"host": "b.test"} if p["port"] and "@" in p["path"] else None


@rfc
def semicolon_loses_query(url: str, p: Parts) -> Parts | None:
    return {"query": None} if ";" in p["path"] and p["query"] else None


@whatwg
def https_drops_password(url: str, p: Parts) -> Parts | None:
    return {"userinfo": p["userinfo"].partition(":")[0]} if p["scheme"] == "https" else None


@whatwg
def keeps_backslash_before_fragment(url: str, p: Parts) -> Parts | None:
    found = re.fullmatch(r"http://[a-z.]+(/[a-z]+\\[a-z]+)#.+", url)
    return {"path": found[1]} if found else None


# Three features.


@rfc
def three_slots_lose_query(url: str, p: Parts) -> Parts | None:
    return {"query": None} if p["userinfo"] and p["port"] and p["query"] else None


@whatwg
def crashes_on_https_port_fragment(url: str, p: Parts) -> Parts | None:
    if p["scheme"] == "https" and p["port"] and p["fragment"]:
        raise IndexError("too many parts")
    return None


@rfc
def escape_with_port_and_query(url: str, p: Parts) -> Parts | None:
    return {"path": "/"} if "%" in p["path"] and p["port"] and p["query"] else None
