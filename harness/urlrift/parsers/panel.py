"""The subjects of a run, open and ready to read."""

import linecache
import os
import sys
from collections.abc import Collection, Iterable, Mapping, MutableSequence, Sequence
from functools import partial
from itertools import count

from urlrift.compare.clients import CLIENT_TRAITS
from urlrift.errors import UsageError
from urlrift.model import CHECK, URL_COMPONENTS, Case, ParserInfo, Reading, Subjects
from urlrift.parsers.child import ChildParser
from urlrift.parsers.dialling import as_client
from urlrift.parsers.loading import load, version_of
from urlrift.parsers.offline import leaves_network
from urlrift.parsers.pace import Pace
from urlrift.parsers.pinned import served
from urlrift.parsers.pipe import through
from urlrift.parsers.probing import EXAMPLE
from urlrift.parsers.reader import describe, reader, traits_of
from urlrift.parsers.recipes import ClientRecipe
from urlrift.parsers.seal import seal
from urlrift.parsers.shapes import handed, read_as
from urlrift.parsers.spec import Child, Hosted, InProcess, Parser, Piped, SubjectSpec
from urlrift.parsers.tracing import Tracer

# While an in-process parser runs, a shared word holds `call number * SEATS + its seat`.
SEATS = 1024
_TRAITS_OF_SHAPE = {
    "rewriter": frozenset[str](),  # its components are as written
    "validator": frozenset(f"no-{name}" for name in URL_COMPONENTS),
}


class LocalParser:
    """A Python adapter in this process. Whoever watches `pulse` can tell when it is stuck."""

    def __init__(
        self,
        spec: InProcess,
        seat: int = 0,
        pulse: MutableSequence[int] | None = None,
        example: str = EXAMPLE,
        home: str = "",
    ) -> None:
        try:
            self.adapter = load(spec.target, example, home, spec.shape)
            version = version_of(self.adapter)
        except BaseException as error:
            raise UsageError(f"parser {spec.name} does not load: {describe(error)}") from None
        traits = frozenset(traits_of(self.adapter) or ())
        self.info = ParserInfo(spec.name, version, traits, spec.library)
        self.told_shape: str = getattr(self.adapter, "TOLD_SHAPE", "parser")
        self.read_one = reader(self.adapter, Reading._make)
        self._tracer = Tracer(self.read_one)
        self._pulse = [0] if pulse is None else pulse
        self._beats = count(SEATS + seat, SEATS)

    def read(self, cases: Sequence[Case]) -> list[Reading]:
        readings, pulse, read, new = [], self._pulse, self.read_one, tuple.__new__
        for (text, base, build), beat in zip(cases, self._beats):  # noqa: B905 - endless
            pulse[0] = beat
            readings.append(new(Reading, read(text, base, build)))
        pulse[0] = 0
        return readings

    def trace(self, cases: Sequence[Case]) -> list[frozenset[str]]:
        traces = []
        for case, beat in zip(cases, self._beats):  # noqa: B905 - endless
            self._pulse[0] = beat
            traces.append(self._tracer.lines(*case))
        self._pulse[0] = 0
        return traces

    def close(self) -> None:
        pass


class ShapedParser:
    """A rewriter, a validator, or a function that has not shown its shape yet."""

    def __init__(self, inner: LocalParser | ChildParser, shape: str) -> None:
        self.inner, self.info, self._shape = inner, inner.info, shape
        if (shape := shape.replace(CHECK, "validator")) in _TRAITS_OF_SHAPE:
            self.info = inner.info._replace(shape=shape, traits=_TRAITS_OF_SHAPE[shape])

    def read(self, cases: Sequence[Case]) -> list[Reading]:
        return read_as(self._shape, self.inner.read, cases)

    def foresee(self, cases: Sequence[Case]) -> None:
        if isinstance(self.inner, ChildParser):
            self.inner.foresee(handed(self._shape, cases))

    def close(self) -> None:
        self.inner.close()


class ClientParser:
    """A real HTTP client, read as where it would go."""

    def __init__(self, inner: LocalParser | ChildParser) -> None:
        self.inner, self._read = inner, as_client(inner.read)
        self.info = inner.info._replace(shape="client", traits=CLIENT_TRAITS)

    def read(self, cases: Sequence[Case]) -> list[Reading]:
        return self._read(cases)

    def close(self) -> None:
        self.inner.close()


def unshaped(parser: Parser) -> Parser:
    return parser.inner if isinstance(parser, ShapedParser | ClientParser) else parser


class PipedParser:
    """Each stage reads what the one before wrote, as when one layer hands a URL to the next."""

    def __init__(self, name: str, stages: Sequence[Parser]) -> None:
        self.stages = stages
        version = ">".join(stage.info.version for stage in stages)
        self.info = stages[-1].info._replace(name=name, version=version, library="")

    def read(self, cases: Sequence[Case]) -> list[Reading]:
        return through([stage.read for stage in self.stages], cases)

    def close(self) -> None:
        for stage in self.stages:
            stage.close()


def _runs_own_code(spec: SubjectSpec) -> bool:
    if isinstance(spec, Piped):
        return any(map(_runs_own_code, spec.stages))
    return isinstance(spec, InProcess) and spec.own


def may_go_offline(specs: Sequence[SubjectSpec]) -> bool:
    """For a process that will run these: the seal cannot see native code or subprocesses."""
    has_servers = any(isinstance(spec, Hosted) for spec in specs)
    return any(map(_runs_own_code, specs)) and not has_servers and leaves_network(has_barrier=True)


def seal_for(specs: Iterable[SubjectSpec]) -> None:
    """For a process that exists to run these subjects, before it opens them."""
    if any(map(_runs_own_code, specs)):
        seal()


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
        example: str = EXAMPLE,
        home: str = "",
    ) -> None:
        def opened(spec: SubjectSpec, seat: int) -> Parser:
            match spec:
                case Hosted():
                    return spec.open(spec.name, self.notices.append)
                case Piped():
                    return PipedParser(spec.name, [opened(stage, seat) for stage in spec.stages])
            parser: LocalParser | ChildParser
            if seat in self._children:
                parser = self._children[seat]
            elif isinstance(spec, InProcess) and seat not in quarantined:
                parser = LocalParser(spec, seat, pulse, example, home)
            else:
                child = spec if isinstance(spec, Child) else served(spec)
                parser = ChildParser(child, deadline, self.pace, example, home)
            if isinstance(spec.recipe, ClientRecipe):
                return ClientParser(parser)
            shape = spec.shape or parser.told_shape
            if shape == "parser" and parser.told_shape in _TRAITS_OF_SHAPE:
                parser.close()
                raise UsageError(f"{spec.name} is a {parser.told_shape}, and gives no components")
            return parser if shape == "parser" else ShapedParser(parser, shape)

        self.notices: list[str] = []  # a worker has no terminal, so these travel with its replies
        self.pace = Pace()
        self._import_paths: dict[int, list[str]] = {}
        self.specs = tuple(specs)
        self._children = {
            seat: ChildParser(spec, deadline, self.pace, example, home, waits=False)
            for seat, spec in enumerate(specs)
            if isinstance(spec, Child)
        }
        try:
            self.parsers = [opened(spec, seat) for seat, spec in enumerate(specs)]
            self.info = [parser.info for parser in self.parsers]
        except UsageError:
            for child in self._children.values():
                child.close()
            raise

    @property
    def subjects(self) -> Subjects:
        return {spec.name: partial(self._read_one, seat) for seat, spec in enumerate(self.specs)}

    def _read_one(self, seat: int, case: Case) -> Reading:
        return self.parsers[seat].read([case])[0]

    def read(self, cases: Sequence[Case], round_trip: bool) -> list[tuple[Reading, ...]]:
        """For each case, every parser's reading."""
        return list(zip(*self.read_by(range(len(self.parsers)), cases, round_trip), strict=True))

    def read_with(self, seat: int, cases: Sequence[Case], round_trip: bool) -> list[Reading]:
        return self.read_by([seat], cases, round_trip)[0]

    def read_by(
        self, seats: Sequence[int], cases: Sequence[Case], round_trip: bool
    ) -> list[list[Reading]]:
        """For each seat, its reading of every case."""
        columns = self._side_by_side(dict.fromkeys(seats, cases))
        if round_trip:
            self._read_again(cases, columns)
        return [columns[seat] for seat in seats]

    def _side_by_side(self, work: Mapping[int, Sequence[Case]]) -> dict[int, list[Reading]]:
        """The children work while the parsers in this process do."""
        if len(work) == 1 or not self._children:
            return {seat: self.parsers[seat].read(cases) for seat, cases in work.items()}
        for seat in filter(self._children.__contains__, work):
            if isinstance(parser := self.parsers[seat], ChildParser | ShapedParser):
                parser.foresee(work[seat])
        in_turn = sorted(work, key=self._children.__contains__)
        return {seat: self.parsers[seat].read(work[seat]) for seat in in_turn}

    def _read_again(self, cases: Sequence[Case], columns: dict[int, list[Reading]]) -> None:
        """Gives each parser what it wrote, and notes in `reread` where it reads that otherwise."""
        rewritten = {}
        for seat, readings in columns.items():
            hrefs = {
                n: Case(href)
                for n, reading in enumerate(readings)
                if (href := reading.href) is not None and (href, None, None) != cases[n]
            }
            # What a server writes is for the next one.
            if hrefs and not isinstance(self.specs[seat], Hosted):
                rewritten[seat] = hrefs
        work = {seat: [*hrefs.values()] for seat, hrefs in rewritten.items()}
        for seat, rereadings in self._side_by_side(work).items():
            readings = columns[seat]
            for n, again in zip(rewritten[seat], rereadings, strict=True):
                if again.meaning != readings[n].meaning:
                    readings[n] = readings[n]._replace(reread=again)

    def trace(self, seat: int, cases: Sequence[Case]) -> list[frozenset[str]] | None:
        """The lines that each case runs, as `relative/path.py:LINE`. None if it is not Python."""
        parser = unshaped(self.parsers[seat])
        return parser.trace(cases) if isinstance(parser, LocalParser | ChildParser) else None

    def source_line(self, seat: int, line: str) -> str | None:
        """The text of a line that `trace` gave."""
        parser, (name, _, number) = unshaped(self.parsers[seat]), line.rpartition(":")
        if seat not in self._import_paths:
            told = parser.sources() if isinstance(parser, ChildParser) else None
            self._import_paths[seat] = told["path"] if told else sys.path
        files = (os.path.join(folder, name) for folder in (".", *self._import_paths[seat]))
        file = next(filter(os.path.isfile, files), None)
        return (file and linecache.getline(os.path.abspath(file), int(number)).strip()) or None

    def close(self) -> None:
        for child in self._children.values():
            child.hang_up()
        for parser in self.parsers:
            parser.close()
