"""What runs on a Dask worker: a local pool for each thread, for its deadline and containment.

A pool belongs to one thread because its processes die with the thread that started them.
"""

import pickle
import threading
import time
from functools import partial
from typing import NamedTuple

from urlrift.engine.bench import Setup
from urlrift.engine.pool import LocalPool, afresh
from urlrift.engine.question import Question
from urlrift.errors import UsageError
from urlrift.generate.home import Home
from urlrift.parsers.catalogue import restore
from urlrift.parsers.recipes import Recipe
from urlrift.store.run import libraries

_ABANDONED_AFTER = 600  # seconds; a coordinator that was killed releases nothing


class Terms(NamedTuple):
    question: Question
    recipes: dict[
        str, Recipe
    ]  # rather than specs, whose paths are those of the coordinator's machine
    deadline: float
    home: Home
    parsers: dict[str, str]
    libraries: dict[str, str]


def _check(here: dict[str, str], wanted: dict[str, str]) -> None:
    for name, version in wanted.items():
        if here.get(name) != version:
            raise UsageError(f"it has {name} {here.get(name)}, and the coordinator has {version}")


class _Seat:
    def __init__(self, terms: Terms) -> None:
        _check(libraries(), terms.libraries)
        named = [restore(name, recipe) for name, recipe in terms.recipes.items()]
        specs = tuple(terms.question.subjects(named, lambda _: None))
        self.pool = LocalPool(Setup(specs, terms.deadline, home=terms.home))
        self.busy, self.used, self.last = threading.Lock(), time.monotonic(), -1
        try:
            _check({parser.name: parser.version for parser in self.pool.parsers}, terms.parsers)
        except BaseException:
            self.pool.close()
            raise

    def close(self) -> None:
        with self.busy:
            self.pool.close()


_seats: dict[tuple[str, int], _Seat] = {}  # by campaign and thread


def release(campaign: str = "") -> None:
    """Closes the pools of `campaign`, and abandoned ones, without waiting for their tasks."""
    for key, seat in list(_seats.items()):
        idle = not seat.busy.locked() and time.monotonic() - seat.used > _ABANDONED_AFTER
        if (idle or key[0] == campaign) and _seats.pop(key, None) is not None:
            threading.Thread(target=seat.close, daemon=True).start()


def work(campaign: str, terms: bytes, number: int, job: bytes | None) -> bytes:
    """With no job, only checks the versions. Every thread checks, so late workers do too."""
    from distributed import get_worker

    release()
    key = (campaign, threading.get_ident())
    if not (seat := _seats.get(key)):
        try:
            seat = _seats[key] = _Seat(pickle.loads(terms))
        except UsageError as error:
            raise UsageError(f"the worker {get_worker().address} is refused: {error}") from None
    if job is None:
        return pickle.dumps(None)
    function, task = pickle.loads(job)
    with seat.busy:
        behind, seat.last = number <= seat.last, number
        try:
            result = seat.pool.call(partial(afresh, function) if behind else function, task)
        finally:
            seat.used = time.monotonic()
    return pickle.dumps(result)
