"""An audit that could not look says so, and exits 3."""

import shutil

import pytest

from urlrift import audit_items

CHECK = """\
import time
from urllib.parse import urlsplit

calls = []

def flawed(url):
    return urlsplit(url).scheme == "https" and urlsplit(url).hostname == "app.example.com"

def sound(url):
    return url == "https://app.example.com/"

def check(url):
    calls.append(url)
    {}
"""


@pytest.fixture
def audit(urlrift, tmp_path):
    def run(body, *flags):
        (tmp_path / "check.py").write_text(CHECK.format(body))
        policy = ("--allow", "app.example.com", "--consumer", "ref-whatwg")
        return urlrift("audit", "--validator", "check.py:check", *policy, "--out", "run", *flags)

    return run


def test_the_most_productive_tricks_come_first(audit):
    done = audit("return flawed(url)", "--runs", 20)
    assert (done.returncode, "host-backslash" in done.stdout) == (1, True)


def test_the_default_budget_stretches_over_the_essential_tricks(tmp_path):
    from urlrift.audit.run import Audit, Policy, audit_validator
    from urlrift.engine.search import Budget

    (tmp_path / "check.py").write_text(CHECK.format("return sound(url)"))
    policy, budget = Policy(("app.example.com",)), Budget(1e-9, is_default=True)
    audit = Audit(f"{tmp_path}/check.py:check", policy, budget=budget, out=tmp_path / "run")
    run = audit_validator(audit).run()
    assert run.conclusive and run.inputs > 200


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "flags", "gap"),
    [
        ("return sound(url)", ("--runs", 50), "essential cases"),
        ("return missing if '@' in url else sound(url)", ("--runs", 1000), "NameError"),
        (
            "return time.sleep(60) if '%' in url else sound(url)",
            ("--runs", 1000, "--deadline", 0.3),
            "no answer in time",
        ),
        ("return sound(url) or len(calls) > 600", ("--runs", 1000, "--jobs", 1), "fresh process"),
    ],
)
def test_a_gap_is_named(audit, run_in, findings_in, tmp_path, body, flags, gap):
    done = audit(body, *flags)
    run = run_in("run")
    assert (done.returncode, run["conclusive"], findings_in("run")) == (3, False, [])
    assert gap in " ".join(run["gaps"]) and gap in done.stdout
    assert "No bypass" not in done.stdout + (tmp_path / "run/report.md").read_text()


@pytest.mark.slow
def test_a_bypass_is_still_found_beside_a_hang(audit):
    done = audit(
        "return time.sleep(60) if '%' in url else flawed(url)", "--runs", 1000, "--deadline", 0.3
    )
    assert (done.returncode, "no answer in time" in done.stdout) == (1, True)


def test_a_consumer_that_reads_nothing_is_a_gap(audit, tmp_path):
    (tmp_path / "mute.py").write_text("def parse(url):\n    return None\n")
    done = audit("return sound(url)", "--runs", 1000, "--consumer", "mute.py")
    assert (done.returncode, "mute.py finds no host" in done.stdout) == (3, True)


def test_consumers_that_all_refuse_are_a_gap(audited, check):
    spec = check("return url == 'ftp://app.example/'")
    options = ("--allow", "app.example", "--scheme", "ftp")
    run = audited(spec, *options, consumer="httpx-client", runs=10).run
    assert "httpx-client finds no host" in " ".join(run.gaps)


def test_the_library_checks_the_policy_and_tells_of_gaps(tmp_path):
    (tmp_path / "check.py").write_text(CHECK.format("return sound(url)"))
    terms = {"allow": ["app.example.com"], "schemes": ["HTTPS"], "consumers": ["ref-whatwg"]}
    for runs, name in ((1000, "no-bypass"), (10, "inconclusive")):
        assert [
            item.id for item in audit_items(f"{tmp_path}/check.py:check", runs=runs, **terms)
        ] == [name]


@pytest.mark.slow
def test_ignores_resume_and_merge_work_for_audits(audit, urlrift, tmp_path, findings_in, run_in):
    assert audit("return flawed(url)", "--runs", 600, "--seed", 1).returncode == 1
    assert "already complete" in urlrift("audit", "--out", "run", "--resume").stderr
    (tmp_path / "run").rename(tmp_path / "first")
    (tmp_path / "urlrift.toml").write_text('[[ignore]]\nid = "host-*"\nreason = "known"')
    assert audit("return flawed(url)", "--runs", 600, "--seed", 2).returncode == 0
    assert urlrift("merge", "first", "run", "--out", "both").returncode == 0
    assert run_in("both")["settings"]["accepted"] == 2 * run_in("run")["settings"]["accepted"] > 0
    assert findings_in("both")[0]["count"] == 2 * findings_in("run")[0]["count"]


@pytest.mark.slow
def test_an_allowed_host_with_no_home_is_a_gap(audit, tmp_path):
    hidden = "url.endswith('login.example.com/' + 'kcabllac'[::-1])"
    flags = ("--allow", "login.example.com", "--runs", 2000)
    done = audit(f"return sound(url) or {hidden}", *flags)
    assert (done.returncode, "no ordinary URL at login.example.com" in done.stdout) == (3, True)
    (tmp_path / "run").rename(tmp_path / "first")
    home = ("--home", "https://login.example.com/callback")
    done = audit(f"return sound(url) or {hidden}", *flags, *home)
    assert (done.returncode, "went untested" in done.stdout) == (1, False)


FETCHER = """\
import requests

def fetch(url):
    if not url.startswith("https://app.example/files/"):
        raise ValueError("not ours")
    response = requests.get(url, allow_redirects=False, timeout=2)
    return {} if response.is_redirect else response.text
"""


@pytest.mark.slow
@pytest.mark.parametrize(("on_redirect", "status"), [("None", 0), ("never_imported(url)", 3)])
def test_a_fetcher_s_own_mistake_is_a_gap(urlrift, tmp_path, run_in, on_redirect, status):
    (tmp_path / "mine.py").write_text(FETCHER.format(on_redirect))
    done = urlrift("audit", "--fetcher", "mine.py:fetch", "--allow", "app.example", "--out", "run")
    assert (done.returncode, "NameError" in done.stdout) == (status, bool(status))
    assert run_in("run")["home"] == "https://app.example/files/file"


@pytest.mark.slow
def test_clients_that_follow_no_redirect_are_a_gap(audited, check, require):
    require(shutil.which("node"), "node")
    spec = check("return re.fullmatch('/(?!/)[!-~]*', url)")
    base = ("--base", "https://app.example/login")
    run = audited(spec, *base, consumer="node-client", runs=10).run
    assert "No consumer follows a redirect" in " ".join(run.gaps)
    run = audited(spec, *base, "--consumer", "ref-whatwg", consumer="node-client", runs=10).run
    assert "No consumer follows a redirect" not in " ".join(run.gaps)
