"""The one reducer.

It takes the first candidate that is simpler than the case and still holds, and starts again from
that, until no pass finds another. No candidate is tried twice, so it always ends.

A question says what must hold. It may also bring passes and an order of its own. The default order
is that of `passes.adds_no_mark`: `http://me@shop.test/a%2Fb?c` reduces to
`http://a.example/x%2Fy`, and never to the empty string or to a URL with another oddity.
"""

from collections.abc import Callable, Iterable

from urlrift.model import Case
from urlrift.triage import marks
from urlrift.triage.passes import ORDINARY, adds_no_mark, eroded, toward_home

Holds = Callable[[Case], bool]
_MOST_EROSIONS = 300


def reduce(
    case: Case,
    holds: Holds,
    most_tries: int = 1500,
    passes: Callable[[Case], Iterable[Case]] = toward_home,
    is_simpler: Callable[[Case, Case], bool] = adds_no_mark,
) -> Case:
    tried = {case}
    while True:
        for candidate in passes(case):
            if len(tried) > most_tries:
                return case
            if candidate not in tried:
                tried.add(candidate)
                if is_simpler(candidate, case) and holds(candidate):
                    case = candidate
                    break
        else:
            return case


def without_incidental_marks(case: Case, holds: Holds) -> Case:
    """The case without the marks that only happen to contain what matters.

    A bug about hyphens shows on `xn--a.example`, yet has nothing to do with Punycode.
    """
    if case.base is not None or case.build:
        return case
    bare = reduce(case, holds, _MOST_EROSIONS, eroded)
    return reduce(bare, holds) if marks.keys_of(case) - marks.keys_of(bare) - ORDINARY else case
