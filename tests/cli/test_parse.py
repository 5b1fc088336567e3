import json

import pytest

CASES = [{"input": f"http://u:pw@a.example/{n}", "base": None} for n in range(600)]
CASES += [{"input": "../\0\ud800", "base": "http://b.example/x/y"}]


@pytest.mark.parametrize("source", [(), ("-",), ("cases.jsonl",)])
def test_readings_in_order_and_unmasked(urlrift, tmp_path, source):
    text = "".join(json.dumps(case) + "\n" for case in CASES)
    (tmp_path / "cases.jsonl").write_text(text)
    stdin = None if source == ("cases.jsonl",) else text
    done = urlrift("parse", *source, "-p", "urllib", input=stdin)
    assert done.returncode == 0
    assert done.stdout.isascii()
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    readings = [line.pop("readings")["urllib"] for line in lines]
    assert lines == CASES
    assert (readings[0]["userinfo"], readings[-1]["host"]) == ("u:pw", "b.example")


def test_lines_before_a_broken_one_are_answered(urlrift):
    done = urlrift("parse", "-p", "urllib", input='{"input": "a"}\nbroken\n')
    assert (done.returncode, json.loads(done.stdout)["input"]) == (2, "a")
    assert ":2: broken JSON" in done.stderr


@pytest.mark.parametrize(
    ("options", "text", "inputs", "said"),
    [
        ([], "url,n\n//a,1\n,2\n//b,3\nTotal,6", ["//a", "//b"], "csv (url), 2 rows used, 2 skip"),
        (["--column", "to"], "from,to\n//a,//b", ["//b"], "csv (to), 1 row used"),
        (["--format", "text"], "a b\n# c", ["a b", "# c"], "text, 2 rows used"),
        (["--base", "http://a.test"], "#Fields: cs-uri-stem\n//x", ["http://a.test//x"], "w3c"),
    ],
)
def test_previews_a_scan(urlrift, options, text, inputs, said):
    done = urlrift("parse", "-p", "urllib", *options, input=text)
    assert [json.loads(line)["input"] for line in done.stdout.splitlines()] == inputs
    assert done.returncode == 0 and f"-: read as {said}" in done.stderr


@pytest.mark.parametrize(("text", "status"), [("", 0), ("import os", 2), ('["//a", ', 2)])
def test_status_tells_whether_all_was_read(urlrift, text, status):
    assert urlrift("parse", "-p", "urllib", input=text).returncode == status
