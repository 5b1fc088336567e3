import tempfile
from contextlib import closing
from importlib.util import find_spec
from itertools import islice
from types import SimpleNamespace

import pytest

from urlrift.agreement.question import Agreement
from urlrift.engine.bench import Setup
from urlrift.engine.search import Budget, Search
from urlrift.engine.work import Batch, Ground, Outcome
from urlrift.generate.atheris_inputs import decode, encode
from urlrift.model import Case
from urlrift.parsers import lifetime
from urlrift.parsers.catalogue import resolve_panel

NESTED = """
from functools import lru_cache

@lru_cache
def parse(url):
    name = url.rpartition("/")[2]
    if name[0:1] == "z":
        if name[1:2] == "Q":
            if name[2:3] == "7":
                if name[3:4] == "j":
                    if name[4:5] == "W":
                        if name[5:6] == "y":
                            if name[6:7] == "K":
                                if name[7:8] == "m":
                                    raise KeyError
    return {"path": name}
"""


@pytest.fixture
def scratch(require, tmp_path_factory, monkeypatch):
    """Where temporary files go. A run must leave it empty."""
    require(find_spec("atheris"), "atheris")
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield folder
    assert not list(folder.iterdir())


@pytest.fixture
def children(monkeypatch):
    started, start = [], lifetime.start

    def noting(*arguments, **options):
        started.append(start(*arguments, **options))
        return started[-1]

    monkeypatch.setattr(lifetime, "start", noting)
    yield started
    assert all(child.poll() is not None for child in started)


def stream(parser, runs, given=(), deadline=2.0):
    setup = Setup(tuple(resolve_panel([parser, "ref-rfc"]))[:1], deadline)
    files = SimpleNamespace(batches=lambda: given)
    search = Search(Agreement("atheris"), Ground(), setup, Budget(runs=runs), 1, files)
    with closing(search.batches()) as plan:
        for batch in plan:
            yield from batch.cases
            search.learn(Outcome())


@pytest.mark.parametrize("case", [Case(""), Case("\xff\ud800\0", ""), Case("r", "http://ü.test/")])
def test_a_case_survives_as_bytes(case):
    assert decode(encode(case)) == case


def test_coverage_leads_through_nested_comparisons(scratch, children, tmp_path):
    (tmp_path / "nested.py").write_text(NESTED)
    with closing(stream(f"{tmp_path / 'nested.py'}:parse", 200_000)) as cases:
        assert any(case.input.rpartition("/")[2].startswith("zQ7jWyKm") for case in cases)


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["segfaults", "exits_hard", "hangs_in_c"])
def test_delivers_the_guilty_case_and_restarts(scratch, children, fake, fault):
    with closing(stream(fake(fault), 100_000, deadline=0.5)) as cases:
        first_life = []
        for case in cases:
            if len(children) > 1:
                break
            first_life.append(case)
        assert len(children) == 2
    assert "!" in first_life[-1].input


def test_the_corpus_reaches_the_disk_masked(scratch, children):
    given = [Batch([Case("http://u:hunter2@seed.example/")], sources=["f:1"], masked=True)]
    with closing(stream("urllib", 1000, given)) as cases:
        list(islice(cases, 200))
        stored = b"".join(path.read_bytes() for path in scratch.rglob("*") if path.is_file())
    assert b"seed.example" in stored
    assert b"hunter2" not in stored


@pytest.mark.slow
def test_a_run_outlasts_a_parser_that_dies(scratch, urlrift, fake, findings_in, run_in):
    panel = ("-p", "urllib", "-p", fake("exits_hard"))
    flags = ("--runs", 600, "--seed", 1, "--jobs", 1, "--out", "run")
    result = urlrift("fuzz", "--engine", "atheris", *panel, *flags)
    assert result.returncode == 0, result.stderr
    assert "INFO:" not in result.stdout + result.stderr
    assert run_in("run")["inputs"] == 600
    assert "crash" in {finding["kind"] for finding in findings_in("run")}
