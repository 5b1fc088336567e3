"""An audit's source of batches, and the tasks that workers run for it."""

import random
import re
import time
import zlib
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count, islice

from urlrift.audit import inputs
from urlrift.audit.inputs import Home
from urlrift.audit.judge import Judge
from urlrift.audit.policy import Policy
from urlrift.audit.reduce import clutter, reduce
from urlrift.campaign.bench import Bench
from urlrift.campaign.engine import Engine, Search
from urlrift.campaign.examine import Batch, Outcome, Recipe
from urlrift.campaign.pool import MOST_AHEAD
from urlrift.campaign.scan import BATCH_SIZE, batched
from urlrift.model import Case, Example, Finding, Json
from urlrift.parsers.panel import OutOfTime
from urlrift.store.run_folder import RunFolder
from urlrift.triage.ledger import MOST_EXAMPLES

_MOST_HOMES = 8
_MOST_GUESSES = 300_000
_GUESSING_SECONDS = 5
_PARENTS_PER_BATCH = 32
_STRIDE = 25  # short, so that a slow validator cannot overrun the time by much


@dataclass
class AuditOutcome(Outcome):
    accepted: int = 0


def find_homes(policy: Policy, bench: Bench, words: Sequence[str]) -> tuple[list[Home], str]:
    """URLs that the validator accepts, one for each host, and why it refused the plainest."""
    judge, until = Judge(bench, policy), time.time() + _GUESSING_SECONDS
    homes: dict[str, Home] = {}
    refusal, left = "", _MOST_GUESSES
    for guesses in batched(islice(inputs.possible_homes(policy, words), left), _STRIDE):
        for home, verdict in zip(guesses, judge.read(0, [*map(str, guesses)]), strict=True):
            if judge.passes(verdict):
                homes.setdefault(home.host, home)
                left = min(left, 1000)
            elif home.host and not refusal:
                refusal = f"{home} gave {verdict.error or 'a reading outside the policy'}"
        left -= _STRIDE
        if left <= 0 or time.time() > until:
            break
    # One home stands for each allowed name: `www` and `a` under one wildcard teach the same.
    chosen: dict[str, Home] = {}
    for host, home in homes.items():
        rule = next((name for name in policy.hosts if Policy((name,)).lists(host)), None)
        chosen.setdefault(rule or ("any" if host else "relative"), home)
    found = sorted(chosen.values(), key=lambda h: (not h.host, not policy.lists(h.host)))
    if not any(home.host for home in found):
        guess = next(home for home in inputs.possible_homes(policy, words) if home.host)
        found.insert(0, guess._replace(tail=found[0].tail) if found else guess)
    return found[:_MOST_HOMES], refusal


def inspect(policy: Policy, home: Home, bench: Bench, batch: Batch) -> AuditOutcome:
    cases = batch.cases
    if isinstance(cases, Recipe):
        cases = cases.make(cases.seed, cases.size, *cases.arguments)
    judge, outcome = Judge(bench, policy), AuditOutcome()
    bench.panel.pace.cutoff = batch.until + 2 * bench.setup.deadline
    # Inputs with the same tricks share one reduction, within a batch only: workers must not differ.
    placed: dict[object, str] = {}
    with suppress(OutOfTime):
        for texts in batched((case.input for case in cases), _STRIDE):
            if time.time() > batch.until:
                break
            verdicts = zip(texts, judge.read(0, texts), strict=True)
            accepted = [text for text, verdict in verdicts if judge.passes(verdict)]
            outcome.inputs += len(texts)
            outcome.accepted += len(accepted)
            for text in accepted:
                shape = re.sub(r"[A-Za-z0-9.]+", "x", text).encode(errors="replace")
                if len(shape) < 16:  # longer ones are mostly debris
                    outcome.novel.append((zlib.crc32(shape), Case(text, policy.base)))
            for bypass in judge.worst(accepted):
                kind = (bypass.rule, bypass.reach, bypass.tricks)
                if kind not in placed:
                    plain = reduce(bypass, judge, home)
                    outcome.findings.append(judge.finding(plain, clutter(plain)))
                    placed[kind] = plain.id
                outcome.graded["high"] += 1
                outcome.counts[placed[kind]] += 1
                examples = outcome.examples.setdefault(placed[kind], [])
                if len(examples) < MOST_EXAMPLES:
                    examples.append(Example(Case(bypass.text, policy.base)))
    return outcome


def confirm(policy: Policy, bench: Bench, finding: Finding) -> Finding | None:
    """The finding as it shows now, with those of its examples that still get through."""
    judge, names = Judge(bench, policy), [spec.name for spec in bench.setup.specs]
    if not (bypass := judge.attempt(finding.case.input, names.index(finding.concerned[1], 1))):
        return None
    texts = [example.case.input for example in finding.examples]
    accepted = [text for text in texts if judge.passes(judge.read(0, [text])[0])]
    examples = tuple(Example(Case(one.text, policy.base)) for one in judge.worst(accepted))
    return replace(
        judge.finding(bypass, finding.clutter.distance), count=finding.count, examples=examples
    )


class AuditEngine(Engine):
    """The sweep, then mutation of what was accepted at least MOST_AHEAD batches before."""

    def __init__(self, search: Search, policy: Policy, homes: list[Home], totals: Json) -> None:
        super().__init__(search)
        self._policy, self._homes, self._totals = policy, homes, totals
        self._corpus_sizes = deque([0] * MOST_AHEAD)

    def opening(self) -> Iterator[Batch]:
        texts = inputs.sweep(self._policy, self._homes, self.search.words)
        return map(Batch, batched(Case(text, self._policy.base) for text in texts))

    def plan(self) -> Iterator[Batch]:
        for number in count():
            seed, known = f"{self.search.seed}/{number}", self._corpus_sizes[0]
            places = random.Random(seed).sample(range(known), min(known, _PARENTS_PER_BATCH))
            parents = [self.corpus[place].input for place in places]
            arguments = (self._policy, self._homes, self.search.words, parents)
            yield Batch(Recipe(inputs.random_cases, seed, BATCH_SIZE, arguments))

    def issue(self) -> None:
        self._corpus_sizes.popleft()

    def learn(self, outcome: Outcome, folder: RunFolder) -> None:
        assert isinstance(outcome, AuditOutcome)
        super().learn(outcome, folder)
        self._totals["accepted"] += outcome.accepted
        self._corpus_sizes.append(len(self.corpus))
