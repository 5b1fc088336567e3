"""Runs a script in a blank page of Chromium, offline."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import sync_playwright


@contextmanager
def page_with(script: str, programs: str) -> Iterator[Callable[..., Any]]:
    """The browser is driven over a pipe, and ends when that closes, however this process ends."""
    found = [path for name in programs.split("|") if (path := shutil.which(name))]
    if not found:
        raise FileNotFoundError("Chromium is not on PATH")
    offline = [
        "--disable-background-networking",
        "--disable-component-update",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found[0], args=offline)
        page = browser.new_page(offline=True)
        page.add_script_tag(content=script)
        yield lambda *call: page.evaluate("([name, ...given]) => window[name](...given)", [*call])
