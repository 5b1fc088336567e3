"""A validator's audit at work in one worker."""

import re
import zlib
from collections.abc import Callable, Collection, Iterable, Sequence

from urlrift.engine.violations import Violated, Violation, ViolationInspector
from urlrift.engine.work import Batch, Outcome
from urlrift.model import Case, Finding
from urlrift.parsers.pace import OutOfTime

_MOST_HANGS = 3  # in one batch, of those that no character accounts for


class AuditInspector(ViolationInspector):
    """Also counts what is accepted, offers it for mutation, and steers clear of known hangs."""

    def __init__(
        self,
        violations: Callable[[Case, Callable[[Case], None]], Iterable[Violation]],
        explain: Callable[[Case, Violation], Finding],
        private: Collection[str],
    ) -> None:
        """`violations` tells its second argument of each case that is accepted."""
        super().__init__(self._violations_of, explain)
        self._ask, self._private = violations, private
        self._accepted: list[Case] = []
        self._answered: set[str] = set()  # every character of an input that got an answer
        self._hanging: list[set[str]] = []  # for each hang, the characters that were new in it
        self._hangs = 0

    def _violations_of(self, case: Case) -> list[Violation]:
        characters = set(case.input)
        if any(blamed <= characters for blamed in self._hanging):
            return []  # each would cost a whole deadline, and the run is inconclusive already
        found = list(self._ask(case, self._accepted.append))
        if not any(one.kind == "hang" for one in found):
            self._answered |= characters
        elif blamed := {one for one in characters - self._answered if not one.isalnum()}:
            self._hanging.append(blamed)
        else:
            self._hangs += 1
        return found

    def suspects(
        self, cases: Sequence[Case], batch: Batch, outcome: Outcome
    ) -> list[Violated | None]:
        self._hangs *= bool(outcome.inputs)
        if self._hangs >= _MOST_HANGS:
            raise OutOfTime
        self._accepted.clear()
        found = super().suspects(cases, batch, outcome)
        outcome.accepted += len(self._accepted)
        outcome.may_hang = bool(self._hanging or self._hangs)
        for case in self._accepted:
            shape = re.sub(r"[A-Za-z0-9.]+", "x", case.input).encode(errors="replace")
            # Longer ones are mostly debris, and the user's own URLs are not to be stored.
            if len(shape) < 16 and case.input not in self._private:
                outcome.novel.append((zlib.crc32(shape), case))
        return found
