"""`[[audit]]` in the configuration, and `urlrift audit` with no validator."""

import json
import subprocess
import sys

import pytest

from urlrift import config
from urlrift.audit.entries import audit_of
from urlrift.audit.policy import Policy
from urlrift.errors import UsageError

CHECKS = """
def loose(url):
    return url.startswith("https://app.example")


def tight(url):
    return url == "https://app.example/"
"""
QUICK = ("--runs", "900", "--jobs", "1")


def entry(name, *more, function=None):
    lines = [f'name = "{name}"', f'validator = "checks.py:{function or name}"', *more]
    return "\n".join(["[[audit]]", 'allow = "app.example"', 'consumer = "ref-whatwg"', *lines, ""])


@pytest.fixture
def project(tmp_path):
    (tmp_path / "checks.py").write_text(CHECKS)
    return lambda *entries: (tmp_path / "urlrift.toml").write_text("".join(entries))


@pytest.mark.slow
def test_each_entry_runs_whatever_became_of_the_others(project, urlrift, run_in):
    unfinished = entry("later", 'needs = "a wrapper."', function="loose")
    project(entry("missing"), unfinished, entry("loose"), entry("tight", "seed = 7"))
    done = urlrift("audit", *QUICK, "--out", "runs")
    summary = [line.split()[:2] for line in done.stdout.splitlines()[-5:-1]]
    assert summary == [
        ["error", "missing:"],
        ["inconclusive", "later:"],
        ["fails", "loose:"],
        ["passes", "tight:"],
    ]
    assert done.returncode == 1
    assert (run_in("runs/tight")["seed"], run_in("runs/tight")["inputs"]) == (7, 900)
    again = urlrift("audit", *QUICK, "--out", "runs", "--resume", "--entry", "loose")
    assert again.returncode == 1 and "already complete" in again.stderr
    assert urlrift("audit", "--entry", "later").returncode == 3
    assert urlrift("audit", "--entry", "later", "--entry", "missing").returncode == 2


@pytest.mark.slow
def test_update_gives_each_entry_a_baseline_that_later_runs_use(project, urlrift, tmp_path):
    project(entry("loose"), entry("named", 'baseline = "ci/known.jsonl"', function="loose"))
    assert urlrift("audit", *QUICK, "--seed", "1", "--update").returncode == 0
    for file in ("urlrift-baselines/loose.jsonl", "ci/known.jsonl"):
        header, *known = map(json.loads, (tmp_path / file).read_text().splitlines())
        assert header["audit"]["allow"] == ["app.example"] and known
    done = urlrift("audit", *QUICK, "--seed", "1", "--entry", "loose")
    assert done.returncode == 0 and "New since the baseline: 0" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--allow", "b.example"], "with --allow"),
        (["--baseline", "b.jsonl"], "with --baseline"),
        (["--entry", "lose"], "did you mean loose?"),
        (["--entry", "loose", "--validator", "checks.py:loose"], "give no --validator"),
        (["--out", "."], "not an empty folder"),
    ],
)
def test_an_option_that_cannot_hold_for_entries_is_refused(project, urlrift, arguments, words):
    project(entry("loose"))
    done = urlrift("audit", *arguments)
    assert done.returncode == 2 and words in done.stderr


def test_an_entry_is_the_audit_of_its_keys(project, tmp_path, monkeypatch):
    project(entry("loose", "port = [443]", 'for = "ssrf"', 'must-accept = "keep.txt"', "runs = 5"))
    monkeypatch.chdir(tmp_path)
    [audit] = map(audit_of, config.current().audits)
    assert audit.policy == Policy(("app.example",), (), (443,), purpose="ssrf")
    assert (audit.validator, audit.must_accept) == ("checks.py:loose", "keep.txt")
    assert (audit.budget.runs, audit.baseline) == (5, None)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[audit]\nvalidator = "a.py:f"', r"write \[\[audit\]\]"),
        ('[[audit]]\nfor = "ssrf"', "audit 1 needs either a validator or a fetcher"),
        (entry("a", "deny_internal = true"), "did you mean deny-internal"),
        (entry("a", 'deny-internal = "no"'), "must be true or false"),
        (entry("a", 'port = ["443"]'), "port in audit 1 must be a whole number"),
        (entry("a", "time = 1", "runs = 1"), "not both"),
        (entry("../a"), "name in audit 1"),
        (entry("a") + entry("A"), "two audits have the name a"),
        (entry("a", 'baseline = "x"') + entry("b", 'baseline = "./x"'), "have the baseline x"),
    ],
)
def test_a_wrong_entry_is_named(project, tmp_path, monkeypatch, text, words):
    project(text)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match=words):
        config.current()


def test_entries_run_where_the_configuration_is(project, tmp_path):
    project(entry("tight", 'must-accept = "keep.txt"'))
    (tmp_path / "keep.txt").write_text("https://app.example/\n")
    (below := tmp_path / "below").mkdir()
    command = [sys.executable, "-m", "urlrift", "audit", *QUICK, "--out", "runs"]
    assert subprocess.run(command, cwd=below, capture_output=True).returncode == 0
    assert (below / "runs" / "tight" / "run.json").is_file()
