"""What a campaign tells its listener while it runs."""

from collections.abc import Callable
from typing import NamedTuple


class Started(NamedTuple):
    command: str
    seed: int | None
    parsers: tuple[str, ...]


class Progress(NamedTuple):
    inputs: int
    seconds: float
    done: float | None  # from 0 to 1, where the end is known
    findings: dict[str, int]  # by severity
    quiet_for: float  # seconds since the last new behaviour


class Notice(NamedTuple):
    message: str


Event = Started | Progress | Notice
Listener = Callable[[Event], None]
