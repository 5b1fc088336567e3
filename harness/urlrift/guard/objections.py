"""What the consumers have against one URL."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from urlrift.audit import causes
from urlrift.audit.claims import client_destination, destination, is_client
from urlrift.audit.policy import Policy
from urlrift.compare.comparison import Comparer, Comparison
from urlrift.engine.violations import Violation
from urlrift.generate.home import Home
from urlrift.model import Case, ParserInfo, Reading, Subjects
from urlrift.text import quoted
from urlrift.triage import naming

# From the mildest: a refusal goes nowhere, so it is no danger.
REFUSAL, DIFFERENCE, DIVERSION, BYPASS = range(4)
_WHERE = ("scheme", "host", "port")


class Objection(NamedTuple):
    weight: int
    subject: str
    component: str
    deed: str  # what the subject does, and what another does instead
    id: str = ""  # of a bypass

    def __str__(self) -> str:
        return f"{self.subject} {self.deed}"

    def as_violation(self) -> Violation:
        severity = "high" if self.weight > DIFFERENCE else "medium"
        return Violation(self.subject, self.component, severity=severity, words=self.deed)


def _deed(reading: Reading, component: str) -> str:
    if component in reading.refused:
        return f"refuses the {component}"
    value = getattr(reading, component)
    return f"reads the {component} as {quoted(value, 60)}" if value else f"finds no {component}"


class Consumers:
    def __init__(self, parsers: Sequence[ParserInfo], subjects: Subjects, policy: Policy) -> None:
        self._comparer, self._policy = Comparer(parsers), policy
        self._subjects = {parser.name: subjects[parser.name] for parser in parsers}

    def readings(self, text: str) -> dict[str, Reading]:
        return {n: destination(read, text, self._policy) for n, read in self._subjects.items()}

    def disagreement(self, text: str) -> Objection | None:
        """On the scheme, host or port, as `fuzz` compares them; or else on whether it is a URL."""
        readings = self.readings(text)
        compared = Comparison(self._comparer, Case(text, self._policy.page), [*readings.values()])
        for one in compared.disagreements():
            if one.component in _WHERE and one.severity != "cosmetic":
                named = {
                    group[0]: getattr(readings[group[0]], one.component) for group in one.groups
                }
                first, second, *_ = sorted(named, key=lambda name: not named[name])
                deeds = (_deed(readings[name], one.component) for name in (first, second))
                weight = DIVERSION if one.severity == "high" else DIFFERENCE
                return Objection(weight, first, one.component, f", but {second} ".join(deeds))
        # A client's refusal is the end of its request, and nothing reads the URL after it.
        outcomes = {name: one.outcome for name, one in readings.items() if not is_client(name)}
        taker = next((name for name in outcomes if outcomes[name] == "ok"), None)
        for name, outcome in outcomes.items() if taker else ():
            if deed := {"reject": "refuses it", "crash": "crashes", "hang": "hangs"}.get(outcome):
                return Objection(REFUSAL, name, "accept", f"{deed}, but {taker} accepts it")
        return None

    def bypass(self, text: str) -> Objection | None:
        follows = client_destination if all(map(is_client, self._subjects)) else destination
        for name, read in self._subjects.items():
            goes = partial(follows, read, policy=self._policy)
            if found := causes.bypass_of(text, text, name, goes, self._policy):
                deed = _deed(found.reading, found.component)
                deed += f", and {self._policy.violation(found.reading)}"
                return Objection(BYPASS, name, found.component, deed, found.id)
        return None


def remembering(subjects: Subjects) -> Subjects:
    """The policy and the comparison ask each consumer the same."""
    return {name: cache(read) for name, read in subjects.items()}


def finding_id(text: str, home: Home, acts_alike: Callable[[str], bool]) -> str:
    """The name that `fuzz` gives the cause of a disagreement."""
    home, case = home.lift(Case(text))
    return naming.cause_of(case, lambda one: acts_alike(home.place(one).input))[0].id
