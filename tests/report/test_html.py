import re
import subprocess
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from urlrift.agreement.question import Agreement
from urlrift.audit.fetcher import FetcherAudit
from urlrift.engine.results import Results
from urlrift.model import Case, Reading
from urlrift.questions import open_results
from urlrift.report import html, html_findings
from urlrift.report.neighbours import alike_together
from urlrift.store.run import Run, Scores
from urlrift.store.run_folder import RunFolder

BACKSLASH = '[data-id="authority-backslash"]'


@pytest.fixture
def show(visit, tmp_path):
    def opened(run, findings, fragment="", scripts=True, question=None, folder=None):
        if scripts:
            (tmp_path / "repro").mkdir(exist_ok=True)
        question = question or Agreement()
        findings = list(map(question.with_family, findings))
        results = Results(folder or RunFolder(tmp_path), run, question, findings)
        (tmp_path / "report.html").write_bytes(html.export(results))
        return visit(tmp_path / "report.html", fragment)

    return opened


def cell(page, a, b):
    names = page.locator("#heat [scope=row]").all_inner_texts()
    return page.locator("#heat tr").nth(1 + names.index(a)).locator("td").nth(names.index(b))


def listed(page):
    return page.locator(".finding:not([hidden])").evaluate_all("all => all.map(e => e.dataset.id)")


def test_hostile_input_stays_visible_text(show, hostile):
    page = show(hostile.run, hostile.findings)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")  # which opens every fold
    expect(page.locator(".body")).to_have_count(len(hostile.findings))
    assert page.evaluate("window.ran") is None
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    page.select_option("#parser", index=1)
    page.select_option("#other", "urllib")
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
    page.click(f"{BACKSLASH} >> text=Inputs (1)")
    expect(page.locator(BACKSLASH)).to_contain_text("my urls.txt:1")
    assert "secret" not in page.content()


def test_the_first_screen_has_one_finding_of_each_family(show, fuzzed):
    page = show(fuzzed.run, fuzzed.findings)
    ranked = {f.id: f.family for f in fuzzed.findings if f.severity != "cosmetic"}
    families = set(ranked.values())
    assert {ranked[name] for name in listed(page)[: len(families)]} == families
    expect(page.locator("#coverage")).to_contain_text(
        f"{len(families)} defences cover all {len(ranked)} findings"
    )
    expect(page.locator("#references")).to_contain_text("which browsers follow")
    page.click("#defences [value=backslash]")
    assert listed(page) == [name for name in ranked if ranked[name] == "backslash"]


def test_a_cell_says_why_and_follows_the_component(show, fuzzed):
    page, run = show(fuzzed.run, fuzzed.findings), fuzzed.run
    cell(page, "urllib", "ref-whatwg").click()
    for component in ("path", "host"):
        page.click(f"#maps [value={component}]")
        figure = f"{component} of {run.differing[component]['urllib']['ref-whatwg']} of "
        expect(page.locator("#pair")).to_contain_text(figure)
        expect(page.locator("#readout")).to_contain_text(figure)
    expect(page.locator(f"{BACKSLASH} .says")).to_have_text(
        ['urllib: host "b.example"', 'ref-whatwg: host "a.example"']
    )


def test_a_cell_that_no_finding_explains_says_so(show, fuzzed):
    findings = [fuzzed.finding("authority-backslash")]
    page = show(fuzzed.run, findings, folder=fuzzed.folder)
    page.click("#maps [value=fragment]")
    cell(page, "urllib", "ref-whatwg").click()
    assert listed(page) == []
    expect(page.locator("#pair .command")).to_contain_text("corpus.jsonl -p urllib -p ref-whatwg")
    page.click("#pair >> text=Show them")
    assert listed(page) == ["authority-backslash"]


def test_search_covers_advice_and_tells_of_hidden_matches(show, fuzzed):
    page, first = show(fuzzed.run, fuzzed.findings), fuzzed.findings[0]
    for text in (first.impact, first.defence):
        page.fill("#search", text)
        assert first.id in listed(page)
    cosmetic = fuzzed.findings[-1]
    page.fill("#search", f"{cosmetic.id} {cosmetic.title} {cosmetic.impact}")
    assert listed(page) == []
    expect(page.locator("#unlisted")).to_contain_text("also matches 1 finding")
    page.click("#unlisted button")
    assert listed(page) == [cosmetic.id]


def test_lookalikes_are_marked_and_found_as_pasted(show, fuzzed):
    finding = replace(fuzzed.findings[0], case=Case("http://a\u2024b.example/"))
    page = show(fuzzed.run, [finding, *fuzzed.findings[1:]])
    page.fill("#search", "a\u2024b.example")
    expect(page.locator(f"[data-id={finding.id}] > summary mark")).to_have_text("\\u{2024}")
    assert finding.id in listed(page)


def test_every_line_of_a_scan_is_there_or_counted(show, urlrift, tmp_path, monkeypatch):
    (tmp_path / "in.txt").write_text("".join(f"http://a.example/a[{n}\n" for n in range(17)))
    urlrift("scan", "in.txt", "-purllib", "-pref-rfc", "--jobs=1", "--out=run")
    folder, run, _, findings = open_results(tmp_path / "run")
    page = show(run, findings, folder=folder)
    page.fill("#search", "in.txt:17")
    assert listed(page) == [findings[0].id]
    page.click("text=Inputs (17)")
    expect(page.locator(".line .who")).to_have_text([f"in.txt:{n + 1}" for n in range(17)])
    monkeypatch.setattr(html_findings, "MOST_INPUTS", 8)
    page = show(run, findings, folder=folder)
    page.click("text=Inputs (8 of 17)")
    line = page.inner_text(".more .command code")
    assert subprocess.check_output(line, shell=True, cwd=folder.path).count(b"\n") == 17
    page.fill("#search", "in.txt:17")
    expect(page.locator("#unlisted")).to_contain_text("holds only some of the inputs")


def test_links(show, fuzzed):
    last = fuzzed.findings[-1].id
    page = show(fuzzed.run, fuzzed.findings, f"#{last}")
    expect(page.locator(f"[data-id={last}] .readings")).to_be_in_viewport(ratio=1)
    assert page.locator(f"[data-id={last}]").bounding_box()["y"] < 50
    page = show(fuzzed.run, fuzzed.findings, "#no-such-id")
    page.reload()
    expect(page.locator("#unknown")).to_contain_text("no finding “no-such-id”")
    expect(page.locator("#unknown")).to_be_in_viewport()
    assert not page.locator(".finding[open]").count()


def test_the_keyboard_reaches_the_map_and_picks_a_pair(show, scanned):
    page = show(scanned.run, scanned.findings)
    for key in ("Tab", "Tab", "Enter", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#pair")).to_contain_text("urllib and rfc3986 differ on")
    for key in ("ArrowDown", "ArrowLeft", "Enter"):  # over the diagonal
        page.keyboard.press(key)
    expect(page.locator("#pair")).to_contain_text("yarl and urllib differ on")
    page.press("[type=reset]", "Enter")
    page.keyboard.type("/Backslash")
    assert listed(page) == ["authority-backslash"]


def test_copied_resets(show, scanned):
    page = show(scanned.run, scanned.findings, "#authority-backslash")
    button = page.locator(f"{BACKSLASH} .command button").first
    page.clock.install()
    button.press("Enter")
    assert page.evaluate("String(getSelection())") == "python repro/authority-backslash.py"
    expect(button).not_to_have_text("Copy")
    page.clock.fast_forward(2000)
    expect(button).to_have_text("Copy")


def test_a_pdf_has_room_for_every_finding(show, scanned):
    page = show(scanned.run, [replace(scanned.findings[0], id=f"f{n}") for n in range(12)])
    assert not page.locator(".finding[open]").count()
    sheets = len(re.findall(rb"/Type /Page\b", page.pdf(format="A4")))
    assert not page.locator(".finding[open]").count()
    page.set_viewport_size({"width": 703, "height": 1032})  # A4, less its margins
    page.emulate_media(media="print")
    expect(page.locator(".finding[open]")).to_have_count(12)
    assert sheets >= page.evaluate("document.body.scrollHeight / innerHeight") > 4


def test_printing_keeps_to_the_filters_and_names_them(show, scanned):
    page = show(scanned.run, scanned.findings)
    page.fill("#search", "backslash")
    page.emulate_media(media="print")
    expect(page.locator("#choices")).to_contain_text("Search: backslash")
    assert listed(page) == ["authority-backslash"]


def test_alike_parsers_are_neighbours():
    places = {"a": 0, "x": 50, "c": 21, "y": 53, "b": 10, "z": 60}
    apart = {a: {b: abs(places[a] - places[b]) for b in places} for a in places}
    run = Run("fuzz", parsers=dict.fromkeys(places, ""), inputs=100, differing={"any": apart})
    assert "".join(alike_together(run)) in ("abcxyz", "zyxcba")


@pytest.mark.slow
def test_a_thousand_findings_of_32_parsers_at_phone_width(show, scanned):
    first = scanned.findings[0]
    more = {f"parser-{n}": Reading("reject") for n in range(26)}
    run = replace(scanned.run, parsers=scanned.run.parsers | dict.fromkeys(more, "1"))
    page = show(
        run, [replace(first, id=f"f{n}", readings={**first.readings, **more}) for n in range(1000)]
    )
    page.set_viewport_size({"width": 360, "height": 700})
    page.fill("#search", "f999")
    assert listed(page) == ["f999"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_an_audit_shows_who_accepts_and_no_heat_map(show, audited):
    page = show(
        audited.run, audited.findings, f"#{audited.findings[0].id}", question=audited.question
    )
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
    expect(page.locator(".notice").first).to_contain_text("did not finish")
    expect(page.locator(".command").first).to_contain_text("urlrift replay . ")


def test_the_map_shows_a_chains_names_whole(show):
    names = ["haproxy", "haproxy>flask", "haproxy>django", "haproxy>starlette"]
    pairs = {"haproxy": {"haproxy>flask": 1}}
    run = Run("fuzz", parsers=dict.fromkeys(names, ""), inputs=9, differing={"any": pairs})
    page = show(replace(run, compared=pairs), [])
    is_whole = "e => e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight"
    assert page.locator("#heat th span").evaluate_all(f"all => all.map({is_whole})") == [True] * 8
