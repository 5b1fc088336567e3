"""One subject on trial: its breaches, and for each bug the tokens and the lines that go with it."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise

from urlrift.laws.breach import CHOICE, Breach
from urlrift.laws.causes import Cause, cause_of
from urlrift.laws.features import pieces_of
from urlrift.laws.findings import finding_of
from urlrift.laws.judge import Judge
from urlrift.laws.roots import Root, Roots, commoner_tokens, simpler_cases, with_text
from urlrift.model import Case, Finding

# For each case, the lines of the subject that it runs. None if the subject cannot be traced.
Trace = Callable[[Sequence[Case]], list[frozenset[str]] | None]
_MOST_NEIGHBOURS = 24
_MOST_SUSPECTS = 6


class LawTrial:
    def __init__(self, name: str, judge: Judge, trace: Trace) -> None:
        self.name, self.judge, self._trace = name, judge, trace

    def read_ahead(self, cases: Sequence[Case]) -> None:
        self.judge.read_ahead(cases)

    def spares(self, case: Case) -> bool:
        return self.judge.spares(case)

    def breaches(self, case: Case) -> tuple[Breach, ...]:
        return self.judge.breaches(case)

    def cause(self, root: Root, roots: Roots) -> Cause:
        return cause_of(root, roots, self.judge.subject, self.judge.standard)

    def finding(self, root: Root, roots: Roots, cause: Cause) -> Finding:
        case, subject = roots.home.place(root.case), self.judge.subject
        reading = subject.read(case)
        again = subject.read(Case(reading.href or "")) if root.breach.aspect == "again" else None
        is_studied = cause.is_bug and root.breach.symptom not in ("slow", "hang")
        return finding_of(
            self.name,
            case,
            root.breach,
            cause,
            (reading, again),
            self.judge.standard,
            _tokens_alike(root, roots) if is_studied else (),
            self._suspect_lines(root, roots) if is_studied else (),
        )

    def _suspect_lines(self, root: Root, roots: Roots) -> list[str]:
        """Those that the case runs, and its nearest passing neighbour does not."""
        case, read = roots.home.place(root.case), self.judge.subject.read
        passing = (
            placed
            for other in dict.fromkeys(_neighbours(root.case))
            if all(one.nature == CHOICE for one in roots.breaches(other))
            if read(placed := roots.home.place(other)).outcome == "ok"
        )
        # A join or a setter also parses its arguments and its result, which is not at fault.
        # Neither is what every refusal runs.
        result = read(case).built or read(case)
        is_parse = case == Case(case.input)
        parsed = [Case(one) for one in (case.input, case.base, result.href) if one and not is_parse]
        parsed += [Case("no URL")] * (is_parse and read(case).outcome == "reject")
        traces = self._trace([case, *parsed, *islice(passing, _MOST_NEIGHBOURS)])
        if not traces:
            return []
        parsing = frozenset[str]().union(*traces[1 : 1 + len(parsed)])
        failing, others = traces[0] - parsing, traces[1 + len(parsed) :]
        packages = _packages_at_work(traces[0].intersection(*others))
        failing, *others = (
            frozenset(line for line in lines - parsing if _package(line) in packages)
            for lines in (failing, *others)
        )
        neighbours = (other for other in others if failing - other)
        nearest = min(neighbours, key=lambda other: len(failing ^ other), default=failing)
        if failing == nearest and others and read(case).outcome == "crash":
            return _last_line(failing, min(others, key=len))
        return sorted(failing - nearest, key=_place)[:_MOST_SUSPECTS]


def _place(line: str) -> tuple[str, int]:
    file, _, number = line.rpartition(":")
    return file, int(number)


def _last_line(crashed: frozenset[str], whole: frozenset[str]) -> list[str]:
    """A crash may run no line of its own. It then stops just before the first that it misses."""
    lines = sorted(crashed | whole, key=_place)
    stops = (one for one, after in pairwise(lines) if one in crashed and after not in crashed)
    return [*islice(stops, 1)] or lines[-1:]


def _package(line: str) -> str:
    return re.split(r"[/.]", line)[0]


def _packages_at_work(lines: frozenset[str]) -> set[str]:
    """The subject's own are those that always run. It may be the standard library's urllib."""
    return set(map(_package, lines)) - sys.stdlib_module_names or {"urllib"}


def _token_trades(case: Case) -> Iterator[tuple[str, Case]]:
    for piece in pieces_of(case):
        for token, text in commoner_tokens(piece):
            yield from ((token, traded) for traded in with_text(case, piece, text))


def _neighbours(case: Case) -> Iterator[Case]:
    """Of the same operation, since another one would run other code altogether."""
    component = case.build and case.build.component
    for other in islice(simpler_cases(case), 200):
        if (other.base is None, other.build and other.build.component) == (
            case.base is None,
            component,
        ):
            yield other
    yield from (traded for _, traded in _token_trades(case))


def _tokens_alike(root: Root, roots: Roots) -> list[str]:
    if not any(one.is_token for piece in pieces_of(root.case) for one in piece.telling):
        return []
    found = dict.fromkeys(
        token
        for token, case in _token_trades(root.case)
        if any(one.identity == root.breach.identity for one in roots.breaches(case))
    )
    return [*found] if len(found) > 1 else []
