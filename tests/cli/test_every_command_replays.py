"""Whichever command wrote a finding, `replay` and the finding's own script reproduce it."""

import subprocess
import sys

import pytest

from urlrift.chain.stack import missing

FILES = {
    "urls.txt": "http://a.example\\@b.example/\nhttp://a.example/a|b\n",
    "more.txt": "http://a.example:x/\n",
    "mine.py": """\
from urllib.parse import urlsplit

def parse(url):
    return urlsplit(url)

def is_safe(url):
    return url.startswith("https://app.example.com")

def fetch(url):
    from urllib.request import urlopen
    if urlsplit(url).hostname != "app.example":
        raise ValueError("host not allowed")
    return urlopen(url, timeout=5).read()
""",
    "rules.conf": """\
server {
  listen {{listen}};
  location /admin { deny all; }
  location / { proxy_pass http://{{upstream}}/; }
}
""",
}
PANEL = "-p mine.py:parse -p ref-whatwg --jobs 1"
# Each step is a command, or an edit: a file, a text in it, and its replacement.
STEPS = {
    "fuzz": [f"fuzz {PANEL} --runs 12 --seed 1"],
    "scan": [f"scan urls.txt {PANEL}"],
    "merge": [
        f"scan urls.txt {PANEL} --out first",
        f"scan more.txt {PANEL} --out second",
        "merge first second",
    ],
    "audit-validator": [
        "audit --validator mine.py:is_safe --allow app.example.com --consumer ref-whatwg "
        "--runs 300 --seed 1 --jobs 1"
    ],
    "audit-fetcher": ["audit --fetcher mine.py:fetch --allow app.example"],
    "chain": ["chain --proxy haproxy --app flask --deny /admin --runs 6 --seed 1"],
    "check-parsers": [
        f"check --update {PANEL}",
        ("mine.py", "return urlsplit(url)", "return urlsplit(url.replace(',', ''))"),
        "check --jobs 1",
    ],
    "check-chain": [
        "check --update --proxy nginx:rules.conf --app flask --deny /admin",
        # One path changes hands, since each finding's script starts the servers anew.
        ("rules.conf", "location /admin", "location = /admin/x { }\n  location /admin"),
        "check",
    ],
}
SERVERS = {"chain": ("haproxy", "flask"), "check-chain": ("nginx", "flask")}


@pytest.mark.slow
@pytest.mark.parametrize("command", STEPS)
def test_findings_reproduce(urlrift, require, tmp_path, findings_in, command):
    for name in SERVERS.get(command, ()):
        require(not missing(name), name)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    *preparation, last = STEPS[command]
    for step in preparation:
        if isinstance(step, str):
            done = urlrift(*step.split())
            assert done.returncode == 0, done.stderr
        else:
            name, old, new = step
            (tmp_path / name).write_text(FILES[name].replace(old, new))
    done = urlrift(*last.split(), "--out", "run")
    assert done.returncode in (0, 1), done.stderr
    ids = [finding["id"] for finding in findings_in("run")]
    assert ids

    replayed = urlrift("replay", "run")
    assert replayed.returncode == 0, replayed.stdout + replayed.stderr
    assert f"{len(ids)} of {len(ids)} findings reproduce" in replayed.stdout
    for name in ids:
        script = [sys.executable, f"repro/{name}.py"]
        ran = subprocess.run(
            script, cwd=tmp_path / "run", capture_output=True, text=True, timeout=60
        )
        # Python exits 1 on an uncaught exception too.
        assert ran.returncode == 1 and "Traceback" not in ran.stderr, (name, ran.stderr)
