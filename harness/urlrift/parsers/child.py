"""A parser in a long-lived child process, spoken to in JSON Lines (docs/protocol.md)."""

import json
import os
import re
import selectors
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from urlrift.errors import UsageError
from urlrift.model import OUTCOMES, SHAPES, Case, Json, ParserInfo, Reading
from urlrift.parsers import clients, lifetime, offline
from urlrift.parsers.barrier import Canary
from urlrift.parsers.pace import LONG_INPUT, Pace
from urlrift.parsers.recipes import ClientRecipe, CommandRecipe
from urlrift.parsers.serve import EXAMPLE, EXAMPLE_VARIABLE, HOME_VARIABLE, PROTOCOL, SHAPE_VARIABLE
from urlrift.parsers.spec import Child

START_SECONDS = 60
_SECONDS_PER_CASE = 0.002  # on top of the deadline, for a batch
_SECONDS_PER_TRACE = 0.02
_HASTE = 8  # divides the deadline, once a parser is known to hang
_MOST_FAULTS = 1000
_LONGEST_REPLY = 1 << 28
_SURROGATE = re.compile("[\ud800-\udfff]")
# JSON would join these two code points into one, and so change the input.
_SURROGATE_PAIR = re.compile("[\ud800-\udbff][\udc00-\udfff]")
_TEXT_OR_NULL = {str, type(None)}


class _Lost(Exception):
    """The child gave no usable reply. The arguments are the outcome and the reason."""


def _checked(record: Any) -> Reading:
    if isinstance(record.get("port"), int):
        record["port"] = str(record["port"])
    reading = Reading.from_json(record)
    if reading.built:
        reading = reading._replace(built=_checked(record["built"]))
    kinds = {*map(type, reading[1:8]), type(reading.href), type(reading.error)}
    if reading.params:
        kinds.update(type(text) for pair in reading.params for text in pair)
    if reading.outcome not in OUTCOMES or not kinds <= _TEXT_OR_NULL:
        raise ValueError("not a reading")
    return reading


class ChildParser:
    def __init__(
        self,
        spec: Child,
        deadline: float,
        pace: Pace | None = None,
        example: str = EXAMPLE,
        home: str = "",
    ) -> None:
        told = {EXAMPLE_VARIABLE: example, HOME_VARIABLE: home, SHAPE_VARIABLE: spec.shape or ""}
        self._environment = os.environ | told
        self._spec, self._deadline, self._pace = spec, deadline, pace or Pace()
        self._faults: dict[Case, Reading] = {}  # triage asks again, and each costs a restart
        self._suspects: set[Case] = set()  # hangs that were not given the whole deadline
        self._has_hung, self._slowest = False, 0.0
        self._process: subprocess.Popen[bytes] | None = None
        self._stderr = tempfile.TemporaryFile("a+b")  # noqa: SIM115 - lives as long as this object
        self._unread = bytearray()
        self._sequence = 0
        self.hello = self._start()
        self._capabilities = frozenset(self.hello.get("capabilities") or ())
        traits = frozenset(self.hello.get("traits") or ())
        self.info = ParserInfo(spec.name, str(self.hello.get("version", "")), traits, spec.library)
        self.told_shape = str(self.hello.get("shape") or "parser")

    def read(self, cases: Sequence[Case]) -> list[Reading]:
        if self._suspects and not self._pace.hasty:
            for case in self._suspects.intersection(cases):
                self._suspects.remove(case)
                self._faults.pop(case, None)
        known = [
            Reading("abstain", error=why) if (why := self._excuse(case)) else self._faults.get(case)
            for case in cases
        ]
        sendable = [case for case, reading in zip(cases, known, strict=True) if not reading]
        readings = iter(self._isolate(sendable) if sendable else ())
        return [reading or next(readings) for reading in known]

    def trace(self, cases: Sequence[Case]) -> list[frozenset[str]] | None:
        """A case that cannot be sent, or that hangs or kills the child, has no lines."""
        if "trace" not in self._capabilities:
            return None
        sendable = [case for case in cases if not (self._excuse(case) or case in self._faults)]
        try:
            lines = dict(zip(sendable, self._ask(sendable, "trace")["lines"], strict=True))
        except _Lost:
            self._stop()
            alone = cases if len(cases) > 1 else ()
            return [one for case in alone for one in self.trace([case]) or ()] or [frozenset()]
        return [frozenset(lines.get(case, ())) for case in cases]

    def sources(self) -> Json | None:
        """What a Python child has loaded; see `insides.py`."""
        try:
            return self._ask([], "sources") if "sources" in self._capabilities else None
        except _Lost:
            self._stop()
            raise UsageError(f"parser {self._spec.name} does not say what it loaded") from None

    def stderr(self) -> str:
        """The end of what the child has written there."""
        size = self._stderr.seek(0, os.SEEK_END)
        self._stderr.seek(max(0, size - 4000))
        return self._stderr.read().decode(errors="replace")

    def close(self) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()
        self._stop(grace=1)
        self._stderr.close()

    def _excuse(self, case: Case) -> str | None:
        """Why the case cannot reach the parser intact, if it cannot."""
        text, can = case.input, self._capabilities
        if case.build:
            if "build" not in can:
                return "its API has no builder"
            text += " " + case.build.value
        elif case.base is not None:
            if "join" not in can:
                return "its API cannot resolve against a base"
            text += " " + case.base
        if "\0" in text and "nul" not in can:
            return "its strings cannot hold NUL"
        unsendable = _SURROGATE_PAIR if "surrogates" in can else _SURROGATE
        if not text.isascii() and unsendable.search(text):
            return "its strings cannot hold a lone surrogate"
        return None

    def _isolate(self, cases: Sequence[Case]) -> list[Reading]:
        """When a batch is lost, its cases go one at a time, so that only the guilty are blamed."""
        try:
            return self._exchange(cases)
        except _Lost as lost:
            outcome, reason = lost.args
            if outcome == "died":
                outcome, reason = "crash", f"Exit: the process {self._stop(grace=1)}"
            self._stop()
        if len(cases) > 1:
            return [self.read([case])[0] for case in cases]
        if len(self._faults) >= _MOST_FAULTS:
            self._faults.clear()
        if outcome == "hang" and self._patience(cases) < self._deadline:
            self._suspects.add(cases[0])
        self._has_hung |= outcome == "hang"
        self._faults[cases[0]] = Reading(outcome, error=reason)
        return [self._faults[cases[0]]]

    def _patience(self, cases: Sequence[Case]) -> float:
        """Reducing one hang meets dozens more, so triage's own trials get less than the deadline.

        That is still far longer than any answer has taken. A lost batch blames nobody.
        """
        hasty = min(self._deadline, max(self._deadline / _HASTE, _HASTE * self._slowest))
        if len(cases) > 1:
            return hasty + _SECONDS_PER_CASE * len(cases)
        hurry = self._pace.hasty and self._has_hung and cases[0].length < LONG_INPUT
        return hasty if hurry else self._deadline

    def _ask(self, cases: Sequence[Case], want: str = "") -> Json:
        """For readings, unless something else is wanted."""
        self._pace.check()
        if self._process and self._process.poll() is not None:
            self._stop()  # it died while idle, which is no case's fault
        if not self._process:
            self._start()
        self._sequence += 1
        request = {"seq": self._sequence, "cases": [case.to_json() for case in cases]}
        line = json.dumps(request | {"want": want} if want else request).encode() + b"\n"
        if want:
            return self._converse(line, "seq", 2 * self._deadline + _SECONDS_PER_TRACE * len(cases))
        started = time.monotonic()
        reply = self._converse(line, "seq", self._patience(cases))
        self._slowest = max(self._slowest, (time.monotonic() - started) / len(cases))
        return reply

    def _exchange(self, cases: Sequence[Case]) -> list[Reading]:
        reply = self._ask(cases)
        try:
            readings = [_checked(record) for record in reply["readings"]]
            if reply["seq"] == self._sequence and len(readings) == len(cases):
                return readings
        except (AttributeError, KeyError, TypeError, ValueError):
            pass
        raise _Lost("crash", "Protocol: the reply does not answer the request")

    def _converse(self, request: bytes, key: str, patience: float) -> Json:
        """Send while reading, as a full pipe in either direction would block both ends."""
        assert self._process and self._process.stdin and self._process.stdout
        sink, source = self._process.stdin.fileno(), self._process.stdout.fileno()
        unsent, stopwatch = memoryview(request), lifetime.Stopwatch(self._process.pid)
        with selectors.PollSelector() as selector:
            selector.register(source, selectors.EVENT_READ)
            if unsent:
                selector.register(sink, selectors.EVENT_WRITE)
            while patience > 0 and len(self._unread) < _LONGEST_REPLY:
                before = time.monotonic()
                events = selector.select(0.1)
                # A suspended run must not wake up to find every deadline passed.
                elapsed = min(time.monotonic() - before, 0.2)
                patience -= elapsed if events else stopwatch.charge(elapsed)
                for event, _ in events:
                    if event.fd == sink:
                        try:
                            unsent = unsent[os.write(sink, unsent) :]
                        except BrokenPipeError:
                            raise _Lost("died", "") from None
                        if not unsent:
                            selector.unregister(sink)
                    elif reply := self._receive(source, key):
                        return reply
        raise _Lost("hang", "Timeout: no answer before the deadline")

    def _receive(self, source: int, key: str) -> Json | None:
        """The message that has `key`, once it is complete. Other lines are a library's chatter."""
        chunk = os.read(source, 1 << 20)
        if not chunk:
            raise _Lost("died", "")
        self._unread += chunk
        if b"\n" not in chunk:
            return None
        *lines, self._unread = self._unread.split(b"\n")
        for line in lines:
            try:
                message = json.loads(line.decode(errors="surrogateescape"))
            except (ValueError, RecursionError):
                continue
            if isinstance(message, dict) and key in message:
                return message
        return None

    def _leaves_network(self) -> bool:
        recipe = self._spec.recipe
        if isinstance(recipe, ClientRecipe):
            return offline.client_leaves_network(clients.has_seal(recipe.client))
        has_barrier = not isinstance(recipe, CommandRecipe)
        return self._spec.is_offline and offline.leaves_network(has_barrier)

    def _start(self) -> Json:
        if not isinstance(self._spec.recipe, ClientRecipe):
            return self._greet({})
        try:
            with closing(Canary()) as canary:
                hello = self._greet(canary.environment)
                canary.prove(self._read_at_start)
        except OSError as error:
            self._stop()
            raise UsageError(f"{self._spec.name} is not available: {error}") from None
        return hello

    def _read_at_start(self, case: Case) -> Reading:
        """A first request loads half of a client, so it is not held to the deadline."""
        line = json.dumps({"seq": 0, "cases": [case.to_json()]}).encode() + b"\n"
        try:
            return _checked(self._converse(line, "seq", START_SECONDS)["readings"][0])
        except _Lost as lost:
            return Reading("crash", error=lost.args[1] or f"the process {self._stop(grace=1)}")

    def _greet(self, told: dict[str, str]) -> Json:
        name = self._spec.name
        self._stderr.truncate(0)
        try:
            self._process = lifetime.start(
                self._spec.command,
                is_offline=self._leaves_network(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._stderr,
                cwd=self._spec.directory,
                env=self._environment | told,
            )
        except OSError as error:
            raise UsageError(f"parser {name} does not start: {error}") from None
        assert self._process.stdin
        os.set_blocking(self._process.stdin.fileno(), False)
        try:
            hello = self._converse(b"", "protocol", START_SECONDS)
        except _Lost:
            ending = self._stop(grace=1)
            last_words = self.stderr().strip().rpartition("\n")[2]
            # Only the author of a command knows of the protocol.
            is_command = isinstance(self._spec.recipe, CommandRecipe)
            fault = "sent no handshake" if is_command else "does not load"
            raise UsageError(f"parser {name} {fault}: {last_words or ending}") from None
        if hello["protocol"] != PROTOCOL:
            self._stop()
            raise UsageError(f"parser {name} speaks protocol {hello['protocol']}, not {PROTOCOL}")
        if hello.get("shape") not in (None, "unknown", *SHAPES):
            self._stop()
            raise UsageError(f"parser {name} claims a shape that is none of {', '.join(SHAPES)}")
        return hello

    def _stop(self, grace: float = 0) -> str:
        process, self._process = self._process, None
        self._unread = bytearray()
        return lifetime.stop(process, grace) if process else ""
