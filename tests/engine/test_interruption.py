"""However a run ends, its folder opens and its processes are gone."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from urlrift.store.run_folder import RunFolder

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def eventually(condition):
    for _ in range(1200):
        if result := condition():
            return result
        time.sleep(0.05)
    pytest.fail("it never happened")


def proc(pid, name):
    try:
        return Path(f"/proc/{pid}/{name}").read_text()
    except OSError:
        return ""


def children(pid):
    return [int(child) for child in proc(pid, f"task/{pid}/children").split()]


def alive(pid):
    return proc(pid, "stat").rpartition(") ")[2][:1] not in ("", "Z")


@pytest.fixture
def fuzzing(tmp_path):
    started = []

    def start(*args):
        command = [sys.executable, "-m", "urlrift", "fuzz", "--time", "100", "--out", "run", *args]
        started.append(subprocess.Popen(command, cwd=tmp_path, start_new_session=True))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.mark.slow
def test_ctrl_c_writes_everything_found(fuzzing, tmp_path, findings_in, run_in, capfd):
    process = fuzzing("--jobs", "2")
    eventually(lambda: (tmp_path / "run/run.json").exists() and findings_in("run"))
    workers = children(process.pid)
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(60) == 130
    assert "Traceback" not in capfd.readouterr().err
    assert not run_in("run")["complete"]
    assert (tmp_path / "run/report.md").is_file()
    scripts = {path.stem for path in (tmp_path / "run/repro").iterdir()}
    assert scripts == {finding["id"] for finding in findings_in("run")}
    assert workers
    assert not any(map(alive, workers))


def test_kill_leaves_an_incomplete_folder_and_no_process(fuzzing, fake, tmp_path):
    process = fuzzing("--jobs", "1", "--deadline", "0.5", "-p", fake("hangs_in_c"), "-p", "yarl")

    def family():
        for worker in children(process.pid):
            served = [pid for pid in children(worker) if "serve_sealed.py" in proc(pid, "cmdline")]
            if served:
                return [worker, *served]

    descendants = eventually(family)
    process.kill()
    eventually(lambda: not any(map(alive, descendants)))
    folder = RunFolder(tmp_path / "run")
    assert folder.run().complete is False
    assert all(finding.count for finding in folder.findings())
