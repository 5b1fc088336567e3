"""What one worker holds: the open panel, and triage with its caches."""

import time
from collections.abc import MutableSequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from urlrift.parsers.panel import Panel
from urlrift.parsers.spec import ParserSpec

if TYPE_CHECKING:
    from urlrift.campaign.examine import Examiner

DEFAULT_DEADLINE = 2.0


class Setup(NamedTuple):
    specs: tuple[ParserSpec, ...]
    deadline: float = DEFAULT_DEADLINE  # seconds for one parser on one case
    quarantined: frozenset[int] = frozenset()


class Bench:
    def __init__(self, setup: Setup, pulse: MutableSequence[int] | None = None) -> None:
        self.setup = setup
        self.panel = Panel(setup.specs, setup.deadline, setup.quarantined, pulse)
        self.opened = time.time()

    @cached_property
    def examiner(self) -> "Examiner":
        from urlrift.campaign.examine import Examiner  # `parse` and `explain` need no triage

        return Examiner(self)
