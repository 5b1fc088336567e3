"""The subjects of a run, open and ready to read."""

import sys
from collections.abc import Collection, MutableSequence, Sequence
from functools import partial
from itertools import count

from urlrift.errors import UsageError
from urlrift.model import Case, ParserInfo, Reading, Subjects
from urlrift.parsers import serve
from urlrift.parsers.child import ChildParser
from urlrift.parsers.pace import Pace
from urlrift.parsers.pipe import through
from urlrift.parsers.seal import seal
from urlrift.parsers.spec import Child, Hosted, InProcess, Parser, Piped, SubjectSpec

# While an in-process parser runs, a shared word holds `call number * SEATS + its seat`.
SEATS = 1024


class LocalParser:
    """A Python adapter in this process. Whoever watches `pulse` can tell when it is stuck."""

    def __init__(
        self,
        spec: InProcess,
        seat: int = 0,
        pulse: MutableSequence[int] | None = None,
        example: str = serve.EXAMPLE,
    ) -> None:
        try:
            if spec.is_validator:
                seal()
                self.adapter = serve.load_validator(spec.target)
            else:
                self.adapter = serve.load(spec.target, example)
            version = serve.version_of(self.adapter)
        except BaseException as error:
            raise UsageError(f"parser {spec.name} does not load: {serve.describe(error)}") from None
        traits = frozenset(serve.traits_of(self.adapter) or ())
        self.info = ParserInfo(spec.name, version, traits, spec.library)
        self.read_one = serve.reader(self.adapter, Reading._make)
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
        return through([stage.read for stage in self._stages], cases)

    def close(self) -> None:
        for stage in self._stages:
            stage.close()


def served(spec: InProcess) -> Child:
    """The same Python adapter, in a child of its own."""
    program = ("-m", "urlrift.parsers.sealed_validator") if spec.is_validator else (serve.__file__,)
    command = (sys.executable, "-P", *program, spec.target)
    return Child(spec.name, command, spec.recipe, spec.own, spec.library)


class Panel:
    """`quarantined` holds the seats of parsers that have hung or killed a worker.

    Those run in a child from then on, where the next fault costs a restart of that child alone.
    """

    def __init__(
        self,
        specs: Sequence[SubjectSpec],
        deadline: float,
        quarantined: Collection[int] = (),
        pulse: MutableSequence[int] | None = None,
        example: str = serve.EXAMPLE,
    ) -> None:
        def opened(spec: SubjectSpec, seat: int) -> Parser:
            match spec:
                case Hosted():
                    return spec.open(spec.name, self.notices.append)
                case Piped():
                    return PipedParser(spec.name, [opened(stage, seat) for stage in spec.stages])
                case InProcess() if seat not in quarantined:
                    return LocalParser(spec, seat, pulse, example)
                case InProcess():
                    return ChildParser(served(spec), deadline, self.pace, example)
                case Child():
                    return ChildParser(spec, deadline, self.pace, example)

        self.notices: list[str] = []  # a worker has no terminal, so these travel with its replies
        self.pace = Pace()
        self.specs = tuple(specs)
        self.parsers = [opened(spec, seat) for seat, spec in enumerate(specs)]
        self.info = [parser.info for parser in self.parsers]

    @property
    def subjects(self) -> Subjects:
        return {spec.name: partial(self._read_one, seat) for seat, spec in enumerate(self.specs)}

    def _read_one(self, seat: int, case: Case) -> Reading:
        return self.parsers[seat].read([case])[0]

    def read(self, cases: Sequence[Case], round_trip: bool) -> list[tuple[Reading, ...]]:
        """For each case, every parser's reading."""
        columns = [self.read_with(seat, cases, round_trip) for seat in range(len(self.parsers))]
        return list(zip(*columns, strict=True))

    def read_with(self, seat: int, cases: Sequence[Case], round_trip: bool) -> list[Reading]:
        parser = self.parsers[seat]
        readings = parser.read(cases)
        # What a server writes is for the next one.
        if round_trip and not isinstance(self.specs[seat], Hosted):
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
