import json
import re
import shutil
import subprocess
import sys

import pytest

PARSER = """\
from urlrift.reference import rfc3986

def parse(url):
    try:
        parts = rfc3986.parse(url)
    except Exception:
        raise ValueError("not a URL") from None
    fields = {name: getattr(parts, name) for name in FIELDS}
    # plant
    return fields

FIELDS = "scheme", "userinfo", "host", "port", "path", "query", "fragment"
"""
BUG = 'fields["path"] = fields["path"].replace("%2F", "/")'
NAME = "urlrift-baseline.jsonl"
PANEL = ("-p", "mine.py:parse", "-p", "ref-rfc")


def python(folder, *args):
    command = [sys.executable, *args]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120).stdout


@pytest.fixture(scope="module")
def accepted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("accepted")
    (folder / "mine.py").write_text(PARSER)
    command = [sys.executable, "-B", "-m", "urlrift", "check", "--update", "--jobs", "1", *PANEL]
    subprocess.run(command, cwd=folder, check=True, timeout=120)
    return folder


@pytest.fixture
def plant(accepted, tmp_path):
    shutil.copy(accepted / NAME, tmp_path)

    def write(line="# plant"):
        (tmp_path / "mine.py").write_text(PARSER.replace("# plant", line))

    write()
    return write


@pytest.mark.slow
def test_the_same_parsers_give_the_same_bytes_anywhere(plant, urlrift, accepted, tmp_path):
    (tmp_path / NAME).write_text("<<<<<<< ours\n")
    urlrift("check", "--update", "--jobs", 2, "-p", "ref-rfc", "-p", f"{tmp_path}/mine.py:parse")
    assert (tmp_path / NAME).read_bytes() == (accepted / NAME).read_bytes()


def test_a_windows_checkout_and_a_reworded_error_are_no_change(plant, urlrift, tmp_path):
    path = tmp_path / NAME
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    (tmp_path / "mine.py").write_text(PARSER.replace("not a URL", "refused"))
    done = urlrift("check", "--fail-on", "cosmetic")
    assert done.returncode == 0
    assert "0 new, 0 changed, 0 fixed" in done.stdout


@pytest.mark.slow
def test_a_planted_bug_fails_and_its_removal_is_a_fix(plant, urlrift, findings_in):
    plant(BUG)
    done = urlrift("check", "--out", "run")
    assert done.returncode == 1
    assert re.search(r'before .* path ".*%2F.*\n  now .* path "[^%]*"', done.stdout)
    assert 1 <= len(findings_in("run")) <= 3
    assert urlrift("report", "run", "--format", "sarif").returncode == 0
    urlrift("check", "--update")
    plant()
    done = urlrift("check")
    assert done.returncode == 0
    assert done.stdout.startswith("fixed")


@pytest.mark.slow
def test_ignores_and_flags(plant, urlrift, tmp_path):
    plant(BUG)
    settings = tmp_path / "urlrift.toml"
    settings.write_text('fail-on = "high"\nignore = [{id = "stale", reason = "old"}]')
    done = urlrift("check")
    assert (done.returncode, "stale matches no change" in done.stderr) == (0, True)
    assert urlrift("check", "--fail-on", "medium").returncode == 1
    settings.write_text('ignore = [{parser = "mine.py:parse", reason = "being rewritten"}]')
    done = urlrift("check")
    assert (done.returncode, "being rewritten" in done.stdout) == (0, True)


@pytest.mark.parametrize(
    ("rule", "status"),
    [('id = "authority-*"', 0), ('parser = "ref-whatwg"', 0), ('id = "other"', 1)],
)
def test_ignores_apply_to_scan(urlrift, tmp_path, rule, status):
    (tmp_path / "urlrift.toml").write_text(f'[[ignore]]\n{rule}\nreason = "known"')
    (tmp_path / "urls.txt").write_text("http://a.example\\@b.example/\n")
    done = urlrift("scan", "urls.txt", "-p", "urllib", "-p", "ref-whatwg", "--fail-on", "high")
    assert done.returncode == status


def test_an_upgrade_under_one_name(urlrift, tmp_path):
    settings = 'panel = ["client"]\n[parsers]\nclient = "urllib3=={}"'
    (tmp_path / "urlrift.toml").write_text(settings.format("1.25.8"))
    assert urlrift("check", "--update").returncode == 0
    (tmp_path / "urlrift.toml").write_text(settings.format("1.25.9"))
    done = urlrift("check")
    assert done.returncode == 1
    assert "high authority-backslash" in done.stdout
    assert "client 1.25.8 -> 1.25.9" in done.stdout


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda lines: [json.dumps({"format": 99}), *lines[1:]], "upgrade urlrift"),
        (lambda lines: [*lines[:5], "<<<<<<< ours", *lines[5:]], ":6 has a merge conflict"),
        (lambda lines: [*lines[:5], lines[5][:20]], ":6 is damaged"),
        (lambda lines: lines[:500], "lines are missing"),
        (lambda lines: [], "lines are missing"),
    ],
)
def test_a_spoilt_baseline_never_passes(plant, urlrift, tmp_path, spoil, message):
    path = tmp_path / NAME
    path.write_text("\n".join(spoil(path.read_text().splitlines())))
    done = urlrift("check")
    assert (done.returncode, message in done.stderr) == (2, True)


def test_a_wrong_set_up_never_passes(plant, urlrift, tmp_path):
    (tmp_path / "mine.py").unlink()
    for args, message in [
        (("--baseline", "absent"), "no baseline"),
        (("-p", "ref-rfc"), "is not the baseline's"),
        ((), "no such file"),
    ]:
        done = urlrift("check", *args)
        assert (done.returncode, message in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('fail_on = "low"', "did you mean fail-on?"),
        ('[[ignore]]\nid = "x"', "needs a reason"),
        ('[[ignore]]\nreason = "x"', "needs an id or a parser"),
        ("jobs = 1.5", "whole number"),
    ],
)
def test_a_wrong_setting_is_named(urlrift, tmp_path, text, message):
    (tmp_path / "urlrift.toml").write_text(text)
    done = urlrift("check")
    assert (done.returncode, message in done.stderr) == (2, True)


@pytest.mark.slow
def test_the_plugin_makes_one_item_per_finding(plant, tmp_path):
    plant(BUG)
    (tmp_path / "guard.py").write_text("def ok(url): return url.startswith('http://a.example')")
    (tmp_path / "test_urls.py").write_text(
        "import pytest\n"
        "@pytest.mark.urlrift_baseline\n"
        "def test_gate(urlrift_item): urlrift_item.check()\n"
        "@pytest.mark.urlrift_baseline('absent')\n"
        "def test_absent(urlrift_item): urlrift_item.check()\n"
        "@pytest.mark.urlrift_audit(\n"
        "    'guard.py:ok', allow=['a.example'], consumers=['ref-whatwg'], runs=1000)\n"
        "def test_audit(urlrift_item): urlrift_item.check()\n"
    )
    said = python(tmp_path, "-m", "pytest", "-q", "--strict-markers")
    for words in ("FAILED test_urls.py::test_gate[", "test_absent[set-up]", "test_audit[", "Fix:"):
        assert words in said
    assert "medium path-escaped-delimiter" in said


def test_the_plugin_imports_nothing_until_used(tmp_path):
    code = "import sys, urlrift.pytest_plugin; print(*sys.modules)"
    loaded = python(tmp_path, "-c", code).split()
    assert [name for name in loaded if name.startswith("urlrift.")] == ["urlrift.pytest_plugin"]
