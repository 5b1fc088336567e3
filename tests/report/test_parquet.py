import json
import re
from pathlib import Path

import duckdb
import pandas
import pytest

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "tables.md").read_text()
URLS = [
    "http://a.example/",
    "http://a.example\\@b.example/",
    "http://a.example/\ud800\\u{41}",
    "http://0xc0.0.2.1/",
    "http://0xc0.0.2.2/",
    "http://0xc0.0.2.3/",
]


@pytest.fixture
def tables(urlrift, tmp_path, monkeypatch):
    (tmp_path / "urls.jsonl").write_text("".join(json.dumps({"input": u}) + "\n" for u in URLS))
    urlrift("scan", "urls.jsonl", "--raw", "--out", "run")
    assert urlrift("report", "run", "--format", "parquet").returncode == 0
    monkeypatch.chdir(tmp_path / "run" / "tables")


def test_the_questions_in_the_docs_get_the_right_answers(tables):
    queries = re.findall(r"```sql\n(.*?)```", PAGE, re.S)
    common, where, pairs, classes, worst = (duckdb.sql(query).fetchall() for query in queries)
    assert common[0] == ("ipv4-radix", "high", 3)
    assert [row[:2] for row in where] == [("urls.jsonl", line) for line in (2, 4, 5, 6)]
    assert ("urllib", "ref-whatwg", 66.667) in pairs
    assert classes[0] == ("urls.jsonl", "IP spelling", 3)
    assert worst and not {"ref-rfc", "ref-whatwg"} & {parser for parser, _ in worst}


def test_surrogates_come_back_by_the_documented_rule(tables):
    undo = re.search(r"```python\n(.*?)```", PAGE, re.S)[1]
    stored = pandas.read_parquet("disagreements.parquet")["input"]
    assert [eval(undo, {"re": re, "text": text}) for text in stored] == URLS[1:]


def test_a_run_with_no_findings_gives_empty_tables(urlrift, tmp_path):
    urlrift("scan", "-", "--out", "run", input=URLS[0])
    urlrift("report", "run", "--format", "parquet", "-o", "out")
    table = pandas.read_parquet(tmp_path / "out" / "findings.parquet")
    assert table.empty and "severity" in table.columns
