import gzip
import hashlib
import json
import shutil
from collections import Counter

import jsonschema
import openpyxl
import pyarrow
import pytest
from junitparser import JUnitXml
from pyarrow import parquet

from urlrift.parsers.recipes import AdapterRecipe
from urlrift.questions import open_results
from urlrift.report import junit, sarif
from urlrift.store.run import Run
from urlrift.store.run_folder import RunFolder


@pytest.fixture
def log_of(shared, monkeypatch):
    schema = json.loads((shared / "sarif-schema-2.1.0.json").read_bytes())

    def validated(results, cwd=None, is_checked=True):
        monkeypatch.chdir(cwd or results.folder.path.parent)
        log = json.loads(sarif.export(results))
        if is_checked:  # which is slow for thousands of results
            jsonschema.validate(log, schema)
        return log["runs"][0]

    return validated


def places(log):
    found = [result["locations"][0]["physicalLocation"] for result in log["results"]]
    return [
        (place["artifactLocation"]["uri"], place.get("region", {}).get("startLine"))
        for place in found
    ]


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


@pytest.mark.parametrize(
    ("wanted", "room", "shares"),
    [
        ([9000, 3, 9000, 1], 5000, [2498, 3, 2498, 1]),
        ([1, 9, 9, 9], 9, [1, 3, 3, 2]),
        ([5, 5, 5], 2, [1, 1, 0]),
        ([2, 3], 5000, [2, 3]),
        ([], 5000, []),
    ],
)
def test_rules_share_the_room_and_the_worst_come_first(wanted, room, shares):
    assert sarif.fair_shares(wanted, room) == shares


def test_a_noisy_rule_pushes_out_no_other(log_of, scanned, tmp_path):
    results = open_results(shutil.copytree(scanned.folder.path, tmp_path / "run"))
    noisy, *others = [one for one in results.findings if one.severity != "cosmetic"]
    assert noisy.severity == "high" and others
    (tmp_path / "urls.txt").write_text("http://a.example/\n")
    named = [noisy.id] * 6000 + [one.id for one in others for _ in range(10)]
    with (tmp_path / "run/disagreements.jsonl").open("w") as file:
        for line, name in enumerate(named, 1):
            url = f"http://a.example/{hashlib.shake_128(b'%d' % line).hexdigest(500)}"
            record = {"input": url, "source": f"urls.txt:{line}", "findings": [name]}
            grade = "high" if line == 6000 else "low"
            print(json.dumps(record | {"severity": grade, "components": ["host"]}), file=file)
    log = log_of(results, is_checked=False)
    kept = Counter(one["ruleId"] for one in log["results"])
    assert kept == {noisy.id: 5000 - 10 * len(others)} | {one.id: 10 for one in others}
    assert places(log)[0] == ("urls.txt", 6000)
    left_out = f"{6000 - kept[noisy.id]:,}"
    notice = log["invocations"][0]["toolExecutionNotifications"][-1]["message"]["text"]
    assert f"{left_out} of {noisy.id}" in notice
    assert f"{left_out} more inputs" in log["tool"]["driver"]["rules"][0]["help"]["markdown"]
    assert len(gzip.compress(json.dumps(log).encode())) < 10_000_000


def test_the_family_is_a_tag_and_a_property(log_of, scanned):
    families = {one.id: one.family for one in scanned.findings}
    log = log_of(scanned)
    assert all(families.values())
    for rule in log["tool"]["driver"]["rules"]:
        assert rule["properties"]["tags"] == ["security", f"family/{families[rule['id']]}"]
    assert all(one["properties"]["family"] == families[one["ruleId"]] for one in log["results"])


@pytest.mark.slow
def test_a_record_has_its_true_line_or_none(log_of, urlrift, tmp_path):
    urls = ["http://a.example/", "http://a.example\\@b.example/"]
    entries = [{"request": {"method": "GET", "url": url}} for url in urls]
    requests = [{"request": {"method": "GET", "host": "a.example", "uri": url}} for url in urls]
    locs = "".join(f"<url>\n<loc>{url}</loc>\n</url>\n" for url in urls)
    texts = {
        "list.txt": (f"\n{urls[0]}\n\n{urls[1]}\n", 4),
        "lines.json": ("\n\n".join(json.dumps({"url": url}) for url in urls), 3),
        "notes.csv": (f'url,note\n{urls[0]},"a\nb\nc"\n{urls[1]},d\n', 5),
        "sitemap.xml": (f'<?xml version="1.0"?>\n<urlset>\n{locs}</urlset>', 7),
        "session.har": (json.dumps({"log": {"entries": entries}}, indent=1), None),
        "array.json": (json.dumps(urls, indent=1), None),
        "array.dat": (json.dumps(urls, indent=1), None),
        "caddy.log": (json.dumps(requests, indent=1), None),
    }
    for name, (text, _) in texts.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "packed.txt").write_bytes(gzip.compress("\n".join(urls).encode()))
    parquet.write_table(pyarrow.table({"url": urls}), tmp_path / "table.parquet")
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet()):
        for cell in ("url", *urls):
            sheet.append([cell])
    book.save(tmp_path / "Book.XLSX")
    lines = {name: line for name, (_, line) in texts.items()}
    lines |= dict.fromkeys(["packed.txt", "table.parquet", "Book.XLSX"])

    done = urlrift("scan", *lines, "-purllib", "-pref-whatwg", "--jobs=1", "--out=run")
    assert done.returncode == 0, done.stderr
    log = log_of(open_results(tmp_path / "run"))
    assert set(places(log)) == set(lines.items())
    messages = dict(zip(places(log), log["results"], strict=True))
    assert messages["session.har", None]["message"]["text"].startswith("Record 2: ")
    assert messages["Book.XLSX", None]["message"]["text"].startswith("Record 3 of sheet 2: ")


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
