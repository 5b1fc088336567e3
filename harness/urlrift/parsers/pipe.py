"""`A>B`: each stage reads what the one before wrote. Repro scripts carry a copy.

A relative URL means nothing without its base. So the base goes on with it, and a stage that cannot
resolve leaves the pipe without an opinion.
"""

import re
from collections.abc import Callable, Sequence

from urlrift.model import Case, Reading

ReadAll = Callable[[Sequence[Case]], list[Reading]]
_HAS_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")


def _read_stage(stage: ReadAll, cases: list[Case], is_last: bool) -> list[tuple[Reading, bool]]:
    """Each reading, and whether the stage was spared a base that it cannot use.

    A stage that only rewrites, as a sanitiser does, leaves the resolving to the next one.
    """
    found = [(reading, False) for reading in stage(cases)]
    again = {
        n: Case(case.input)
        for n, case in enumerate(cases)
        if case.base is not None and found[n][0].outcome == "abstain"
        if not is_last or _HAS_SCHEME.match(case.input)
    }
    for n, reading in zip(again, stage(list(again.values())) if again else (), strict=True):
        if reading.outcome == "ok" or _HAS_SCHEME.match(cases[n].input):
            found[n] = reading, True
    return found


def through(stages: Sequence[ReadAll], cases: Sequence[Case]) -> list[Reading]:
    readings = [Reading("abstain", error="the stage before writes no URL")] * len(cases)
    handed = dict(enumerate(cases))
    for number, stage in enumerate(stages, 1):
        is_last, asked, handed = number == len(stages), handed, {}
        found = _read_stage(stage, list(asked.values()), is_last)
        for n, (reading, unresolved) in zip(asked, found, strict=True):
            if is_last or reading.outcome != "ok":
                readings[n] = reading
            elif reading.href is not None:
                needs_base = unresolved or not _HAS_SCHEME.match(reading.href)
                handed[n] = Case(reading.href, cases[n].base if needs_base else None)
    return readings
