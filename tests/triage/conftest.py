from pathlib import Path

import pytest

from urlrift.agreement.question import Agreement
from urlrift.engine.bench import Bench, Setup
from urlrift.engine.examine import examine
from urlrift.engine.work import Batch, Ground
from urlrift.parsers.catalogue import DEFAULT_PANEL, resolve_panel
from urlrift.triage.ledger import Ledger

BENCHMARKS = Path(__file__).resolve().parents[2] / "benchmarks"


@pytest.fixture(scope="session")
def benchmarks():
    return BENCHMARKS


@pytest.fixture(scope="session")
def triage():
    """Findings above cosmetic, by id, for some cases on a panel."""

    def run(*cases, parsers=DEFAULT_PANEL, planted=None):
        copy = [f"{BENCHMARKS / 'planted.py'}:{planted}"] if planted else []
        bench = Bench(Setup(tuple(resolve_panel([*parsers, *copy]))))
        outcome = examine(Agreement(), Ground(), bench, Batch(cases))
        assert not outcome.unplaced
        return {f.id: f for f in Ledger(outcome.findings).findings() if f.severity != "cosmetic"}

    return run
