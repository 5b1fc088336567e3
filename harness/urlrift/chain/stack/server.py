"""One server process: its folder, its port, its log and its end."""

import os
import pwd
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple

from urlrift.chain.stack.network import HOST, Network
from urlrift.errors import UsageError
from urlrift.parsers import lifetime

LONGEST_START = 30
# A parent-death signal reaches no worker of a server, is lost when a server changes its user, and
# removes no folder. So a shell gets that signal too, or elsewhere finds its pipe closed.
_JANITOR = """
finish() { [ -z "$group" ] || kill -s KILL -- "-$group"; rm -rf -- "$0" || rm -rf -- "$0"; exit; }
group=; trap finish TERM; read -r group; read -r _; finish
"""


def account() -> dict[str, Any]:
    """Popen's options to give up root. Empty for any other user."""
    if os.geteuid():
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


class Start(NamedTuple):
    """How a proxy is started."""

    command: Sequence[str]
    files: Mapping[str, str]  # to put in its folder


def free_ports(network: Network, count: int) -> list[int]:
    with ExitStack() as held:
        return [held.enter_context(network.listener()).getsockname()[1] for _ in range(count)]


def _temporary_folder() -> Path:
    parent = Path(tempfile.gettempdir())
    if account() and not all(each.stat().st_mode & 1 for each in (parent, *parent.parents)):
        parent = Path("/tmp")  # root's own is closed to the servers
    return Path(tempfile.mkdtemp(prefix="urlrift-chain-", dir=parent))


def _output(*command: str) -> str:
    # As the server's user: in a container, even root may not look into another user's process.
    done = subprocess.run(command, capture_output=True, timeout=30, cwd="/", **account())
    return str(done.stdout, errors="replace")


def _listeners(pid: int, ports: list[int], tables: Path) -> tuple[set[tuple[str, int]], bool]:
    """Where a process listens, and whether any other does on one of `ports`."""
    if sys.platform != "linux":
        listed = _output("lsof", "-nP", "-a", f"-p{pid}", "-iTCP", "-sTCP:LISTEN", "-Fn")
        return {(host, int(n)) for host, n in re.findall(r"(?m)^n(.*):(\d+)$", listed)}, False
    # The tables first: a socket that the process opens in between must not pass for another's.
    rows = [row.split() for table in tables.glob("tcp*") for row in table.read_text().splitlines()]
    inodes = set(re.findall(r"socket:\[(\d+)\]", _output("ls", "-l", f"/proc/{pid}/fd")))
    loopback = f"{int.from_bytes(socket.inet_aton(HOST), sys.byteorder):08X}"
    own, shared = set(), False
    for row in rows:
        if row[3] == "0A":  # listening
            host, number = row[1].split(":")
            if row[9] in inodes:
                own.add((HOST if host == loopback else "*", int(number, 16)))
            elif int(number, 16) in ports:
                shared = True
    return own, shared


class Server:
    """Each start has a new folder and a new port."""

    def __init__(self, name: str, network: Network) -> None:
        self.name, self._network = name, network
        self.ports: list[int] = []  # until they are known to be this server's
        self.process: subprocess.Popen[bytes] | None = None
        self._cleanup = ExitStack()

    def start_proxy(self, doors: int, start: Callable[[list[int], Path], Start]) -> None:
        """A proxy binds its ports itself, and someone else may get there first."""
        for _ in range(3):
            ports = free_ports(self._network, doors)
            self._prepare()
            command, files = start(ports, self.folder)
            for name, text in files.items():
                with suppress(FileExistsError, IsADirectoryError, NotADirectoryError):
                    self._write(name, text)  # one decoy may be in the way of another
            home = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(self.folder))
            command, owner = self._network.inside(command, account())
            self._spawn(command, cwd=self.folder, env=home | {"PATH": os.defpath}, **owner)
            if self._owns(ports):
                self.ports = ports
                return
            self.stop()
        raise UsageError(f"{self.name} did not start: other processes took its port three times")

    def start_app(self, start: Callable[[int, Path], tuple[list[str], dict[str, Any]]]) -> None:
        """An app inherits its listener, so the port is its own from the start."""
        self._prepare()
        with self._network.listener() as listener:
            command, options = start(listener.fileno(), self.folder)
            self._spawn(command, **options)
            self.ports = [listener.getsockname()[1]]

    def _prepare(self) -> None:
        self.folder = _temporary_folder()
        self._janitor = lifetime.start(
            ["/bin/sh", "-c", _JANITOR, str(self.folder)],
            signal.SIGTERM,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
        )
        self._cleanup.callback(lifetime.stop, self._janitor)
        # While the janitor still lives, in case this process is killed as it tidies up.
        self._cleanup.callback(shutil.rmtree, self.folder, ignore_errors=True)
        self._write("log", "")
        self._log = self._cleanup.enter_context((self.folder / "log").open("a+b", buffering=0))

    def _write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, "utf-8")

    def _spawn(self, command: Sequence[str], **options: Any) -> None:
        if owner := account():
            for path in (*self.folder.rglob("*"), self.folder):
                os.chown(path, owner["user"], owner["group"], follow_symlinks=False)
        streams: dict[str, Any] = {
            "stdin": subprocess.DEVNULL,
            "stdout": self._log,
            "stderr": self._log,
        }
        try:
            self.process = lifetime.start(command, signal.SIGTERM, **streams | options)
        except OSError as error:
            raise UsageError(f"{self.name} did not start: {error}") from None
        self._cleanup.callback(lifetime.stop, self.process)
        assert self._janitor.stdin
        self._janitor.stdin.write(b"%d\n" % self.process.pid)

    def _owns(self, ports: list[int]) -> bool:
        assert self.process
        deadline = time.monotonic() + LONGEST_START
        while self.alive(0.02) and time.monotonic() < deadline:
            own, shared = _listeners(self.process.pid, ports, self._network.tables)
            if own - {(HOST, port) for port in ports}:
                raise UsageError(f"{self.name} was stopped: it listens on an address of its own")
            if len(own) == len(ports) or shared:
                return not shared
        if "already in use" in self.log():
            return False
        raise self.failure()

    def alive(self, wait: float = 0) -> bool:
        if self.process and wait:
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(wait)
        return self.process is not None and self.process.poll() is None

    def connect(self, timeout: float, door: int = 0) -> socket.socket:
        if not (self.ports and self.alive()):  # its port may be anyone's by now
            raise ConnectionRefusedError
        return self._network.connect(self.ports[door], timeout)

    def log(self) -> str:
        """The end of what it wrote."""
        size = os.fstat(self._log.fileno()).st_size
        text = os.pread(self._log.fileno(), 8192, max(0, size - 8192)).decode(errors="replace")
        return text.replace(f"{self.folder}/", "")

    def failure(self) -> UsageError:
        lines = [" ".join(line.split()) for line in self.log().splitlines() if line.strip()]
        telling = r"emerg|ALERT|^\w*(Error|Exception)\b|Syntax error|VCC-compiler"
        first = next((n for n, line in enumerate(lines) if re.search(telling, line)), -1)
        # Apache and Varnish name the fault on the lines that follow.
        line = " ".join(lines[first:][: 1 + 3 * lines[first].endswith(":")]) if lines else ""
        return UsageError(f"{self.name} did not start: {line[:400] or 'it gave no answer'}")

    def stop(self) -> None:
        self.ports = []
        if self.process and self.process.poll() is None:
            # Only an orderly end makes Apache release its semaphores.
            self.process.terminate()
            self.alive(0.5 if self.name.startswith("apache") else 0)
        self._cleanup.close()
        self.process = None
