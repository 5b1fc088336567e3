"""The safe and never-safe pairs, and the four grades."""

import pytest

from urlrift import equivalent
from urlrift.compare.comparison import Comparer, Comparison
from urlrift.compare.literal import as_written
from urlrift.model import Case, ParserInfo, Reading

A = "http://a.example"
SAFE = [
    ("HTTP://a.example/", f"{A}/"),
    ("http://A.Example/", f"{A}/"),
    (f"{A}/%c3%bc?%2f#%2f", f"{A}/%C3%BC?%2F#%2F"),
    ("http://%75@a.example/%61%7E?%62#%63", "http://u@a.example/a~?b#c"),
    (f"{A}/x/./y/../z/..", f"{A}/x/"),
    (f"{A}:80/", f"{A}/"),
    ("https://a.example:443/", "https://a.example/"),
    (A, f"{A}/"),
    ("http://[2001:DB8:0:0:0:0:0:1]/", "http://[2001:db8::1]/"),
    ("http://bücher.example/", "http://xn--bcher-kva.example/"),
    (f"{A}/a b|ü", f"{A}/a%20b%7C%C3%BC"),
]
NEVER_SAFE = [
    (f"{A}/X", f"{A}/x", "path"),
    (f"{A}/x/", f"{A}/x", "path"),
    (f"{A}/x//y", f"{A}/x/y", "path"),
    (f"{A}/?a=1&b=2", f"{A}/?b=2&a=1", "query"),
    (f"{A}/?a=1&a=1", f"{A}/?a=1", "query"),
    *[(f"{A}/x{c}y", f"{A}/x%{ord(c):02X}y", "path") for c in "/:@[]!$&'()*+,;="],
    (f"{A}/?a=1%26b", f"{A}/?a=1&b", "query"),
    (f"{A}/x/%2e%2e/y", f"{A}/x/../y", "path"),
    (f"{A}/x/.%2E/y", f"{A}/y", "path"),
    (f"{A}/x\ty", f"{A}/x%09y", "path"),
    (f"{A}/x\x7fy", f"{A}/x%7Fy", "path"),
    (f"{A}/x\x85y", f"{A}/x%C2%85y", "path"),
    ("http://127.0.0.%31/", "http://127.0.0.1/", "host"),
    ("http://ａ.example/", f"{A}/", "host"),
    ("http://faß.example/", "http://fass.example/", "host"),
    ("http://\u212a.example/", "http://k.example/", "host"),
    ("http://0x7f.0.0.1/", "http://127.0.0.1/", "host"),
    ("http://0177.0.0.1/", "http://127.0.0.1/", "host"),
    (f"{A}:443/", f"{A}/", "port"),
    ("foo://a.example", "foo://a.example/", "path"),
]
DISGUISES = ["0xc0.0.2.9", "192.0.521", "192.0.2.09", "192.0.2.9.", "192.0.2.%39", "１92.0.2.9"]


def read(url):
    return as_written(Case(url))


def graded(url, *readings, traits=()):
    """Component → severity. The first parser has the traits."""
    panel = [ParserInfo(f"p{n}", "", frozenset(() if n else traits)) for n in range(len(readings))]
    found = Comparison(Comparer(panel), Case(url), readings).disagreements()
    return {one.component: one.severity for one in found}


@pytest.mark.parametrize(("a", "b"), SAFE)
def test_safe_pair(a, b):
    assert set(graded(a, read(a), read(b)).values()) == {"cosmetic"}
    assert equivalent(a, b, "cache")
    assert equivalent(a, b, "resource")


@pytest.mark.parametrize(("a", "b", "component"), NEVER_SAFE)
def test_never_safe_pair(a, b, component):
    assert graded(a, read(a), read(b))[component] in ("medium", "high")
    for purpose in ("cache", "crawl", "resource"):
        assert equivalent(a, b, purpose).component == component


@pytest.mark.parametrize(
    ("change", "wanted"),
    [
        ({"host": "b.example"}, {"host": "high"}),
        ({"scheme": "https"}, {"scheme": "high"}),
        ({"port": "82"}, {"port": "high"}),
        ({"host": "b.example", "port": "82"}, {"host": "high", "port": "medium"}),
        ({"host": None}, {"host": "medium"}),
        ({"scheme": None}, {"scheme": "medium"}),
        ({"userinfo": "u"}, {"userinfo": "medium"}),
        ({"params": (("k", "w"),)}, {"params": "medium"}),
        ({"outcome": "crash"}, {"accept": "medium"}),
        ({"outcome": "hang"}, {"accept": "medium"}),
        ({"reread": Reading("reject")}, {"href": "medium"}),
        ({"outcome": "reject"}, {"accept": "low"}),
        ({"fragment": "g"}, {"fragment": "low"}),
        ({"outcome": "abstain"}, {}),
    ],
)
def test_grade(change, wanted):
    url = f"{A}:81/x?k=v#f"
    assert graded(url, read(url), read(url)._replace(**change)) == wanted


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("http://a.example", "http://b.example"),
        ("http://a.example", "http://localhost"),
        ("http://faß.example", "http://fass.example"),
        ("http://ａ.example", "http://b.example"),
        ("http://[2001:db8::1]", "http://[2001:db8::2]"),
        ("http://a.example", "http://a.example.:81"),
        ("http://a.example", "https://a.example"),
        ("http://a.example", "javascript:x"),
        *[(f"http://{disguise}", "http://192.0.2.9") for disguise in DISGUISES],
    ],
)
def test_two_destinations_or_an_address_in_disguise_are_high(a, b):
    assert "high" in graded(a, read(a), read(b)).values()


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ({"host": "[2001"}, {"host": "[2001:db8::1]"}),
        ({"host": "a.example:+81"}, {}),
        ({"host": 'a"b.example'}, {"host": "a%22b.example"}),
        ({"host": "a%61.example"}, {"host": "aa.example"}),
        ({"host": "192.0.2.256"}, {}),
        ({"host": "x" * 64 + ".example"}, {}),
        ({"host": "a\u200d.example"}, {}),
        *[
            ({"host": one}, {})
            for one in ("ａ.example", "a。example", "a\xad.example", "a.example.")
        ],
        ({"host": "a\u0301.example"}, {"host": "xn--1ca.example"}),
        ({"host": "[fe80::1%25e]"}, {"host": "[fe80::1%e]"}),
        ({"host": "b.example", "port": "x"}, {}),
        *[({"port": port}, {}) for port in ("0", "-1", "65536", "+81", "9" * 5000)],
        ({"host": "a b", "port": "81"}, {"host": "a b"}),
        ({"scheme": " http"}, {}),
        ({"scheme": "a.example", "host": None}, {}),
    ],
)
def test_what_nobody_can_reach_and_one_name_spelled_twice_are_medium(a, b):
    plain = read(f"{A}/")
    assert set(graded(f"{A}/", plain._replace(**a), plain._replace(**b)).values()) == {"medium"}


def test_an_accessor_that_refuses_is_graded_as_a_refusal_and_hides_no_host():
    url = f"{A}:81/"
    refusing = read(url)._replace(port=None, refused=frozenset(["port"]))
    assert graded(url, refusing, read(url)) == {"port": "low"}
    assert graded(url, refusing, read("http://b.example:81/")) == {"host": "high", "port": "low"}


@pytest.mark.parametrize("case", [Case(f"{A}:080/"), Case("x", f"{A}:80/")])
def test_port_80_does_not_differ_from_port_80(case):
    panel = [ParserInfo("fills", "", frozenset(["fills-port"])), ParserInfo("exact")]
    reading = as_written(case)._replace(port="80")
    assert not Comparison(Comparer(panel), case, [reading, reading]).disagreements()


def test_a_shifted_delimiter_leads_with_the_host():
    found = graded("", read("http://u@b.example/"), read(f"{A}/@b.example/"))
    assert list(found) == ["host", "path", "userinfo"]


@pytest.mark.parametrize(
    ("url", "change", "trait"),
    [
        (f"{A}/?", {"query": None}, "empty-is-absent"),
        (f"{A}/#", {"fragment": None}, "empty-is-absent"),
        (f"{A}/", {"port": "80"}, "fills-port"),
        ("gopher://a.example/", {"port": "70"}, "fills-port"),
        ("http://u@a.example/", {"userinfo": None}, "no-userinfo"),
    ],
)
def test_api_shape_counts_only_when_undeclared(url, change, trait):
    readings = read(url)._replace(**change), read(url)
    assert graded(url, *readings)
    assert not graded(url, *readings, traits=[trait])


def test_a_trait_does_not_excuse_a_wrong_value():
    url = f"{A}:0/?q"
    wrong = read(url)._replace(port="80", query=None)
    found = graded(url, wrong, read(url), traits=["fills-port", "empty-is-absent"])
    assert found == {"port": "medium", "query": "medium"}
