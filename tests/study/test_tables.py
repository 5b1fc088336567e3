"""The CSV tables: cause by parser, conformance, and the result of each case."""

import csv
import io
import re
from dataclasses import replace

import pandas
import pytest

from urlrift.agreement.narrowing import narrowed
from urlrift.errors import UsageError
from urlrift.model import Case
from urlrift.questions import open_results
from urlrift.report.formats import export
from urlrift.runs.merge import merge
from urlrift.store.outputs import check_output
from urlrift.store.run import Scores

HOST_ONLY, VALIDATOR = "partial.py:host_only", "partial.py:is_web"


def table(results, name):
    return pandas.read_csv(io.BytesIO(export(results, name)), keep_default_na=False, index_col=0)


def test_parsers_that_agree_share_a_letter_and_silent_ones_have_none(scored):
    row = table(scored, "csv").loc["authority-backslash"]
    assert row["urllib"] == row[HOST_ONLY] == 'A: host "b.example"'
    assert row["ref-whatwg"].endswith(': host "a.example"') and row["ref-whatwg"][0] != "A"
    assert (
        row["ref-rfc"].endswith(": refuses") and row["ref-rfc"][0] not in row["ref-whatwg"][0] + "A"
    )
    assert row[VALIDATOR] == "not compared: gives no host"


def test_an_abstention_or_an_absence_is_not_compared(scored):
    first = scored.findings[0]
    readings = {**first.readings, "urllib": first.readings["urllib"]._replace(outcome="abstain")}
    del readings["yarl"]
    [(_, row)] = table(
        scored._replace(findings=[replace(first, readings=readings)]), "csv"
    ).iterrows()
    assert (row["urllib"], row["yarl"]) == ("not compared: abstains", "not compared: not asked")


@pytest.mark.parametrize(
    "text",
    ["=1+1", " +1", "-1", "@a", "\t=1", "＝1", 'x;"=1', "a\0\ud800\r\n", "\\u{41}", 'é\\"\\', ""],
)
def test_any_text_comes_back_and_none_is_a_formula(scored, text):
    finding = replace(scored.findings[0], case=Case(text))
    run = replace(scored.run, parsers={text: "", "input": ""})
    content = export(scored._replace(run=run, findings=[finding]), "csv").decode("ascii")
    heading, row = csv.reader(content.splitlines())
    assert len(set(heading)) == len(heading)
    for cell in (heading[-2], row[heading.index("input")]):
        assert not re.search(r'(^|;)[\s"]*[-=+@]', cell) and cell.isprintable()
        assert re.sub(r"\\u\{([0-9A-F]+)\}", lambda match: chr(int(match[1], 16)), cell) == text


def test_each_case_has_a_result(scored):
    results = table(scored, "scores")
    assert list(results.index) == [f"corpus.json:{n}" for n in range(1, 6)]
    assert list(results["ref-whatwg"]) == ["exact"] * 5
    assert list(results["urllib"]) == ["exact", "equivalent", "fail", "exact", "fail"]
    assert list(results[HOST_ONLY]) == ["partial", "partial", "fail", "abstain", "fail"]
    assert list(results[VALIDATOR]) == ["partial", "partial", "partial", "abstain", "fail"]


def test_conformance_is_sorted_and_a_validator_ranks_below_worse_parsers(scored):
    rows = table(scored, "conformance")
    assert (rows.index[0], *rows.index[-2:]) == ("ref-whatwg", HOST_ONLY, VALIDATOR)
    assert rows["share"][:5].is_monotonic_decreasing
    counts = ["judged", "passed", "failed", "partial", "abstained", "no_expectation", "share"]
    assert list(rows.loc[VALIDATOR, counts]) == [4, 3, 1, 3, 1, 2, 0.75]
    assert list(rows.loc["urllib", counts]) == [5, 3, 2, 0, 0, 2, 0.6]


def test_a_merge_judges_each_parser_on_the_cases_that_it_was_given(scored, urlrift, tmp_path):
    corpus = scored.folder.path.parent / "corpus.json"
    urlrift("scan", corpus, "-pfurl", "-purllib", "--jobs=1", "--out=other")
    notices = []
    both = merge([scored, open_results(tmp_path / "other")], tmp_path / "both", notices.append)
    rows = table(both, "conformance")
    assert list(rows.loc[["urllib", "furl", "ref-whatwg"], "judged"]) == [10, 5, 5]
    assert list(table(both, "scores")["furl"][:5]) == ["abstain"] * 5
    assert both.run.lines["readings.jsonl"] == 7 and "readings leave out" in str(notices)


def test_a_run_without_scores_says_so(scored):
    old = scored._replace(run=replace(scored.run, lines={}))
    assert table(old, "conformance").loc["urllib", ["passed", "exact"]].tolist() == [3, ""]
    with pytest.raises(UsageError, match="only the totals"):
        export(old, "scores")
    for name in ("conformance", "scores"):
        with pytest.raises(UsageError, match="expected result"):
            export(scored._replace(run=replace(scored.run, expected=Scores())), name)


@pytest.mark.parametrize("name", ["csv", "conformance", "scores"])
def test_a_table_may_be_written_over(scored, tmp_path, name):
    (tmp_path / "table.csv").write_bytes(export(scored, name))
    check_output(tmp_path / "table.csv", [])
    (tmp_path / "table.csv").write_text("url\nhttp://a.example/\n")
    with pytest.raises(UsageError):
        check_output(tmp_path / "table.csv", [])


def test_a_narrowed_run_claims_no_counts(scored):
    narrow = narrowed(scored, ["urllib", "ref-whatwg"])
    assert set(table(narrow, "csv")["inputs"]) == {""}
    assert list(table(narrow, "conformance").index) == ["ref-whatwg", "urllib"]
    page = export(narrow, "atlas").decode()
    assert "read 7 inputs." in page and "0 inputs" not in page
