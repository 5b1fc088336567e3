"""Copied into repro scripts: builds a parser in a scratch folder, and asks it over the protocol."""

from __future__ import annotations

import atexit
import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from typing import Any


def find_program(*names: str) -> str:
    path = os.pathsep.join([*os.get_exec_path(), os.path.dirname(sys.executable)])
    for name in names:
        if found := shutil.which(name, path=path):
            return found
    raise RuntimeError(f"this script needs {' or '.join(names)}, which is not installed")


def build_child(
    command: Sequence[str],
    files: dict[str, str],
    steps: Sequence[Sequence[str]],
    pythons: Sequence[str],
) -> list[str]:
    folder = tempfile.mkdtemp(prefix="repro-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    python = find_program(*pythons) if pythons else sys.executable

    def filled(words: Sequence[str]) -> list[str]:
        first, *rest = (word.format(dir=folder, python=python) for word in words)
        return [find_program(first), *rest]

    for name, text in files.items():
        with open(os.path.join(folder, name), "w", encoding="utf-8") as file:
            file.write(text)
    for step in steps:
        done = subprocess.run(filled(step), cwd=folder, capture_output=True)
        if done.returncode:
            raise RuntimeError(f"{step[0]} failed: {done.stderr.decode(errors='replace')}")
    return filled(command)


def start_child(
    command: Sequence[str],
    files: dict[str, str] | None = None,
    steps: Sequence[Sequence[str]] = (),
    pythons: Sequence[str] = (),
    directory: str | None = None,
    environment: dict[str, str] | None = None,
) -> Callable[[Any], Any]:
    """A function from a case to its reading, by a parser in another process."""
    process = subprocess.Popen(
        build_child(command, files, steps, pythons) if files else command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=directory if directory and os.path.isdir(directory) else None,
        env={**os.environ, **(environment or {})},
        start_new_session=True,
    )
    requests, replies = process.stdin, process.stdout
    assert requests and replies

    @atexit.register
    def stop() -> None:
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            requests.close()
            process.wait(1)
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)

    def receive(key: str) -> Any:
        for line in replies:
            with contextlib.suppress(ValueError):
                message = json.loads(line.decode(errors="surrogateescape"))
                if isinstance(message, dict) and key in message:
                    return message
        return None

    def ask(case: Any) -> Any:
        requests.write(json.dumps({"seq": 1, "cases": [case]}).encode() + b"\n")
        requests.flush()
        reply = receive("seq")
        if not reply or reply["seq"] != 1 or len(reply.get("readings") or ()) != 1:
            return {"outcome": "crash", "error": "Exit: the process gave no reading"}
        return reply["readings"][0]

    if not receive("protocol"):
        raise RuntimeError("a parser did not start")
    return ask
