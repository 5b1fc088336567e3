"""What must fail the gate, and what must not."""

import shutil
import subprocess
import sys

import pytest

PARSER = """\
import helper
from urlrift.reference import rfc3986

FIELDS = "scheme", "userinfo", "host", "port", "path", "query", "fragment"

def read(parts):
    fields = {name: getattr(parts, name) for name in FIELDS}
    helper.finish(fields)
    if fields["userinfo"] and fields["port"] and fields["fragment"]:
        fields["fragment"] = None  # an old bug, which no single token shows
    # plant
    return fields

def parse(url):
    # before
    return read(rfc3986.parse(url))

def join(base, url):
    fields = read(rfc3986.resolve(base, url))
    # joined
    return fields
"""
NAME = "urlrift-baseline.jsonl"


def write(folder, deep="pass", **lines):
    source = PARSER
    for place, line in lines.items():
        source = source.replace(f"# {place}", line)
    (folder / "mine.py").write_text(source)
    (folder / "helper.py").write_text("from deeper import finish\n")
    (folder / "deeper.py").write_text(f"def finish(fields):\n    {deep}\n")


@pytest.fixture(scope="module")
def accepted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("accepted")
    write(folder)
    command = [sys.executable, "-B", "-m", "urlrift", "check", "--update", "-pmine.py", "-pref-rfc"]
    subprocess.run(command, cwd=folder, check=True, timeout=120)
    return folder


@pytest.fixture
def check(accepted, tmp_path, urlrift, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    shutil.copy(accepted / NAME, tmp_path)

    def run(*flags, **change):
        write(tmp_path, **change)
        return urlrift("check", *flags)

    return run


@pytest.mark.parametrize(
    ("change", "line"),
    [
        ({"before": "raise ValueError"}, "new     medium plain-url"),
        ({"before": "if '?' in url: raise ValueError"}, "new     medium query "),
        ({"before": "url = url.replace('//www.', '//')"}, "new     high host-www"),
        ({"before": "if url.startswith('/'): raise ValueError"}, "medium bare-path"),
        ({"plant": "del fields['host']"}, "medium plain-url (host"),
        ({"plant": "if parts.port: fields |= {'port': None, 'refused': ['port']}"}, "medium port"),
        ({"joined": "fields['userinfo'] = rfc3986.parse(base).userinfo"}, "new     high "),
    ],
)
def test_a_change_to_everyday_urls_fails(check, change, line):
    done = check(**change)
    assert (done.returncode, line in done.stdout) == (1, True), done.stdout


def test_refusing_an_odd_url_is_only_low(check):
    done = check(before="if '%00' in url: raise ValueError")
    assert (done.returncode, "new     low" in done.stdout) == (0, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("plant", "url", "name"),
    [
        ("fields['path'] = fields['path'].partition(',')[0]", "/a,b", "path-comma"),
        ("if fields['userinfo']: fields['port'] = None", "@b.test:81/", "port-and-userinfo"),
    ],
)
def test_a_bug_has_the_id_that_scan_gives_it(check, urlrift, findings_in, plant, url, name):
    assert check("--out", "gate", plant=plant).returncode == 1
    urlrift("scan", "-", "-pmine.py", "-pref-rfc", "--out", "scan", input=f"http://me{url}")
    assert (
        [f["id"] for f in findings_in("gate")] == [f["id"] for f in findings_in("scan")] == [name]
    )


@pytest.mark.slow
def test_fuzzing_finds_a_new_bug_two_imports_deep(check):
    deep = "if fields['fragment'] and '%25' in (fields['query'] or ''): fields['host'] = 'b.test'"
    assert check(deep=deep).returncode == 0
    done = check("--time", 0.5, deep=deep)
    assert (done.returncode, "b.test" in done.stdout, "Moved:" in done.stdout) == (1, True, True)


def test_fuzzing_finds_a_new_bug_behind_a_word(check):
    plant = 'fields["host"] = "b.example" if fields["host"] == "staging" else fields["host"]'
    done = check("--time", 0.5, plant=plant)
    assert (done.returncode, "host-staging" in done.stdout) == (1, True)


@pytest.mark.slow
def test_an_old_bug_is_not_blamed_on_a_harmless_change(check):
    done = check("--time", 3, "--seed", 1, plant="pass")
    assert (done.returncode, "seed 1" in done.stderr) == (0, True), done.stdout


@pytest.mark.slow
def test_a_stall_is_no_hang(check):
    stall = "os.path.exists('twice') or (open('twice' if os.path.exists('once') else 'once', 'w')"
    stall = f"import os, time; url != 'http://a.example/x!y' or {stall}, time.sleep(30))"
    assert check("--deadline", 0.3, before=stall).returncode == 0
    done = check("--deadline", 0.3, before="while url == 'http://a.example/x!y': pass")
    assert (done.returncode, "hang" in done.stdout) == (1, True)


def test_coming_home_to_the_rfc_is_a_fix(check):
    """Even from a reading that the URL Standard gives."""
    assert check("--update", before="url = url.replace('%2E%2E', '..')").returncode == 0
    done = check()
    assert (done.returncode, "0 new, 0 changed" in done.stdout) == (0, True), done.stdout
    assert done.stdout.startswith("fixed")


def test_a_parser_that_always_abstains_is_no_pass(urlrift, tmp_path):
    (tmp_path / "mute.py").write_text("def parse(url):\n    return None\n")
    assert urlrift("check", "--update", "-p", "mute.py").returncode == 0
    done = urlrift("check")
    assert (done.returncode, "Passed" in done.stdout) == (3, False)
