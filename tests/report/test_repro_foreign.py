"""Scripts for parsers that run in another process, on their real toolchains."""

import json
import os
import re
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace
from urllib.parse import unquote_plus

import pytest

from urlrift.model import Build, Case
from urlrift.parsers import cache, foreign
from urlrift.parsers.child import ChildParser
from urlrift.report import repro_native

HOSTILE = "http://a.example/é😀\u202e?k=%FF%0A&\"\\u000a'''${x}@{[1]}??/*/?>#{1}"
CHILD = """
import json, sys, time
print(json.dumps({"protocol": 1}), flush=True)
for line in sys.stdin:
    request = json.loads(line)
    readings = [{"outcome": "ok", "scheme": "http", "host": "a.example", "path": "/x~y"}
                if case["input"] == "http://a.example/x~y" else {"outcome": "abstain"}
                for case in request["cases"]]
    if any("host" in reading for reading in readings):
        FAULT
    print(json.dumps({"seq": request["seq"], "readings": readings}), flush=True)
"""


def python(script, **options):
    return subprocess.run([sys.executable, script], capture_output=True, timeout=90, **options)


def as_its_header_says(script):
    command = re.search("Run: (.*)", script.read_text())[1].replace("python", sys.executable)
    return subprocess.run(command, shell=True, cwd=script.parent, capture_output=True, timeout=90)


@pytest.fixture
def scan(urlrift, tmp_path):
    def scripts(url, *panel):
        (tmp_path / "in.jsonl").write_text(json.dumps({"input": url}))
        options = [f"-p{name}" for name in panel] + ["--jobs", 1, "--raw", "--deadline", 0.5]
        result = urlrift("scan", "in.jsonl", "--out", "run", *options)
        assert result.returncode == 0, result.stderr
        found = sorted((tmp_path / "run/repro").iterdir())
        assert found and not any(str(cache.root()) in path.read_text() for path in found)
        return found

    return scripts


JOINED = Case(HOSTILE, "http://b.example/")
# A setter takes text that a strict parser would refuse, and gives every character back, escaped.
# Mono would drop the mark that reverses text.
VALUE = HOSTILE.replace("\u202e", "") + '\n\x7f\x85[exit 7]$x~s%s"#{1}'
SET = Case("http://a.example/", None, Build("query", VALUE))
HOSTILE_CASES = [
    *((name, JOINED) for name in ("node-legacy", "java-url", "go", "perl", "curl", "chromium")),
    *((name, JOINED) for name in ("mono", "elixir", "luasocket", "tcllib")),
    *((name, SET) for name in ("rust-http", "mono", "erlang", "elixir", "luasocket", "guile")),
    *((name, SET) for name in ("tcllib", "poco", "glib")),
    ("php", Case(HOSTILE)),
    ("guile", Case(HOSTILE)),
    ("ruby", JOINED._replace(input="http://a.example/?k=%C3%A9\"\\'${x}#$0")),
    ("erlang", JOINED._replace(input="//a.example/~s?k=%C3%A9'$x#$0")),
    ("oxiri", JOINED._replace(input="//a.example/é😀?k=%FF'$x#$0")),
]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "case"), HOSTILE_CASES)
def test_a_native_script_keeps_input_as_text(require, tmp_path, name, case):
    require(not foreign.missing(name), name)
    spec = foreign.spec(name)
    with closing(ChildParser(spec, 10)) as parser:
        [reading] = parser.read([case])
    assert reading.outcome == "ok"
    if case.build:
        assert unquote_plus(reading.query) == f"k={case.build.value}"
    run = SimpleNamespace(recipes={name: spec.recipe})
    for recorded, status in [(reading, 1), (reading._replace(host="c.example"), 0)]:
        finding = SimpleNamespace(
            id="a-b",
            kind="value",
            component="params",
            case=case,
            concerned=[name],
            readings={name: recorded},
        )
        [(file, text)] = repro_native.render(run, finding).items()
        (tmp_path / file).write_text(text, "ascii")
        result = as_its_header_says(tmp_path / file)
        assert result.returncode == status, result.stderr
        assert b"a.example" in result.stdout and result.stdout.isascii()


def test_two_languages(require, scan):
    require(not foreign.missing("node") and not foreign.missing("curl"), "node and curl")
    scripts = scan("http://a.example\\@b.example/", "node", "curl")
    assert {script.suffix for script in scripts} == {".c", ".js", ".py"}
    for script in scripts:
        result = (python if script.suffix == ".py" else as_its_header_says)(script)
        assert (result.returncode, result.stderr) == (1, b"")
    script = next(one for one in scripts if one.suffix == ".py")
    result = python(script, env=os.environ | {"PATH": ""})
    assert result.returncode == 2 and b"is not installed" in result.stderr


@pytest.mark.slow
def test_npm_releases(require, scan):
    require(not foreign.missing("url-parse"), "npm")
    scripts = scan("http://u@v@a.example/", "npm:url-parse@1.5.5", "npm:url-parse@1.5.6")
    assert python(next(one for one in scripts if one.suffix == ".py")).returncode == 1
    old = next(one for one in scripts if one.name.endswith(".url-parse-1.5.5.js"))
    (old.parent / "package.json").write_text("{}")
    assert as_its_header_says(old).returncode == 1
    old.write_text(old.read_text().replace("url-parse@1.5.5", "url-parse@1.5.6"))
    assert as_its_header_says(old).returncode == 0


def test_python_releases(scan):
    script, *_ = scan("http://a.example:0/", "urllib3==1.26.13", "urllib3==1.26.14")
    result = python(script)
    assert result.returncode == 1, result.stderr
    script.write_text(script.read_text().replace("urllib3==1.26.13'", "urllib3==1.26.14'"))
    assert python(script).returncode == 0


@pytest.mark.parametrize(
    "fault", ["[one.update(host='b.example') for one in readings]", "sys.exit(3)", "time.sleep(60)"]
)
def test_a_users_command(scan, tmp_path, fault):
    command = json.dumps([sys.executable, "mine.py"])
    (tmp_path / "urlrift.toml").write_text(f"[parsers.mine]\ncommand = {command}\n")
    (tmp_path / "mine.py").write_text(CHILD.replace("FAULT", fault))
    [script] = scan("http://a.example/x~y", "mine", "urllib")
    assert python(script).returncode == 1
    (tmp_path / "mine.py").write_text(CHILD.replace("FAULT", "pass"))
    assert python(script).returncode == 0
