"""The clock is a fake that counts the subject's steps, so nothing here is timed."""

import pytest

from urlrift.compare.literal import split
from urlrift.laws import growth
from urlrift.laws.judge import Judge
from urlrift.laws.subject import Subject
from urlrift.model import Case, ParserInfo, Reading

PUMP = Case("http://a.example/" + "x/" * (growth.PUMP_LENGTH // 2))


@pytest.mark.parametrize(
    ("cost", "faults"),
    [(lambda n: n * 1e-4, []), (lambda n: n * n * 1e-12, []), (lambda n: n * n * 1e-9, ["slow"])],
    ids=["slow but linear", "quadratic but never felt", "quadratic"],
)
def test_time_grows_in_step_with_length(judge_of, monkeypatch, cost, faults):
    clock = [0.0]

    def rewrite(url):
        clock[0] += cost(len(url))
        return url

    monkeypatch.setattr(growth.time, "perf_counter", lambda: clock[0])
    assert [one.symptom for one in judge_of(rewrite, "rewriter").breaches(PUMP)] == faults


def test_exponential_time_is_shown_on_a_short_url_and_then_spared():
    asked = []

    def read_all(cases):
        asked.extend(cases)
        is_stuck = (len(split(one.input).query or "") > 30 for one in cases)
        return [Reading("hang" if stuck else "ok") for stuck in is_stuck]

    judge = Judge(Subject(read_all, ParserInfo("mine", shape="validator")), None)
    [slow] = [case for case in growth.pumps(joins=False) if judge.breaches(case)]
    assert slow.length < 100
    assert judge.breaches(long := Case("http://a.example/?" + "k" * 35)) == ()
    assert long not in asked


@pytest.mark.parametrize(
    ("cost", "holds"),
    [
        (lambda n: n * n * 3e-10, True),
        (lambda n: n * 1e-5, False),
        (lambda n: n * n * 1e-12, False),
    ],
    ids=["quadratic and now just short of felt", "mended", "never felt"],
)
def test_a_narrow_verdict_is_confirmed_at_twice_the_size(judge_of, monkeypatch, cost, holds):
    clock = [0.0]

    def rewrite(url):
        clock[0] += cost(len(url))
        return url

    monkeypatch.setattr(growth.time, "perf_counter", lambda: clock[0])
    judge = judge_of(rewrite, "rewriter")
    assert judge.breaches(PUMP) == ()
    assert growth.is_steep_when_doubled(PUMP, judge.subject) == holds
