"""A finding's evidence holds every difference that any witness of its cause showed."""

import json
import random
from itertools import combinations, product

import pytest

from urlrift.agreement.question import Agreement
from urlrift.engine.bench import Bench, Setup
from urlrift.engine.examine import examine
from urlrift.engine.work import Batch, Ground
from urlrift.generate import sweep
from urlrift.model import SEVERITIES
from urlrift.parsers.catalogue import DEFAULT_PANEL, resolve_panel
from urlrift.store import schema
from urlrift.triage.ledger import Ledger


@pytest.fixture(scope="module")
def witnessed():
    """One finding for each witness, as a worker sends them."""
    bench = Bench(Setup(tuple(resolve_panel(DEFAULT_PANEL))))
    cases = list(sweep.singles())[:300]
    return examine(Agreement(), Ground(), bench, Batch(cases)).findings


def stored(findings):
    return [json.dumps(one.to_json()) for one in Ledger(findings).findings()]


def reopened(lines):
    return [schema.finding_from(json.loads(line), DEFAULT_PANEL) for line in lines]


def facts(rifts):
    """Pair by pair, with the worst severity of each."""
    found = {}
    for component, kind, severity, parsers, others in rifts:
        for pair in product(parsers, others or [None]):
            key = component, kind, frozenset(pair)
            found[key] = max(found.get(key, 0), SEVERITIES.index(severity))
    return found


def test_no_difference_of_any_witness_is_lost(witnessed):
    findings = reopened(stored(witnessed))
    for finding in findings:
        seen = (r for one in witnessed if one.id == finding.id for r in one.evidence.rifts)
        kept = (r for one in (finding.evidence, *finding.evidence.exhibits) for r in one.rifts)
        assert facts(kept) == facts(seen)
    exhibits = sum(len(one.evidence.exhibits) for one in findings)
    assert 0 < exhibits < len(witnessed) - len(findings)


def test_every_difference_on_its_own_case_is_stored(witnessed):
    findings = reopened(stored(witnessed))
    for finding in (one for one in findings if one.severity != "cosmetic"):
        known = facts([*finding.evidence.rifts, *finding.evidence.incidental])
        for (a, first), (b, second) in combinations(finding.readings.items(), 2):
            is_apart = {first.outcome, second.outcome} == {"ok", "reject"}
            assert (("accept", "accept", frozenset([a, b])) in known) == is_apart, finding.id
    assert any(one.evidence.incidental for one in findings)


def test_an_exhibit_holds_the_readings_that_differ(witnessed):
    exhibits = [one for f in reopened(stored(witnessed)) for one in f.evidence.exhibits]
    hosts = [
        {(one.readings[name].host, one.readings[name].refused) for name in pair}
        for one in exhibits
        if not one.case.build
        for component, _, pair in facts(one.rifts)
        if component == "host"
    ]
    assert hosts and all(len(both) == 2 for both in hosts)


@pytest.mark.parametrize("seed", range(3))
def test_neither_order_nor_a_resume_nor_a_merge_changes_it(witnessed, seed):
    shuffled = random.Random(seed).sample(witnessed, len(witnessed))
    first, second = shuffled[::2], shuffled[1::2]
    whole = stored(witnessed)
    assert stored(shuffled) == whole
    assert stored([*reopened(stored(first)), *second]) == whole
    assert stored([*reopened(stored(second)), *reopened(stored(first))]) == whole


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda e: e["panel"].pop(), "one entry for each parser"),
        (lambda e: e["panel"].append("stranger"), "not in run.json"),
        (lambda e: e["rifts"][0].update(sides="bbbbbb"), "sides"),
        (lambda e: e["exhibits"][0]["readings"].pop(), "a reading that it does not hold"),
        (lambda e: e["exhibits"][0].update(read_as=[None] * 6), "has no reading"),
    ],
)
def test_damaged_evidence_is_refused(witnessed, damage, words):
    record = next(r for r in map(json.loads, stored(witnessed)) if r["evidence"]["exhibits"])
    damage(record["evidence"])
    with pytest.raises(ValueError, match=words):
        schema.finding_from(record, DEFAULT_PANEL)
