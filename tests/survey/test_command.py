"""`urlrift init` as a user runs it, also on a repository that means harm."""

import json
import math
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from urlrift.errors import UsageError
from urlrift.survey import files, sources
from urlrift.survey.repository import survey

CHECK = """
from urllib.parse import urlsplit


def is_safe_next(url):
    return not urlsplit(url).netloc
"""
TRAP = "import pathlib\npathlib.Path(__file__).with_name('ran').touch()\n"


def follow(commands, folder):
    """The status of each command after the `cd`, run in a shell with a small budget."""
    lines = [commands[0], *(f"{one} --runs 300 --jobs 1 >&2; echo $?" for one in commands[1:])]
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    said = subprocess.check_output(
        ["sh", "-c", "\n".join(lines)], cwd=folder, env=os.environ | path
    )
    return list(map(int, said.split()))


@pytest.mark.slow
@pytest.mark.parametrize("pyproject", ["", "[tool.urlrift]\njobs = 1"])
def test_the_printed_commands_work(repository, urlrift, pyproject):
    root = repository({"my app's/web/urls.py": CHECK, "my app's/pyproject.toml": pyproject})
    found = json.loads(urlrift("init", "my app's", "--json").stdout)
    assert (found["parsers"], found["clients"], found["proxies"]) == (["urllib"], [], [])
    [check] = found["checks"]
    place = {"file": "web/urls.py", "line": 4, "name": "is_safe_next", "purpose": "redirect"}
    assert place.items() <= check.items()
    assert (root / "my app's/urlrift.toml").exists() == (not pyproject)
    assert follow(found["next"], root) == [1, 0]


@pytest.mark.parametrize("file", ["urlrift.toml", "app/urlrift.toml"])
def test_no_configuration_is_replaced_or_hidden(repository, urlrift, file):
    root = repository({"app/a.py": CHECK, file: "not even TOML"})
    done = urlrift("init", "app")
    assert done.returncode == 0 and "Wrote nothing" in done.stdout
    assert [one.read_text() for one in root.rglob("urlrift.toml")] == ["not even TOML"]


def test_nothing_in_the_repository_runs(repository, urlrift):
    shadows = ("click", "ast_grep_py", "tomllib", "json", "sitecustomize", "setup", "conftest")
    script = '#!/bin/sh\ntouch "$(dirname "$0")/ran"\n'
    root = repository(
        {f"{name}.py": TRAP for name in shadows}
        | {f"many/m{n}.py": "" for n in range(sources.MANY_FILES)}
        | {"a.py": TRAP + CHECK, ".venv/pyvenv.cfg": "", ".venv/bin/python": script}
        | {"urlrift.toml": 'panel = ["x"]\n[parsers.x]\ncommand = [".venv/bin/python"]'}
    )
    (root / ".venv/bin/python").chmod(0o755)
    done = urlrift("init")
    assert done.returncode == 0 and "is_safe_next" in done.stdout
    assert not list(root.rglob("ran"))


def test_no_link_is_followed_out(repository, urlrift):
    root = repository({"outside/a.py": CHECK, "outside/axios/package.json": "{", "app/b.py": CHECK})
    links = {"lib": "", "a.py": "a.py", "node_modules": "", "urlrift.toml": "new.toml"}
    for name, target in links.items():
        (root / "app" / name).symlink_to(root / "outside" / target)
    found = json.loads(urlrift("init", "app", "--json").stdout)
    assert [one["file"] for one in found["checks"]] == ["b.py"]
    assert [one["file"] for one in found["unread"]] == ["a.py", "lib", "urlrift.toml"]
    assert not (root / "outside/new.toml").exists()


def test_names_and_versions_stay_text(repository, urlrift):
    names = ['a"\n[parsers]\x1b[2J.py', "b.py:f@evil==1.py", "c\udcff\u202e.py", "d>e.py"]
    lock = '[[package]]\nname = "yarl"\nversion = "1\\n\\u001b --index-url=x"'
    manifest = '{"dependencies": {"axios": "git+https://evil.test/a", "got": "\\u001b[2J"}}'
    root = repository(
        dict.fromkeys(names, CHECK + "import yarl") | {"uv.lock": lock, "package.json": manifest}
    )
    done = urlrift("init")
    text = (root / "urlrift.toml").read_text()
    assert (done.stdout + text).replace("\n", "").isprintable()
    table = tomllib.loads(text)
    assert set(table) == {"panel", "stand-ins", "audit"}
    assert table["panel"] == ["urllib", "yarl", "axios-client", "ref-whatwg"]
    assert ["cannot stand in a SPEC" in one["needs"] for one in table["audit"]] == [True] * 4
    assert urlrift("audit").returncode == 3


def test_what_cannot_be_read_is_named(repository):
    broken = {
        "requirements.txt": "yarl=1",
        "package.json": "{",
        "uv.lock": "package = 1",
        "b.py": "def (:\n",
        "c.js": b"\0\1",
    }
    root = repository({"a.py": CHECK + "def (:", "d.py": "#" * (files.LONGEST_SOURCE + 1)} | broken)
    os.mkfifo(root / "e.py")
    found = survey(root)
    assert set(found.unread) == {"a.py", "d.py", "e.py", *broken}
    assert [one.name for one in found.checks] == ["is_safe_next"]


def test_a_folder_of_too_many_files_is_refused(repository, monkeypatch):
    monkeypatch.setattr(files, "MOST_FILES", 2)
    with pytest.raises(UsageError, match="holds over 2 files"):
        survey(repository(dict.fromkeys("abc", "")))


def test_a_file_that_takes_too_long_is_named(repository, monkeypatch):
    monkeypatch.setattr(files, "_SECONDS_PER_FILE", 0.05)
    monkeypatch.setattr(files, "_CHARACTERS_PER_SECOND", math.inf)
    found = survey(repository({"a.js": "function f() {\n" * 5000 + "}\n" * 5000}))
    assert "nested too deeply" in found.unread["a.js"]


def test_a_run_folder_is_not_taken_for_the_projects_code(repository):
    run = {"first/run.json": "", "first/findings.jsonl": "", "first/repro/a.py": CHECK}
    assert not survey(repository(run)).checks
