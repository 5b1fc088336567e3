"""A finding about built-in Python libraries gets a script of under 40 lines, which stands alone."""

import json
import os
import re
import runpy
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from urlrift.model import Case
from urlrift.parsers import releases
from urlrift.questions import open_results
from urlrift.report.short.adapter import TooInvolved
from urlrift.report.short.script import _fitted, short_script

BUGS = Path(__file__).parents[2] / "benchmarks" / "fixed-bugs.jsonl"
PYTHON_BUGS = [one for one in map(json.loads, BUGS.read_text().splitlines()) if "==" in one["old"]]


def is_short(text):
    return text.count("\n") < 40 and not re.search(r"(import|from) urlrift", text)


def run(script, packages=""):
    environment = os.environ | {"PYTHONPATH": str(packages)}
    command = [sys.executable, "-B", script]
    return subprocess.run(command, capture_output=True, text=True, env=environment, timeout=120)


def status_in_this_process(script, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    with pytest.raises(SystemExit) as ending:
        runpy.run_path(str(script))
    return ending.value.code


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "command", ["fuzz --runs 3000", "fuzz -p python --runs 3000", "test furl --runs 1500"]
)
def test_every_script_of_a_run_is_short_and_holds(urlrift, tmp_path, monkeypatch, command):
    urlrift(*command.split(), "--seed=1", "--jobs=1", "--deadline=20", "--out=run", timeout=600)
    scripts = sorted((tmp_path / "run/repro").iterdir())
    assert len(scripts) > 30
    assert [one.name for one in scripts if not is_short(one.read_text())] == []
    assert {status_in_this_process(one, monkeypatch) for one in scripts} == {1}


RFC3986 = "from types import SimpleNamespace as Uri\ndef uri_reference(url):\n    {}\n"


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("return Uri(host='a.example')", 1),
        ("return Uri(host='c.example')", 1),
        ("return Uri(host='b.example')", 0),
        ("return Uri(host='B.Example')", 0),
        ("raise ValueError", 0),
        ("return Uri()", 2),
        ("pass\nraise ValueError('while it is imported')", 2),
    ],
)
def test_the_status_follows_the_library(scanned, tmp_path, body, status):
    script = scanned.folder.path / "repro/authority-backslash.py"
    assert "urlsplit(URL).hostname" in script.read_text()
    (tmp_path / "rfc3986").mkdir()
    (tmp_path / "rfc3986/__init__.py").write_text(RFC3986.format(body))
    (tmp_path / "rfc3986/exceptions.py").write_text("class RFC3986Exception(Exception): pass")
    done = run(script, tmp_path)
    assert done.returncode == status
    assert done.stderr.startswith("cannot run: ") == (status == 2)


def test_no_text_of_a_finding_becomes_code(scanned, tmp_path):
    text = "coding: utf-7\n\r'''\"\"\"{0}\\\x00\u2028\ud800\nprint('ran')#"
    finding = scanned.findings[0]
    finding = replace(finding, title=text, case=Case(f"{finding.case.input}#{text}"))
    hostile = replace(scanned.run, parsers=dict.fromkeys(scanned.run.parsers, text))
    (tmp_path / "script.py").write_text(short_script(hostile, scanned.question, finding), "ascii")
    done = run(tmp_path / "script.py")
    assert (done.returncode, done.stderr) == (1, "") and "ran" not in done.stdout.split()


@pytest.mark.slow
@pytest.mark.parametrize("bug", PYTHON_BUGS, ids=lambda bug: bug["id"])
def test_a_real_release_mends_it(urlrift, tmp_path, bug):
    """The script installs the release that it names. With the mended one there, it exits 0."""
    (tmp_path / "in.jsonl").write_text(json.dumps({"input": bug["input"], "base": bug["base"]}))
    panel = ["-p", bug["old"], "-p", bug["new"]]
    urlrift("scan", "in.jsonl", "--raw", *panel, "--jobs=1", "--out=run", timeout=300)
    results = open_results(tmp_path / "run")
    finding = min(results.findings, key=lambda one: one.kind == "unstable")
    script = tmp_path / f"run/repro/{finding.id}.py"
    text = script.read_text()
    assert is_short(text) and run(script).returncode == 1

    # As a maintainer would: the pinned call becomes a plain one, of what is installed.
    unpinned, count = re.subn(rf"pinned\((\w+), .*'{bug['old']}'.*", r"\1()", text, flags=re.I)
    assert count
    script.write_text(unpinned)
    for release, status in ((bug["old"], 1), (bug["new"], 0)):
        assert run(script, releases.installed(*release.split("=="))).returncode == status


@pytest.mark.slow
def test_the_scripts_of_a_gate_exit_0_when_the_upgrade_is_undone(urlrift, tmp_path):
    """The old release refuses some URLs only when their port is read."""
    (tmp_path / "urlrift.toml").write_text('[parsers]\nlib = "yarl==1.9.2"')
    urlrift("check", "--update", "-plib", "-pref-rfc", "--jobs=1", timeout=600)
    (tmp_path / "urlrift.toml").write_text('[parsers]\nlib = "yarl"')
    urlrift("check", "--jobs=1", "--out=run", timeout=600)
    scripts = list((tmp_path / "run/repro").iterdir())
    assert len(scripts) > 10 and all(is_short(one.read_text()) for one in scripts)
    assert {run(one).returncode for one in scripts} == {1}
    assert {run(one, releases.installed("yarl", "1.9.2")).returncode for one in scripts} == {0}


def test_a_script_is_squeezed_only_in_ways_that_keep_its_meaning():
    nested = ["for a in b:", "    if a:", "        c", "if d:", "    e", "    f"]
    squeezed = ["for a in b:", "    if a: c", "if d: e; f"]
    assert _fitted([["# a comment"] * 36, nested]).splitlines()[36:] == squeezed
    with pytest.raises(TooInvolved):
        _fitted([["# a comment"] * 37, nested])
