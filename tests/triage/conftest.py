from pathlib import Path

import pytest

from urlrift.campaign.bench import Bench, Setup
from urlrift.campaign.examine import Batch, examine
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
        outcome = examine(bench, Batch(cases))
        assert not outcome.unplaced
        return {f.id: f for f in Ledger(outcome.findings).findings() if f.severity != "cosmetic"}

    return run
