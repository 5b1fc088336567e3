#!/usr/bin/env python3
# Reproduces a finding of urlrift: prints each reading, and exits 1 while the finding holds.
from __future__ import annotations

import sys
import warnings

FINDING = 'idna-combining-mark'
CAUSE = 'A combining mark in the host: urllib reads host "a\\u{301}b.example"; rfc3986 finds no host; yarl, furl and ref-whatwg read host "xn--b-tfa.example"; ref-rfc refuses it.'
URL = 'http://a\u0301b.example/'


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
    from yarl import URL
    REFUSALS = (ValueError,)

    def _components(url: URL) -> dict[str, object]:
        host, user, password = url.raw_host, url.raw_user, url.raw_password
        query = url.raw_query_string
        return {
            "scheme": url.scheme or None,
            "userinfo": user if password is None else f"{user or ''}:{password}",
            "host": f"[{host}]" if host and ":" in host else host,
            "port": url.port,  # as callers read it; explicit_port hides mistakes in the default
            "path": url.raw_path,
            "query": query or None,
            "fragment": url.raw_fragment or None,
            "params": list(url.query.items()) if query else (),
            "href": str(url),
        }

    def parse(url: str) -> dict[str, object]:
        return _components(URL(url))

    return locals()


# Spellings that mean the same do not count as a disagreement.
import ipaddress
_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}
_LONGEST_LABEL = 255  # Punycode is quadratic, and no resolver takes a longer name

def _plain_punycode(label: str) -> str:
    if label.isascii() or len(label) > _LONGEST_LABEL:
        return label
    return "xn--" + label.encode("punycode").decode()

def normal_host(host: str) -> str:
    if host.startswith("[") and host.endswith("]"):
        address, percent, zone = host[1:-1].partition("%")
        try:
            return f"[{ipaddress.IPv6Address(address).compressed}{percent}{zone}]"
        except ValueError:
            pass
    if host.isascii():
        return host.lower()
    return ".".join(map(_plain_punycode, host.translate(_ASCII_LOWER).split(".")))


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
        normal_host(text.get("host", "")),
    ]


def main():
    warnings.simplefilter("ignore")
    readings = {}
    makers = [adapter_1_1]
    readings['urllib (found with 3.11.6)'] = reading = read_case(makers)
    makers = [adapter_2_1]
    readings['yarl (found with 1.25.1)'] = reading = read_case(makers)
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
