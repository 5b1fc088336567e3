"""A subject against a release of any package, in every command."""

import ast
import json
import os
import subprocess
import sys
from collections import Counter

import pytest

from urlrift.model import Case
from urlrift.parsers import insides

OLD_W3LIB = "@w3lib==2.0.1"  # it escapes a password twice
SAFE = """
import settings
from w3lib.url import safe_url_string

def rewrite(url):
    return safe_url_string(url.replace(".corpnet", ""))
"""
FILES = {"mine.py": SAFE, "settings.py": "KEY = 'hunter2'"}
INSTALLED = {
    "node_modules/ufo/package.json": '{"version": "9.9.9"}',
    "node_modules/ufo/index.js": "exports.normalizeURL = () => 'http://installed.example/'",
}


def test_a_python_file_keeps_its_hints_and_secrets(opened):
    panel = opened(f"mine.py:rewrite{OLD_W3LIB}", FILES)
    [reading] = panel.parsers[0].read([Case("http://u:p%40q@a.example/")])
    assert (panel.info[0].version, reading.userinfo) == ("2.0.1", "u:p%2540q")
    assert ".corpnet" in {hint.word for hint in insides.harvest(insides.own_files(panel))}
    assert insides.secrets(panel, lambda _: False) == {"hunter2"}


def test_a_pin_shadows_the_installed_release(opened):
    source = "import idna\ndef f(url): return f'http://{idna.__version__}/'"
    panel = opened("mine.py:f@idna==2.10", {"mine.py": source})
    assert panel.parsers[0].read([Case("x")])[0].host == "2.10"


def test_dependencies_of_its_own_day_serve_a_release_that_the_newest_break(opened):
    source = "import jinja2\ndef f(url): return str(jinja2.escape(url))"
    panel = opened("mine.py:f@jinja2==2.11.3", {"mine.py": source})  # needs MarkupSafe below 2.1
    assert panel.parsers[0].read([Case("/?a&b")])[0].query == "a&amp;b"


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("mine.js:f", "exports.f = require('ufo').normalizeURL"),
        ("mine.mjs:f", "import * as ufo from 'ufo'; export const f = ufo.normalizeURL"),
        ("npm:ufo:normalizeURL", ""),
    ],
)
def test_require_and_import_get_the_pinned_package(opened, name, source):
    panel = opened(f"{name}@npm:ufo@0.5.2", INSTALLED | {name.partition(":")[0]: source})
    [reading] = panel.parsers[0].read([Case("http://a.example/?k=v=w")])
    assert (panel.info[0].version, reading.query) == ("0.5.2", "k=v")


def defined_twice(script):
    body = ast.parse(script).body
    names = [one.name for one in body if isinstance(one, ast.FunctionDef | ast.ClassDef)]
    names += [ast.unparse(one.targets[0]) for one in body if isinstance(one, ast.Assign)]
    return [name for name, times in Counter(names).items() if times > 1]


def test_findings_replay_from_elsewhere_and_their_scripts_stand_alone(urlrift, opened, tmp_path):
    names = [f"mine.py:rewrite{OLD_W3LIB}", "mine.js:f@npm:ufo@0.5.2"]
    opened(names[1], FILES | {"mine.js": "exports.f = require('ufo').normalizeURL"})
    (tmp_path / "urls.txt").write_text("http://u:p%40q@a.example/\n")
    urlrift("scan", "urls.txt", "--raw", "-p", names[0], "-p", names[1], "--out", "run")
    replayed = subprocess.run(
        [sys.executable, "-m", "urlrift", "replay", "."], cwd="run", capture_output=True, text=True
    )
    assert "1 of 1 finding" in replayed.stdout, replayed.stderr
    [script] = (tmp_path / "run/repro").glob("*.py")
    assert not defined_twice(script.read_text())
    (tmp_path / "urlrift").mkdir()
    (tmp_path / "urlrift/__init__.py").write_text("raise ImportError('it must not be needed')")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True)
    assert done.returncode == 1 and "%252F" in done.stdout, done.stderr


def test_bisect_takes_a_function_and_lists_every_change(urlrift, tmp_path):
    for file, text in FILES.items():
        (tmp_path / file).write_text(text)
    asked = ["bisect", "mine.py:rewrite", "http://u:p%40q@a.example/", "--from=2.0.1", "--to=2.1.1"]
    assert "--package NAME" in urlrift(*asked).stderr
    record = json.loads(urlrift(*asked, "--package", "w3lib", "--all", "--json").stdout)
    assert list(record["readings"]) == ["2.0.1", "2.1.0", "2.1.1"]
    change = {"last_same": "2.0.1", "version": "2.1.0", "components": ["userinfo", "href"]}
    change |= {"untried": [], "back_to": None}
    assert (record["first_changed"], record["changes"]) == ("2.1.0", [change])
