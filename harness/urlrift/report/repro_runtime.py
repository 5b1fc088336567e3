"""Copied into repro scripts: starts the parsers of a finding, asks them, and prints the result."""

from __future__ import annotations

import atexit
import contextlib
import json
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from urlrift.compare.claims import Claim, StandaloneTest
from urlrift.model import Case, Reading
from urlrift.parsers.barrier import Canary
from urlrift.parsers.dialling import as_client
from urlrift.parsers.offline import client_leaves_network, leave_network, leaves_network
from urlrift.parsers.pipe import ReadAll, through
from urlrift.parsers.reader import reader
from urlrift.parsers.serve import EXAMPLE_VARIABLE, HOME_VARIABLE, SHAPE_VARIABLE
from urlrift.parsers.shapes import read_as
from urlrift.report.locating import located

Read = Callable[[Case], Reading]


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
    python = find_program(*located(pythons)) if pythons else sys.executable

    def filled(words: Sequence[str]) -> list[str]:
        first, *rest = (located(word.format(dir=folder, python=python)) for word in words)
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
    offline: str = "",
    example: str = "",
    home: str = "",
    shape: str = "",
    environment: Mapping[str, str] | None = None,
) -> Read:
    """A function from a case to its reading, by a parser in another process."""
    is_offline = offline and leaves_network(has_barrier=offline == "if possible")
    told = {EXAMPLE_VARIABLE: example, HOME_VARIABLE: home, SHAPE_VARIABLE: shape}
    process = subprocess.Popen(
        build_child(command, files, steps, pythons) if files else located(command),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=located(directory),
        env=os.environ | told | dict(environment or {}),
        start_new_session=True,
        preexec_fn=leave_network if is_offline else None,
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

    def ask(case: Case) -> Reading:
        if (case.build or case.base is not None) and ("build" if case.build else "join") not in can:
            return Reading("abstain")
        requests.write(json.dumps({"seq": 1, "cases": [case.to_json()]}).encode() + b"\n")
        requests.flush()
        reply = receive("seq")
        if not reply or reply["seq"] != 1 or len(reply.get("readings") or ()) != 1:
            return Reading("crash", error="Exit: the process gave no reading")
        reading = Reading.from_json(reply["readings"][0])
        return reading if reading.port is None else reading._replace(port=str(reading.port))

    if not (hello := receive("protocol")):
        raise RuntimeError("a parser did not start")
    can = hello.get("capabilities") or ()
    return shaped(ask, shape or hello.get("shape") or "parser")


def start_client(has_seal: bool = False, **child: Any) -> Read:
    """The same for a real HTTP client, which runs only behind a barrier that is shown to hold."""
    client_leaves_network(has_seal)
    with contextlib.closing(Canary()) as canary:
        ask = start_child(**child, offline="if possible", environment=canary.environment)
        canary.prove(ask)
    read_all = as_client(in_bulk(ask))
    return lambda case: read_all([case])[0]


def in_bulk(read: Read) -> ReadAll:
    return lambda cases: list(map(read, cases))


def shaped(read: Read, shape: str) -> Read:
    return lambda case: read_as(shape, in_bulk(read), [case])[0]


def adapted(adapter: Any, shape: str | None = None) -> Read:
    """From an adapter's module, or from its names."""
    adapter = SimpleNamespace(**adapter) if isinstance(adapter, dict) else adapter
    read, told = reader(adapter, Reading._make), getattr(adapter, "TOLD_SHAPE", "parser")
    return shaped(lambda case: Reading(*read(*case)), shape or told)


def piped(*parsers: Read) -> Read:
    stages = list(map(in_bulk, parsers))
    return lambda case: through(stages, [case])[0]


def read_apart(read: Read, case: Case, seconds: float) -> Reading:
    """In a child process, which may hang or die."""
    context = multiprocessing.get_context("fork")
    results, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(read(case).to_json()))
    child.start()
    sender.close()
    try:
        return Reading.from_json(results.recv()) if results.poll(seconds) else Reading("hang")
    except EOFError:
        return Reading("crash", error="Exit: the process gave no reading")
    finally:
        child.kill()


def conclude(
    test: StandaloneTest,
    claim: Claim,
    subjects: Mapping[str, Read],
    terms: Mapping[str, Any],
    deadline: float,
    cause: str,
    fix: str,
) -> int:
    def shown(name: str) -> Read:
        def read(case: Case) -> Reading:
            was = claim.readings[name].outcome
            if was in ("crash", "hang"):
                reading = read_apart(subjects[name], case, deadline if was == "hang" else 60)
            else:
                reading = subjects[name](case)
            fields = {key: value for key, value in reading.to_json().items() if value is not None}
            print(f"{ascii(name)[1:-1]} on {case.input!a}\n    {fields!a}")
            return reading

        return read

    warnings.simplefilter("ignore")
    print(f"{claim.id}: {ascii(cause)[1:-1]}\ninput {claim.case.to_json()!a}")
    holds = test(claim, {name: shown(name) for name in subjects}, terms)
    print(f"{ascii(fix)[1:-1]}\nThe finding holds." if holds else "The finding no longer holds.")
    return int(holds)
