"""A run that was stopped and resumed equals an unbroken one."""

import json
import resource
import subprocess
import sys
import time

import pytest

PANEL = ("-p", "urllib", "-p", "yarl", "-p", "rfc3986", "--jobs", "1")
SCAN = ("scan", "urls.txt", *PANEL)
# Checkpoints at every turn, and dies at a set point: in a save, or after appending to the log.
DYING = """
import os, sys, time
from urlrift.engine import loop
from urlrift.cli.main import main
from urlrift.store.run_folder import RunFolder
method, left = sys.argv.pop(1), int(sys.argv.pop(1))
real = getattr(RunFolder, method)
def dying(*args):
    global left
    left -= method == "save" or "disagreements.jsonl" in args
    if method == "append" or left:
        real(*args)
    if not left:
        os.kill(os.getpid(), 9)
setattr(RunFolder, method, dying)
loop._SAVE_EVERY = loop._SAVE_SHARE = 0
main()
"""


@pytest.fixture(autouse=True)
def urls(tmp_path):
    shapes = ("http://u:hunter2@h{}.example\\@b.example/", "http://h{}.example:x/", "//h{}/a b")
    lines = [shapes[n % 3].format(n) for n in range(2500)]
    lines[300] = lines[2000] = "x" * 2_000_000  # skipped
    (tmp_path / "urls.txt").write_text("\n".join(lines))


@pytest.fixture
def kill(tmp_path):
    def run(method, calls, *args):
        command = [sys.executable, "-c", DYING, method, str(calls), *args, "--out", "run"]
        done = subprocess.run([*command, "--resume"], cwd=tmp_path, timeout=120)
        assert done.returncode == -9

    return run


def contents(folder):
    run = json.loads((folder / "run.json").read_bytes()) | {"seconds": 0}
    logs = {path.name: path.read_bytes() for path in folder.glob("*.jsonl")}
    return run, logs, sorted(path.name for path in folder.rglob("*"))


@pytest.mark.slow
def test_scan_killed_five_times(urlrift, kill, tmp_path):
    assert urlrift(*SCAN, "--out", "whole").returncode == 0
    for moment in ("save", 1), ("append", 1), ("append", 3), ("save", 4), ("append", 3):
        kill(*moment, *SCAN)
        assert not any(b"hunter2" in path.read_bytes() for path in (tmp_path / "run").iterdir())
    assert "resuming after 1," in urlrift("scan", "--out", "run", "--resume").stderr
    assert contents(tmp_path / "run") == contents(tmp_path / "whole")
    written = (tmp_path / "run/run.json").stat().st_mtime_ns
    assert urlrift(*SCAN, "--out", "run", "--resume").returncode == 0
    assert (tmp_path / "run/run.json").stat().st_mtime_ns == written


@pytest.mark.slow
def test_guided_campaign(urlrift, kill, tmp_path, run_in):
    fuzz = ("fuzz", *PANEL, "--runs", "12000")
    kill("append", 38, *fuzz)  # far enough for feedback to have begun
    assert run_in("run")["inputs"] > 8500
    assert urlrift(*fuzz, "--out", "run", "--resume").returncode == 0
    urlrift(*fuzz, "--seed", run_in("run")["seed"], "--out", "whole")
    assert contents(tmp_path / "run") == contents(tmp_path / "whole")


def test_spent_time_is_not_granted_again(urlrift, kill, tmp_path, run_in):
    kill("append", 3, "fuzz", *PANEL, "--time", "1000")
    path = tmp_path / "run/.checkpoint.json"
    saved = json.loads(path.read_bytes())
    saved["run"]["seconds"] = 1000
    path.write_text(json.dumps(saved))
    assert urlrift("fuzz", "--out", "run", "--resume").returncode == 0
    assert run_in("run")["inputs"] == saved["run"]["inputs"]


@pytest.mark.slow
def test_another_run_is_refused(urlrift, kill, tmp_path):
    def refusal(*args):
        done = urlrift(*args, "--out", "run", "--resume")
        assert done.returncode == 2
        return done.stderr.splitlines()[-1]

    kill("append", 2, *SCAN)
    assert "the panel" in refusal(*SCAN, "-p", "furl")
    assert "masking" in refusal(*SCAN, "--raw")
    assert "stdin" in refusal("scan", "-", *PANEL)
    assert "not written by fuzz" in refusal("fuzz")
    urls = tmp_path / "urls.txt"
    urls.write_text(urls.read_text().replace("h1.", "h2."))
    assert "content" in refusal(*SCAN)


def test_a_live_run_is_refused(urlrift, tmp_path):
    fuzz = ("fuzz", *PANEL, "--time", "100", "--out", "run")
    with subprocess.Popen([sys.executable, "-m", "urlrift", *fuzz], cwd=tmp_path) as live:
        try:
            while live.poll() is None and not (tmp_path / "run/run.json").exists():
                time.sleep(0.05)
            assert "another process" in urlrift(*fuzz, "--resume").stderr
        finally:
            live.kill()


@pytest.mark.slow
def test_full_disk(urlrift, tmp_path):
    full = subprocess.run(
        [sys.executable, "-m", "urlrift", *SCAN, "--out", "run"],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000)),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert full.returncode == 2
    assert full.stderr.splitlines()[-1].startswith("urlrift: cannot write to run: File too large")
    assert urlrift(*SCAN, "--out", "run", "--resume").returncode == 0
    urlrift(*SCAN, "--out", "whole")
    assert contents(tmp_path / "run") == contents(tmp_path / "whole")
