"""A script exits 1 while its finding holds, 0 once it is mended, and 2 if it cannot run."""

import json
import subprocess
import sys

import pytest

SOUND = """
from urllib.parse import quote, urljoin, urlsplit
import os, time

TRAITS = ["empty-is-absent"]

def sound(url):
    p = urlsplit(url)
    return dict(scheme=p.scheme, host=p.hostname, path=p.path, query=p.query, href=url)

def pasted(url, component, value):
    return url + {"segment": "/", "query": "?k="}[component] + value

def refuse():
    raise ValueError("no")

parse = sound
join = lambda base, url: sound(urljoin(base, url))
build = lambda url, component, value: pasted(url, component, quote(value, safe=""))
"""
PATH = {"input": "http://a.example/x~y"}
SEGMENT = {"input": "http://a.example/p", "build": {"component": "segment", "value": "a/b"}}
QUERY = {"input": "http://a.example/p", "build": {"component": "query", "value": "&page=9"}}


def on_tilde(expression):
    return f"parse = lambda url: ({expression}) if '~' in url else sound(url)"


WRONG_HOST = on_tilde("sound(url) | {'host': 'b.example'}")
UNSTABLE = on_tilde("sound(url) | {'href': url + 'z'}")
FAULTS = {
    "value": ("mine.py", WRONG_HOST, PATH, "value"),
    "function": ("mine.py:parse", WRONG_HOST, PATH, "value"),
    "piped": ("yarl>mine.py", WRONG_HOST, PATH, "value"),
    "accept": ("mine.py", on_tilde("refuse()"), PATH, "accept"),
    "crash": ("mine.py", on_tilde("1 / 0"), PATH, "crash"),
    "exit": ("mine.py", on_tilde("os._exit(3)"), PATH, "crash"),
    "hang": ("mine.py", on_tilde("time.sleep(60)"), PATH, "hang"),
    "unstable": ("mine.py", UNSTABLE, PATH, "unstable"),
    "join": (
        "mine.py",
        "join = lambda base, url: sound(base + url)",
        {"input": "z", "base": "http://a.example/x/y"},
        "value",
    ),
    "segment": ("mine.py", "build = pasted", SEGMENT, "value"),
    "query": ("mine.py", "build = pasted", QUERY, "value"),
}


def run(script):
    # -B, because a file mended within the second could be mistaken for its cached self.
    return subprocess.run([sys.executable, "-B", script], capture_output=True, timeout=30)


@pytest.fixture
def scripts_for(urlrift, tmp_path, findings_in, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")

    def scan(panel, *cases):
        (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, cases)))
        options = [f"-p{name}" for name in panel] + ["--deadline", 0.4, "--jobs", 1, "--raw"]
        result = urlrift("scan", "in.jsonl", "--out", "run", *options)
        assert result.returncode == 0, result.stderr
        return {tmp_path / f"run/repro/{f['id']}.py": f for f in findings_in("run")}

    return scan


@pytest.mark.parametrize(("parser", "fault", "case", "kind"), FAULTS.values(), ids=FAULTS)
def test_a_users_parser(scripts_for, tmp_path, parser, fault, case, kind):
    (tmp_path / "mine.py").write_text(SOUND + fault)
    scripts = scripts_for([parser, "urllib"], case)
    assert kind in [finding["kind"] for finding in scripts.values()]
    assert {run(script).returncode for script in scripts} == {1}
    (tmp_path / "mine.py").write_text(SOUND)
    assert {run(script).returncode for script in scripts} == {0}


@pytest.mark.parametrize(("after", "status"), [(SOUND + on_tilde("refuse()"), 0), ("def (", 2)])
def test_refusing_mends_and_a_broken_file_cannot_run(scripts_for, tmp_path, after, status):
    (tmp_path / "mine.py").write_text(SOUND + WRONG_HOST)
    [script] = scripts_for(["mine.py", "urllib"], PATH)
    (tmp_path / "mine.py").write_text(after)
    assert run(script).returncode == status


@pytest.mark.slow
@pytest.mark.parametrize(
    ("panel", "needs_urlrift"),
    [
        (["urllib", "rfc3986", "yarl", "furl", "ref-whatwg"], False),
        (["ref-rfc", "ref-whatwg"], True),
    ],
)
def test_built_in_parsers(scripts_for, panel, needs_urlrift):
    urls = [
        "http://a.example\\@b.example/",
        "http://[::1]@/",
        "http://0x7f.1/",
        "HTTP://a.example/",
    ]
    joined = {"input": "r", "base": "http://a.example/p//q"}
    scripts = scripts_for(panel, *({"input": url} for url in urls), joined, SEGMENT)
    assert len(scripts) >= 3
    for script in scripts:
        result = run(script)
        assert (result.returncode, result.stderr) == (1, b"")
        assert result.stdout.endswith(b"The finding holds.\n")
        assert ("from urlrift" in script.read_text("utf-8")) == needs_urlrift
