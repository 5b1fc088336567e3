"""What one worker holds: the open panel, and whatever its tasks keep for the next."""

import time
from collections.abc import Iterable, MutableSequence
from typing import Any, NamedTuple

from urlrift import config
from urlrift.generate.home import PLAIN_HOME, Home
from urlrift.model import DEFAULT_DEADLINE, Case
from urlrift.parsers import serve
from urlrift.parsers.panel import Panel
from urlrift.parsers.spec import SubjectSpec


class Setup(NamedTuple):
    specs: tuple[SubjectSpec, ...]
    deadline: float = DEFAULT_DEADLINE  # seconds for one subject on one case
    quarantined: frozenset[int] = frozenset()
    home: Home | None = None


def example_at(home: Home) -> str:
    """A URL with every component, which shows what a function's results lack."""
    has_leaf = not home.tail.partition("?")[0].endswith("/")  # then no other path may do
    return home.place(Case(serve.EXAMPLE.replace("/x", "/" if has_leaf else "/x"))).input


class Bench:
    def __init__(self, setup: Setup, pulse: MutableSequence[int] | None = None) -> None:
        self.setup = setup
        home = setup.home or PLAIN_HOME
        self.panel = Panel(
            setup.specs, setup.deadline, setup.quarantined, pulse, example_at(home), str(home)
        )
        self.opened = time.time()
        self.kept: Any = None  # the last task's caches
        self.epoch = 0  # what was sent to the coordinator in an earlier one must be sent again


def setup_of(specs: Iterable[SubjectSpec], deadline: float | None = None) -> Setup:
    """For reading cases, with no question asked."""
    return Setup(tuple(specs), deadline or config.current().deadline or DEFAULT_DEADLINE)
