import re
import shlex
from importlib.metadata import version

import pytest

from urlrift.audit.policy import Policy
from urlrift.guard.run import _consumers
from urlrift.parsers import catalogue

BASE = "https://app.example/login"
PAIR = ("-p", "urllib", "-p", "ref-whatwg")
PARSER = """
from urllib.parse import urlsplit

def parse(url):
    parts = urlsplit(url)
    host, port = parts.hostname, parts.port
    {fault}
    return {{"scheme": parts.scheme, "host": host, "port": port, "path": parts.path}}
"""


def closed_in(path):
    return set(re.findall(r"# Closes ([\w-]+)", path.read_text()))


@pytest.mark.slow
def test_a_panel_gets_the_restrictions_that_it_needs_and_no_others(
    guard, refusal, urlrift, findings_in, tmp_path
):
    assert guard(*PAIR).returncode == 0
    closed, text = closed_in(tmp_path / "url_guard.py"), (tmp_path / "url_guard.py").read_text()
    assert "backslash" in refusal("http://a.example\\@b.example/")
    for url in ("http://u:p%40@A.example:81/a\\b c?@#é", "https://[::1]/", "http://a_b.example."):
        assert refusal(url) is None
    assert re.search(r"no bypass and no disagreement in 4,000 inputs[^$]*#   urllib 3\.", text)
    urlrift("fuzz", *PAIR, "--runs", 5000, "--seed", 1, "--jobs", 1, "--out", "run")
    assert {"authority-backslash", "ipv4-radix"} <= closed
    assert closed - {"other-scheme"} <= {finding["id"] for finding in findings_in("run")}

    assert guard("-p", "ada", "-p", "ref-whatwg").returncode == 0
    assert refusal("http://a.example\\@b.example/") is None
    assert refusal("http://0x7f.1/") is None


def test_a_whole_feature_is_refused_for_a_parser_that_misreads_it(guard, refusal, tmp_path):
    (tmp_path / "mine.py").write_text(PARSER.format(fault="port = port and port % 100"))
    assert guard("-p", "mine.py:parse", "-p", "urllib").returncode == 0
    assert refusal("http://a.example:8080/") == "the URL has a port"
    assert refusal("http://u@a.example/") is None


@pytest.mark.slow
def test_what_only_the_proof_finds_is_closed_by_a_second_draft(guard, refusal, tmp_path):
    fault = "host = 'b.example' if '_' in (host or '') and parts.query else host"
    (tmp_path / "mine.py").write_text(PARSER.format(fault=fault))
    done = guard("-p", "mine.py:parse", "-p", "urllib", "--runs", 8000)
    assert done.returncode == 0 and "broke that draft" in done.stderr
    assert refusal("http://a_b.example/?k=v")


def test_nothing_is_written_if_no_restriction_closes_a_finding(guard, tmp_path):
    fault = "host = 'b.example' if parts.path.endswith('/q') else host"
    (tmp_path / "mine.py").write_text(PARSER.format(fault=fault))
    done = guard("-p", "mine.py:parse", "-p", "urllib")
    assert done.returncode == 1 and "no restriction" in done.stdout and "b.example" in done.stdout
    assert not list(tmp_path.glob("*url_guard.py"))


def test_a_proof_that_could_not_look_writes_nothing(guard, tmp_path):
    done = guard(*PAIR, "--runs", 50)
    assert done.returncode == 3 and "essential" in done.stdout
    (tmp_path / "mine.py").write_text(PARSER.format(fault="host = None"))
    done = guard("-p", "mine.py:parse", *PAIR)
    assert done.returncode == 3 and "mine.py:parse finds no host" in done.stdout
    assert not list(tmp_path.glob("*url_guard.py"))


def test_required_urls_widen_the_guard_only_by_what_they_need(guard, refusal, tmp_path):
    urls = ["http://intranet/x?token=hunter2secret", "https://münchen.example/"]
    (tmp_path / "keep.txt").write_text("\n".join(urls), "utf-8")
    assert guard("--for", "ssrf", *PAIR, "--must-accept", "keep.txt").returncode == 0
    assert [refusal(url) for url in urls] == [None, None]
    assert refusal("http://intranet2/") and refusal("https://faß.example/")
    assert not any("hunter2" in file.read_text() for file in tmp_path.glob("*url_guard.py"))


def test_each_required_url_that_cannot_be_made_safe_is_named(guard, tmp_path):
    urls = [
        "https://a.example/",
        "http://u:hunter2secret@10.0.0.1/hooks/hunter2",
        "http://a.example\\@b.example/",
    ]
    (tmp_path / "keep.txt").write_text("\n".join(urls))
    done = guard("--for", "ssrf", *PAIR, "--must-accept", "keep.txt")
    second, third, summary = done.stdout.splitlines()
    assert done.returncode == 1 and "2 URLs" in summary
    assert "keep.txt:2" in second and "the host is internal" in second and "hunter2" not in second
    assert "@10.0.0.1/hooks/" in second
    assert "keep.txt:3" in third and "reads the host as" in third
    assert not (tmp_path / "url_guard.py").exists()


@pytest.mark.slow
def test_only_an_untouched_guard_is_overwritten(guard, tmp_path):
    options, file = ("--for", "origin", "--allow", "app.example"), tmp_path / "url_guard.py"
    assert guard(*options).returncode == 0
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert guard(*options).returncode == 0
    for path, why in ((tmp_path / "test_url_guard.py", "not written by"), (file, "edited")):
        path.write_text(mine := ("x = 1\n" if why != "edited" else "x = 1\n" + file.read_text()))
        done = guard(*options)
        assert (done.returncode, path.read_text()) == (2, mine) and why in done.stderr


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("-o", "guard.txt"), "must end in"),
        (("-o", "guard.py", "--language", "go"), ".go"),
        (("-o", "guard_test.go"), "another name"),
        (("-o", "guard.py", "-p", "urllib"), "two parsers"),
        (("-o", "guard.py", "--for", "ssrf", "--home", "http://localhost/"), "outside the policy"),
    ],
)
def test_wrong_usage_is_named(urlrift, options, words):
    done = urlrift("guard", *options)
    assert done.returncode == 2 and words in done.stderr


@pytest.mark.slow
def test_a_bypass_ends_with_the_command_that_mends_it(urlrift, findings_in, tmp_path):
    (tmp_path / "app.py").write_text("def ok(url): return url.startswith('/')")
    policy = ("--base", BASE, "--allow", "*.shop.example", "--scheme", "https")
    done = urlrift("audit", "--validator", "app.py:ok", *policy, "--runs", 600, "--out", "run")
    findings = findings_in("run")
    [command] = {finding["remedy"] for finding in findings}
    assert done.stdout.count(f"Or generate the check: {command}\n") == len(findings)
    for report in ("report.md", "report.html"):
        assert "urlrift guard --language python" in (tmp_path / "run" / report).read_text()
    assert urlrift(*shlex.split(command)[1:], "-p", "urllib", "--runs", 3000).returncode == 0
    assert (
        urlrift(
            "audit", "--validator", "redirect_guard.py:check", *policy, "--runs", 3000
        ).returncode
        == 0
    )


def test_the_headers_command_writes_the_same_file(guard, refusal, urlrift, tmp_path):
    done = guard("--allow", "bücher.example", "--path-prefix", "/my café/", *PAIR)
    assert done.returncode == 0, done.stderr
    assert refusal("https://xn--bcher-kva.example/my%20caf%C3%A9/x") is None
    text = (tmp_path / "url_guard.py").read_text("utf-8")
    [command] = re.findall("#   urlrift (.*)", text)
    assert urlrift(*shlex.split(command), "--runs", 4000, "--seed", 1, "--jobs", 1).returncode == 0
    assert (tmp_path / "url_guard.py").read_text("utf-8") == text


def test_the_command_keeps_the_release_that_was_audited(urlrift, findings_in, tmp_path):
    (tmp_path / "app.py").write_text("def ok(url): return 'localhost' not in url")
    client = f"urllib3-client=={version('urllib3')}"
    options = ("--for", "ssrf", "--consumer", client, "--runs", 300, "--out", "run")
    urlrift("audit", "--validator", "app.py:ok", *options)
    assert findings_in("run")[0]["remedy"].endswith(f"--for ssrf -p {client}")


def test_no_secret_of_the_base_or_the_home_is_written(guard, tmp_path):
    url = "https://u:hunter2@app.example/login?token=hunter2"
    assert guard("--base", url, "--home", url, "-p", "urllib").returncode == 0
    assert f"--base {BASE} " in (tmp_path / "url_guard.py").read_text()
    assert not any("hunter2" in file.read_text() for file in tmp_path.glob("*url_guard.py"))


def test_a_redirect_guard_with_no_site_admits_only_relative_urls(guard, refusal, tmp_path):
    assert guard("--for", "redirect", "-p", "urllib").returncode == 0
    assert refusal("/cart?id=1") is None
    assert all(map(refusal, ("https://site.invalid/", "//evil.test", "/\\evil.test", "/\t/a")))
    assert "--base" not in (tmp_path / "url_guard.py").read_text()


def test_the_default_consumers_are_a_browser_and_the_installed_clients(monkeypatch):
    monkeypatch.setattr(catalogue, "installed_clients", lambda: ["urllib-client"])
    for purpose, clients in (("redirect", ["urllib-client"]), ("link", [])):
        found = _consumers((), Policy(base=BASE, purpose=purpose))
        assert [spec.name for spec in found] == ["ref-whatwg", *clients]
