"""A chain's source of batches, and the task that its worker runs on them."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import count

from urlrift.campaign.bench import Bench
from urlrift.campaign.engine import Engine, Search
from urlrift.campaign.events import Listener, Notice
from urlrift.campaign.examine import Batch, Outcome
from urlrift.campaign.scan import batched
from urlrift.chain import targets
from urlrift.chain.bypass import Hunter, reworded
from urlrift.chain.rig import rig_of
from urlrift.chain.targets import target_of
from urlrift.compare.comparison import AGREED
from urlrift.model import SEVERITIES, Case, Clutter, Example, Finding
from urlrift.store.run_folder import RunFolder
from urlrift.triage import rulebook
from urlrift.triage.evidence import Witness, disputes
from urlrift.triage.ledger import MOST_EXAMPLES

_BATCH_SIZE = 50  # Ctrl-C waits for the batch in hand
_hunter = cache(Hunter)


@dataclass
class ChainOutcome(Outcome):
    notices: list[str] = field(default_factory=list)


def _bare(case: Case) -> Case:
    return Case(target_of(case))


def _with_targets(finding: Finding) -> Finding:
    behaviours = tuple(one._replace(case=_bare(one.case)) for one in finding.behaviours)
    return replace(reworded(finding), case=_bare(finding.case), behaviours=behaviours)


def _numbered_repeat(bench: Bench, outcome: Outcome) -> Iterator[Finding]:
    """Numbers tell the first value from the last better than triage's letters do."""
    rule, prober = rulebook.rule_for("query:repeated-key"), bench.examiner.prober
    if any(finding.id == rule.id for finding in outcome.findings):
        probe = prober.probe(Case(targets.ORIGIN + targets.REPEATED))
        if disputes(prober, probe.comparison, probe.effects):
            yield bench.examiner.attributor.finding(
                Witness(rule, probe.case, probe.effects, Clutter())
            )


def _add_bypasses(bench: Bench, case: Case, outcome: Outcome) -> None:
    found = list(_hunter(rig_of(bench)).findings(target_of(case)))
    if not found:
        return
    outcome.findings += found
    if (severity := bench.examiner.prober.probe(case).comparison.severity) > AGREED:
        outcome.graded[SEVERITIES[severity]] -= 1  # an input counts once, at its worst
    outcome.graded["high"] += 1
    for name in dict.fromkeys(finding.id for finding in found):
        outcome.counts[name] += 1
        outcome.examples.setdefault(name, []).append(Example(case))


def inspect(bench: Bench, batch: Batch) -> ChainOutcome:
    """The usual triage, then bypasses. What leaves here holds targets, not URLs."""
    outcome = ChainOutcome(**vars(bench.examiner.examine(batch)))
    outcome.findings += list(_numbered_repeat(bench, outcome))
    assert isinstance(batch.cases, list)
    for case in batch.cases[: outcome.inputs]:
        _add_bypasses(bench, case, outcome)
    outcome.graded = +outcome.graded
    outcome.findings = [_with_targets(finding) for finding in outcome.findings]
    for examples in outcome.examples.values():
        examples[:] = [Example(_bare(one.case)) for one in examples[:MOST_EXAMPLES]]
    records = [json.loads(line) for line in outcome.log]
    outcome.log = [json.dumps(r | _bare(Case.from_json(r)).to_json()) + "\n" for r in records]
    outcome.notices = rig_of(bench).take_notices()
    return outcome


class ChainEngine(Engine):
    """The sweep, then mutation of the denied path and of each behaviour's first target."""

    def __init__(self, search: Search, deny: str | None, listen: Listener) -> None:
        super().__init__(search)
        self._deny, self._listen = deny, listen

    def opening(self) -> Iterator[Batch]:
        return map(Batch, batched(targets.sweep(self._deny), _BATCH_SIZE))

    def plan(self) -> Iterator[Batch]:
        for number in count():
            parents = [targets.REPEATED, *(case.input for case in self.corpus)]
            seed = f"{self.search.seed}/{number}"
            yield Batch(targets.mutants(seed, _BATCH_SIZE, self._deny, parents), thorough=False)

    def learn(self, outcome: Outcome, folder: RunFolder) -> None:
        assert isinstance(outcome, ChainOutcome)
        self.keep(((signature, _bare(case)) for signature, case in outcome.novel), folder)
        for message in outcome.notices:
            self._listen(Notice(message))
