#!/usr/bin/env python3
# Reproduces a finding of urlrift: prints each reading, and exits 1 while the finding holds.
from __future__ import annotations

import sys
import warnings

FINDING = 'path-tab-or-newline'
CAUSE = 'A tab or newline in the path or query: urllib, yarl, furl and ref-whatwg read path "/xy"; rfc3986 reads path "/x%09y"; ref-rfc refuses it.'
URL = 'http://a.example/x\ty'


def adapter_1_1():
    from urllib.parse import parse_qsl, quote, urlencode, urljoin, urlsplit
    REFUSALS = (ValueError,)

    def parse(url: str) -> dict[str, object]:
        parts = urlsplit(url)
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

    return locals()


def adapter_2_1():
    from typing import Any
    from rfc3986 import uri_reference
    from rfc3986.exceptions import RFC3986Exception
    REFUSALS = (RFC3986Exception,)

    def _components(uri: Any) -> dict[str, object]:
        return {
            "scheme": uri.scheme,
            "userinfo": uri.userinfo,
            "host": uri.host,
            "port": uri.port,
            "path": uri.path or "",
            "query": uri.query,
            "fragment": uri.fragment,
            "href": uri.unsplit(),
        }

    def parse(url: str) -> dict[str, object]:
        return _components(uri_reference(url))

    return locals()


# Spellings that mean the same do not count as a disagreement.
import re
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_RESPELLABLE = re.compile(r'%[0-9A-Fa-f]{2}|[ "%<>\\^`{|}\xa0-\ud7ff\ue000-\U0010ffff]')
_DOT_SEGMENT = re.compile(r"(?:\.|%2e){1,2}", re.IGNORECASE)

def _respell(match: re.Match[str]) -> str:
    unit = match[0]
    if len(unit) == 1:
        return "%" + unit.encode().hex("%").upper()
    character = chr(int(unit[1:], 16))
    return character if _UNRESERVED.match(character) else unit.upper()

def normal_text(text: str) -> str:
    return _RESPELLABLE.sub(_respell, text)

def normal_path(path: str, scheme: str = "", host: str = "") -> str:
    if not path:
        return "/" if host and scheme in ("http", "https") else ""
    if "/." not in path and "%2e" not in path and "%2E" not in path:
        return normal_text(path)
    rooted = path.startswith("/")
    segments: list[str] = []
    for segment in path.split("/"):
        if rooted and segment in (".", ".."):
            if segment == ".." and len(segments) > 1:
                segments.pop()
        elif _DOT_SEGMENT.fullmatch(segment):
            segments.append(segment.upper())  # decoding it would make a dot segment
        else:
            segments.append(normal_text(segment))
    if rooted and path.endswith(("/.", "/..")):
        segments.append("")
    return "/".join(segments)


def read(adapter, call):
    try:
        parts = call()
        return {"outcome": "abstain"} if parts is None else {"outcome": "ok", **parts}
    except BaseException as error:
        refused = isinstance(error, adapter.get("REFUSALS", ValueError))
        leaked = isinstance(error, adapter.get("LEAKS", UnicodeError))
        outcome = "reject" if refused and not leaked else "crash"
        return {"outcome": outcome, "error": f"{type(error).__name__}: {error}"}


def read_case(makers, url=None):
    """Each adapter reads what the one before wrote."""
    for adapter in [make() for make in makers]:
        parse = adapter.get("parse")
        if url is None:
            reading = read(adapter, lambda: parse(URL))
        else:
            reading = read(adapter, lambda: parse(url))
        if reading["outcome"] != "ok":
            break
        url = reading.get("href")
    return reading


def meaning(reading):
    """What is compared."""
    if reading["outcome"] != "ok":
        return reading["outcome"]
    text = {name: "" if value is None else str(value) for name, value in reading.items()}
    scheme, host = text.get("scheme", "").lower(), text.get("host", "")
    return [
        normal_path(text.get("path", ""), scheme, host),
    ]


def main():
    warnings.simplefilter("ignore")
    readings = {}
    makers = [adapter_1_1]
    readings['urllib (found with 3.11.6)'] = reading = read_case(makers)
    makers = [adapter_2_1]
    readings['rfc3986 (found with 2.0.0)'] = reading = read_case(makers)
    print(f"{FINDING}: {ascii(CAUSE)[1:-1]}")
    print("input", ascii(URL))
    for name, reading in readings.items():
        print(ascii(name)[1:-1], ascii(reading), sep="\n    ")
    first, second = map(meaning, readings.values())
    outcomes = {one["outcome"] for one in readings.values()}
    holds = first != second and outcomes == {"ok"}  # to refuse the input is a mend too
    print("The finding holds." if holds else "The finding no longer holds.")
    return int(holds)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Exception as error:  # a traceback would exit 1, as if the finding held
        print(f"cannot run: {error!a}", file=sys.stderr)
        sys.exit(2)
