"""No script holds a path of the user's machine, and each finds the user's files all the same."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from urlrift.chain.stack import missing
from urlrift.parsers.recipes import AdapterRecipe, CommandRecipe
from urlrift.report import locating
from urlrift.report.places import Places
from urlrift.store.run import Run

FILES = {
    "urls.txt": "http://a.example\\@b.example/\n",
    "mine.py": """\
from urllib.parse import urlsplit
from urllib.request import urlopen

def parse(url):
    if "\\\\" in url:
        raise KeyError(__file__)
    return urlsplit(url)

def lower(url):
    return url.lower()

def same(url):
    return url

def is_safe(url):
    return url.startswith("https://app.example.com")

def fetch(url):
    if urlsplit(url).hostname != "app.example":
        raise ValueError("host not allowed")
    return urlopen(url, timeout=5).read()
""",
    "mine.js": "exports.parse = (url) => ({ scheme: 'http', host: 'c.example', path: '/' });",
    "serve.py": """\
import json, sys
print(json.dumps({"protocol": 1}), flush=True)
for request in map(json.loads, sys.stdin):
    readings = [dict(outcome="ok", host="c.example", path="/")] * len(request["cases"])
    print(json.dumps({"seq": request["seq"], "readings": readings}), flush=True)
""",
    "question.py": (Path(__file__).parents[2] / "examples/questions/keeps_host.py").read_text(),
    "rules.conf": """\
server {
  listen {{listen}};
  location /admin { deny all; }
  location /x/ { proxy_pass http://{{upstream}}/; }
  location / { proxy_pass http://{{upstream}}; }
}
""",
}
SCAN = "scan urls.txt -p ref-whatwg --jobs=1"
SEARCH = "--seed=1 --jobs=1 --runs"
# The file that the scripts need, and the commands. `@` stands for the project's absolute path.
RUNS = {
    "own-file": ("mine.py", f"{SCAN} -p mine.py:parse"),
    "typed-in-full": ("mine.py", f"{SCAN} -p @/mine.py:parse"),
    "module": ("mine.py", f"{SCAN} -p mine:parse"),
    "pipe": ("mine.py", f"{SCAN} -p urllib>@/mine.py:parse"),
    "javascript": ("mine.js", f"{SCAN} -p mine.js:parse"),
    "command": ("serve.py", f"{SCAN} -p served"),
    "interpreter": ("mine.py", f"{SCAN} -p mine.py:parse --python=@/env"),
    "test": ("mine.py", f"test @/mine.py:lower {SEARCH} 200 --export=test_urls.py"),
    "diff": ("mine.py", f"diff mine.py:same @/mine.py:lower {SEARCH} 200"),
    "ask": ("question.py", f"ask question.py:KeepsHost -p furl -p ref-whatwg {SEARCH} 3000"),
    "check": (
        "mine.py",
        "check --update -p @/mine.py:same -p ref-whatwg --jobs=1",
        "check --jobs=1",
    ),
    "audit": (
        "mine.py",
        f"audit --validator @/mine.py:is_safe --allow app.example.com --consumer ref-whatwg "
        f"--baseline=@/known.jsonl --update {SEARCH} 300",
    ),
    "fetcher": ("mine.py", "audit --fetcher @/mine.py:fetch --allow app.example"),
    "chain": ("rules.conf", "chain --proxy nginx:@/rules.conf --app flask --deny /admin --runs 6"),
}


def run(*command, cwd):
    command = [sys.executable, "-B", *map(str, command)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=300)


@pytest.mark.slow
@pytest.mark.parametrize("name", RUNS)
def test_the_scripts_move_with_the_project(require, tmp_path, name):
    needed, *commands = RUNS[name]
    require(name != "chain" or not (missing("nginx") or missing("flask")), "nginx and flask")
    require(name != "javascript" or shutil.which("node"), "node")
    project = tmp_path / "first [place] \xe9"
    project.mkdir()
    for file, text in FILES.items():
        (project / file).write_text(text)
    served = [sys.executable, str(project / "serve.py")]
    (project / "urlrift.toml").write_text(f"[parsers]\nserved = {{ command = {served} }}", "utf-8")
    if name == "interpreter":
        run("-m", "venv", "--without-pip", "env", cwd=project)
    for command in commands:
        words = [word.replace("@", str(project)) for word in command.split()]
        done = run("-m", "urlrift", *words, *["--out=run"] * (command == commands[-1]), cwd=project)
        assert done.returncode in (0, 1, 3), done.stderr
        if name == "check":  # so that it has a change to report
            (project / "mine.py").write_text(FILES["mine.py"] + "same = lambda url: url.strip()")

    scripts = sorted((project / "run/repro").iterdir())
    for script in (*scripts, *project.glob("test_urls.py")):
        text = script.read_text("utf-8")
        assert not [
            one for one in (str(tmp_path), sys.prefix, sys.base_prefix + "/") if one in text
        ]
    moved = project.rename(tmp_path / "second place")
    script = moved / "run/repro" / next(one.name for one in scripts if one.suffix == ".py")
    assert "The finding holds." in (done := run(script, cwd=tmp_path)).stdout, done.stderr

    alone = shutil.copy(script, tmp_path)
    (moved / needed).unlink()
    for copy in (script, alone):
        done = run(copy, cwd=moved)
        assert (done.returncode, done.stdout) == (2, "")
        assert f"{needed} is not found" in done.stderr


def test_a_script_that_is_copied_out_runs_in_the_projects_folder(audited, tmp_path):
    script = shutil.copy(next((audited.folder.path / "repro").glob("test_*.py")), tmp_path)
    assert str(audited.folder.path.parent) not in Path(script).read_text()
    assert run(script, cwd=audited.folder.path.parent).returncode == 1
    assert "check.py is not found" in run(script, cwd=tmp_path).stderr


def test_a_run_folder_that_is_moved_on_its_machine_still_finds_the_project(audited, tmp_path):
    moved = shutil.copytree(audited.folder.path, tmp_path / "elsewhere")
    assert run(next((moved / "repro").glob("test_*.py")), cwd=tmp_path).returncode == 1


def test_what_is_far_from_the_project_is_named_by_its_last_part(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(locating, "_known_places", {})
    far = shutil.which("env")
    recipes = {"a": CommandRecipe((far, "/admin")), "b": AdapterRecipe("json:loads", True)}
    places = Places(Run("scan", parsers=dict.fromkeys(recipes, ""), recipes=recipes), Path("/run"))
    marked = places.marked([far, "/admin"])
    assert (marked, places.way_back()) == (["[path env]", "/admin"], "")
    assert os.path.samefile(locating.located(marked)[0], far)
    with pytest.raises(FileNotFoundError, match=re.escape("no such.py is not found")):
        locating.located("[path no%20such.py]:parse")
