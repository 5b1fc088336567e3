"""Serves the JavaScript adapter in main.js, beside this file, from inside a browser's blank page.

The browser's driver is beside it too. Its `page_with` loads a script, and gives a function that
calls that script's functions by name.
"""

import sys
from importlib import import_module
from pathlib import Path


def main(driver: str, programs: str, name: str, version: str) -> None:
    # Only JSON text crosses into the page and back, so no layer between can alter a string.
    script = Path(__file__).with_name("main.js").read_text("utf-8")
    with import_module(driver).page_with(script, programs) as call:
        print(call("hello", name, version), flush=True)
        for line in sys.stdin:
            sys.stdout.buffer.write(call("answer", line).encode() + b"\n")
            sys.stdout.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
