"""Finds a run's home by trying guesses on its subjects."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from urlrift.errors import UsageError
from urlrift.generate.hints import possible_homes
from urlrift.generate.home import PLAIN_HOME, Home
from urlrift.model import Case
from urlrift.parsers.panel import Panel
from urlrift.text import clipped

_MOST_GUESSES = 300_000
_GUESSING_SECONDS = 10


def accepted(
    guesses: Iterable[Home], accepts: Callable[[Home], bool], patience: int = 0
) -> Iterator[Home]:
    """Stops `patience` guesses after the first that is accepted, or after a second more."""
    left, until = _MOST_GUESSES, time.time() + _GUESSING_SECONDS
    for home in guesses:
        if accepts(home):
            yield home
            left, until = min(left, patience + 1), min(until, time.time() + 1)
        if not (left := left - 1) or time.time() > until:
            return


def no_home(subject: str, home: Home, error: str | None, is_given: bool) -> UsageError:
    reason = f"{home} gave {clipped(error or 'no reading', 300)}"
    if is_given:
        return UsageError(f"{subject} does not accept the home: {reason}")
    return UsageError(
        f"{subject} accepted none of the ordinary URLs that were tried ({reason}); "
        "give one that it accepts with --home URL"
    )


def with_room(home: Home, accepts: Callable[[Case], bool]) -> Home:
    """So placed that other paths are accepted too: beside its own, under it, or with its ending."""
    path, mark, query = home.tail.partition("?")
    leaf, other = path.rpartition("/")[2], Case(f"{PLAIN_HOME}y")
    under = home._replace(tail=f"{path.rstrip('/')}/{mark}{query}")
    endings = (home._replace(ending=one) for one in ("".join(leaf.partition(".")[1:]), f"/{leaf}"))
    if accepts(home.place(other)):
        return home
    if accepts(Case(str(under))):
        return under
    return next((one for one in endings if accepts(one.place(other))), home)


def find_home(panel: Panel, words: Sequence[str], given: Home | None) -> Home:
    """The plainest URL that all the user's own subjects accept, and at least one subject."""
    if given and not given.scheme:
        raise UsageError("--home needs a scheme, as in https://api.example.com/v1/")
    subjects = panel.subjects
    own = [spec.name for spec in panel.specs if spec.own]

    def objector(case: Case) -> str | None:
        for name in own:
            if subjects[name](case).outcome not in ("ok", "abstain"):
                return name
        outcomes = {name: read(case).outcome for name, read in subjects.items()}
        refusing = [name for name, outcome in outcomes.items() if outcome != "abstain"]
        return refusing[0] if refusing and "ok" not in outcomes.values() else None

    first = given or PLAIN_HOME
    guesses = [given] if given else possible_homes(words)
    for home in islice(accepted(guesses, lambda guess: not objector(Case(str(guess)))), 1):
        return with_room(home, lambda case: not objector(case))
    name = objector(Case(str(first))) or next(iter(subjects))
    raise no_home(name, first, subjects[name](Case(str(first))).error, bool(given))
