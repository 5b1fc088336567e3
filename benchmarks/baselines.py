"""What users could write themselves. Each prints its inputs, with the CPU time of each.

Usage: baselines.py hypothesis|atheris SECONDS
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress

from urlrift.parsers import serve
from urlrift.parsers.catalogue import DEFAULT_PANEL, builtin

TOKENS = r"http:// https:// // : @ [ ] ::1 / ? # & = ; \ . .. % %2e %2F %00 0x xn-- ü".split()


def differential(seconds: float) -> Callable[[str], None]:
    parsers = [serve.load(builtin(name).target).parse for name in DEFAULT_PANEL]

    def run(url: str) -> None:
        for parse in parsers:
            with suppress(Exception):
                parse(url)
        print(json.dumps({"input": url, "at": time.process_time()}))
        if time.process_time() > seconds:
            sys.stdout.flush()
            os._exit(0)

    return run


def plain_hypothesis(seconds: float) -> None:
    from hypothesis import HealthCheck, given, seed, settings
    from hypothesis import strategies as st

    text = st.lists(st.sampled_from(TOKENS) | st.text(max_size=3), max_size=3).map("".join)
    host = st.sampled_from(["a.example", "192.0.2.1", "[::1]"]) | text
    user = st.just("") | text.map("{}@".format)
    port = st.just("") | (st.integers(0, 70_000) | text).map(":{}".format)
    scheme = st.sampled_from(["http://", "https://", "file://", "foo:", "//", ""])
    urls = st.tuples(scheme, user, host, port, st.just("/"), text, st.sampled_from("?#/"), text)
    run = differential(seconds)

    @seed(1)
    @settings(
        max_examples=10**9, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )
    @given(urls.map("".join))
    def test(url: str) -> None:
        run(url)

    test()


def plain_atheris(seconds: float) -> None:
    import atheris

    with atheris.instrument_imports():
        run = differential(seconds)
    with tempfile.NamedTemporaryFile("w", dir=".") as dictionary:
        for token in TOKENS:
            print('"' + "".join(f"\\x{byte:02x}" for byte in token.encode()) + '"', file=dictionary)
        dictionary.flush()
        flags = ["-seed=1", "-max_len=128", f"-dict={dictionary.name}"]
        atheris.Setup(["baseline", *flags], lambda data: run(data.decode(errors="ignore")))
        atheris.Fuzz()


if __name__ == "__main__":
    {"hypothesis": plain_hypothesis, "atheris": plain_atheris}[sys.argv[1]](float(sys.argv[2]))
