"""Shrinks a corpus to a few cases that keep every behaviour."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from urlrift.agreement.inspector import AgreementInspector
from urlrift.compare.comparison import Comparison
from urlrift.engine.bench import Bench
from urlrift.engine.work import Batch, Cause, Invention, Outcome
from urlrift.generate.home import Home
from urlrift.model import Case
from urlrift.store import masking

Shown = frozenset[tuple[object, ...]]  # behaviours, each with the id of its finding
Candidates = dict[Shown, Case]
_inspector = lru_cache(maxsize=1)(AgreementInspector)


@lru_cache(maxsize=4096)
def _behaviours(cause: Cause) -> Shown:
    identities = (one.identity for one in cause.finding().behaviours)
    return frozenset([(cause.id,), *((cause.id, *identity) for identity in identities)])


def offer(candidates: Candidates, shown: Shown, case: Case) -> None:
    if shown not in candidates or case.length < candidates[shown].length:
        candidates[shown] = case


def survey(home: Home, bench: Bench, batch: Batch) -> Candidates:
    """The shortest case for each set of behaviours in a batch."""
    assert not isinstance(batch.cases, Invention)
    inspector = _inspector(bench, home)
    candidates: Candidates = {}

    def triaged(cases: Sequence[Case]) -> Iterator[tuple[Comparison, list[Cause]]]:
        for suspect in filter(None, inspector.suspects(cases, batch, Outcome())):
            yield suspect, inspector.causes(suspect, thorough=True)[0]

    for suspect, causes in triaged(batch.cases):
        case, kept = suspect.case, causes
        if batch.masked:
            causes = [one for one in causes if one.is_public or not masking.leaks(one.case, case)]
            case = masking.mask(case, (one.case for one in causes), "host" in suspect.components())
            kept = [one for _, found in triaged([case]) for one in found if one in causes]
        offer(candidates, frozenset().union(*map(_behaviours, kept)), case)
        # Masking may spoil a behaviour. Then the finding's own plain case stands in.
        for cause in (one for one in causes if one not in kept):
            offer(candidates, _behaviours(cause), cause.finding().case)
    return candidates


def cover(candidates: Candidates) -> list[Case]:
    """Greedily: each time, the case that adds the most behaviours."""
    chosen, missing = [], set().union(*candidates)
    while missing:
        best = max(candidates, key=lambda shown: (len(shown & missing), -candidates[shown].length))
        chosen.append(candidates[best])
        missing -= best
    return list(dict.fromkeys(chosen))
