import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from urlrift.agreement.question import Agreement
from urlrift.audit.fetcher import FetcherAudit
from urlrift.engine.results import Results
from urlrift.model import Reading
from urlrift.report import html
from urlrift.store.run import Run, Scores
from urlrift.store.run_folder import RunFolder

OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
BACKSLASH = '[data-id="authority-backslash"]'


@pytest.fixture(scope="module")
def browser(require):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    require(program, "chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report from a file. Any request, dialog or message fails the test."""
    page, path, events = browser.new_page(offline=True), tmp_path / "report.html", []
    page.on("request", lambda r: r.url.startswith(path.as_uri()) or events.append(r.url))
    for name in ("console", "pageerror", "dialog", "popup"):
        page.on(name, lambda event: events.append(str(event)))

    def opened(run, findings, fragment="", scripts=True, question=None):
        if scripts:
            (path.parent / "repro").mkdir(exist_ok=True)
        results = Results(RunFolder(path.parent), run, question or Agreement(), findings)
        path.write_bytes(html.export(results))
        page.goto(path.as_uri() + fragment)
        return page

    yield opened
    page.close()
    assert not events


def listed(page):
    return page.locator(".finding:not([hidden])").evaluate_all("all => all.map(e => e.dataset.id)")


def test_hostile_input_stays_visible_text(show, hostile):
    page = show(hostile.run, hostile.findings)
    page.locator("details").evaluate_all("all => all.forEach(e => e.open = true)")
    expect(page.locator(".body")).to_have_count(len(hostile.findings))
    assert page.evaluate("window.ran") is None
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    text = page.inner_text("body")
    assert "</script><script>window.ran=1" in text
    assert "\\u{202E}\\u{0}\\u{1B}\\u{FFFE}\\u{D800}\\n" in text
    assert "".join(text.split()).isprintable()
    for link in page.locator("a").evaluate_all("all => all.map(a => a.getAttribute('href'))"):
        assert link.startswith(("#", "https://www.rfc-editor.org/", "https://url.spec.whatwg.org/"))
    policy = page.get_attribute("[http-equiv=Content-Security-Policy]", "content")
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_each_group_shows_its_own_reading(show, scanned):
    page = show(scanned.run, scanned.findings, "#authority-backslash")
    for parser, host in (("urllib", "b.example"), ("ref-whatwg", "a.example")):
        group = page.locator(f"{BACKSLASH} .reading", has=page.locator(".who", has_text=parser))
        expect(group.locator(".disputed > *")).to_have_text([host, "host"])
    assert "my urls.txt:1" in page.text_content(BACKSLASH)
    assert "secret" not in page.content()


def test_filters(show, scanned):
    findings = scanned.findings
    page = show(scanned.run, findings)
    ranked = [f for f in findings if f.severity != "cosmetic"]
    assert listed(page) == [f.id for f in ranked]
    for name, value, wanted in [
        ("component", "path", lambda f: f.component == "path"),
        ("class", ranked[0].category, lambda f: f.category == ranked[0].category),
        ("parser", "furl", lambda f: "furl" in {*f.concerned, *(b.parser for b in f.behaviours)}),
    ]:
        page.select_option(f"#{name}", label=value)
        assert [] != listed(page) == [f.id for f in ranked if wanted(f)]
        page.click("[type=reset]")
    page.uncheck("[value=high]")
    page.check("[value=cosmetic]")
    assert listed(page) == [f.id for f in findings if f.severity != "high"]
    page.evaluate("location.hash = 'authority-backslash'")
    expect(page.locator(f"{BACKSLASH} .body")).to_be_visible()


def test_the_keyboard_searches_and_picks_a_pair(show, scanned):
    page = show(scanned.run, scanned.findings)
    page.keyboard.type("/Backslash")
    assert listed(page) == ["authority-backslash"]
    page.press("[type=reset]", "Enter")
    page.press("#maps [value=host]", "Enter")
    page.focus("#maps button:last-child")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.inner_text("#pair").startswith("urllib ≠ rfc3986 on host")
    assert listed(page) == ["authority-backslash"]
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert page.inner_text("#pair").startswith("urllib ≠ furl on host")
    assert listed(page) == []
    page.press("#pair", "Enter")
    page.press(f"{BACKSLASH} button >> nth=0", "Enter")
    assert page.evaluate("String(getSelection())") == "python repro/authority-backslash.py"


def test_a_thousand_findings_of_32_parsers_at_phone_width(show, scanned):
    run, first = scanned.run, scanned.findings[0]
    more = {f"parser-{n}": Reading("reject") for n in range(26)}
    run.parsers |= dict.fromkeys(more, "1")
    page = show(
        run, [replace(first, id=f"f{n}", readings={**first.readings, **more}) for n in range(1000)]
    )
    page.set_viewport_size({"width": 360, "height": 700})
    page.fill("#search", "f999")
    assert listed(page) == ["f999"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_an_audit_shows_who_accepts_and_no_heat_map(show, audited):
    page = show(audited.run, audited.findings, question=audited.question)
    expect(page.locator(".outcome").first).to_have_text("accepts")
    assert not page.locator("#heat").count()
    assert "allow" in page.inner_text("#about")


def test_a_fetcher_reads_nothing(show, audited):
    reached = {"f.py:get": Reading("ok", host="b.example", port="80")}
    finding = replace(audited.findings[0], readings=reached, groups=(("f.py:get",),))
    run = Run("audit", parsers={"f.py:get": ""}, inputs=9)
    question = FetcherAudit(audited.question.policy, "f.py:get")
    expect(show(run, [finding], question=question).locator(".outcome")).to_have_text("was led to")


def test_a_run_with_no_findings(show):
    expected = Scores(2, {"a": 2, "b": 1})
    run = Run("scan", parsers={"a": "1", "b": "2"}, inputs=2, complete=True, expected=expected)
    text = show(run, []).inner_text("body")
    assert "the parsers agree on 2 inputs" in text
    assert "1 of 2" in text


def test_a_killed_run_names_no_script(show, scanned):
    page = show(replace(scanned.run, complete=False), scanned.findings, scripts=False)
    expect(page.locator(".notice")).to_contain_text("did not finish")
    expect(page.locator(".command").first).to_contain_text("urlrift replay . ")
