import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright

from urlrift.model import Case, Example, Reading
from urlrift.questions import open_results

OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
HOSTILE = (
    '</script><script>window.ran=1</script>"><img src=//b.example/ onerror=window.ran=1>'
    "<!--]]>[x](javascript:window.ran=1){0}```'\u202e\x00\x1b\ufffe\ud800\n"
)
PARSER = '"<img src=x onerror=window.ran=1 \u202e\x1b.py:parse'  # `>` would chain two parsers
URLS = [
    "http://a.example\\@b.example/",
    "http://a.example/a/%2e%2e/b?token=secret",
    "http://a.example/#\u202e",
    "HTTP://A.example/",
    "http://a.example:99999/",
]
CHECK = """from urllib.parse import urlsplit


def allowed(url):
    return urlsplit(url).hostname == "a.example"
"""


@pytest.fixture(scope="module")
def browser(require):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    require(program, "chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a file of the test's folder. Any request, dialog or message fails the test."""
    page, events = browser.new_page(offline=True), []
    page.on("request", lambda r: r.url.startswith(tmp_path.as_uri()) or events.append(r.url))
    for name in ("console", "pageerror", "dialog", "popup"):
        page.on(name, lambda event: events.append(str(event)))

    def opened(path, fragment=""):
        page.goto(path.as_uri() + fragment)
        return page

    yield opened
    page.close()
    assert not events


def made(where, *args):
    command = [sys.executable, "-m", "urlrift", *args, "--jobs=1", "--out=run"]
    subprocess.run(command, cwd=where, capture_output=True, timeout=120)
    return open_results(where / "run")


@pytest.fixture(scope="session")
def scanned(tmp_path_factory):
    where = tmp_path_factory.mktemp("scanned")
    (where / "my urls.txt").write_text("\n".join(URLS), "utf-8")
    return made(where, "scan", str(where / "my urls.txt"))


@pytest.fixture(scope="session")
def fuzzed(tmp_path_factory):
    return made(tmp_path_factory.mktemp("fuzzed"), "fuzz", "--runs=300", "--seed=1")


@pytest.fixture(scope="session")
def audited(tmp_path_factory):
    where = tmp_path_factory.mktemp("audited")
    (where / "check.py").write_text(CHECK)
    options = ["--validator=check.py:allowed", "--consumer=ref-whatwg", "--allow=a.example"]
    return made(where, "audit", *options, "--runs=1000", "--seed=1")


@pytest.fixture(scope="session")
def hostile(tmp_path_factory):
    """A real scan, then the same text in every field that an input or a parser can reach."""
    where = tmp_path_factory.mktemp("hostile")
    (where / PARSER.removesuffix(":parse")).write_text(
        f"def parse(url):\n    if url == 'http://a.example/':\n        return {{'path': '/'}}\n"
        f"    raise KeyError({HOSTILE!a})\n"
    )
    inputs = [HOSTILE, f"javascript:{HOSTILE}", f"http://a.example/{HOSTILE}"]
    (where / "in.jsonl").write_text("\n".join(json.dumps({"input": text}) for text in inputs))
    folder, run, _, findings = made(
        where, "scan", "in.jsonl", "--raw", "-p", PARSER, "-purllib", "-pref-whatwg"
    )
    run.parsers[PARSER] = HOSTILE
    worst = replace(
        findings[0],
        id="worst",
        case=Case(f"javascript:{HOSTILE}", HOSTILE),
        readings={**findings[0].readings, "urllib": Reading("ok", *[HOSTILE] * 7)},
        examples=(Example(Case(HOSTILE), HOSTILE),),
        tokens=(HOSTILE,),
        **dict.fromkeys(("title", "cause", "verdict"), HOSTILE * 20),
    )
    folder.save(run, [*findings, worst])
    return open_results(folder.path)
