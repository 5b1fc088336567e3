"""The longest target that a hop takes, by bisection."""

from collections.abc import Callable

LONGEST = 1 << 21


def longest(attempt: Callable[[bytes], tuple[bool, int | None]]) -> dict[str, int | None]:
    """`attempt` says whether a target was taken, and its status.

    Both values are None if there is no limit up to LONGEST, and `longest` is 0 if nothing is taken.
    """
    good, bad, beyond = 0, None, None
    while bad is None or bad - good > 1:
        if good == LONGEST:
            return {"longest": None, "status": None}
        length = max(1024, good * 2) if bad is None else (good + bad) // 2
        taken, status = attempt(b"/".ljust(length, b"0"))
        if taken:
            good = length
        else:
            bad, beyond = length, status
    return {"longest": good, "status": beyond}
