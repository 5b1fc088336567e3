import re

from hypothesis import given, settings
from hypothesis import strategies as st

from urlrift.generate import sweep, vocabulary
from urlrift.model import Case
from urlrift.triage import constructs, frames, marks, rulebook
from urlrift.triage.anatomy import dissect
from urlrift.triage.naming import identify
from urlrift.triage.reduce import reduce

pieces = st.sampled_from([*vocabulary.TOKENS, "http:", "//", "a.example", "file:", "1", "xn--"])
urls = st.lists(pieces, max_size=10).map("".join)
quick = settings(max_examples=400, derandomize=True, deadline=None, database=None)


@quick
@given(urls)
def test_dissecting_loses_nothing(url):
    assert str(dissect(url)) == url


@quick
@given(urls, st.none() | urls)
def test_any_case_has_samples_and_a_slug(url, base):
    case = Case(url, base)
    assert all(marks.samples(key) for key in marks.keys_of(case))
    assert re.fullmatch("[a-z0-9]+(-[a-z0-9]+)*", identify(case).id)


def test_every_stock_case_holds_its_own_mark():
    for key in (*constructs.SAMPLE_TEXTS, *frames.SAMPLE_CASES):
        for sample in marks.samples(key):
            assert key in marks.keys_of(sample.probe), sample


def test_the_sweep_reaches_every_kind_of_construct():
    swept = set().union(*map(marks.keys_of, sweep.singles()))
    assert {*constructs.SAMPLE_TEXTS, *frames.SAMPLE_CASES} <= swept


def test_every_rule_has_advice():
    assert all(rulebook.advice(rule.advice).defence for rule in rulebook.rules().values())


def test_reduction_goes_toward_the_plain_url():
    messy = Case("https://me:pw@shop.test:8443/a/b%2Fc/d?e=f&g=h#i")
    assert reduce(messy, lambda case: "%2F" in case.input) == Case("http://a.example/x%2Fy")


def test_reduction_adds_no_mark():
    messy = Case("http://shop.test/abc/def")
    reduced = reduce(messy, lambda case: case.input.count("/") > 3)
    assert "path:empty-segment" not in marks.keys_of(reduced)
    assert len(reduced.input) < len(messy.input)


def test_reducing_a_long_uniform_run_takes_few_trials():
    trials = []

    def holds(case):
        trials.append(case)
        return case.input.count("9") > 4300

    assert reduce(Case(f"http://a.example:{'9' * 5000}/"), holds).input.count("9") == 4301
    assert len(trials) < 500
