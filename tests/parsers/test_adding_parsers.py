import json
import re
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).resolve().parents[2] / "docs"
SERVER = """
import json, sys
print(json.dumps({"protocol": 1, "version": "9"}), flush=True)
print("warming up", file=sys.stderr, flush=True)
for line in sys.stdin:
    request = json.loads(line)
    readings = [{"outcome": "ok", "scheme": "http:", "host": "own.test"} for _ in request["cases"]]
    print(json.dumps({"seq": request["seq"], "readings": readings}), flush=True)
"""


def hosts(result):
    assert result.returncode == 0, result.stderr
    return {name: one.get("host") for name, one in json.loads(result.stdout)["readings"].items()}


def test_the_kit_passes_a_built_in_parser(urlrift):
    result = urlrift("parsers", "--check", "yarl")
    assert result.returncode == 0 and "ok    a long input" in result.stdout


def test_a_missing_toolchain_is_listed_and_refused(urlrift, monkeypatch):
    monkeypatch.setenv("PATH", "")
    entry = next(e for e in json.loads(urlrift("parsers", "--json").stdout) if e["name"] == "ruby")
    result = urlrift("explain", "http://a.example/", "-p", "ruby")
    assert not entry["available"] and result.returncode == 2
    assert entry["note"] in result.stderr and len(result.stderr.splitlines()) == 1
    assert "ruby" not in hosts(urlrift("explain", "http://a.example/", "-p", "all", "--json"))


def test_the_adapter_in_the_docs_runs(urlrift, tmp_path, findings_in):
    page = (DOCS / "parsers.md").read_text()
    (tmp_path / "mine.py").write_text(re.search(r"```python\n(.*?)```", page, re.S)[1])
    command = re.search(r"```sh\nurlrift (.*)\n", page)[1].split()
    assert urlrift(*command, "--out", "run").returncode == 0
    assert findings_in("run")[0]["id"] == "authority-backslash"


@pytest.mark.parametrize("file", ["urlrift.toml", "pyproject.toml"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_configured_commands_aliases_and_panels(urlrift, tmp_path, file, encoding):
    (tmp_path / "server.py").write_text(SERVER)
    (tmp_path / file).write_text(
        "[tool.urlrift]\r\n" * (file == "pyproject.toml")
        + 'panel = ["pair"]\npanels.pair = ["own", "split"]\n'
        + 'parsers.split = "urllib.parse:urlsplit"\n'
        + f'parsers.own.command = [{json.dumps(sys.executable)}, "server.py"]\n',
        encoding=encoding,
    )
    found = hosts(urlrift("explain", "http://a.example/", "--json"))
    assert found == {"own": "own.test", "split": "a.example"}


def test_the_kit_fails_a_bad_adapter_and_shows_its_stderr(urlrift, tmp_path):
    (tmp_path / "server.py").write_text(SERVER)
    command = json.dumps([sys.executable, "server.py"])
    (tmp_path / "urlrift.toml").write_text(f"parsers.own.command = {command}")
    result = urlrift("parsers", "--check", "own")
    assert result.returncode == 1
    assert "FAIL  components without delimiters" in result.stdout
    assert "stderr: warming up" in result.stdout


def test_a_plugin_adds_a_parser(urlrift, tmp_path, monkeypatch):
    info = tmp_path / "acme-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: acme\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[urlrift.parsers]\nacme = acme:split\n")
    (tmp_path / "acme.py").write_text("def split(url):\n    return {'host': 'acme.test'}\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert hosts(urlrift("explain", "x", "-p", "acme", "--json")) == {"acme": "acme.test"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('pannel = ["yarl"]', "did you mean panel?"),
        ('panel = "yarl"', "panel must be a list"),
        ('parsers.x = { comand = ["x"] }', "did you mean command?"),
        ("panel = [", "urlrift.toml"),
        ('panel = ["a"]\nparsers = { a = "b", b = "a" }', "unknown parser"),
    ],
)
def test_a_bad_configuration_names_the_cause(urlrift, tmp_path, text, message):
    (tmp_path / "urlrift.toml").write_text(text)
    result = urlrift("explain", "http://a.example/")
    assert result.returncode == 2 and message in result.stderr
