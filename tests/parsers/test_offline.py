"""No subject of the user's reaches a listener that this test starts on loopback."""

import json
import runpy
import select
import socket
import subprocess
import sys
from contextlib import closing

import pytest

from urlrift import Parsers
from urlrift.errors import UsageError
from urlrift.model import Case
from urlrift.parsers import offline

PYTHON = """
import contextlib, socket, subprocess, sys
def dial():
    with contextlib.suppress(OSError):
        socket.create_connection(("127.0.0.1", PORT), 1).close()
dial()
def f(url):
    dial()
    return url + "x"
def spawns(url):
    if url.endswith("!"):
        subprocess.run([sys.executable, "-IS", __file__])
    return url
"""
JAVASCRIPT = """
import dgram from "dgram";
import { lookup } from "dns/promises";
import http from "http";
import { connect } from "net";
const url = "http://127.0.0.1:PORT/";
const failure = (start) => new Promise((done) => start().on("error", done).on("connect", done));
await fetch(url, { signal: AbortSignal.timeout(1000) }).catch(() => {});
export async function f(given) {
  await failure(() => connect(PORT, "127.0.0.1"));
  await failure(() => http.get(url));
  try { dgram.createSocket("udp4").send("x", PORT, "127.0.0.1"); } catch {}
  return `http://${(await lookup("localhost")).address}/`;
}
"""
COMMAND = """
import mine, sys
print('{"protocol": 1}', flush=True)
sys.stdin.read()
"""


@pytest.fixture
def was_reached(tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(tcp.getsockname())
        files = {"mine.py": PYTHON, "mine.mjs": JAVASCRIPT, "server.py": COMMAND}
        for file, text in files.items():
            (tmp_path / file).write_text(text.replace("PORT", str(tcp.getsockname()[1])))
        command = json.dumps([sys.executable, "server.py"])
        (tmp_path / "urlrift.toml").write_text(f"parsers.server.command = {command}")
        yield lambda: bool(select.select([tcp, udp], [], [], 0)[0])


@pytest.fixture
def no_namespaces(monkeypatch):
    monkeypatch.setattr(offline, "has_namespaces", lambda: False)


@pytest.mark.parametrize("name", ["mine.py:f", "mine.py:f@idna==2.10", "mine.mjs:f"])
def test_a_child_has_a_barrier_of_its_own(opened, was_reached, no_namespaces, name):
    [reading] = opened(name, quarantined=[0]).parsers[0].read([Case("http://a.example/")])
    assert reading.outcome == "ok" and not was_reached()


def test_a_worker_is_sealed_and_its_caller_is_not(opened, was_reached, no_namespaces):
    for name in ("mine.py:f", "urllib>mine.py:f"):
        with closing(Parsers(name)) as parsers:
            assert parsers.read("http://a.example/")[name].path == "/x"
    assert not was_reached()
    runpy.run_path("mine.py")
    assert was_reached()


def test_a_command_needs_a_namespace_or_the_users_word(
    opened, was_reached, no_namespaces, monkeypatch
):
    with pytest.raises(UsageError, match=f"no network namespace.*{offline.UNSEALED_VARIABLE}=1"):
        opened("server")
    assert not was_reached()
    monkeypatch.setenv(offline.UNSEALED_VARIABLE, "1")
    opened("server")
    assert was_reached()


@pytest.mark.skipif(not offline.has_namespaces(), reason="this system allows no namespace")
def test_a_namespace_holds_commands_and_subprocesses(opened, urlrift, was_reached):
    opened("server")
    assert urlrift("explain", "http://a.example/!", "-p", "mine.py:spawns").returncode == 0
    assert not was_reached()


def test_a_repro_script_is_sealed(urlrift, was_reached, tmp_path):
    (tmp_path / "urls.txt").write_text("http://a.example/\n")
    urlrift("scan", "urls.txt", "-p", "mine.py:f", "-p", "ref-rfc", "--out", "run")
    script = next((tmp_path / "run/repro").glob("*.py"))
    assert subprocess.run([sys.executable, script], capture_output=True).returncode == 1
    assert not was_reached()
