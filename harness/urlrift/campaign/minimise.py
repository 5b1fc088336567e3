"""Shrinks a corpus to a few cases that keep every behaviour."""

from collections.abc import Iterable
from functools import lru_cache

from urlrift.campaign.bench import Bench
from urlrift.campaign.examine import Batch, Recipe
from urlrift.compare.comparison import AGREED, Comparison
from urlrift.model import Case
from urlrift.store import masking
from urlrift.triage.evidence import Witness

Shown = frozenset[tuple[object, ...]]  # behaviours, each with the id of its finding
Candidates = dict[Shown, Case]


@lru_cache(maxsize=4096)
def _behaviours(bench: Bench, witness: Witness) -> Shown:
    finding = bench.examiner.attributor.finding(witness)
    return frozenset([(finding.id,), *((finding.id, *one.identity) for one in finding.behaviours)])


def _witnesses(bench: Bench, cases: list[Case]) -> Iterable[tuple[Comparison, list[Witness]]]:
    examiner = bench.examiner
    for case, readings in zip(cases, bench.panel.read(cases, round_trip=True), strict=True):
        comparison = Comparison(examiner.prober.comparer, case, readings)
        if comparison.severity > AGREED:
            yield comparison, examiner.attributor.causes(case, comparison, thorough=True)[0]


def offer(candidates: Candidates, shown: Shown, case: Case) -> None:
    if shown not in candidates or case.length < candidates[shown].length:
        candidates[shown] = case


def survey(bench: Bench, batch: Batch) -> Candidates:
    """The shortest case for each set of behaviours in a batch."""
    assert not isinstance(batch.cases, Recipe)

    def shown(witnesses: Iterable[Witness]) -> Shown:
        return frozenset().union(*(_behaviours(bench, witness) for witness in witnesses))

    candidates: Candidates = {}
    for comparison, witnesses in _witnesses(bench, list(batch.cases)):
        case = comparison.case
        if not batch.masked:
            offer(candidates, shown(witnesses), case)
            continue
        witnesses = [w for w in witnesses if w.is_sample or not masking.leaks(w.case, case)]
        disputed = "host" in comparison.components()
        masked = masking.mask(case, (witness.case for witness in witnesses), disputed)
        # Masking may spoil a behaviour. Then the finding's own plain case stands in.
        kept = [w for _, found in _witnesses(bench, [masked]) for w in found if w in witnesses]
        offer(candidates, shown(kept), masked)
        for witness in witnesses:
            if witness not in kept:
                offer(candidates, shown([witness]), witness.case)
    return candidates


def cover(candidates: Candidates) -> list[Case]:
    """Greedily: each time, the case that adds the most behaviours."""
    chosen, missing = [], set().union(*candidates)
    while missing:
        best = max(candidates, key=lambda shown: (len(shown & missing), -candidates[shown].length))
        chosen.append(candidates[best])
        missing -= best
    return list(dict.fromkeys(chosen))
