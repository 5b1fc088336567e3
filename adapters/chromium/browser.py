"""Serves the JavaScript adapter in main.js, beside this file, from inside a blank page."""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import Page, Playwright, sync_playwright


def page_with(playwright: Playwright, script: str, browsers: str) -> Page:
    """The browser is driven over a pipe, and ends when that closes, however this process ends."""
    found = [path for name in browsers.split("|") if (path := shutil.which(name))]
    if not found:
        raise FileNotFoundError("Chromium is not on PATH")
    offline = [
        "--disable-background-networking",
        "--disable-component-update",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]
    browser = playwright.chromium.launch(executable_path=found[0], args=offline)
    page = browser.new_page(offline=True)
    page.add_script_tag(content=script)
    return page


def main(browsers: str, name: str, version: str) -> None:
    # Only JSON text crosses into the page and back, so no layer between can alter a string.
    script = Path(__file__).with_name("main.js").read_text("utf-8")
    with sync_playwright() as playwright:
        page = page_with(playwright, script, browsers)
        print(page.evaluate("names => hello(...names)", [name, version]), flush=True)
        for line in sys.stdin:
            sys.stdout.buffer.write(page.evaluate("line => answer(line)", line).encode() + b"\n")
            sys.stdout.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
