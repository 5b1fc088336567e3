"""Small tasks for a worker: readings with no triage."""

from collections.abc import Sequence

from urlrift.engine.bench import Bench
from urlrift.model import Case, Hint, Reading
from urlrift.parsers import insides
from urlrift.store.harmless import SCHEMES, registrable_domain


def read(bench: Bench, cases: Sequence[Case]) -> list[tuple[Case, tuple[Reading, ...]]]:
    return list(zip(cases, bench.panel.read(cases, round_trip=False), strict=True))


def read_round_trip(bench: Bench, cases: Sequence[Case]) -> list[tuple[Reading, ...]]:
    return bench.panel.read(cases, round_trip=True)


def secrets(bench: Bench, _: None) -> frozenset[str]:
    return insides.secrets(
        bench.panel, lambda text: text in SCHEMES or text == registrable_domain(text)
    )


def harvest(bench: Bench, _: None) -> tuple[Hint, ...]:
    return insides.harvest(insides.own_files(bench.panel))
