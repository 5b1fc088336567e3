import random
import re

import pytest
from hypothesis import Phase, find, given, settings

from urlrift import strategies
from urlrift.reference import rfc3986, whatwg

QUICK = settings(max_examples=150, derandomize=True, database=None, deadline=None)
RFC, WHATWG, NEAR = strategies.rfc3986_urls(), strategies.whatwg_urls(), strategies.near_misses()
REFERENCES = strategies.references_with_base().map(lambda pair: pair[0])


def found(strategy, condition, *phases):
    search = settings(max_examples=3000, database=None, phases=(Phase.generate, *phases))
    return find(strategy, condition, settings=search, random=random.Random(1))


def refuses(parse, text):
    try:
        parse(text)
    except ValueError:
        return True
    return False


@QUICK
@given(RFC, strategies.hosts())
def test_rfc3986_urls_and_hosts_are_valid(url, host):
    assert rfc3986.parse(url).scheme
    assert rfc3986.parse(f"//{host}").host == host


@QUICK
@given(WHATWG, strategies.hosts("whatwg"))
def test_whatwg_urls_and_hosts_have_no_validation_error(url, host):
    assert whatwg.validation_errors(url) == []
    assert whatwg.validation_errors(f"http://{host}/") == []


@QUICK
@given(strategies.references_with_base())
def test_references_resolve(pair):
    reference, base = pair
    assert rfc3986.resolve(base, reference).scheme


FEATURES = {
    RFC: [
        r"//[^/?#]*:[^/?#]*@",
        r"\[v",
        r"\[.*::.*\.\d+\]",
        r":\d{6}",
        r"/\.\./",
        r"^\w+:\w",
        r"\?#",
    ],
    WHATWG: [r"//[^/]*[^\0-~].*\.example", "xn--", r"//[\d.]+/", r"\[", "^file:", "^mailto:"],
    NEAR: [r"\\", r"[\0-\x1f]", "[\ud800-\udfff]", "^http:/[^/]", r"//[^/]*%[^/]*\]"],
    REFERENCES: ["^$", "^//", "^/[^/]", r"^\.\./", r"^\?", "^#", r"^http:\."],
}


@pytest.mark.parametrize(
    ("strategy", "pattern"),
    [(strategy, pattern) for strategy, patterns in FEATURES.items() for pattern in patterns],
    ids=lambda value: ascii(value) if isinstance(value, str) else "",
)
def test_reaches(strategy, pattern):
    found(strategy, re.compile(pattern).search)


def test_near_misses_split_the_standards():
    found(NEAR, lambda url: refuses(rfc3986.parse, url) and not refuses(whatwg.parse, url))
    found(NEAR, lambda url: refuses(whatwg.parse, url) and not refuses(rfc3986.parse, url))


@pytest.mark.parametrize(
    ("strategy", "needle", "plain"),
    [
        (RFC, "", "http://a.example/"),
        (RFC, "#", "http://a.example/#"),
        (WHATWG, "?", "http://a.example/?"),
        (NEAR, "\\", "http://a.example/\\"),
        (strategies.hosts(), "[", "[::]"),
        (strategies.references_with_base(), "r", ("r", "http://a.example/p/q")),
    ],
    ids=range(6),
)
def test_shrinks_to_the_plain_url(strategy, needle, plain):
    assert found(strategy, lambda value: needle in value, Phase.shrink) == plain


def test_an_unknown_standard_is_refused():
    with pytest.raises(ValueError, match="rfc3986"):
        strategies.hosts("rfc1738")
