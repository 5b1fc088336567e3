"""From changed readings to a short list: one entry for each parser and cause."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from urlrift.gate.moves import Move
from urlrift.model import SEVERITIES, Case
from urlrift.store.baseline import Baseline
from urlrift.triage import marks, rulebook


class Change(NamedTuple):
    status: str  # new, changed or fixed
    id: str
    what: str
    moves: Sequence[Move]  # the most telling first

    @property
    def parser(self) -> str:
        return self.moves[0].parser

    @property
    def severity(self) -> str:
        return SEVERITIES[self.moves[0].severity]


def _rules(case: Case) -> dict[str, str]:
    in_input, in_base = marks.marks_of(case)
    found = (rulebook.rule_for(mark.key) for mark in (marks.PLAIN_MARK, *in_input, *in_base))
    return {rule.id: rule.what for rule in found}


def grouped(moves: Sequence[Move], baseline: Baseline) -> Iterator[Change]:
    """The old parser cannot be probed, so the baseline's cases stand in for probes.

    A move goes under the widest trait of its input that moves most inputs with it, or failing that
    under the one that does so most often.
    """
    if not moves:
        return
    traits = {case: _rules(case) for case in baseline.readings}
    everywhere = Counter(name for found in traits.values() for name in found)
    moved = Counter((m.parser, m.lead, name) for m in moves for name in traits[m.case])

    def weight(move: Move, name: str) -> tuple[float, int, str]:
        hits = moved[move.parser, move.lead, name]
        return min(hits / everywhere[name], 0.5), hits, name

    groups: dict[tuple[str, str, bool], list[Move]] = defaultdict(list)
    for move in moves:
        cause = max(weight(move, name) for name in traits[move.case])[2]
        groups[move.parser, cause, move.fixed].append(move)
    for (parser, name, fixed), members in groups.items():
        members.sort(key=lambda m: (-m.severity, len(traits[m.case]), m.case.length, repr(m.case)))
        known = name in baseline.findings and parser in baseline.findings[name].behaviours
        status = "fixed" if fixed else "changed" if known else "new"
        yield Change(status, name, traits[members[0].case][name], members)
