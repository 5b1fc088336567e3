import json
import os
import select
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from urlrift.chain.stack import missing
from urlrift.chain.targets import case_of
from urlrift.compare.comparison import Comparer, Comparison
from urlrift.compare.forms import HOP_TRAITS
from urlrift.model import SEVERITIES, ParserInfo, Reading
from urlrift.report.formats import FORMATS

RULES = """\
server {
  listen {{listen}};
  location %s { deny all; }
  location / { proxy_pass http://{{upstream}}/; }
}
"""
DYING_APP = """\
import os, signal, sys

def app(environ, start_response):
    if environ["PATH_INFO"] == "/p/q":
        print("last words", file=sys.stderr, flush=True)
        os.killpg(0, signal.SIGKILL)
    start_response("200 OK", [])
    return [b"hello"]
"""


@pytest.fixture
def chain(urlrift, require, findings_in):
    def run(proxies, apps, *more):
        for name in (*proxies, *apps):
            require(":" in name or not missing(name), name)
        flags = [f"--proxy={name}" for name in proxies] + [f"--app={name}" for name in apps]
        result = urlrift("chain", *flags, "--seed=1", "--out=run", *more)
        assert result.returncode in (0, 1) and "Traceback" not in result.stderr, result.stderr
        return result, {finding["id"]: finding for finding in findings_in("run")}

    return run


@pytest.mark.slow
def test_a_bypass_is_found_reported_and_replayed(chain, urlrift, tmp_path, confirm_run):
    result, found = chain(["haproxy"], ["flask"], "--deny=/admin", "--runs=100")
    assert result.returncode == 1
    escape = found["bypass-escape"]
    assert (escape["input"], escape["kind"], escape["severity"]) == ("/%61dmin", "bypass", "high")
    for name in ("report.md", "report.html", "repro/bypass-escape.txt"):
        text = (tmp_path / "run" / name).read_text()
        assert "--request-target /%61dmin" in text and "path_beg" in text
    assert confirm_run("run") == 3
    assert urlrift("replay", "run").returncode == 0
    for name in FORMATS.keys() - {"atlas", "conformance", "scores"}:  # no standard judges a server
        assert urlrift("report", "run", "--format", name, "-o", "out").returncode == 0
    assert "--request-target" in urlrift("report", "run", "--finding", "bypass-escape").stdout
    script = [sys.executable, tmp_path / "run/repro/bypass-escape.py"]
    assert subprocess.run(script, capture_output=True, timeout=60).returncode == 1

    stored = tmp_path / "run/run.json"
    record = json.loads(stored.read_text())
    record["settings"]["chain"]["deny"] = "/other"
    stored.write_text(json.dumps(record))
    gone = urlrift("replay", "run", "bypass-escape")
    assert gone.returncode == 1 and "GONE" in gone.stdout


@pytest.mark.slow
def test_a_matrix_tells_the_pairs_apart(chain, tmp_path, run_in, confirm_run):
    options = ("--deny=/admin", "--runs=100", "--limits")
    result, found = chain(["nginx"], ["django", "express"], *options)
    assert found["bypass-uppercase"]["input"] == "/ADMIN"
    assert [one["parser"] for one in found["bypass-uppercase"]["behaviours"]] == ["nginx>express"]
    dots = found["bypass-path-dot-segment"]
    assert "/admin/../public/x" in [one["input"] for one in dots["examples"]]
    assert len(dots["behaviours"]) == 2
    assert "| Proxy | django | express |" in (tmp_path / "run/report.md").read_text()
    limits = run_in("run")["settings"]["limits"]["nginx>express"]
    assert limits["proxy"] == limits["chain"] == {"longest": 8177, "status": 414}
    assert "8,177 bytes" in result.stdout
    assert confirm_run("run") >= 2


@pytest.mark.slow
def test_hops_that_decode_alike_agree(chain):
    result, found = chain(["apache"], ["django"], "--deny=/admin", "--runs=1600")
    assert result.returncode == 0
    assert not {"escape", "path-dot-segment", "path"} & found.keys()
    assert not any("neither" in finding["verdict"] for finding in found.values())


@pytest.mark.parametrize(
    ("target", "paths", "grade"),
    [
        ("/x%20y", ("/x%20y", "/x y"), "cosmetic"),
        ("/a/%C3%BC%61", ("/a/%C3%BC%61", "/a/üa"), "cosmetic"),
        ("/x%252520", ("/x%252520", "/x%2520"), "cosmetic"),
        ("/x%2520y", ("/x%20y", "/x y"), "medium"),
        ("/x%2Fy", ("/x%2Fy", "/x/y"), "medium"),
        ("/%2e%2e/y", ("/%2e%2e/y", "/../y"), "medium"),
    ],
)
def test_one_ordinary_decoding_is_cosmetic(target, paths, grade):
    hops = Comparer([ParserInfo(name, traits=HOP_TRAITS) for name in ("proxy", "app")])
    comparison = Comparison(hops, case_of(target), [Reading("ok", path=path) for path in paths])
    assert SEVERITIES[comparison.severity] == grade


@pytest.mark.slow
def test_a_proxy_that_does_not_decode_is_no_medium_finding(chain):
    _, found = chain(["haproxy"], ["go"], "--runs=750")
    assert found["escape"]["severity"] == "cosmetic"
    assert found["path-escaped-delimiter"]["severity"] == "medium"


@pytest.mark.slow
@pytest.mark.parametrize("apps", [["flask"], ["flask", "django"]])
def test_a_repeated_name_shows_which_value_wins(chain, apps):
    result, found = chain(["none"], apps, "--runs=2")
    repeated = found["query-repeated-key"]
    assert (result.returncode, repeated["input"]) == (0, "/?a=1&a=3")
    for app, value in zip(apps, "13", strict=False):
        assert repeated["readings"][app]["params"] == [["a", value]]


@pytest.mark.slow
def test_a_users_app_is_announced_and_its_death_is_told(chain, tmp_path):
    (tmp_path / "shop.py").write_text(DYING_APP)
    result, _ = chain(["none"], ["shop.py:app"], "--runs=30")
    assert "will really run" in result.stderr.splitlines()[0]
    assert "restarting" in result.stderr and "last words" in result.stderr


@pytest.mark.slow
def test_check_fails_when_a_rule_is_weakened(urlrift, require, tmp_path):
    require(not missing("nginx") and not missing("express"), "nginx and express")
    (tmp_path / "rules.conf").write_text(RULES % "~* ^/admin")
    flags = ("--proxy=nginx:rules.conf", "--app=express", "--deny=/admin")
    assert urlrift("check", "--update", *flags).returncode == 0
    assert urlrift("check").returncode == 0
    (tmp_path / "rules.conf").write_text(RULES % "/admin")
    result = urlrift("check", "--fail-on=high", "--out=run")
    assert result.returncode == 1 and "bypass of nginx:rules.conf>express" in result.stdout
    assert urlrift("replay", "run").returncode == 0


@pytest.mark.parametrize(
    "flags", ["--app=flask", "--proxy=ngnix --app=flask", "--proxy=none --app=flask --exact"]
)
def test_wrong_usage_is_one_line(urlrift, flags):
    result = urlrift("chain", *flags.split())
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)


def _descendants(pid):
    for file in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in file.read_text().split():
            yield int(child)
            yield from _descendants(child)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and pidfd")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_server_outlives_the_command(require, tmp_path, number):
    require(not missing("nginx") and not missing("flask"), "nginx and flask")
    command = [sys.executable, *"-m urlrift chain --proxy=nginx --app=flask --time=60".split()]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        try:
            assert b"seed" in process.stderr.readline()
            handles = []
            for pid in _descendants(process.pid):
                with suppress(ProcessLookupError):
                    handles.append(os.pidfd_open(pid))
            process.send_signal(number)
            assert process.wait(60) == (130 if number == signal.SIGINT else -number)
        finally:
            process.kill()
    assert len(handles) >= 3
    for handle in handles:
        assert select.select([handle], [], [], 30)[0]
        os.close(handle)
