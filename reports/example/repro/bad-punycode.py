#!/usr/bin/env python3
# Reproduces a finding of urlrift: prints each reading, and exits 1 while the finding holds.
from __future__ import annotations

import multiprocessing
import sys
import warnings

FINDING = 'bad-punycode'
CAUSE = 'An xn-- label that is not valid Punycode for a valid name: furl crashes with UnicodeError.'
URL = 'http://xn--a.example/'


def adapter_1_1():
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


def read_apart(makers):
    """In a child process, which may hang or die."""
    context = multiprocessing.get_context("fork")
    results, sender = context.Pipe(duplex=False)

    def work():
        [make() for make in makers]
        sender.send("loaded")
        reading = read_case(makers)
        # A library's own values may not pickle, which would pass for a crash.
        sender.send({name: str(value) for name, value in reading.items() if value is not None})

    child = context.Process(target=work)
    child.start()
    sender.close()
    try:
        results.recv()
    except EOFError:
        sys.exit(2)
    try:
        return results.recv() if results.poll(2.0) else {"outcome": "hang"}
    except EOFError:
        child.join()
        return {"outcome": "crash", "error": f"the process ended with status {child.exitcode}"}
    finally:
        child.kill()


def main():
    warnings.simplefilter("ignore")
    readings = {}
    makers = [adapter_1_1]
    readings['furl (found with 2.1.4)'] = reading = read_apart(makers)
    print(f"{FINDING}: {ascii(CAUSE)[1:-1]}")
    print("input", ascii(URL))
    for name, reading in readings.items():
        print(ascii(name)[1:-1], ascii(reading), sep="\n    ")
    holds = reading["outcome"] in ("crash", "hang")
    print("The finding holds." if holds else "The finding no longer holds.")
    return int(holds)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Exception as error:  # a traceback would exit 1, as if the finding held
        print(f"cannot run: {error!a}", file=sys.stderr)
        sys.exit(2)
