import json
import shutil

import jsonschema
import pytest
from junitparser import JUnitXml

from urlrift.parsers.recipes import AdapterRecipe
from urlrift.questions import open_results
from urlrift.report import junit, sarif
from urlrift.store.run import Run
from urlrift.store.run_folder import RunFolder


@pytest.fixture
def log_of(shared, monkeypatch):
    schema = json.loads((shared / "sarif-schema-2.1.0.json").read_bytes())

    def validated(results, cwd=None):
        monkeypatch.chdir(cwd or results.folder.path.parent)
        log = json.loads(sarif.export(results))
        jsonschema.validate(log, schema)
        return log["runs"][0]

    return validated


def places(log):
    found = [result["locations"][0]["physicalLocation"] for result in log["results"]]
    return [(place["artifactLocation"]["uri"], place["region"]["startLine"]) for place in found]


def test_sarif_of_hostile_input(log_of, hostile):
    log = log_of(hostile)
    texts = [result["message"]["text"] for result in log["results"]]
    for rule in log["tool"]["driver"]["rules"]:
        assert isinstance(rule["properties"]["security-severity"], str)
        texts += [rule[key]["text"] for key in ("shortDescription", "fullDescription", "help")]
    assert texts
    assert all(text.isprintable() and len(text) <= 1024 and "](" not in text for text in texts)
    prints = [r["partialFingerprints"]["primaryLocationLineHash"] for r in log["results"]]
    assert len(set(prints)) == len(prints)


def test_sarif_locations(log_of, scanned, audited, tmp_path):
    assert places(log_of(scanned))[0] == ("my%20urls.txt", 1)
    assert set(places(log_of(audited))) == {("check.py", 4)}
    assert places(log_of(scanned, tmp_path))[1] == ("findings.jsonl", 2)
    copy = open_results(shutil.copytree(scanned.folder.path, tmp_path / "out"))
    assert places(log_of(copy))[1] == ("out/findings.jsonl", 2)
    (tmp_path / "urlrift.toml").touch()
    assert set(places(log_of(copy))) == {("urlrift.toml", 1)}


def test_the_limit_on_results_drops_no_finding(log_of, hostile, monkeypatch):
    whole = log_of(hostile)
    rules = [rule["id"] for rule in whole["tool"]["driver"]["rules"]]
    assert len(whole["results"]) > len(rules)
    monkeypatch.setattr(sarif, "MOST_RESULTS", len(rules))
    log = log_of(hostile)
    assert [result["ruleId"] for result in log["results"]] == rules
    assert log["invocations"][0]["toolExecutionNotifications"]


def test_junit_of_hostile_input(hostile):
    (suite,) = JUnitXml.fromstring(junit.export(hostile._replace(findings=hostile.findings * 2)))
    cases = {case.name: case for case in suite}
    assert len(cases) == suite.tests > suite.failures > 0
    assert "\\u{0}\\u{1B}\\u{FFFE}\\u{D800}" in cases["worst (2)"].result[0].text


@pytest.mark.parametrize("complete", [True, False])
def test_no_findings_pass_only_if_the_run_finished(log_of, tmp_path, complete):
    RunFolder(tmp_path).save(
        Run(
            "fuzz", parsers={"a": "1"}, recipes={"a": AdapterRecipe("a:b", True)}, complete=complete
        ),
        [],
    )
    folder = open_results(tmp_path)
    ((case,),) = JUnitXml.fromstring(junit.export(folder))
    assert case.is_passed == complete
    log = log_of(folder)
    assert (log["results"], log["invocations"][0]["executionSuccessful"]) == ([], complete)
