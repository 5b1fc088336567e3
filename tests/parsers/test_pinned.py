"""Pinned releases: real ones, and made-up wheels for what must go wrong."""

import json
import os
import platform
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from urlrift.errors import UsageError
from urlrift.gate.bisect import read_with
from urlrift.model import Case
from urlrift.parsers import cache, interpreters, pinned

URL = "http://a.example/x"
WORKING = """
from types import SimpleNamespace as Parts
uricompose = urijoin = None
def urisplit(url):
    return Parts(scheme="http", userinfo=None, host=%r, port=None, path="/", query=None,
                 fragment=None, getquerylist=list, geturi=str)
"""


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Adds a release of uritools to an index that only pip's settings name. The cache is empty."""
    wheels, settings = tmp_path / "wheels", tmp_path / "pip.conf"
    wheels.mkdir()
    settings.write_text(f"[global]\nno-index = true\nfind-links = {wheels}\n")
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", str(settings))
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    monkeypatch.setenv("URLRIFT_CACHE", str(tmp_path / "cache"))

    def add(version, source, metadata=""):
        info = f"uritools-{version}.dist-info"
        with zipfile.ZipFile(wheels / f"uritools-{version}-py3-none-any.whl", "w") as wheel:
            wheel.writestr("uritools.py", source)
            head = f"Metadata-Version: 2.1\nName: uritools\nVersion: {version}\n"
            wheel.writestr(f"{info}/METADATA", head + metadata)
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
            wheel.writestr(f"{info}/RECORD", "")

    return add


def folders():
    return [path for path in cache.root().glob("*") if path.is_dir()]


@pytest.mark.parametrize("number", range(14))
def test_explain_shows_a_fixed_bug(urlrift, shared, records_in, number):
    row = records_in(shared / "cases/fixed-bugs.jsonl")[number]
    arguments = [row["input"], "-p", row["old"], "-p", row["new"]]
    arguments += ["--base", row["base"]] if row["base"] else []
    result = urlrift("explain", "--json", *arguments)
    assert result.returncode == 0, result.stderr
    record, text = json.loads(result.stdout), urlrift("explain", *arguments).stdout
    components = {"accept", "error"} if row["shows_in"] == "outcome" else {row["shows_in"]}
    changes = [one for one in record["disagreements"] if one["component"] in components]
    assert changes and changes[0]["severity"] != "cosmetic"
    for side in ("old", "new"):
        reading, gives = record["readings"][row[side]], row[f"{side}_gives"]
        if row["shows_in"] != "outcome":
            assert (reading[row["shows_in"]] or "") == ("" if gives is None else str(gives))
            assert not gives or str(gives) in text
        elif gives == "accepts":
            assert reading["outcome"] == "ok"
        else:
            assert reading["error"].startswith(gives.split()[1])
            assert gives.split()[1] in text
    assert f"\n{row['old']}\n" in text and f"\n{row['new']}\n" in text


def test_concurrent_runs_install_once(urlrift, publish):
    publish("1.0", WORKING % "pinned.example")
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda _: urlrift("explain", URL, "-puritools==1.0"), range(3)))
    assert all(run.returncode == 0 and "pinned.example" in run.stdout for run in runs)
    assert sum(len(run.stderr.splitlines()) for run in runs) == len(folders()) == 1


@pytest.mark.parametrize(
    ("source", "metadata", "words"),
    [
        ("", "Requires-Dist: absent\n", "could not install uritools==1.0: "),
        # click is in this environment, which a pinned release must not see.
        ("import click", "", "does not import: ModuleNotFoundError: No module named 'click'"),
        ("uricompose = urijoin = urisplit = str", "", "cannot read a plain URL with it: Attr"),
    ],
)
def test_a_failed_install_leaves_nothing(publish, source, metadata, words):
    publish("1.0", source, metadata)
    with pytest.raises(cache.BuildError, match=words) as caught:
        pinned.release("uritools", "1.0", "mine")
    assert "\n" not in str(caught.value)
    assert folders() == []


def test_the_users_path_does_not_shadow_a_release(publish, tmp_path, monkeypatch):
    publish("1.0", WORKING % "pinned.example")
    (tmp_path / "uritools.py").write_text(WORKING % "local.example")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    spec = pinned.release("uritools", "1.0", "mine")
    assert (spec.name, spec.library) == ("mine", "uritools")
    assert read_with(spec, Case(URL), 10).host == "pinned.example"


def test_versions_are_in_order_and_final(publish):
    for version in ("1.10", "1.9", "2.0rc1", "2.0"):
        publish(version, "")
    assert pinned.versions("uritools") == ["1.9", "1.10", "2.0"]


@pytest.mark.slow
def test_bisect_steps_over_releases_that_do_not_install(urlrift, publish):
    publish("1.0", WORKING % "a.example")
    publish("1.1", "", "Requires-Dist: absent\n")
    publish("1.2", "raise SyntaxError")
    publish("1.3", WORKING % "b.example")
    arguments = ("bisect", "uritools", URL, "--from", "1.0", "--to", "1.3")
    record = json.loads(urlrift(*arguments, "--json").stdout)
    assert (record["last_same"], record["first_changed"]) == ("1.0", "1.3")
    assert record["skipped"] == ["1.1", "1.2"]
    result = urlrift(*arguments)
    assert "Skipped 1.1: could not install" in result.stderr
    assert "The change may be older: 1.1 and 1.2 could not be tried." in result.stdout
    assert urlrift("bisect", "uritools", URL, "--from", "1.1", "--to", "1.3").returncode == 2


@pytest.mark.parametrize("version", ["", "1.*", "1.0 other", "--help", "../1", "1.0\n", "1;x"])
def test_a_version_is_only_a_version(version):
    with pytest.raises(UsageError, match="is not a version"):
        pinned.release("urllib3", version, "mine")


def test_the_standard_library_of_each_interpreter(urlrift):
    assert platform.python_version() in pinned.versions("urllib")
    pythons = interpreters.installed()
    for python in (pythons[0], pythons[-1]):
        spec = pinned.release("urllib", python.version, "mine")
        assert interpreters.find(spec.command[0]).version == python.version
        assert read_with(spec, Case(URL), 10).host == "a.example"
    assert urlrift("explain", URL, "-p", f"urllib@{sys.executable}").returncode == 0


@pytest.mark.parametrize("interpreter", ["python3.99", "./absent", "true"])
def test_a_missing_interpreter_names_the_others(interpreter):
    with pytest.raises(UsageError, match=f"found: .*{platform.python_version()}"):
        pinned.under_interpreter("urllib", interpreter, "mine")
