#!/usr/bin/env python3
# Reproduces a finding of urlrift: prints each reading, and exits 1 while the finding holds.
from __future__ import annotations

import multiprocessing
import sys
import warnings

FINDING = 'idna-bidi'
CAUSE = 'A right-to-left character in the host: yarl and furl crash with UnicodeError.'
URL = 'http://a\u05d0b.example/'


def adapter_1_1():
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
    readings['yarl (found with 1.25.1)'] = reading = read_apart(makers)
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
