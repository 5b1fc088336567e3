"""`compare`, as a command and as a library call."""

import json
import subprocess
import sys

import pytest

from urlrift import equivalent
from urlrift.compare.purpose import LOOSER_RULES, PURPOSES

A = "http://a.example"
LOOSE_PAIRS = {
    "scheme": ("https://a.example/", f"{A}/"),
    "www": ("http://www.a.example/", f"{A}/"),
    "path-case": (f"{A}/X", f"{A}/x"),
    "doubled-slashes": (f"{A}/x//y", f"{A}/x/y"),
    "index-page": (f"{A}/x/index.html", f"{A}/x/"),
    "trailing-slash": (f"{A}/x/", f"{A}/x"),
    "tracking": (f"{A}/?utm_source=x&k=v", f"{A}/?k=v"),
    "query-order": (f"{A}/?b=1&a=2", f"{A}/?a=2&b=1"),
    "empty-query": (f"{A}/?", f"{A}/"),
}


@pytest.mark.parametrize(
    ("a", "b", "purposes"),
    [
        ("HTTPS://Example.COM:443/a/./b", "https://example.com/a/b", PURPOSES),
        ("https://shop.example:443/a", "https://shop.example/b", ("origin",)),
        (f"{A}/#x", f"{A}/#y", ("origin", "cache", "crawl")),
        ("http://0x7f.1/", "http://127.0.0.1/", ("origin",)),
        (f"{A}/", f"{A}:81/", ()),
        ("data:,x", "data:,x", ("cache", "crawl", "resource")),
    ],
)
def test_purposes(a, b, purposes):
    assert tuple(p for p in PURPOSES if equivalent(a, b, p)) == purposes


@pytest.mark.parametrize("rule", LOOSER_RULES)
def test_a_looser_rule_applies_only_when_named(rule):
    assert equivalent(*LOOSE_PAIRS[rule], "crawl", [rule]).rules == (f"ignore {rule}",)
    assert equivalent(*LOOSE_PAIRS[rule], "crawl", [rule])
    assert not equivalent(*LOOSE_PAIRS[rule], "crawl", set(LOOSER_RULES) - {rule})


def test_the_order_of_one_names_values_always_counts():
    assert not equivalent(f"{A}/?a=1&a=2", f"{A}/?a=2&a=1", "crawl", LOOSER_RULES)


def test_importing_the_package_loads_nothing_else():
    code = "import sys; old = set(sys.modules); import urlrift; print(*set(sys.modules) - old)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "urlrift\n"


def test_equal_urls_name_the_rules(urlrift):
    result = urlrift("compare", "HTTP://a.example:80/", f"{A}/", "--for", "cache")
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith("equal for cache\nrules applied: case of the scheme; default")


def test_different_urls_name_the_component_and_the_dissenters(urlrift):
    result = urlrift("compare", f"{A}/x/%2e%2e/y", f"{A}/y", "--for", "cache")
    assert result.returncode == 1
    assert 'the path is "/x/%2E%2E/y" and "/y"' in result.stdout
    assert "ref-whatwg would find them equal" in result.stderr


def test_a_parser_that_never_gives_the_query_does_not_find_two_queries_equal(urlrift, fake):
    args = ("compare", f"{A}/?x=1", f"{A}/?x=2", "--for", "cache", "-p", fake("host_only"))
    warnings = urlrift(*args).stderr
    assert "not compared" in warnings and "find them equal" not in warnings
    record = json.loads(urlrift(*args, "--json").stdout)
    assert record["parsers"] == {fake("host_only"): None}
    assert "query" in record["not_compared"][fake("host_only")]


def test_no_parser_is_said_to_equate_opaque_origins(urlrift):
    result = urlrift("compare", "data:,x", "data:,y", "--for", "origin", "--json")
    assert set(json.loads(result.stdout)["parsers"].values()) == {False}


@pytest.mark.parametrize(
    ("args", "words"),
    [(["--for", "origin"], "has no origin"), (["--for", "cache", "--ignore", "www"], "crawl only")],
)
def test_no_answer_is_a_usage_error(urlrift, args, words):
    result = urlrift("compare", "/x", A, *args)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert words in result.stderr
