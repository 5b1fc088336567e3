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
