"""`test` and `diff`, as a user runs them."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from urlrift.compare.literal import split
from urlrift.laws.export_file import Row, with_rows
from urlrift.laws.findings import call_of
from urlrift.laws.rewrites import ADD_PARAMS, REWRITES
from urlrift.model import Case

CLEAN = """\
from urllib.parse import urlsplit

def clean(url):
    host = urlsplit(url).hostname
    if host and ":" in host:
        url = url.replace("[", "").replace("]", "")
    return url.partition("#")[0]
"""
MENDED = CLEAN.replace('url.replace("[", "").replace("]", "")', "url")
QUICK = "--runs", 750, "--seed", 1, "--jobs", 1


def bugs_in(findings):
    return [one["id"] for one in findings if one["standing"] == "bug"]


def run_tests(tmp_path, *command):
    return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)


@pytest.mark.slow
def test_a_bug_is_shown_replayed_exported_and_then_mended(urlrift, tmp_path, findings_in):
    (tmp_path / "mine.py").write_text(CLEAN)
    (tmp_path / "tests").mkdir()
    done = urlrift("test", "mine.py:clean", *QUICK, "--out", "run", "--export", "tests/test_u.py")
    assert done.returncode == 1, done.stderr
    first, *_ = findings = findings_in("run")
    assert bugs_in(findings) == ["brackets-lost", "undeclared-rewrites"]
    assert (first["law"], first["suspects"]) == ("keeps-meaning", ["mine.py:6"])
    assert 'clean("http://[2001:db8::1]/")' in done.stdout and "Look at mine.py:6." in done.stdout
    assert urlrift("replay", "run").returncode == 0
    assert run_tests(tmp_path, sys.executable, "run/repro/brackets-lost.py").returncode == 1
    exported = (tmp_path / "tests/test_u.py").read_text()
    assert "urlrift" not in exported and str(tmp_path) not in exported

    def exported_test():
        pytest_run = sys.executable, "-m", "pytest", "-p", "no:urlrift", "tests"
        return run_tests(tmp_path, *pytest_run).returncode

    assert exported_test() == 1
    (tmp_path / "mine.py").write_text(MENDED)
    assert exported_test() == 0
    assert "undeclared-rewrites left out" in done.stdout and "undeclared" not in exported


MINE = {
    "py": (
        "def f(url):\n    return url.replace(A, B)\n",
        "def test_mine():\n    pass\n",
        (sys.executable, "-m", "pytest", "-p", "no:urlrift", "-v"),
    ),
    "mjs": (
        "export const f = (url) => url.replace(A, B);\n",
        'test("test_mine", () => {});\n',
        ("node", "--test"),
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("suffix", MINE)
def test_a_later_export_keeps_old_cases_and_edits(urlrift, tmp_path, require, suffix):
    require(suffix == "py" or shutil.which("node"), "node")
    code, own_test, runner = MINE[suffix]
    file = tmp_path / f"test_u.{suffix}"

    def export(old, new):
        source = code.replace("A, B", f"{old!r}, {new!r}")
        (tmp_path / f"mine.{suffix}").write_text(source)
        done = urlrift("test", f"mine.{suffix}:f", *QUICK, "--export", file.name)
        return done.stdout, file.read_text()

    _, first = export("[", "")
    file.write_text(edited := first + own_test)
    assert export("[", "")[1] == edited
    printed, after = export("", "")
    assert "0 cases added" in printed and after == edited
    _, after = export(":8080", ":81")
    lines = iter(after.splitlines())
    assert all(line in lines for line in edited.splitlines()) and ":8080" in after
    assert run_tests(tmp_path, *runner, file.name).returncode == 1
    export("", "")
    done = run_tests(tmp_path, *runner, file.name)
    assert done.returncode == 0 and "test_mine" in done.stdout
    shutil.copy(tmp_path / f"mine.{suffix}", tmp_path / f"other.{suffix}")
    done = urlrift("test", f"other.{suffix}:f", "--export", file.name)
    assert done.returncode == 2 and file.read_text() == after


def test_a_formatted_case_is_known_and_another_of_its_bug_is_added():
    def written(row):
        return f'    "{row.id}": (\n        lambda: f("{row.arguments[0]}"),\n        [],\n    ),'

    old = "CASES = {'lost': (lambda: f(\n'x'), ['mine'])}"
    rows = [Row("lost", "parse", (one,), "href", []) for one in "xy"]
    text, added = with_rows(old, rows, written)
    assert added == 1 and '"lost-2": (\n        lambda: f("y")' in text
    assert with_rows(text, rows, written) == (text, 0)


def test_the_offered_line_declares_a_rewrite(urlrift, tmp_path, findings_in, run_in):
    (tmp_path / "mine.py").write_text(MENDED)
    done = urlrift("test", "mine.py:clean", *QUICK)
    [line] = [
        one.partition("urlrift.toml: ")[2] for one in done.stdout.splitlines() if "toml" in one
    ]
    assert line == 'intended."mine.py:clean" = ["drop-fragment"]'
    assert 'drop-fragment: it gives "http://a.example/".' in done.stdout
    (tmp_path / "urlrift.toml").write_text(line)
    done = urlrift("test", "mine.py:clean", *QUICK, "--out", "run")
    assert bugs_in(findings_in("run")) == []
    assert done.returncode == 3 and "essential cases" in run_in("run")["gaps"][0]


@pytest.mark.slow
def test_a_sound_function_is_cleared(urlrift, tmp_path):
    (tmp_path / "mine.py").write_text("def same(url):\n    return url\n")
    done = urlrift("test", "mine.py:same", "--runs", 14_000, "--jobs", 1)
    assert done.returncode == 0 and "No bug" in done.stdout, done.stdout


def test_javascript_is_exported_for_node_test(urlrift, tmp_path, require):
    require(shutil.which("node"), "node")
    check = "export const check = (url) => URL.canParse(url) && !/:\\/\\/:/.test(url);\n"
    (tmp_path / "mine.mjs").write_text(check)
    done = urlrift("test", "mine.mjs:check", *QUICK, "--export", "url.test.js")
    assert done.returncode == 1 and 'check("http://:p@a.example/") refuses it' in done.stdout
    assert run_tests(tmp_path, "node", "--test", "url.test.js").returncode == 1
    (tmp_path / "mine.mjs").write_text("export const check = (url) => URL.canParse(url);\n")
    assert run_tests(tmp_path, "node", "--test", "url.test.js").returncode == 0


@pytest.mark.parametrize(
    ("target", "words"),
    [("mine.py", "never overwritten"), ("t.js", "must end in .py"), ("no/t.py", "no such folder")],
)
def test_an_export_is_refused_before_the_run(urlrift, tmp_path, target, words):
    (tmp_path / "mine.py").write_text(CLEAN)
    done = urlrift("test", "mine.py:clean", "--export", target)
    assert done.returncode == 2 and words in done.stderr
    assert (tmp_path / "mine.py").read_text() == CLEAN


def test_diff_shows_only_what_changed(urlrift, tmp_path):
    new = MENDED.replace(
        "    return url.p",
        '    url = url.replace(":8080", ":80").replace("%2f", "%2F")\n    return url.p',
    )
    (tmp_path / "old.py").write_text(CLEAN)
    (tmp_path / "new.py").write_text(new)
    done = urlrift(
        "diff", "old.py:clean", "new.py:clean", *QUICK, "--json", "--fail-on", "regressed"
    )
    found = json.loads(done.stdout)
    graded = [(one["status"], one["input"]) for one in found if one["status"] != "changed"]
    assert graded[0] == ("regressed", "http://a.example:8080/")
    assert graded[-1] == ("fixed", "http://[2001:db8::1]/")
    assert any(one["status"] == "changed" and "%2f" in one["input"] for one in found)
    assert not any("drop-fragment" in one["id"] for one in found)
    assert done.returncode == 1


@pytest.mark.slow
def test_diff_of_two_run_folders(urlrift, tmp_path):
    for name, source in (("before", CLEAN), ("after", MENDED)):
        (tmp_path / "mine.py").write_text(source)
        urlrift("test", "mine.py:clean", *QUICK, "--out", name)
    for folders, status in ((("before", "after"), "fixed"), (("after", "before"), "regressed")):
        found = json.loads(urlrift("diff", *folders, "--json").stdout)
        assert [(one["id"], one["status"]) for one in found] == [("brackets-lost", status)]


def test_a_finding_out_of_a_shorter_runs_reach_is_no_change(urlrift, findings_in):
    for name, runs in (("short", 5), ("long", 750)):
        urlrift("test", "urllib", "--runs", runs, "--jobs", 1, "--out", name)
    assert len(bugs_in(findings_in("long"))) > len(bugs_in(findings_in("short")))
    assert json.loads(urlrift("diff", "short", "long", "--json").stdout) == []


PARSERS = """\
from urllib.parse import urlsplit

def whole(url):
    return {"host": urlsplit(url).hostname, "port": urlsplit(url).port, "path": urlsplit(url).path}

def worse(url):
    return {"host": urlsplit(url).hostname, "path": {}[0] if ";" in url else urlsplit(url).path}

def misnamed(url):
    return {"scheme": urlsplit(url).scheme, "domain": urlsplit(url).hostname}
"""


def test_a_lost_component_and_a_new_crash_are_regressions(urlrift, tmp_path):
    (tmp_path / "mine.py").write_text(PARSERS)
    found = json.loads(urlrift("diff", "mine.py:whole", "mine.py:worse", *QUICK, "--json").stdout)
    assert {one["component"] for one in found if one["status"] == "regressed"} >= {"port", "error"}


def test_a_parser_that_gives_next_to_nothing_is_not_cleared(urlrift, tmp_path, run_in):
    (tmp_path / "mine.py").write_text(PARSERS)
    for name in ("misnamed", "whole"):
        urlrift("test", f"mine.py:{name}", "--runs", 5, "--jobs", 1, "--out", name)
    assert any("neither a host nor a path" in gap for gap in run_in("misnamed")["gaps"])
    done = urlrift("merge", "misnamed", "whole", "--out", "both")
    assert done.returncode == 2 and "different questions" in done.stderr


ADAPTERS = {
    "py": """\
from urllib.parse import urlsplit as parse, urlunsplit

def build(url, component, value):
    if component == "host":
        return urlunsplit(5)
    if component == "path" and value != "/bad":
        return parse(url)._replace(path=value).geturl()
    raise {"path": ValueError}.get(component, KeyError)(component)
""",
    "js": """\
exports.parse = (url) => new URL(url);
exports.build = (url, component, value) => {
  if (component === "host") return require("broken")();
  if (component !== "path" || value === "/bad") throw new Error(component);
  return new URL(value, url).href;
};
""",
}


@pytest.mark.parametrize("suffix", ADAPTERS)
def test_an_adapter_knows_the_setters_that_it_gets_to(urlrift, tmp_path, require, suffix):
    require(suffix == "py" or shutil.which("node"), "node")
    (tmp_path / f"mine.{suffix}").write_text(ADAPTERS[suffix])
    (tmp_path / "node_modules").mkdir()
    (tmp_path / "node_modules/broken.js").write_text("module.exports = () => null.host;")
    builds = [{"component": one, "value": "/bad"} for one in ("path", "host", "port")]
    lines = [json.dumps({"input": "http://a.example/", "build": one}) + "\n" for one in builds]
    done = urlrift("parse", "-p", f"mine.{suffix}", input="".join(lines))
    readings = [json.loads(line)["readings"][f"mine.{suffix}"] for line in done.stdout.splitlines()]
    assert [one["outcome"] for one in readings] == ["reject", "crash", "abstain"]


@pytest.mark.slow
@pytest.mark.parametrize("keep", ["kept[name] = pair", "kept.setdefault(name, pair)"])
def test_the_offered_line_covers_a_query_kept_in_a_mapping(urlrift, tmp_path, findings_in, keep):
    (tmp_path / "mine.py").write_text(f"""\
def clean(url):
    rest, mark, fragment = url.partition("#")
    start, question, query = rest.partition("?")
    kept = {{}}
    for pair in query.split("&"):
        name = pair.partition("=")[0]
        {keep}
    return start + question + "&".join(kept.values()) + mark + fragment
""")
    done = urlrift("test", "mine.py:clean", *QUICK, "--out", "before")
    assert "query-lost-on-query-repeated-name" in bugs_in(findings_in("before"))
    (tmp_path / "urlrift.toml").write_text(re.findall("urlrift.toml: (.*)", done.stdout)[0])
    urlrift("test", "mine.py:clean", *QUICK, "--out", "after")
    assert bugs_in(findings_in("after")) == []


def test_the_manual_shows_what_each_rewrite_does():
    page = (Path(__file__).parents[2] / "docs/testing.md").read_text("utf-8")
    rows = re.findall(r"(?m)^\| `(\S+)` \| `(\S+)` \| `(\S+)` \|$", page)
    assert [name for name, *_ in rows] == [*REWRITES]
    for name, before, after in rows:
        assert name == ADD_PARAMS or REWRITES[name](split(before)).recompose() == after


@pytest.mark.parametrize(
    ("subject", "name"),
    [
        ("npm:normalize-url", "normalizeUrl"),
        ("npm:@a/url.js@npm:@a/url.js@1.0.0", "urlJs"),
        ("npm:validator:isURL", "isURL"),
        ("yarl", "parse"),
    ],
)
def test_a_call_has_the_name_of_its_function(subject, name):
    assert call_of(subject, Case("x")) == f'{name}("x")'


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("lambda url, key: url + key", "needs only the URL"),
        ("lambda *, url: url", "needs only the URL"),
        ("lambda url: 'a.example'", 'returns "a.example", which is no URL'),
        ("lambda url: ('a.example', 81)", '{"host": ..., "port": ...}'),
    ],
)
def test_a_helper_of_another_form_is_told_how_to_wrap_it(urlrift, tmp_path, code, words):
    (tmp_path / "mine.py").write_text(f"f = {code}")
    done = urlrift("test", "mine.py:f", *QUICK)
    assert done.returncode == 2 and words in done.stderr and "--home" not in done.stderr
