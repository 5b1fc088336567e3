"""Runs a script in a blank page of Firefox, through Marionette, its built-in remote control.

Firefox calls its maker's services of its own accord. So this process first moves to an
empty network namespace, whatever urlrift has done, and starts nothing if it cannot.
"""

import ctypes
import fcntl
import json
import os
import shutil
import signal
import socket
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

_NEW_NETWORK, _NEW_USERS = 0x40000000, 0x10000000
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1
_SET_PARENT_DEATH_SIGNAL, _ADOPT_ORPHANS = 1, 36
_MARIONETTE = ("127.0.0.1", 2828)  # in the namespace, where nothing else listens
# As few processes as it will run with.
_PREFERENCES = {
    "browser.startup.page": 0,
    "dom.ipc.processPrelaunch.enabled": False,
    "extensions.webextensions.remote": False,
    "fission.autostart": False,
    "media.rdd-process.enabled": False,
    "network.process.enabled": False,
}


def _leave_network() -> None:
    unshare = ctypes.CDLL(None).unshare
    if unshare(_NEW_NETWORK) and unshare(_NEW_USERS | _NEW_NETWORK):  # the first is for root
        raise OSError("Firefox runs only in an empty network namespace, and none can be made")
    with socket.socket(type=socket.SOCK_DGRAM) as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))


def _keep(program: str, lifeline: int) -> None:
    """Runs Firefox until the lifeline closes, then ends it and removes all that it wrote."""
    prctl = ctypes.CDLL(None).prctl
    prctl(_ADOPT_ORPHANS, 1, 0, 0, 0)  # to wait for all of its processes
    with tempfile.TemporaryDirectory(prefix="urlrift-firefox-") as profile:
        lines = (f'user_pref("{k}", {json.dumps(v)});\n' for k, v in _PREFERENCES.items())
        Path(profile, "user.js").write_text("".join(lines))
        inherited = {k: v for k, v in os.environ.items() if k in ("PATH", "LD_LIBRARY_PATH")}
        firefox = subprocess.Popen(
            [program, "--headless", "--no-remote", "--marionette", "--profile", profile],
            env={**inherited, "HOME": profile, "TMPDIR": profile, "MOZ_CRASHREPORTER_DISABLE": "1"},
            start_new_session=True,
            preexec_fn=lambda: prctl(_SET_PARENT_DEATH_SIGNAL, int(signal.SIGKILL), 0, 0, 0),
        )
        os.read(lifeline, 1)
        os.killpg(firefox.pid, signal.SIGKILL)
        with suppress(ChildProcessError):
            while True:
                os.wait()


@contextmanager
def _running(program: str) -> Iterator[None]:
    """A killed process cannot clean up. So a keeper does, out of reach of a kill of this group."""
    lifeline, held_end = os.pipe()
    if not (keeper := os.fork()):
        try:
            os.setsid()
            os.close(held_end)
            for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: None)
            for stream in range(3):  # or whoever reads our output would wait for the keeper too
                os.dup2(os.open(os.devnull, os.O_RDWR), stream)
            _keep(program, lifeline)
        finally:
            os._exit(0)
    try:
        yield
    finally:
        os.close(held_end)
        os.waitpid(keeper, 0)


def _connected() -> socket.socket:
    for _ in range(1000):
        with suppress(ConnectionRefusedError):
            return socket.create_connection(_MARIONETTE)
        time.sleep(0.05)
    raise TimeoutError("Firefox did not start; try it with --headless")


@contextmanager
def page_with(script: str, programs: str) -> Iterator[Callable[..., Any]]:
    found = [path for name in programs.split("|") if (path := shutil.which(name))]
    if not found:
        raise FileNotFoundError("Firefox is not on PATH")
    _leave_network()
    with _running(found[0]), _connected() as connection, connection.makefile("rb") as replies:
        # A message is its length in bytes, a colon, and JSON.
        def receive() -> Any:
            length = b""
            while (byte := replies.read(1)) != b":":
                if not byte:
                    raise ConnectionError("Firefox has ended")
                length += byte
            return json.loads(replies.read(int(length)))

        def command(name: str, **parameters: Any) -> Any:
            message = json.dumps([0, 1, f"WebDriver:{name}", parameters]).encode()
            connection.sendall(b"%d:%s" % (len(message), message))
            _, _, error, result = receive()
            if error:
                raise RuntimeError(f"Firefox: {error['message']}")
            return result.get("value")

        def run(body: str, *given: str) -> Any:
            return command("ExecuteScript", script=body, args=given)

        receive()  # its greeting
        command("NewSession", timeouts={"script": 2**31 - 1})  # urlrift keeps the deadline
        command("Navigate", url="about:blank")  # its start page forbids `eval`
        run("window.eval(arguments[0])", script)
        yield lambda *call: run(
            "const [f, ...given] = arguments; return window[f](...given)", *call
        )
