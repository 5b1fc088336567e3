"""What each command prints, against the text files beside this one.

After a change that is meant, run `make snapshots` and read the diff.

The subjects are `project/links.py` and urlrift's own references, so that no release of Python or
of a library changes a reading. Only times, paths and versions are scrubbed.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from urlrift.chain.stack import missing

HERE = Path(__file__).parent
PANEL = "-p links.py:parse -p ref-rfc -p ref-whatwg"
STEADY = "--jobs 1 --deadline 60"  # no load can then pass for a hang
SEARCH = f"--seed 1 {STEADY} --out run"
SCRUBS = {
    r"(?m)^[\d,]+ inputs, [\d,]+/s .*\n": "",  # a line of progress, every ten seconds
    r"\bin [\d.]+ s\b": "in N s",
    r"\bsource [0-9a-f]{8}\b": "source VERSION",
}
TERMINAL_SETTINGS = ("COLUMNS", "FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE")
pytestmark = pytest.mark.slow


class Session:
    """Commands in a copy of the project, and all that they print."""

    def __init__(self, folder):
        self.folder, self.text = shutil.copytree(HERE / "project", folder / "project"), ""

    def run(self, line):
        settings = {k: v for k, v in os.environ.items() if k not in TERMINAL_SETTINGS}
        done = subprocess.run(
            [sys.executable, "-m", "urlrift", *shlex.split(line)],
            cwd=self.folder,
            env=settings | {"PYTHONUTF8": "1"},
            input="",
            capture_output=True,
            encoding="utf-8",
        )
        errors = "".join(f"[stderr] {one}\n" for one in self._scrubbed(done.stderr).splitlines())
        output = self._scrubbed(done.stdout)
        return f"$ urlrift {line}\n{errors}{output}[exit {done.returncode}]\n\n"

    def show(self, *lines):
        self.text += "".join(map(self.run, lines))

    def edit(self, old, new):
        file = self.folder / "links.py"
        file.write_text(file.read_text().replace(old, new))
        self.text += f"# In links.py, {old} becomes {new}\n\n"

    def _scrubbed(self, text):
        for pattern, stand_in in SCRUBS.items():
            text = re.sub(pattern, stand_in, text)
        return text.replace(str(self.folder), "PROJECT")

    def compare_with(self, name):
        file, text = HERE / f"{name}.txt", self.text.removesuffix("\n")
        if os.environ.get("UPDATE_SNAPSHOTS"):
            file.write_text(text, encoding="utf-8")
        assert text == file.read_text(encoding="utf-8"), "if this is meant, run `make snapshots`"


@pytest.fixture
def session(tmp_path):
    return Session(tmp_path)


COMMANDS = {
    "fuzz": [f"fuzz {PANEL} --runs 250 {SEARCH}"],
    "scan": [f"scan urls.txt {PANEL} {STEADY} --out run --fail-on high"],
    "explain": [
        f"explain {PANEL} 'https://shop.example\\@evil.example/login'",
        f"explain {PANEL} https://sh\uff4fp.example/",
        f"explain {PANEL} https://shop.example/",
    ],
    "compare": [
        f"compare {PANEL} --for cache http://a.example/%7e http://A.example:80/~",
        f"compare {PANEL} --for origin 'http://a.example\\@b.example/' http://b.example/",
    ],
    "parse": ["parse urls.txt -p links.py:parse"],
    "test": [f"test links.py:tidy --runs 300 {SEARCH}"],
    "diff": [f"diff links.py:tidy links.py:tidy_again --runs 300 {SEARCH}"],
    "audit": [
        "audit --validator links.py:is_safe_redirect --allow shop.example --consumer ref-whatwg "
        f"--runs 1000 {SEARCH}"
    ],
    "guard": [
        "guard --language python -o url_guard.py --allow shop.example -p ref-whatwg "
        f"--runs 2000 --seed 1 {STEADY}"
    ],
    "init": ["init"],
    "bisect": ["bisect rfc3986 p --base x: --from 1.5.0 --to 2.0.0 --deadline 60"],
    "usage-errors": [
        "fuzzz",
        "fuzz --runs many",
        "fuzz --runs 10 --time 10",
        "explain -p ref-watwg http://a.example/",
        "explain -p missing.py:parse http://a.example/",
        "explain -p links.py:prase http://a.example/",
        "compare http://a.example/ http://b.example/",
        "scan missing.txt",
        "audit --allow shop.example",
        "replay .",
        "check -p ref-rfc",
    ],
}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command(session, name):
    session.show(*COMMANDS[name])
    session.compare_with(name)


def test_merge(session):
    (session.folder / "more.txt").write_text("http://0x7f.0.0.1/\nhttp://a.example:+80/\n")
    for name in ("urls", "more"):
        session.run(f"scan {name}.txt {PANEL} {STEADY} --out {name}")
    session.show("merge urls more --out both")
    session.compare_with("merge")


def test_replay(session):
    session.run(f"scan urls.txt {PANEL} {STEADY} --out run")
    session.show("replay run ipv4-radix")
    session.edit("fullmatch(url)", r'fullmatch(url.replace("\\", "/"))')
    session.show("replay run")
    session.compare_with("replay")


def test_check(session):
    panel = f"-p links.py:parse -p ref-rfc {STEADY}"
    session.show(f"check {panel} --update", f"check {panel}")
    session.edit("(?::(?P<port>[0-9]+))?", "(?::(?P<port>[0-9])[0-9]*)?")
    session.show(f"check {panel} --seed 1")
    session.compare_with("check")


def test_chain(session, require):
    require(not missing("haproxy") and not missing("flask"), "haproxy and flask")
    session.show("chain --proxy haproxy --app flask --deny /admin --runs 100 --seed 1 --out run")
    session.compare_with("chain")
