"""The short cuts that triage takes on a wide panel."""

from collections import Counter
from contextlib import closing

import pytest

from urlrift.agreement import inspector
from urlrift.agreement.question import Agreement
from urlrift.engine.bench import Bench, Setup
from urlrift.engine.examine import examine
from urlrift.engine.pairs import PairCounts
from urlrift.engine.work import Batch, Ground
from urlrift.parsers.catalogue import builtin
from urlrift.parsers.panel import Panel
from urlrift.parsers.pinned import served
from urlrift.triage.combine import Combiner
from urlrift.triage.ledger import Ledger
from urlrift.triage.screen import Screen

LOCAL = """urllib urllib-urlparse rfc3986 rfc3986-urlparse ref-rfc ref-whatwg ada upa urllib3 httpx
    uritools boltons""".split()


def triaged(monkeypatch):
    """The findings on some invented cases, and how often the whole panel was asked."""
    asked, read = Counter(), Panel.read
    monkeypatch.setattr(
        Panel, "read", lambda *given, **named: asked.update(["panel"]) or read(*given, **named)
    )
    bench = Bench(Setup((*map(builtin, LOCAL), served(builtin("yarl"))), 20))
    question, ground = Agreement("guided"), Ground()
    with closing(bench.panel):
        outcome = examine(question, ground, bench, Batch(question.invent("1", 200, (), ground)))
    monkeypatch.setattr(Panel, "read", read)
    return Ledger(outcome.findings).findings(), asked["panel"]


@pytest.fixture(scope="module")
def with_short_cuts():
    with pytest.MonkeyPatch.context() as monkeypatch:
        return triaged(monkeypatch)


@pytest.mark.slow
def test_the_screen_and_the_rehearsal_save_exchanges_and_change_nothing(
    with_short_cuts, monkeypatch
):
    monkeypatch.setattr(Screen, "before", lambda self, holds: holds)
    monkeypatch.setattr(inspector, "rehearsed", lambda prober, work: {})
    findings, exchanges = triaged(monkeypatch)
    assert len(findings) > 50 and with_short_cuts[0] == findings
    assert with_short_cuts[1] < exchanges / 2


@pytest.mark.slow
def test_one_reduction_for_a_group_loses_no_finding(with_short_cuts, monkeypatch):
    monkeypatch.setattr(Combiner, "_peers", lambda *_: [])
    assert {one.id for one in triaged(monkeypatch)[0]} <= {one.id for one in with_short_cuts[0]}


def test_counts_for_sets_of_parsers_reach_each_pair():
    counts = PairCounts(3)
    counts.add(0b011, 0b100, 5)
    counts.add(0b001, 0b110, 2**40)
    assert [list(row) for row in counts.rows()] == [[0, 2**40, 2**40 + 5], [0, 0, 5], [0, 0, 0]]
