import pytest
from hypothesis import given, settings

from urlrift import Parsers, assert_agree
from urlrift.strategies import rfc3986_urls

SPLIT = "http://a.example\\@b.example/"


def test_a_failure_shows_each_reading():
    with pytest.raises(AssertionError, match=r'(?s)on host.*urllib .*"b.example".*"a.example"'):
        assert_agree(SPLIT, "urllib", "ref-whatwg", components=["host"])


def test_only_chosen_components_and_real_differences_count():
    assert_agree(SPLIT, "urllib", "ref-whatwg", components=["scheme"])
    assert_agree("HTTP://A.example:80", "urllib", "ref-whatwg")
    assert_agree("http://a b/", "urllib", "ref-whatwg", components=["host"])
    with pytest.raises(AssertionError, match="on accept"):
        assert_agree("http://a b/", "urllib", "ref-whatwg")


def test_an_assertion_that_could_not_fail_is_refused():
    with pytest.raises(ValueError, match="hostname"):
        assert_agree(SPLIT, "urllib", "ref-whatwg", components=["hostname"])
    with pytest.raises(ValueError, match="two parsers"):
        Parsers("urllib").assert_agree(SPLIT)


@settings(deadline=None, database=None, derandomize=True)
@given(rfc3986_urls())
def test_under_hypothesis(url):
    assert_agree(url, "urllib", "ref-rfc", components=["scheme"])


def test_a_refused_component_is_a_refusal():
    assert_agree("http://a.example:x/", "urllib", "ref-whatwg")
    assert_agree("http://a.example:99999/", "urllib", "ref-rfc", components=["host", "port"])
    with pytest.raises(AssertionError, match="on accept"):
        assert_agree("http://a.example:99999/", "urllib", "ref-rfc")
