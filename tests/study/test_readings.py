"""`--readings` keeps what every parser made of every input."""

import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import pandas
import pytest

from urlrift.report import parquet

FUZZ = ("fuzz", "-purllib", "-pref-whatwg", "--seed=1", "--runs=1500", "--readings")


def joined(tables):
    inputs, readings = (
        pandas.read_parquet(tables / f"{n}.parquet") for n in ("inputs", "every_reading")
    )
    return readings.merge(inputs, on="number").set_index(["number", "parser"])


def test_there_is_a_row_for_each_input_and_parser(scored):
    rows = joined(scored.folder.path / "tables")
    assert len(rows) == 7 * len(scored.run.parsers) and rows.index.is_unique
    assert rows.loc[3].loc[["urllib", "ref-whatwg"], "host"].tolist() == ["b.example", "a.example"]
    assert rows.loc[(3, "urllib"), "findings"].tolist() == ["authority-backslash"]
    assert rows.loc[(4, "partial.py:is_web"), "outcome"] == "abstain"
    assert "path" in rows.loc[(1, "partial.py:host_only"), "lacks"]
    assert rows.loc[(7, "urllib"), "path"] == "/\\u{D800}\0"


def test_the_query_in_the_docs(scored, monkeypatch):
    page = (Path(__file__).resolve().parents[2] / "docs/study.md").read_text("utf-8")
    monkeypatch.chdir(scored.folder.path / "tables")
    accepted = dict(duckdb.sql(re.search(r"```sql\n(.*?)```", page, re.S)[1]).fetchall())
    assert (accepted["partial.py:is_web"], accepted["ref-rfc"]) == (1, 3 / 6)


def test_tables_are_the_same_in_small_chunks(scored, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_CHARACTERS_AT_ONCE", 1)
    for path in parquet.write_tables(scored.folder, tmp_path):
        whole = pandas.read_parquet(scored.folder.path / "tables" / path.name)
        pandas.testing.assert_frame_equal(pandas.read_parquet(path), whole)
    scores = pandas.read_parquet(tmp_path / "scores.parquet").groupby("parser")["passed"]
    assert scores.sum().to_dict() == scored.run.expected.passes


def test_masked_readings_still_show_who_agrees(urlrift, tmp_path):
    urls = "https://bob:secret@example.com:8443/reset\nhttp://one.example\\@two.example/\n"
    urlrift(
        "scan", "-", "-purllib", "-pfurl", "-pref-whatwg", "--readings", "--out=run", input=urls
    )
    rows = joined(tmp_path / "run/tables")
    assert rows["masked"].all()
    plain = rows.loc[(1, "urllib"), ["scheme", "userinfo", "host", "port", "path"]].tolist()
    assert plain == ["https", "masked-1", "example.com", "8443", "masked-2"]
    hosts = rows.loc[2, "host"]
    assert hosts["urllib"] == hosts["furl"] != hosts["ref-whatwg"]
    assert hosts.str.startswith("masked-").all()


def test_nothing_is_kept_unless_asked(urlrift, tmp_path):
    urlrift("scan", "-", "-purllib", "-pref-whatwg", "--out=run", input="http://a.example/ x")
    assert (tmp_path / "run/run.json").exists()
    assert not {"readings.jsonl", "scores.jsonl", "tables"} & {
        p.name for p in (tmp_path / "run").iterdir()
    }


@pytest.mark.slow
def test_a_killed_run_on_two_jobs_resumes_to_the_same_readings(urlrift, tmp_path, run_in):
    urlrift(*FUZZ, "--jobs=1", "--out=whole")
    command = [sys.executable, "-m", "urlrift", *FUZZ, "--jobs=2", "--out=cut"]
    kept = tmp_path / "cut/readings.jsonl"
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        while not kept.exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGKILL)
    assert not run_in("cut")["complete"]
    done = urlrift("fuzz", "--out=cut", "--resume", "--jobs=2")
    assert done.returncode == 0, done.stderr
    assert kept.read_bytes() == (tmp_path / "whole/readings.jsonl").read_bytes()
    assert len(joined(tmp_path / "cut/tables")) == 2 * 1500
