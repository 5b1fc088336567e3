"""The law that time grows in step with length.

A *pump* repeats one short text until its URL is long. Four times the length should take about four
times as long, and takes sixteen where the work is quadratic. A clock is noisy, so the verdict takes
the best of several tries, needs a time that a user would feel, and must hold at twice the size too.
"""

import re
import time
from collections.abc import Iterator

from urlrift.compare.literal import split
from urlrift.laws.breach import Breach, crash
from urlrift.laws.subject import Subject
from urlrift.model import URL_COMPONENTS, Case

PUMP_LENGTH = 8000
_FELT = 0.02  # seconds
_SHORT = 40  # repeats, which exponential work turns into hours
_SAFE = 14  # characters of a component, on which exponential work is still quick
_RUN = re.compile(r"(.{1,6}?)\1{500,}", re.DOTALL)
_STOP = " ^\n"  # few patterns match it, so a pattern that backtracks tries every way
_PUMPS = {
    "http://{}@a.example/": ("u", ":", "u@", "%41"),
    "http://{}example/": ("a", "a.", "a-", "1.", "é"),
    "http://[{}]/": (":", "1:"),
    "http://a.example:{}/": ("0",),
    "http://a.example/{}": ("x", "/", "x/", "../", "./", "x/../", "%41", "%", "é", ";", "."),
    "http://a.example/?{}": ("k=v&", "&", "=", "?", "%20", "[]"),
    "http://a.example/#{}": ("f", "#"),
    "{}://a.example/": ("a",),
    "http://a.example/{}x": (" ",),
}
_STOPPED_PUMPS = {
    "http://{}": ("a", "a.", "a-", "1", ":"),
    "http://a.example/{}": ("x", "/", "x/"),
    "http://a.example/?{}": ("k", "k=v&", "k="),
    "http://a.example/?k={}": ("v",),
    "http://a.example/#{}": ("f", "/"),
}


def pumps(joins: bool) -> Iterator[Case]:
    stopped = {frame + _STOP: units for frame, units in _STOPPED_PUMPS.items()}
    yield from (Case(frame.format(one * _SHORT)) for frame in stopped for one in stopped[frame])
    for frame, units in (_PUMPS | stopped).items():
        yield from (Case(frame.format(one * (PUMP_LENGTH // len(one)))) for one in units)
    for unit in ("../", "x/", "x/../") if joins else ():
        yield Case(unit * (PUMP_LENGTH // len(unit)), "http://a.example/p/q")


def is_pump(case: Case) -> bool:
    is_long = len(case.input) >= PUMP_LENGTH - 10 and bool(_RUN.search(case.input))
    return is_long or _STOP in case.input


def _seconds(subject: Subject, case: Case, scale: float) -> float:
    """Each try has a length of its own, which no cache has seen."""

    def timed(extra: int) -> float:
        text = _RUN.sub(
            lambda run: run[1] * (int(len(run[0]) * scale) // len(run[1]) + extra), case.input
        )
        started = time.perf_counter()
        subject.read_all([case._replace(input=text)])
        return time.perf_counter() - started

    first = timed(1)
    return first if first > 25 * _FELT else min(first, timed(2), timed(3))


def is_quick(case: Case, subject: Subject) -> bool:
    """By a wide margin."""
    return _seconds(subject, case, 1) < _FELT / 2


def is_steep_when_doubled(case: Case, subject: Subject) -> bool:
    """To confirm a verdict. One that was reached narrowly holds by a wide margin at this size."""
    return _seconds(subject, case, 2) > max(_FELT, 9 * _seconds(subject, case, 0.5))


class Stopwatch:
    """Each slow case costs seconds, so it spares a component that has proved slow."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._slow: set[str] = set()
        self._exponential: set[str] = set()

    def spares(self, case: Case) -> bool:
        """Whether it would only run into the same exponential work again."""
        urls = map(split, filter(None, (case.input, case.base))) if self._exponential else ()
        return any(
            len(getattr(url, one) or "") > _SAFE for url in urls for one in self._exponential
        )

    def _is_steep(self, case: Case) -> bool:
        whole = _seconds(self._subject, case, 1)
        if whole <= max(_FELT, 9 * _seconds(self._subject, case, 0.25)):
            return False
        return whole > 25 * _FELT or _seconds(self._subject, case, 2) > 3 * whole

    def breaches(self, case: Case) -> Iterator[Breach]:
        parts, started = split(case.input), time.perf_counter()
        longest = max(URL_COMPONENTS, key=lambda one: len(getattr(parts, one) or ""))
        if longest in self._slow:
            return
        [reading] = self._subject.read_all([case])
        is_felt = time.perf_counter() - started > _FELT
        if reading.outcome == "crash":
            yield crash(reading.outcome, reading.error)
        elif reading.outcome == "hang" or (is_felt and self._is_steep(case)):
            self._slow.add(longest)
            if case.length < PUMP_LENGTH // 2:  # to a pattern, userinfo looks like a host
                self._exponential |= {longest, "userinfo"} if longest == "host" else {longest}
            yield Breach("linear-time", longest, "slow")
