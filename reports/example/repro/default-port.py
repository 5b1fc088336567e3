#!/usr/bin/env python3
# Reproduces a finding of urlrift: prints each reading, and exits 1 while the finding holds.
from __future__ import annotations

import sys
import warnings

FINDING = 'default-port'
CAUSE = 'The default port of a web scheme: urllib, rfc3986, yarl and 2 more read port "80"; ref-whatwg finds no port.'
URL = 'http://a.example:80/'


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
        reading.get("port") is None,
        text.get("port", ""),
    ]


def main():
    warnings.simplefilter("ignore")
    readings = {}
    makers = [adapter_1_1]
    readings['urllib (found with 3.11.6)'] = reading = read_case(makers)
    readings['ref-whatwg'] = {'outcome': 'ok', 'scheme': 'http', 'userinfo': None, 'host': 'a.example', 'port': None, 'path': '/', 'query': None, 'fragment': None, 'href': 'http://a.example/', 'params': []}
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
