#!/usr/bin/env python3
# Reproduces a finding of urlrift: prints each reading, and exits 1 while the finding holds.
from __future__ import annotations

import sys
import warnings

FINDING = 'port-zero'
CAUSE = 'Port 0: urllib, rfc3986, yarl and 2 more accept it; furl refuses it.'
URL = 'http://a.example:0/'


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
    from furl import furl
    REFUSALS = (ValueError,)

    def _components(url: Any) -> dict[str, object]:
        userinfo, at, _ = (url.netloc or "").rpartition("@")
        return {
            "scheme": url.scheme,
            "userinfo": userinfo if at else None,
            # As in .url and .netloc; .host alone can name another host.
            "host": url.host and url.host.encode("idna").decode(),
            "port": url.port,
            "path": str(url.path),
            "query": str(url.query) or None,
            "fragment": str(url.fragment) or None,
            "params": url.args.allitems(),
            "href": url.url,
        }

    def parse(url: str) -> dict[str, object]:
        return _components(furl(url))

    return locals()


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
    return reading["outcome"]


def main():
    warnings.simplefilter("ignore")
    readings = {}
    makers = [adapter_1_1]
    readings['urllib (found with 3.11.6)'] = reading = read_case(makers)
    makers = [adapter_2_1]
    readings['furl (found with 2.1.4)'] = reading = read_case(makers)
    print(f"{FINDING}: {ascii(CAUSE)[1:-1]}")
    print("input", ascii(URL))
    for name, reading in readings.items():
        print(ascii(name)[1:-1], ascii(reading), sep="\n    ")
    first, second = map(meaning, readings.values())
    outcomes = {one["outcome"] for one in readings.values()}
    holds = first != second and "abstain" not in outcomes
    print("The finding holds." if holds else "The finding no longer holds.")
    return int(holds)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Exception as error:  # a traceback would exit 1, as if the finding held
        print(f"cannot run: {error!a}", file=sys.stderr)
        sys.exit(2)
