"""Invariants on arbitrary text, and resolutions on which the two standards agree."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from urlrift.reference import rfc3986, whatwg
from urlrift.reference.whatwg import punycode

repeatable = settings(derandomize=True, database=None, deadline=None, max_examples=400)

pieces = st.sampled_from(
    [*":/?#@[].%\\| \t019aF", "//", "..", "::", "%2e", "0x", "xn--", "\ud800", "\u200c", "\u05d0"]
)
runs = st.lists(pieces | st.characters(), max_size=12).map("".join)
starts = st.sampled_from(["", "//", "http://", "http://[", "file:", "file://", "app:", "app://"])
texts = st.builds(str.__add__, starts, runs)


def check_rfc3986(text, base):
    try:
        assert rfc3986.parse(text).recompose() == text
        if base is not None:
            path = rfc3986.resolve(base, f"./{text}").path
            assert rfc3986.remove_dot_segments(path) == path
    except rfc3986.Refusal as refusal:
        assert 0 <= refusal.offset <= max(len(text) + 2, len(base or ""))


def check_whatwg(text, base):
    errors = whatwg.validation_errors(text, base)
    try:
        url = whatwg.parse(text, base)
    except whatwg.Failure as failure:
        assert errors[-1] == failure.error
    else:
        assert url.href.isascii()
        assert url.origin
        assert whatwg.parse(url.href) == url


@repeatable
@given(texts, st.none() | texts)
def test_only_refusals_are_raised_and_output_reads_back(text, base):
    check_rfc3986(text, base)
    check_whatwg(text, base)


def test_the_same_holds_on_generated_urls(oracle_cases):
    for case in oracle_cases:
        check_rfc3986(*case)
        check_whatwg(*case)


@repeatable
@given(runs)
def test_helpers_never_raise(text):
    whatwg.host_errors(text)
    whatwg.domain_to_unicode(text)
    whatwg.ends_in_a_number(text)
    whatwg.parse_form(text)


@repeatable
@given(st.text(st.sampled_from("a-9é商") | st.characters(min_codepoint=0x80)))
def test_punycode_matches_the_standard_library(label):
    encoded = punycode.encode(label)
    assert encoded == label.encode("punycode").decode()
    assert punycode.decode(encoded) == label


@repeatable
@given(st.text("abkz09-_", max_size=10))
def test_punycode_decodes_only_what_it_would_write(text):
    label = punycode.decode(text)
    assert label is None or punycode.encode(label) == text


SITE = "https://docs.example.com"
PAGE = "/guide/url/index.html?lang=zh#start"


@pytest.mark.parametrize(
    ("page", "reference", "target"),
    [
        (PAGE, "image.png", f"{SITE}/guide/url/image.png"),
        (PAGE, "./image.png", f"{SITE}/guide/url/image.png"),
        (PAGE, "../api", f"{SITE}/guide/api"),
        (PAGE, "/login", f"{SITE}/login"),
        (PAGE, "//static.example.com/app.js", "https://static.example.com/app.js"),
        (PAGE, "?page=2", f"{SITE}/guide/url/index.html?page=2"),
        (PAGE, "#encoding", f"{SITE}/guide/url/index.html?lang=zh#encoding"),
        ("/course/url", "chapter", f"{SITE}/course/chapter"),
        ("/course/url/", "chapter", f"{SITE}/course/url/chapter"),
    ],
)
def test_both_resolve_alike(page, reference, target):
    assert rfc3986.resolve(SITE + page, reference).recompose() == target
    assert whatwg.parse(reference, SITE + page).href == target
