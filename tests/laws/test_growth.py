"""The clock is a fake that counts the subject's steps, so nothing here is timed."""

import pytest

from urlrift.laws import growth
from urlrift.model import Case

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
