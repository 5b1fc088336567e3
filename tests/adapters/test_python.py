"""The default panel's operations: parsing, joining, decoding queries and building."""

import json

import pytest

from urlrift.compare.comparison import Comparer, Comparison
from urlrift.compare.verdict import judge
from urlrift.model import Build, Case
from urlrift.parsers.catalogue import DEFAULT_PANEL, builtin
from urlrift.parsers.panel import LocalParser
from urlrift.parsers.references import reference_readings

LIBRARIES = ("urllib", "rfc3986", "yarl", "furl")
SITE = "https://docs.example.com"
BASE = f"{SITE}/guide/url/index.html?lang=zh#start"


def read(name, case):
    return LocalParser(builtin(name)).read([case])[0]


def compared(case, names=DEFAULT_PANEL):
    comparer = Comparer([LocalParser(builtin(name)).info for name in names])
    return Comparison(comparer, case, [read(name, case) for name in names])


@pytest.mark.parametrize("name", DEFAULT_PANEL)
def test_components_are_read_undecoded_and_without_delimiters(name):
    url = "http://u:p%40@[::1]:81/x%2Fy?k=%26#f"
    reading = read(name, Case(url))
    assert reading[:8] == ("ok", "http", "u:p%40", "[::1]", "81", "/x%2Fy", "k=%26", "f")
    assert reading.href == url
    assert read(name, Case("http://a.example/")).query is None


@pytest.mark.parametrize("tail", ["/", "/?", "/#", "/x?k=v#f", ":81/"])
def test_api_shapes_are_no_disagreement(tail):
    assert compared(Case(f"http://a.example{tail}")).disagreements() == []


@pytest.mark.parametrize("name", ["urllib", "urllib-urlparse"])
def test_a_refusal_of_the_port_leaves_the_host(name):
    reading = read(name, Case("http://a.example:81:82/"))
    assert (reading.outcome, reading.host, reading.refused) == ("ok", "a.example", {"port"})


def test_furls_host_is_its_host_attribute():
    reading = read("furl", Case("http://faß.example/"))
    assert (reading.host, reading.href) == ("faß.example", "http://fass.example/")


@pytest.mark.parametrize("name", ["urllib", "urllib-urlparse", "yarl"])
def test_only_an_address_gets_its_brackets_back(name):
    assert read(name, Case("http://[v1.a:b]/")).host == "v1.a:b"


def test_a_refusal_is_not_a_crash():
    assert read("yarl", Case("http://a.example:x/")).outcome == "reject"
    assert read("urllib", Case("http://[::1/")).outcome == "reject"
    assert read("rfc3986", Case("http://a.example/\ud800")).outcome == "crash"


@pytest.mark.parametrize("name", DEFAULT_PANEL)
@pytest.mark.parametrize(
    ("base", "url", "wanted"),
    [
        (BASE, "image.png", f"{SITE}/guide/url/image.png"),
        (BASE, "./image.png", f"{SITE}/guide/url/image.png"),
        (BASE, "../api", f"{SITE}/guide/api"),
        (BASE, "/login", f"{SITE}/login"),
        (BASE, "//static.example.com/app.js", "https://static.example.com/app.js"),
        (BASE, "?page=2", f"{SITE}/guide/url/index.html?page=2"),
        (BASE, "#encoding", f"{SITE}/guide/url/index.html?lang=zh#encoding"),
        (f"{SITE}/course/url", "chapter", f"{SITE}/course/chapter"),
        (f"{SITE}/course/url/", "chapter", f"{SITE}/course/url/chapter"),
    ],
)
def test_join(name, base, url, wanted):
    reading = read(name, Case(url, base))
    if name == "rfc3986":  # RFC 3986 wants a base without a fragment, and this library insists
        reading = read(name, Case(url, base.partition("#")[0]))
    if (name, url) == ("yarl", "?page=2"):
        wanted += "#start"  # its own fault, which the adapter must not repair
    assert reading.href == wanted


@pytest.mark.parametrize("name", ["urllib", "yarl", "furl", "ref-whatwg"])
@pytest.mark.parametrize(
    ("query", "pairs"),
    [
        ("b=1&a=2&b=3", [("b", "1"), ("a", "2"), ("b", "3")]),
        ("flag", [("flag", "")]),
        ("a=&b", [("a", ""), ("b", "")]),
        ("a=x+y%2B", [("a", "x y+")]),
        ("a=1;b=2", [("a", "1;b=2")]),
        ("a=%zz%", [("a", "%zz%")]),
        ("a=%ff", [("a", "\ufffd")]),
    ],
)
def test_params(name, query, pairs):
    found = read(name, Case(f"http://a.example/?{query}")).params
    assert [(key, value or "") for key, value in found] == pairs


def test_a_flag_and_an_empty_value_are_one_to_the_comparison():
    assert compared(Case("http://a.example/?a=&b")).disagreements() == []


@pytest.mark.parametrize("name", LIBRARIES)
def test_builders_keep_a_query_value_whole(name):
    case = Case("http://a.example/p", None, Build("query", "咖啡 & 茶&page=9#%25"))
    comparison = compared(case, [name])
    assert comparison.readings[0].query.startswith("k=%E5")
    assert comparison.disagreements() == []


def test_a_builder_is_wrong_even_alone():
    case = Case("http://a.example/p", None, Build("segment", "a/b"))
    assert compared(case, ["yarl"]).components() == ["path"]
    assert compared(case, ["urllib", "furl"]).components() == []


def test_public_reports_get_the_right_verdict(shared):
    lines = (shared / "cases/public-reports.jsonl").read_text().splitlines()
    rows = [row for row in map(json.loads, lines) if row["parser"] in LIBRARIES]
    rows = [row for row in rows if "only through" not in (row["note"] or "")]
    assert len(rows) == 4
    for row in rows:
        case, name = Case(row["input"], row["base"]), row["parser"]
        references = reference_readings(case)
        for reading in references.values():
            given = reading._asdict() | {"accept": reading.outcome == "ok"}
            assert row["standards_give"].items() <= given.items()
        verdict = judge(compared(case, [name]), references)
        assert verdict.follows == {name: ()}, row["report"]
        assert verdict.words.endswith(f"{name} matches neither.")
