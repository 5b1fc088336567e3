"""A real Dask scheduler and worker processes, on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from functools import partial
from importlib.util import find_spec

import pytest

from urlrift.agreement.question import Agreement
from urlrift.engine.bench import Bench, Setup
from urlrift.engine.examine import examine
from urlrift.engine.pool import afresh
from urlrift.engine.work import Batch, Ground
from urlrift.model import Case
from urlrift.parsers.catalogue import resolve_panel

PANEL = ("-p", "urllib", "-p", "yarl", "-p", "rfc3986")
SCHEDULER = """
import asyncio
from distributed import Scheduler
async def main():
    options = {"host": "127.0.0.1", "port": 0, "dashboard_address": "127.0.0.1:0"}
    async with Scheduler(dashboard=False, **options) as scheduler:
        print(scheduler.address, flush=True)
        await scheduler.finished()
asyncio.run(main())
"""
WORKER = """
import asyncio, sys
from distributed import Worker
async def main():
    options = {"host": "127.0.0.1", "nthreads": 1, "dashboard_address": "127.0.0.1:0"}
    async with Worker(sys.argv[1], dashboard=False, **options) as worker:
        print(worker.address, flush=True)
        await worker.finished()
asyncio.run(main())
"""


@pytest.fixture
def start(require, tmp_path):
    require(find_spec("distributed"), "dask[distributed]")
    started = []

    def run(*command, **variables):
        variables |= {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "3s"}
        options = {"cwd": tmp_path, "env": os.environ | variables, "stdout": subprocess.PIPE}
        process = subprocess.Popen([sys.executable, *command], text=True, **options)
        started.append(process)
        return process, process.stdout.readline().strip() if command[0] == "-c" else None

    yield run
    for process in started:
        process.kill()
        process.wait()
        process.stdout.close()


def wait_for(path, process):
    while process.poll() is None and not (path.exists() and path.stat().st_size):
        time.sleep(0.01)
    assert process.poll() is None


@pytest.mark.slow
def test_equals_the_local_run_though_a_worker_is_killed(urlrift, start, tmp_path, run_in):
    fuzz = ("fuzz", *PANEL, "--runs", "10000", "--seed", "1", "--log-all")
    _, address = start("-c", SCHEDULER)
    assert "no workers" in urlrift(*fuzz, "--cluster", address).stderr
    workers = [start("-c", WORKER, address)[0] for _ in range(2)]
    run, _ = start("-m", "urlrift", *fuzz, "--cluster", address, "--out", "far")
    wait_for(tmp_path / "far/disagreements.jsonl", run)
    workers[0].kill()
    assert urlrift(*fuzz, "--jobs", "1", "--out", "near").returncode == 0
    run.communicate(timeout=120)
    assert run.returncode == 0
    assert run_in("far") | {"seconds": 0} == run_in("near") | {"seconds": 0}
    for name in ("findings.jsonl", "disagreements.jsonl", "corpus.jsonl"):
        assert (tmp_path / "far" / name).read_bytes() == (tmp_path / "near" / name).read_bytes()


@pytest.mark.slow
def test_another_version_is_refused_late_or_early(urlrift, start, tmp_path, capfd):
    record = tmp_path / "older/yarl-0.1.dist-info/METADATA"
    record.parent.mkdir(parents=True)
    record.write_text("Metadata-Version: 2.1\nName: yarl\nVersion: 0.1\n")
    _, address = start("-c", SCHEDULER)
    start("-c", WORKER, address)
    fuzz = ("fuzz", *PANEL, "--time", "100", "--cluster", address)
    run, _ = start("-m", "urlrift", *fuzz, "--out", "late")
    wait_for(tmp_path / "late/run.json", run)
    start("-c", WORKER, address, PYTHONPATH=str(tmp_path / "older"))
    assert run.wait(120) == 2
    assert "is refused: it has yarl 0.1" in capfd.readouterr().err
    assert not json.loads((tmp_path / "late/run.json").read_bytes())["complete"]
    [line] = urlrift(*fuzz, "--out", "early").stderr.splitlines()
    assert "is refused: it has yarl 0.1" in line
    assert not (tmp_path / "early").exists()


@pytest.mark.slow
def test_hangs_are_contained_on_a_worker(urlrift, start, fake, tmp_path, findings_in):
    (tmp_path / "urls.txt").write_text("http://a.example/\nhttp://a.example/!\n")
    _, address = start("-c", SCHEDULER)
    worker, _ = start("-c", WORKER, address)
    scan = ("scan", "urls.txt", "-p", "urllib", "-p", fake("hangs_in_c"), "--deadline", "0.3")
    assert urlrift(*scan, "--cluster", address, "--out", "run").returncode == 0
    assert "hang" in {finding["kind"] for finding in findings_in("run")}
    assert worker.poll() is None


@pytest.mark.slow
def test_no_scheduler(urlrift, start):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        done = urlrift("fuzz", *PANEL, "--cluster", f"127.0.0.1:{silent.getsockname()[1]}")
    [line] = done.stderr.splitlines()
    assert (done.returncode, "no Dask scheduler answers" in line) == (2, True)


def test_a_task_out_of_turn_sends_its_findings_again():
    bench = Bench(Setup(tuple(resolve_panel(["urllib", "rfc3986"]))))
    batch = Batch([Case("http://a.example\\@b.example/")])
    task = partial(examine, Agreement(), Ground())
    first = task(bench, batch).findings
    assert first
    assert not task(bench, batch).findings
    assert afresh(task, bench, batch).findings == first
