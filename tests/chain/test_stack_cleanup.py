import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from urlrift.chain.stack import Chain, Pair, missing
from urlrift.errors import UsageError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

OWNER = """
import sys
from urlrift.chain.stack import Chain, Pair
with Chain(Pair(*sys.argv[1:])) as chain:
    print(*(server.folder for server in chain.servers.starts), flush=True)
    sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def installed(require):
    for name in ("nginx", "haproxy", "caddy", "apache", "flask", "starlette", "express", "go"):
        require(not missing(name), name)


def parents():
    """Of each process that is not a zombie."""
    found = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, parent = stat.read_text().rpartition(")")[2].split()[:2]
            if state != "Z":
                found[int(stat.parent.name)] = int(parent)
    return found


def descendants(pid):
    found, table = {pid}, parents()
    for _ in range(4):
        found |= {child for child, parent in table.items() if parent in found}
    return found - {pid}


def eventually(condition):
    for _ in range(400):
        if condition():
            return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize(
    ("proxy", "app", "ending"),
    [
        ("apache", "flask", None),
        ("haproxy", "starlette", signal.SIGINT),
        ("nginx", "flask", signal.SIGKILL),
        ("apache", "express", signal.SIGKILL),
        ("caddy", "go", signal.SIGKILL),
    ],
)
def test_nothing_is_left_and_nothing_is_root(proxy, app, ending):
    with subprocess.Popen(
        [sys.executable, "-c", OWNER, proxy, app],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as owner:
        folders, started = owner.stdout.readline().split(), descendants(owner.pid)
        assert len(folders) == 3 and len(started) >= 6
        for pid in started:
            status = Path(f"/proc/{pid}/status").read_text()
            is_keeper = b"send_fds" in Path(f"/proc/{pid}/cmdline").read_bytes()  # of the namespace
            if not (is_keeper or status.startswith("Name:\tsh\n")):  # a janitor
                assert "Uid:\t0\t" not in status and "CapPrm:\t0000000000000000" in status
        if ending:
            os.killpg(owner.pid, ending)
    assert eventually(lambda: not started & parents().keys())
    assert eventually(lambda: not any(map(os.path.exists, folders)))


def test_a_failed_start_says_why_and_leaves_nothing(tmp_path):
    (tmp_path / "site.py").write_text("raise KeyError('DATABASE')")
    (tmp_path / "nginx").write_text(
        "server { listen {{listen}}; bogus; location / { proxy_pass http://{{upstream}}; } }"
    )
    (tmp_path / "apache").write_text("AllowEncodedSlashes Bogus\nProxyPass / http://{{upstream}}/")
    before = descendants(os.getpid())
    for proxy, app, line in (
        ("nginx", f"{tmp_path}/site.py:app", "KeyError: 'DATABASE'"),
        (f"nginx:{tmp_path}/nginx", "express", 'unknown directive "bogus"'),
        (f"apache:{tmp_path}/apache", "express", "AllowEncodedSlashes must be"),
    ):
        with pytest.raises(UsageError, match=line), Chain(Pair(proxy, app)):
            pass
        assert descendants(os.getpid()) <= before


def test_dead_servers_are_restarted():
    messages = []
    with Chain(Pair("nginx", "flask"), messages.append) as chain:
        for server in list(chain.servers.starts):
            workers = descendants(server.process.pid)
            server.process.kill()
            server.process.wait()
            assert chain.send(b"/x")[3:6] == ("/x", "/x", "/x")
            assert eventually(lambda workers=workers: not workers & parents().keys())
    assert sum("restarting" in message for message in messages) == 3


def test_a_target_that_kills_the_app_shows_its_log(tmp_path):
    (tmp_path / "site.py").write_text(
        "import os\n"
        "def app(environ, start):\n"
        "    if environ['PATH_INFO'] == '/die':\n"
        "        os.write(2, b'last words\\n'), os._exit(3)\n"
        "    start('200 OK', [])\n"
        "    return []\n"
    )
    messages = []
    with Chain(Pair("nginx", f"{tmp_path}/site.py:app"), messages.append) as chain:
        assert chain.send(b"/die").status == 502
        assert eventually(lambda: chain.send(b"/x").status == 200)
    assert any("last words" in message for message in messages)
