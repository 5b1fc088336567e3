"""The parts of a short script say what the adapters and the comparison say."""

import re
from importlib import import_module
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from urlrift.compare.claims import meaning_of
from urlrift.compare.literal import components_as_written
from urlrift.model import BUILD_COMPONENTS, URL_COMPONENTS, Build, Case, Reading
from urlrift.parsers.built_in import missing
from urlrift.parsers.loading import version_of
from urlrift.parsers.toolchains import LIBRARIES
from urlrift.report.repro_runtime import adapted
from urlrift.report.short import spellings
from urlrift.report.short.adapter import Adapter, adapter_of
from urlrift.report.short.calls import AS_WRITTEN, Caller, Look
from urlrift.report.short.endings import run_plain

NAMES = ("INPUT", "BASE", "VALUE")
VALUES = {"scheme": "https", "host": "b.example", "port": "82", "path": "/c d"}
CASES = [
    Case("http://u:p@A.example:81/x/../y;z?k=v&l#f"),
    Case("http://[::1]/%7e"),
    Case("http://a.example:x/?%ff"),
    Case("http://xn--\xfc.example"),
    Case("../z?k", "http://u@a.example/x/y"),
    Case("//[", "http://a.example/"),
    *(
        Case("http://u:p@a.example/x", None, Build(name, VALUES.get(name, "a@b")))
        for name in BUILD_COMPONENTS
    ),
    Case("http://a.example/x", None, Build("query", "a&b")),
    Case("http://a.example/x", None, Build("user", "a@b")),
    Case("http://a.example/x", None, Build("host", "[::1]")),
    Case("http://a.example/x", None, Build("port", "99999")),
]


def answer(caller, case, look, reading):
    scope = dict(zip(NAMES, (case.input, case.base, case.build and case.build.value), strict=True))
    scope["__name__"] = "__main__"
    exec("\n    ".join(["def call():", *caller.body(case, look, reading, True)]), scope)
    return scope["call"]()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("library", LIBRARIES)
def test_the_calls_give_what_the_adapter_gives(require, library):
    require(not missing(library), library)
    module = import_module(f"urlrift_adapters.python.{library.replace('-', '_')}_adapter")
    caller = Caller(adapter_of(library, version_of(module)), LIBRARIES[library].shape, NAMES)
    read, compared = adapted(module), 0
    for case in CASES:
        if (reading := read(case)).outcome == "abstain":
            continue
        compared += 1
        assert answer(caller, case, Look(), reading)[0] == Look().verdict(reading), case
        if reading.outcome == "ok" and not reading.is_bare_consent:
            for fields in [("host",), ("port",), (*URL_COMPONENTS, "params", "href")]:
                look = Look(fields, is_exact=True, has_brackets=True, reads_all=fields == ("port",))
                assert answer(caller, case, look, reading) == ("gives", look.value(reading)), case
    assert compared >= 3


def test_an_adapter_in_another_style():
    source = """
import urllib.parse as parsing
REFUSALS = (ValueError,)
SEEN = []
SEEN.append("set up")

def _first(values):
    for value in values:
        if value:
            return value

def parse(url) -> dict:
    parts = parsing.urlsplit(url)
    host = parts.hostname
    if parts.port:
        host = f"{host} {SEEN[0]}"
    if parts.query:
        return dict(host=_first([None, host]))
    return {"host": host}
"""
    caller, look = Caller(Adapter(source), "parser", NAMES), Look(("host",))
    for url, host in [("//a", "a"), ("//a:1", "a set up"), ("//a?q", "a")]:
        assert answer(caller, Case(url), look, Reading("ok")) == ("gives", host)


def texts(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=4).map("".join)


ESCAPES = ("a", "A", "%61", "%41", "%", "%25", " ", "%20", "\xe9", "%C3%A9", "%c3%a9", "+", "%2B")
SPELLINGS = {
    "scheme": texts("k", "K", "\u212a"),
    "userinfo": texts(*ESCAPES, ":", "%3A"),
    "host": st.one_of(
        texts("a", "A", ".", "\xfc", "\xdc", "xn--tda", "XN--TDA", "[", "]"),
        texts("::", "0:", "1", "A", "a", "%x", "%X", "0:0:0:0:0:0:").map("[{}]".format),
    ),
    "port": texts("0", "8", "80", "+", "\u0668"),
    "path": texts("/", "/.", "/..", "/%2e", ".", "%2E", "/a", "%2F", "%61", "\\", "%5c"),
    "query": texts(*ESCAPES, "&", "%26"),
    "fragment": texts(*ESCAPES),
}


@pytest.mark.parametrize("component", URL_COMPONENTS)
@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.data())
def test_plain_joins_the_spellings_that_the_comparison_joins(component, data):
    values = data.draw(st.lists(st.none() | SPELLINGS[component], min_size=2, max_size=8))
    case = Case("x", None, data.draw(st.sampled_from([None, Build("query", "")])))
    readings = [Reading("ok", "http", host="a")._replace(**{component: one}) for one in values]
    body = spellings.plain(component, case, readings)
    spelt = [run_plain(component, body, one) for one in values]
    meant = [meaning_of(one, component, case) for one in readings]
    for a, b in product(range(len(values)), repeat=2):
        assert (spelt[a] == spelt[b]) == (meant[a] == meant[b]), (values[a], values[b])


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(["a://", "//", *"a:/?#@[]\n"]), max_size=8).map("".join))
def test_the_patterns_split_a_rewritten_url_as_it_is_written(url):
    found = tuple(re.match(AS_WRITTEN[name], url)[1] for name in URL_COMPONENTS)
    assert found == components_as_written(url)
