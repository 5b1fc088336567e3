"""How long the engine will wait for a child."""

import math
import time

LONG_INPUT = 1000  # from here on, a parser may be slow for the length alone


class OutOfTime(Exception):
    """The cutoff has passed, and a child was not asked."""


class Pace:
    """How much time a panel's children may take just now."""

    cutoff = math.inf  # wall-clock time
    hasty = False  # whether a hang may be presumed early, to be confirmed if it matters
    timeouts = 0  # how often a child's answer was awaited in vain

    def check(self) -> None:
        if time.time() > self.cutoff:
            raise OutOfTime
