"""What a library's API cannot say, or is not meant for, is not held against it."""

import json
from contextlib import ExitStack, closing

import pytest

from urlrift.compare.comparison import COSMETIC, Comparer, Comparison
from urlrift.generate.home import PLAIN_HOME
from urlrift.laws.breach import CHOICE
from urlrift.laws.judge import Judge
from urlrift.laws.subject import Subject, manner_of
from urlrift.model import Case
from urlrift.parsers import built_in, catalogue
from urlrift.parsers.panel import Panel

pytestmark = pytest.mark.slow


@pytest.fixture
def panel_of(require):
    def start(*names):
        require(not any(map(built_in.missing, names)), str(names))
        return stack.enter_context(closing(Panel(catalogue.resolve_panel(names), 20)))

    with ExitStack() as stack:
        yield start


def differs(panel, url):
    [row] = panel.read([Case(url)], False)
    return Comparison(Comparer(panel.info), Case(url), row).severity > COSMETIC


def bugs(panel, url):
    read, info = panel.parsers[0].read, panel.info[0]
    judge = Judge(Subject(read, info, manner_of(Subject(read, info), PLAIN_HOME)), None)
    return [one.symptom for one in judge.breaches(Case(url)) if one.nature != CHOICE]


@pytest.mark.parametrize(
    ("name", "excused", "real"),
    [
        ("spring", ["app:x?k=v", "app:?k=v"], "http://a.example/?=v"),
        ("httpclient4", ["app:x?k=v"], "http://a.example/?k=x;y"),
        ("httpcore5", ["app:x?k=v"], "http://a.example/?=v"),
        ("resteasy", ["app:x?k=v", "http://u@a_b.example:81/"], "http://a.example/?"),
        ("tldts", ["a.example", "a.example:81/x", "mailto:u@a.example"], "http://a.example./"),
        ("tldextract", ["a.example", "mailto:u@a.example"], "http://a.zz./"),
        ("sqlalchemy", ["db://a.example/x#f", "db:///?k=1&j=2&k=3"], "db://a.example:81/@y"),
        ("symfony-request", ["http:/x", "http:x"], "HTTPS://a.example/"),
    ],
)
def test_only_the_library_is_the_cause_of_a_disagreement(panel_of, name, excused, real):
    panel = panel_of(name, "ref-rfc", "urllib" if name.startswith(("http", "sql")) else "uritools")
    assert [url for url in (*excused, real) if differs(panel, url)] == [real]


@pytest.mark.parametrize(
    ("name", "excused", "real"),
    [
        ("java-uri", ["app:x?k=v"], "http://a_b.example/"),
        ("ruby", ["app:x?k=v", "app:?k=v"], "ftp://a.example/x"),
        ("httptools", ["//a.example/", "http://a.example#f"], "http://a.example:/"),
        ("http-parser", ["//a.example/"], "s3://a.example/"),
        ("go-request-uri", ["//a.example/", "http://a.example#f"], "/?k=x;y"),
        ("rust-http", ["x", "app:", "http://a.example/#f"], "http://a.example:65536/"),
    ],
)
def test_only_the_library_is_the_cause_of_a_bug(panel_of, name, excused, real):
    panel = panel_of(name)
    assert [url for url in (*excused, real) if bugs(panel, url)] == [real]


@pytest.mark.parametrize(
    ("name", "case", "field", "value"),
    [
        ("libsoup", Case("http://a/?k=a+%C3%A9&f&j=%zz&b="), "params", (("k", "a é"), ("b", ""))),
        ("sqlalchemy", Case("db:///?k=a+b&f&j=w"), "params", (("k", "a b"), ("j", "w"))),
        ("google-http", Case("?k=v", "http://u@a/p/q?z"), "href", "http://u@a/p/?k=v"),
        ("google-http", Case("app:x", "http://a/"), "outcome", "reject"),
    ],
)
def test_a_decoder_or_join_gives_what_a_direct_call_does(panel_of, name, case, field, value):
    assert getattr(panel_of(name).parsers[0].read([case])[0], field) == value


@pytest.mark.parametrize("name", ["url-toolkit", "oxiri"])
@pytest.mark.parametrize("url", ["http://", "https:?k"])
def test_an_empty_path_is_no_root_for_want_of_a_host(panel_of, name, url):
    panel = panel_of(name, "ref-rfc", "ref-whatwg")  # the last refuses, so meanings are compared
    [row] = panel.read([Case(url)], False)
    assert Comparison(Comparer(panel.info), Case(url), row).components() == ["accept"]


@pytest.mark.parametrize("others", [["urllib"], ["urllib", "wget2"]])
def test_a_resolver_that_cannot_read_its_result_is_not_said_to_refuse(
    urlrift, require, tmp_path, findings_in, others
):
    require(not any(map(built_in.missing, ["boltons", *others])), "boltons and wget2")
    (tmp_path / "in.jsonl").write_text(
        json.dumps({"input": "z", "base": "http://[2001:db8::1]/x/y"})
    )
    urlrift("scan", "in.jsonl", "--out", "run", *(f"-p{one}" for one in ("boltons", *others)))
    [finding] = findings_in("run")
    assert 'boltons writes "http://2001:db8::1/x/z" and cannot read that' in finding["cause"]
