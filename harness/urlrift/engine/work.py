"""What passes between the coordinator, a worker and a question."""

import math
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple, Protocol, TypeVar

from urlrift.compare.comparison import Comparison
from urlrift.generate.home import PLAIN_HOME, Home
from urlrift.model import Case, Example, Finding, Hint, Reading

T = TypeVar("T")
BATCH_SIZE = 250


def batched(items: Iterable[T], size: int = BATCH_SIZE) -> Iterator[list[T]]:
    source = iter(items)
    return iter(lambda: list(islice(source, size)), [])


class Ground(NamedTuple):
    """Where a search starts from."""

    homes: tuple[Home, ...] = (PLAIN_HOME,)  # an audit has one for each allowed host
    hints: tuple[Hint, ...] = ()
    secrets: frozenset[str] = frozenset()  # never to be stored, should a subject give one out

    @property
    def home(self) -> Home:
        return self.homes[0]

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(hint.word for hint in self.hints if not hint.is_pattern)

    @property
    def patterns(self) -> tuple[str, ...]:
        return tuple(hint.word for hint in self.hints if hint.is_pattern)


class Invention(NamedTuple):
    """Cases for the worker to make with `Question.invent`."""

    seed: str
    size: int
    parents: Sequence[Case]


class Batch(NamedTuple):
    cases: Sequence[Case] | Invention
    thorough: bool = True  # round trips, and the costlier steps of triage
    log_all: bool = False
    sources: Sequence[str] = ()  # for cases from a user's file
    masked: bool = False
    expected: Sequence[Reading | None] = ()
    until: float = math.inf  # wall-clock time at which to return what there is
    until_settled: float = math.inf  # the same, once a finding has settled the verdict
    steered: bool = False  # whether anyone wants the inputs with new behaviour
    keeps_readings: bool = False

    @property
    def is_transcribed(self) -> bool:
        """Whether the inputs that do not fail are of interest too."""
        return self.keeps_readings or any(self.expected)


@dataclass
class Outcome:
    inputs: int = 0
    graded: Counter[str] = field(default_factory=Counter)
    unplaced: Counter[str] = field(default_factory=Counter)
    findings: list[Finding] = field(default_factory=list)  # only those this worker has not sent
    counts: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[Example]] = field(default_factory=dict)
    log: list[str] = field(default_factory=list)
    novel: list[tuple[int, Case]] = field(default_factory=list)  # behaviour's signature, input
    covering: list[tuple[int, Case]] = field(default_factory=list)  # a new branch, input
    may_hang: bool = False  # some cases were passed over as hangs, so none is traced
    accepted: int = 0  # by an audited check
    splits: Counter[tuple[int, int, int]] = field(default_factory=Counter)
    opinions: Counter[int] = field(default_factory=Counter)  # by who accepted or refused
    unread: Counter[str] = field(default_factory=Counter)  # by parser: rows that it abstained on
    scored: int = 0  # inputs with an expected result
    passes: Counter[str] = field(default_factory=Counter)
    abstained: Counter[str] = field(default_factory=Counter)
    scores: list[str] = field(default_factory=list)  # lines of scores.jsonl
    readings: list[str] = field(default_factory=list)  # lines of readings.jsonl
    # Of a transcribed batch: each case as it was given, in turn. They never leave the worker.
    compared: deque[Comparison] = field(default_factory=deque)


@dataclass(slots=True, eq=False)
class Cause:
    """A finding that is only written out if the coordinator lacks it."""

    id: str
    case: Case  # all that it could reveal of an input
    finding: Callable[[], Finding]
    is_public: bool = False  # its case holds no text from any input
    sent_in: int = -1  # the worker's epoch


class Suspect(Protocol):
    """An input that fails the question."""

    @property
    def case(self) -> Case: ...

    @property
    def severity(self) -> int: ...

    def components(self) -> list[str]: ...


class Inspector(Protocol[T]):
    """A question at work in one worker."""

    def suspects(self, cases: Sequence[Case], batch: Batch, outcome: Outcome) -> Iterable[T | None]:
        """For each case in turn, a Suspect or None. It may add its own counts to `outcome`."""

    def causes(self, suspect: T, thorough: bool) -> tuple[Sequence[Cause], int | None]:
        """Also a signature of the input's behaviour, if a new one is worth mutating."""
