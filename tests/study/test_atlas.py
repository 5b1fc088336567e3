import json
import shutil
import subprocess
import sys
from dataclasses import replace
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect, sync_playwright

from urlrift.model import Case, Reading
from urlrift.questions import open_results
from urlrift.report.formats import export
from urlrift.report.study.atlas import groups
from urlrift.report.study.kinship import Kinship, ParserFamily
from urlrift.report.study.profiles import profiles
from urlrift.store.run_folder import RunFolder

OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
HOSTILE = '</svg></style><script>alert(1)</script>"><img src=//b.example/>\u202e\ud800' + "x" * 90
ASKED = "atlas -purllib -pada --runs=250 --test-runs=300 --jobs=1 --out=run".split()


@pytest.fixture(scope="module")
def atlas(tmp_path_factory):
    where = tmp_path_factory.mktemp("atlas")

    def run(*more):
        command = [sys.executable, "-m", "urlrift", *ASKED, *more]
        return subprocess.run(command, cwd=where, capture_output=True, text=True, check=True).stdout

    return run(), open_results(where / "run"), run


@pytest.mark.slow
def test_each_parser_has_its_standard_and_its_bugs(atlas):
    out, (folder, run, _, _), _ = atlas
    found = profiles(folder, run)
    assert (found["ada"].nearest, found["ada"].is_far) == (["URL Standard"], False)
    assert not any(found[name].trial.bugs for name in ("ada", "ref-rfc", "ref-whatwg"))
    joins = [bug for bug in found["urllib"].trial.bugs if bug.judgement.law == "join"]
    assert joins and found["urllib"].trial.choices
    for bug in joins:
        assert urljoin(bug.case.base, bug.case.input) not in bug.judgement.right
        assert f'"{urljoin(bug.case.base, bug.case.input)}"' in bug.cause
    assert "4 parsers in 1 language" in out and f"ada {run.parsers['ada']}" in out


@pytest.mark.slow
def test_a_test_of_another_version_is_not_used(atlas):
    _, (folder, run, _, _), _ = atlas
    found = profiles(folder, replace(run, parsers=run.parsers | {"urllib": "0.1"}))
    assert found["urllib"].trial is None and found["ada"].trial


@pytest.mark.slow
def test_what_rests_on_a_clock_is_not_counted(atlas, tmp_path):
    _, (folder, run, _, _), _ = atlas
    before = profiles(folder, run)["urllib"].trial
    shutil.copytree(folder.path / before.folder, tmp_path / "laws/copy")
    copy, tested, _, (first, *rest) = open_results(tmp_path / "laws/copy")
    copy.save(tested, [replace(first, kind="hang"), *rest])
    after = profiles(RunFolder(tmp_path), run)["urllib"].trial
    assert (after.bugs, after.choices) == (before.bugs[1:], before.choices)
    assert [one.id for one in after.timed] == [first.id]


@pytest.mark.slow
def test_resume_and_report_give_the_same_page(atlas):
    out, results, run = atlas
    page = (results.folder.path / "atlas.html").read_bytes()
    assert run("--resume") == out
    assert (results.folder.path / "atlas.html").read_bytes() == page == export(results, "atlas")


def test_a_family_stands_for_its_members_but_names_those_that_stray(scored):
    hosts = dict(zip("abcdefg", "xxxyxyy", strict=True))
    finding = replace(
        scored.findings[0],
        readings={name: Reading("ok", host=host) for name, host in hosts.items()},
        groups=(tuple("abce"), tuple("dfg")),
    )
    families = [ParserFamily(1, tuple("abcd"), "a"), ParserFamily(2, tuple("fg"), "f")]
    assert groups(finding, Kinship([*hosts], ["h"], [], 0, families)) == [
        (True, 'host "x"', 4, [(families[0], ["d"])], ["e"]),
        (True, 'host "y"', 3, [], ["d", "f", "g"]),
        (False, "not asked", 1, [], ["h"]),
    ]


def test_no_disagreement_is_called_a_bug(scored):
    page = export(scored, "atlas").decode()
    assert page.count(">not tested<") == len(scored.run.parsers) and "none found" not in page


@pytest.mark.slow
def test_the_page_on_a_phone_by_keyboard_and_in_print(scored, require, tmp_path):
    require(program := shutil.which("chromium") or shutil.which("chromium-browser"), "chromium")
    stored = json.dumps(scored.run.to_json()).replace('"yarl"', json.dumps(HOSTILE))
    tables = {name: json.loads(stored)[name] for name in ("parsers", "compared", "differing")}
    worst = replace(scored.findings[0], title=HOSTILE, case=Case(HOSTILE))
    results = scored._replace(run=replace(scored.run, **tables), findings=[worst])
    (path := tmp_path / "atlas.html").write_bytes(export(results, "atlas"))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=OFFLINE)
        page, events = browser.new_page(offline=True, viewport={"width": 390, "height": 800}), []
        page.on("request", lambda one: one.url == path.as_uri() or events.append(one.url))
        page.on("console", events.append)
        page.goto(path.as_uri())
        assert not page.locator("script, img").count() and not events
        assert "<script>alert(1)</script>" in page.locator("table").inner_text()
        group = page.locator(".cause dd").first
        expect(group).to_be_hidden()
        page.locator(".cause summary").press("Enter")
        expect(group).to_contain_text("ref-whatwg")
        expect(group).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        page.locator(".cause summary").press("Enter")
        page.emulate_media(media="print")
        assert group.evaluate("one => one.checkVisibility()")
