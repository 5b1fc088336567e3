"""The parsers of a run, open and ready to read."""

import math
import sys
import time
from collections.abc import Collection, MutableSequence, Sequence
from importlib import import_module
from itertools import count
from typing import Protocol

from urlrift.errors import UsageError
from urlrift.model import Case, ParserInfo, Reading
from urlrift.parsers import serve
from urlrift.parsers.spec import ParserSpec

# While an in-process parser runs, a shared word holds `call number * SEATS + its seat`.
SEATS = 1024
LONG_INPUT = 1000  # from here on, a parser may be slow for the length alone


class OutOfTime(Exception):
    """The cutoff has passed, and a child was not asked."""


class Pace:
    """How much time a panel's children may take just now."""

    cutoff = math.inf  # wall-clock time
    hasty = False  # whether a hang may be presumed early, to be confirmed if it matters

    def check(self) -> None:
        if time.time() > self.cutoff:
            raise OutOfTime


class Parser(Protocol):
    info: ParserInfo

    def read(self, cases: Sequence[Case]) -> list[Reading]: ...

    def close(self) -> None: ...


class LocalParser:
    """A Python adapter in this process. Whoever watches `pulse` can tell when it is stuck."""

    def __init__(self, spec: ParserSpec, seat: int = 0, pulse: MutableSequence[int] | None = None):
        try:
            self.adapter = serve.load(spec.adapter)
            version = serve.version_of(self.adapter)
        except BaseException as error:
            raise UsageError(f"parser {spec.name} does not load: {serve.describe(error)}") from None
        traits = frozenset(serve.traits_of(self.adapter) or ())
        self.info = ParserInfo(spec.name, version, traits, spec.library)
        self.read_one = serve.reader(self.adapter)
        self._pulse = [0] if pulse is None else pulse
        self._beats = count(SEATS + seat, SEATS)

    def read(self, cases: Sequence[Case]) -> list[Reading]:
        readings, pulse, read, new = [], self._pulse, self.read_one, tuple.__new__
        for (text, base, build), beat in zip(cases, self._beats):  # noqa: B905 - endless
            pulse[0] = beat
            readings.append(new(Reading, read(text, base, build)))
        pulse[0] = 0
        return readings

    def close(self) -> None:
        pass


class PipedParser:
    """Each stage reads what the one before wrote, as when one layer hands a URL to the next."""

    def __init__(self, name: str, stages: Sequence[Parser]) -> None:
        self._stages = stages
        version = ">".join(stage.info.version for stage in stages)
        self.info = ParserInfo(name, version, stages[-1].info.traits)

    def read(self, cases: Sequence[Case]) -> list[Reading]:
        readings = self._stages[0].read(cases)
        for stage in self._stages[1:]:
            handed = {n: Case(r.href) for n, r in enumerate(readings) if r.href is not None}
            mute = Reading("abstain", error="the stage before writes no URL")
            readings = [mute if reading.outcome == "ok" else reading for reading in readings]
            for n, reading in zip(handed, stage.read(list(handed.values())), strict=True):
                readings[n] = reading
        return readings

    def close(self) -> None:
        for stage in self._stages:
            stage.close()


def served(spec: ParserSpec) -> ParserSpec:
    """The same Python adapter, in a child of its own."""
    return spec._replace(adapter="", command=(sys.executable, "-P", serve.__file__, spec.adapter))


class Panel:
    """`quarantined` holds the seats of parsers that have hung or killed a worker.

    Those run in a child from then on, where the next fault costs a restart of that child alone.
    """

    def __init__(
        self,
        specs: Sequence[ParserSpec],
        deadline: float,
        quarantined: Collection[int] = (),
        pulse: MutableSequence[int] | None = None,
    ) -> None:
        def opened(spec: ParserSpec, seat: int) -> Parser:
            if spec.hop:  # an application of this layer, so no import may name it
                hop: Parser = import_module("urlrift.chain.hops").Hop(spec)
                return hop
            if spec.stages:
                return PipedParser(spec.name, [opened(stage, seat) for stage in spec.stages])
            if spec.adapter and seat not in quarantined:
                return LocalParser(spec, seat, pulse)
            from urlrift.parsers.child import ChildParser

            return ChildParser(served(spec) if spec.adapter else spec, deadline, self.pace)

        self.pace = Pace()
        self.specs = tuple(specs)
        self.parsers = [opened(spec, seat) for seat, spec in enumerate(specs)]
        self.info = [parser.info for parser in self.parsers]

    def read(self, cases: Sequence[Case], round_trip: bool) -> list[tuple[Reading, ...]]:
        """For each case, every parser's reading."""
        columns = [self.read_with(seat, cases, round_trip) for seat in range(len(self.parsers))]
        return list(zip(*columns, strict=True))

    def read_with(self, seat: int, cases: Sequence[Case], round_trip: bool) -> list[Reading]:
        parser = self.parsers[seat]
        readings = parser.read(cases)
        if round_trip and not self.specs[seat].hop:  # what a hop writes is for the next hop
            rewritten = {
                n: Case(href)
                for n, reading in enumerate(readings)
                if (href := reading.href) is not None and (href, None, None) != cases[n]
            }
            if rewritten:
                for n, again in zip(rewritten, parser.read([*rewritten.values()]), strict=True):
                    if again.meaning != readings[n].meaning:
                        readings[n] = readings[n]._replace(reread=again)
        return readings

    def close(self) -> None:
        for parser in self.parsers:
            parser.close()
