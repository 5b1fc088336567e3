"""A parser in a long-lived child process, spoken to in JSON Lines (docs/protocol.md).

Children work side by side: a panel starts them all before it awaits a handshake, and hands them
all a batch with `foresee` before it reads the first one's answer.
"""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from typing import NamedTuple

from urlrift.errors import UsageError
from urlrift.model import SHAPES, Case, Json, ParserInfo, Reading
from urlrift.parsers import clients, lifetime, messages, offline
from urlrift.parsers.barrier import Canary
from urlrift.parsers.conversation import Conversation, Lost
from urlrift.parsers.messages import Cases
from urlrift.parsers.pace import LONG_INPUT, Pace
from urlrift.parsers.recipes import ClientRecipe, CommandRecipe
from urlrift.parsers.serve import EXAMPLE, EXAMPLE_VARIABLE, HOME_VARIABLE, PROTOCOL, SHAPE_VARIABLE
from urlrift.parsers.spec import Child

START_SECONDS = 60
_SECONDS_PER_CASE = 0.002  # on top of the deadline, for a batch
_SECONDS_PER_TRACE = 0.02
_HASTE = 8  # divides the deadline, once a parser is known to hang
_MOST_FAULTS = 1000


class _Foreseen(NamedTuple):
    """A request whose answer has not been read."""

    cases: Cases
    timeouts: int  # the panel's, when it was sent


class ChildParser:
    """With `waits` false, the handshake is awaited when something of it is first needed."""

    def __init__(
        self,
        spec: Child,
        deadline: float,
        pace: Pace | None = None,
        example: str = EXAMPLE,
        home: str = "",
        waits: bool = True,
    ) -> None:
        told = {EXAMPLE_VARIABLE: example, HOME_VARIABLE: home, SHAPE_VARIABLE: spec.shape or ""}
        self._environment = os.environ | told
        self._spec, self._deadline, self._pace = spec, deadline, pace or Pace()
        self._faults: dict[Case, Reading] = {}  # triage asks again, and each costs a restart
        self._suspects: set[Case] = set()  # hangs that were not given the whole deadline
        self._has_hung, self._slowest = False, 0.0
        self.conversation: Conversation | None = None
        self._stderr = tempfile.TemporaryFile("a+b")  # noqa: SIM115 - lives as long as this object
        self._sequence = 0
        self._foreseen: _Foreseen | None = None
        if waits or isinstance(spec.recipe, ClientRecipe):
            self.hello = self._start()
        else:
            self._launch({})

    @cached_property
    def hello(self) -> Json:
        return self._handshake()

    @cached_property
    def info(self) -> ParserInfo:
        version, traits = self.hello.get("version", ""), self.hello.get("traits") or ()
        return ParserInfo(self._spec.name, str(version), frozenset(traits), self._spec.library)

    @property
    def told_shape(self) -> str:
        return str(self.hello.get("shape") or "parser")

    @cached_property
    def _capabilities(self) -> frozenset[str]:
        return frozenset(self.hello.get("capabilities") or ())

    def foresee(self, cases: Sequence[Case]) -> None:
        """Sets the child to work on the cases that `read` will be given next."""
        if sendable := self._screen(cases)[1]:
            self._send(sendable)
            self._foreseen = _Foreseen(sendable, self._pace.timeouts)

    def read(self, cases: Sequence[Case]) -> list[Reading]:
        known, sendable = self._screen(cases)
        answers = self._isolate(sendable) if sendable else []
        if len(answers) == len(cases):
            return answers
        readings = iter(answers)
        return [reading or next(readings) for reading in known]

    def trace(self, cases: Sequence[Case]) -> list[frozenset[str]] | None:
        """A case that cannot be sent, or that hangs or kills the child, has no lines."""
        if "trace" not in self._capabilities:
            return None
        sendable = self._screen(cases)[1]
        try:
            lines = dict(zip(sendable, self._ask_for("trace", sendable)["lines"], strict=True))
        except Lost:
            self._stop()
            alone = cases if len(cases) > 1 else ()
            return [one for case in alone for one in self.trace([case]) or ()] or [frozenset()]
        return [frozenset(lines.get(case, ())) for case in cases]

    def sources(self) -> Json | None:
        """What a Python child has loaded; see `insides.py`."""
        try:
            return self._ask_for("sources", ()) if "sources" in self._capabilities else None
        except Lost:
            self._stop()
            raise UsageError(f"parser {self._spec.name} does not say what it loaded") from None

    def stderr(self) -> str:
        """The end of what the child has written there."""
        size = self._stderr.seek(0, os.SEEK_END)
        self._stderr.seek(max(0, size - 4000))
        return self._stderr.read().decode(errors="replace")

    def hang_up(self) -> None:
        if self.conversation:
            self.conversation.hang_up()

    def close(self) -> None:
        self.hang_up()
        self._stop(grace=1)
        self._stderr.close()

    def _screen(self, cases: Sequence[Case]) -> tuple[Sequence[Reading | None], Cases]:
        """For each case any reading that needs no asking, and the cases that are left."""
        if self._suspects and not self._pace.hasty:
            for case in self._suspects.intersection(cases):
                self._suspects.remove(case)
                self._faults.pop(case, None)
        batch = tuple(cases)
        known: Sequence[Reading | None] = messages.abstentions(self._capabilities, batch)
        if self._faults:
            known = [one or self._faults.get(case) for case, one in zip(batch, known, strict=True)]
        if any(known):
            batch = tuple([case for case, one in zip(batch, known, strict=True) if not one])
        return known, batch

    def _isolate(self, cases: Cases) -> list[Reading]:
        """When a batch is lost, its cases go one at a time, so that only the guilty are blamed."""
        try:
            return self._exchange(cases)
        except Lost as lost:
            outcome, reason = lost.args
            if outcome == "died":
                outcome, reason = "crash", f"Exit: the process {self._stop(grace=1)}"
            self._stop()
        self._pace.timeouts += outcome == "hang"
        if len(cases) > 1:
            return [self.read([case])[0] for case in cases]
        if len(self._faults) >= _MOST_FAULTS:
            self._faults.clear()
        if outcome == "hang" and self._patience(cases) < self._deadline:
            self._suspects.add(cases[0])
        self._has_hung |= outcome == "hang"
        self._faults[cases[0]] = Reading(outcome, error=reason)
        return [self._faults[cases[0]]]

    def _patience(self, cases: Cases) -> float:
        """Reducing one hang meets dozens more, so triage's own trials get less than the deadline.

        That is still far longer than any answer has taken. A lost batch blames nobody.
        """
        hurry = self._pace.hasty and self._has_hung and cases[0].length < LONG_INPUT
        if len(cases) == 1 and not hurry:
            return self._deadline
        hasty = min(self._deadline, max(self._deadline / _HASTE, _HASTE * self._slowest))
        return hasty + _SECONDS_PER_CASE * len(cases) if len(cases) > 1 else hasty

    def _exchange(self, cases: Cases) -> list[Reading]:
        if not (self._foreseen and self._foreseen.cases == cases):
            self._send(cases)
        elif self._foreseen.timeouts != self._pace.timeouts:
            # While the panel waited out another's hang, this one had more than its own deadline.
            self._foreseen = None
            self._receive("seq", self._patience(cases))
            self._send(cases)
        self._foreseen = None
        started = time.monotonic()
        reply = self._receive("seq", self._patience(cases))
        self._slowest = max(self._slowest, (time.monotonic() - started) / len(cases))
        try:
            readings = [*map(messages.reading_in, reply["readings"])]
            if reply["seq"] == self._sequence and len(readings) == len(cases):
                return readings
        except (AttributeError, KeyError, TypeError, ValueError):
            pass
        raise Lost("crash", "Protocol: the reply does not answer the request")

    def _ask_for(self, want: str, cases: Cases) -> Json:
        self._send(cases, want)
        return self._receive("seq", 2 * self._deadline + _SECONDS_PER_TRACE * len(cases))

    def _send(self, cases: Cases, want: str = "") -> None:
        self._pace.check()
        if foreseen := self._foreseen:  # an answer that nobody wants is in the way
            self._foreseen = None
            try:
                self._receive("seq", self._patience(foreseen.cases))
            except Lost:
                self._stop()
        if self.conversation and self.conversation.process.poll() is not None:
            self._stop()  # it died while idle, which is no case's fault
        if not self.conversation:
            self._start()
        assert self.conversation
        self._sequence += 1
        self.conversation.send(messages.request(self._sequence, cases, want))

    def _receive(self, key: str, patience: float) -> Json:
        assert self.conversation
        return self.conversation.receive(key, patience)

    def _leaves_network(self) -> bool:
        recipe = self._spec.recipe
        if isinstance(recipe, ClientRecipe):
            return offline.client_leaves_network(clients.has_seal(recipe.client))
        has_barrier = not isinstance(recipe, CommandRecipe)
        return self._spec.is_offline and offline.leaves_network(has_barrier)

    def _start(self) -> Json:
        if not isinstance(self._spec.recipe, ClientRecipe):
            self._launch({})
            return self._handshake()
        try:
            with closing(Canary()) as canary:
                self._launch(canary.environment)
                hello = self._handshake()
                canary.prove(self._read_at_start)
        except OSError as error:
            self._stop()
            raise UsageError(f"{self._spec.name} is not available: {error}") from None
        return hello

    def _read_at_start(self, case: Case) -> Reading:
        """A first request loads half of a client, so it is not held to the deadline."""
        assert self.conversation
        self.conversation.send(messages.request(0, (case,)))
        try:
            return messages.reading_in(self._receive("seq", START_SECONDS)["readings"][0])
        except Lost as lost:
            return Reading("crash", error=lost.args[1] or f"the process {self._stop(grace=1)}")

    def _launch(self, told: dict[str, str]) -> None:
        self._stderr.truncate(0)
        try:
            process = lifetime.start(
                self._spec.command,
                is_offline=self._leaves_network(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._stderr,
                cwd=self._spec.directory,
                env=self._environment | told,
            )
        except OSError as error:
            raise UsageError(f"parser {self._spec.name} does not start: {error}") from None
        lifetime.defer_to_parent(process.pid)
        self.conversation = Conversation(process)

    def _handshake(self) -> Json:
        name = self._spec.name
        try:
            hello = self._receive("protocol", START_SECONDS)
        except Lost:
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
        conversation, self.conversation, self._foreseen = self.conversation, None, None
        return lifetime.stop(conversation.process, grace) if conversation else ""
