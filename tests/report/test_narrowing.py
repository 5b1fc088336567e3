"""`report -p A -p B` says what a run of those parsers alone would have said."""

import csv
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from urlrift.agreement.narrowing import narrowed
from urlrift.agreement.question import Agreement
from urlrift.engine.bench import Bench, Setup
from urlrift.engine.examine import examine
from urlrift.engine.work import Batch, Ground
from urlrift.generate import sweep
from urlrift.parsers.catalogue import resolve_panel
from urlrift.report import formats
from urlrift.triage.ledger import Ledger

RELEASED = Path(__file__).parents[1] / "released" / "fixtures"
PANELS = [("urllib", "yarl"), ("rfc3986", "furl", "ref-whatwg")]


def bench_of(names):
    return Bench(Setup(tuple(resolve_panel(names))))


@pytest.mark.parametrize("names", PANELS, ids="+".join)
def test_it_finds_what_a_run_of_those_parsers_finds(fuzzed, names):
    cases = list(sweep.singles())[: fuzzed.run.inputs]
    alone = Ledger(examine(Agreement(), Ground(), bench_of(names), Batch(cases)).findings)
    expected = {f.id: f.severity for f in alone.findings() if f.severity != "cosmetic"}
    got = {f.id: f.severity for f in narrowed(fuzzed, names).findings if f.severity != "cosmetic"}
    assert len(got) > 20
    assert got.items() >= expected.items()
    # Another parser can show that a case needs two oddities, where these put it down to one.
    assert all("-and-" in name for name in got.keys() - expected.keys())


@pytest.mark.parametrize("names", PANELS, ids="+".join)
def test_every_finding_holds_and_names_no_other_parser(fuzzed, names):
    results, bench = narrowed(fuzzed, names), bench_of(names)
    others = "|".join(fuzzed.run.parsers.keys() - set(names))
    for finding in results.findings:
        assert results.question.holds(finding, bench), finding.id
        assert not re.search(others, finding.cause + finding.verdict)
        assert {one.parser for one in finding.behaviours} <= set(finding.readings) == set(names)
        for name, reading in finding.readings.items():
            assert reading[:8] == bench.panel.subjects[name](finding.case)[:8]
    assert any(f.case != fuzzed.finding(f.id).case for f in results.findings)


def test_two_that_agree_on_every_input_have_no_difference(fuzzed):
    def differences(results):
        found = narrowed(results, ["urllib", "ref-rfc"]).findings
        return [f for f in found if len(f.concerned) == 2 and f.severity != "cosmetic"]

    assert differences(fuzzed)
    assert not differences(fuzzed._replace(run=replace(fuzzed.run, differing={})))


@pytest.mark.slow
def test_every_format_leaves_out_what_was_counted_for_the_whole_panel(urlrift, scanned, tmp_path):
    def report(*args):
        done = urlrift("report", scanned.folder.path, "-purllib", "-pref-whatwg", *args)
        assert done.returncode == 0, done.stderr
        return done.stdout

    for name in ("md", "html", "sarif", "junit", "csv"):
        text = report("--format", name)
        assert "authority-backslash" in text
        assert not re.search(r"furl|yarl|my urls.txt:\d|repro/authority|\b0 inputs", text), name
    differing = scanned.run.differing["any"]["urllib"]["ref-whatwg"]
    assert f"They differ on {differing} of 5 inputs" in report()
    assert {row["inputs"] for row in csv.DictReader(report("--format=csv").splitlines())} == {""}
    assert report("--finding=authority-backslash").startswith("# urllib: ")
    parquet = pytest.importorskip("pyarrow.parquet")
    report("--format=parquet", "-o", "tables")
    readings = parquet.read_table(tmp_path / "tables/readings.parquet")
    assert set(readings["parser"].to_pylist()) == {"urllib", "ref-whatwg"}


@pytest.mark.slow
def test_panels_and_mistakes(urlrift, scanned, audited, tmp_path):
    run = scanned.folder.path
    (tmp_path / "urlrift.toml").write_text('[panels]\nours = ["urllib", "furl", "go"]\n')
    assert "Narrowed to 2 of the run's 6 parsers" in urlrift("report", run, "-pours").stdout
    assert urlrift("report", run, "-ppython").stdout == urlrift("report", run).stdout
    for args, words in [
        ([run, "-purllib"], "needs a second parser"),
        ([run, "-purllib", "-pyar"], "did you mean yarl?"),
        ([run, "-pclients"], "no parser of the panel clients"),
        ([run, "-pours", "--format=parquet"], "give -o"),
        ([run, "-pyarl", "-pref-rfc", "--finding=authority-backslash"], "no stored case"),
        ([audited.folder.path, "-pcheck.py:allowed", "-pref-whatwg"], "this is one of audit"),
    ]:
        done = urlrift("report", *args)
        assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_a_released_folder_narrows_by_its_one_case(urlrift, tmp_path, findings_in):
    shutil.copytree(RELEASED / "fuzz", tmp_path / "old")
    text = urlrift("report", "old", "-pref-rfc", "-pref-whatwg").stdout
    assert "some may be missing" in text
    for finding in findings_in("old"):
        rfc, whatwg = (finding["readings"][name] for name in ("ref-rfc", "ref-whatwg"))
        if rfc["outcome"] != whatwg["outcome"]:
            assert f"### {finding['id']}\n" in text
        elif json.dumps(rfc) == json.dumps(whatwg):
            assert f"### {finding['id']}\n" not in text


@pytest.mark.parametrize("name", ["md", "html", "sarif", "junit", "atlas"])
def test_a_part_of_a_run_does_not_pass_for_the_whole(scanned, name):
    assert b"Narrowed to 2 of the run" in formats.export(narrowed(scanned, PANELS[0]), name)
    assert b"Narrowed to" not in formats.export(scanned, name)


def test_sarif_points_at_the_line_that_holds_the_finding(fuzzed, monkeypatch):
    monkeypatch.chdir(fuzzed.folder.path)
    stored = [json.loads(line)["id"] for line in Path("findings.jsonl").read_bytes().splitlines()]
    [run] = json.loads(formats.export(narrowed(fuzzed, PANELS[0]), "sarif"))["runs"]
    assert len(run["results"]) > 20
    for result in run["results"]:
        line = result["locations"][0]["physicalLocation"]["region"]["startLine"]
        assert stored[line - 1] == result["ruleId"]
