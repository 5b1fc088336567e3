"""An empty network namespace for one chain, so that no configuration can reach anything real.

A socket belongs to the namespace in which it was made. A small keeper process lives in the new one
and hands out sockets, and servers join it through `nsenter`. So urlrift and a user's own app stay
outside, and still talk to the servers within.
"""

import os
import shutil
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from urlrift.parsers import lifetime
from urlrift.parsers.offline import leaves_network

HOST = "127.0.0.1"
_KEEPER = """
import socket
channel = socket.socket(fileno=0)
while channel.recv(1):
    with socket.socket() as made:
        socket.send_fds(channel, [b"."], [made.fileno()])
"""


class Network:
    """Where the system allows no namespace, this is the machine's own loopback."""

    def __init__(self, owner: dict[str, Any]) -> None:
        self._entry: list[str] = []
        self._lock, self._cleanup = threading.Lock(), ExitStack()
        self.tables = Path("/proc/net")
        if leaves_network(has_barrier=True) and (nsenter := shutil.which("nsenter")):
            self._open(nsenter, owner)

    def _open(self, nsenter: str, owner: dict[str, Any]) -> None:
        self._channel, theirs = socket.socketpair()
        self._cleanup.enter_context(self._channel)
        with theirs:
            command = [sys.executable, "-I", "-S", "-c", _KEEPER]
            keeper = lifetime.start(command, is_offline=True, stdin=theirs, cwd="/")
        self._cleanup.callback(lifetime.stop, keeper)
        entry = [nsenter, f"--target={keeper.pid}", "--net"]
        if os.readlink(f"/proc/{keeper.pid}/ns/user") != os.readlink("/proc/self/ns/user"):
            entry += ["--user", "--preserve-credentials"]
        trial = [*entry, *_becoming(owner), "--", "true"]
        if subprocess.run(trial, capture_output=True, timeout=30).returncode:
            self.close()
        else:
            self._entry, self.tables = entry, Path(f"/proc/{keeper.pid}/net")

    @property
    def is_empty(self) -> bool:
        return bool(self._entry)

    def inside(
        self, command: Sequence[str], owner: dict[str, Any]
    ) -> tuple[list[str], dict[str, Any]]:
        """A command that runs in here as `owner`, and Popen's options for it."""
        if not self._entry:
            return list(command), owner
        return [*self._entry, *_becoming(owner), "--", *command], {}

    def new_socket(self) -> socket.socket:
        if not self._entry:
            return socket.socket()
        with self._lock:
            self._channel.send(b".")
            descriptors = socket.recv_fds(self._channel, 1, 1)[1]
        if not descriptors:
            raise OSError("the network namespace is gone")
        os.set_inheritable(descriptors[0], False)
        return socket.socket(fileno=descriptors[0])

    def listener(self) -> socket.socket:
        made = self.new_socket()
        made.bind((HOST, 0))
        made.listen(128)
        return made

    def connect(self, port: int, timeout: float) -> socket.socket:
        made = self.new_socket()
        try:
            made.settimeout(timeout)
            made.connect((HOST, port))
        except OSError:
            made.close()
            raise
        made.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return made

    def close(self) -> None:
        self._cleanup.close()


def _becoming(owner: dict[str, Any]) -> list[str]:
    return [f"--setuid={owner['user']}", f"--setgid={owner['group']}"] if owner else []
