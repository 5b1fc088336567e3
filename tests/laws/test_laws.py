"""Each law on one case, with a subject that gives a chosen result."""

from types import SimpleNamespace

import pytest

from urlrift.compare.literal import split
from urlrift.laws.breach import CHOICE, ELSEWHERE
from urlrift.model import Build, Case


def faults(judge, case):
    return [(one.component, one.symptom) for one in judge.breaches(case) if one.nature != CHOICE]


def literal(url):
    return split(url)._asdict() | {"href": url}


@pytest.mark.parametrize(
    ("given", "result", "fault"),
    [
        ("HTTP://A.example:80/%7e/./x", "http://a.example/~/x", None),
        ("http://bücher.example/é y", "http://xn--bcher-kva.example/%C3%A9%20y", None),
        ("http://a.example?k=x%20y", "http://a.example/?k=x+y", None),
        ("http://u:@a.example:/", "http://u@a.example/", None),
        ("http://a.example\\b", "http://a.example/b", None),
        ("http://a.example/100%", "http://a.example/100%25", None),
        ("x/../../y", "../y", None),
        ("http://[::1]:81/", "http://::1:81/", ("host", "brackets-lost")),
        ("http://faß.example/", "http://fass.example/", ("host", "wrong")),
        ("http://a.example:0/", "http://a.example/", ("port", "lost")),
        ("http://:p@a.example/", "http://a.example/", ("userinfo", "lost")),
        ("http://u:p+q@a.example/", "http://u:p%20q@a.example/", ("userinfo", "plus-and-space")),
        ("http://a.example/%25", "http://a.example/%2525", ("path", "escaped-twice")),
        ("http://a.example/x%2Fy", "http://a.example/x/y", ("path", "decoded")),
        ("http://a.example/?k=v", "http://a.example/?k%3Dv", ("query", "separator-escaped")),
        ("http://a.example/x/y", "http://a.example/x%2Fy", ("path", "separator-escaped")),
        ("http://a.example/x%23y", "http://a.example/x#y", ("path", "decoded")),
        ("http://a.example/x%0A", "http://a.example/x\n", ("path", "left-bare")),
        ("http://a.example/é", "http://a.example/%E9", ("path", "misencoded")),
        ("http://a.example/x//y", "http://a.example/x/y", ("path", "slashes-merged")),
        ("http://a.example/x/y/..", "http://a.example/x", ("path", "trailing-slash")),
        ("http://a.example/?k=%2B", "http://a.example/?k=+", ("query", "plus-and-space")),
        ("http://a.example/?k=v=w", "http://a.example/?k=v", ("query", "cut-short")),
        ("http://a.example/?k", "http://a.example/?k=", ("query", "equals-sign")),
        ("app://?k", "app:?k", ("host", "empty-lost")),
        ("app:/.//x", "app://x", ("host", "invented")),
        ("http://u:p%40q@a.example/", "http://u:p@q@a.example/", ("userinfo", "decoded")),
        ("http://[::1]/#x[]", "http://[::1]/", ("fragment", "lost")),
        ("../x", "x", ("path", "loses-text")),
    ],
)
def test_a_rewriter_keeps_the_meaning(judge_of, given, result, fault):
    judge = judge_of(lambda url: result if url == given else url, "rewriter")
    assert faults(judge, Case(given)) == [fault] * bool(fault)


def test_a_rewriter_is_idempotent_unless_it_gives_a_standards_result(judge_of):
    steps = {
        "http://a.example/x/%2e%2e/y": "http://a.example/x/../y",
        "http://a.example/x/../y": "http://a.example/y",
        "http://a.example/%7ex y": "http://a.example/%7ex%20y",
        "http://a.example/%7ex%20y": "http://a.example/~x%20y",
    }
    judge = judge_of(lambda url: steps.get(url, url), "rewriter")
    assert faults(judge, Case("http://a.example/x/%2e%2e/y")) == [("path", "unsettled")]
    assert faults(judge, Case("http://a.example/%7ex y")) == []


@pytest.mark.parametrize(
    ("path", "fault"), [("/a%2520b", None), ("/a%20b", None), ("/a b", ("path", "decoded"))]
)
def test_an_accessor_decodes_at_most_once(judge_of, path, fault):
    parser = SimpleNamespace(parse=lambda url: split(url)._asdict() | {"path": path})
    assert faults(judge_of(parser), Case("http://a.example/a%2520b")) == [fault] * bool(fault)


@pytest.mark.parametrize(
    ("reference", "result", "fault"),
    [
        ("//b.example/", "http://b.example/", None),
        ("//b.example/", "http://u:p@b.example/", ("userinfo", "inherited")),
        ("//b.example/", "http://b.example:81/", ("port", "inherited")),
        ("../../x", "http://u:p@a.example:81/../x", ("path", "dots-kept")),
        ("", "http://u:p@a.example:81/p/q#f", ("fragment", "inherited")),
        ("http:x", "http:x", None),
        ("http:x", "http://u:p@a.example:81/p/x", None),
    ],
)
def test_a_join_gives_either_standards_result(judge_of, reference, result, fault):
    judge = judge_of(SimpleNamespace(parse=literal, join=lambda base, url: result))
    case = Case(reference, "http://u:p@a.example:81/p/q#f")
    assert faults(judge, case) == [fault] * bool(fault)


@pytest.mark.parametrize(
    ("component", "value", "result", "fault"),
    [
        ("user", "a:b", "http://a%3Ab:p@a.example/x?j=w", None),
        ("user", "a%40b", "http://a%40b:p@a.example/x?j=w", None),
        ("user", "a%40b", "http://a%2540b:p@a.example/x?j=w", None),
        ("user", "a/b", ValueError("not allowed in a user name"), None),
        ("query", "v", "http://u:p@a.example/x?k=v&j=w", None),
        ("host", "b.example/y", "http://u:p@b.example/x?j=w", None),
        ("port", "70000", "http://u:p@a.example/x?j=w", None),
        ("path", "/y", "http://u:p@a.example/y", None),
        ("segment", "a/b", "http://u:p@a.example/x/a/b?j=w", None),
        ("segment", "a%20b", "http://u:p@a.example/x/a%20b?j=w", ("path", "decoded")),
        ("password", "a@b", "http://u:a@b@a.example/x?j=w", ("userinfo", "injected")),
        ("user", "v", "http://v@a.example/x?j=w", ("userinfo", "cut-short")),
        ("user", "a/b", "http://a/b:p@a.example/x?j=w", ("host", "injected")),
        ("query", "a&b=c", "http://u:p@a.example/x?k=a&b=c", ("query", "injected")),
        ("port", "81", "http://u:p@a.example/x?j=w", ("port", "ignored")),
        ("host", "B.example", ValueError("upper case"), ("accept", "refused")),
        ("scheme", "http://b.example/#", "http://b.example/#://a.example/x", ("host", "injected")),
    ],
)
def test_a_setter_changes_only_its_component(judge_of, component, value, result, fault):
    def build(*_):
        if isinstance(result, Exception):
            raise result
        return result

    judge = judge_of(SimpleNamespace(parse=literal, build=build, SETTERS=[component]))
    case = Case("http://u:p@a.example/x?j=w", None, Build(component, value))
    assert faults(judge, case) == [fault] * bool(fault)


def test_a_setter_holds_what_it_writes(judge_of):
    held = literal("http://b.example/") | {"host": "a.example"}
    judge = judge_of(SimpleNamespace(parse=literal, build=lambda *_: held, SETTERS=["host"]))
    case = Case("http://a.example/", None, Build("host", "b.example"))
    assert faults(judge, case) == [("host", "held-otherwise")]


def test_a_named_standard_is_the_only_one(judge_of):
    case, parser = Case("http://a.example/x/../y"), SimpleNamespace(parse=literal)
    assert faults(judge_of(parser), case) == []
    assert faults(judge_of(parser, standard="whatwg"), case) == [("path", "dots-kept")]


def test_a_setter_may_respell_the_rest_while_it_escapes_an_odd_value(judge_of):
    escaping = SimpleNamespace(
        parse=literal, build=lambda *_: "http://a%252db.example/", SETTERS=["host"]
    )
    case = Case("HTTP://a.example/", None, Build("host", "a%2Db.example"))
    assert faults(judge_of(escaping), case) == []


@pytest.mark.parametrize(("base", "is_judged"), [("%://a.example", False), ("x://a.example", True)])
def test_a_join_is_judged_only_against_a_base_with_a_scheme(judge_of, base, is_judged):
    judge = judge_of(SimpleNamespace(parse=literal, join=lambda *_: "x://b.example/"))
    assert bool(faults(judge, Case("y", base))) == is_judged


@pytest.mark.parametrize(
    ("url", "path", "query", "is_lawful"),
    [
        ("app:x?k=v", "x?k=v", None, True),
        ("app:?k=v", "?k=v", None, True),
        ("app:/x?k=v", "/x?k=v", None, False),
        ("app:x?k=v", "x", None, False),
        ("x?k=v", "x?k=v", None, False),
        ("http://a.example/x;y?k=v", "/x", "k=v", True),
        (";y", "", None, True),
        ("http://a.example/x,y", "/x", None, False),
    ],
)
def test_a_path_may_end_where_an_older_standard_has_it(judge_of, url, path, query, is_lawful):
    parts = {"path": path, "query": query, "params": [("k", "v")] * bool(query)}
    parser = SimpleNamespace(parse=lambda text: literal(text) | (parts if text == url else {}))
    assert (not faults(judge_of(parser), Case(url))) == is_lawful


@pytest.mark.parametrize(("host", "detail"), [("192.0.2.1", ""), ("192.0.2.2", ELSEWHERE)])
def test_a_mapped_address_given_as_ipv4_leads_nowhere_else(judge_of, host, detail):
    parser = SimpleNamespace(parse=lambda url: literal(url.replace("[::ffff:192.0.2.1]", host)))
    [breach] = judge_of(parser).breaches(Case("http://[::ffff:192.0.2.1]/"))
    assert (breach.component, breach.detail) == ("host", detail)


@pytest.mark.parametrize(("default", "found"), [("22", []), (None, [("port", "invented")])])
def test_a_default_port_may_stand_in_the_path_by_chance(judge_of, default, found):
    def parse(url):
        return literal(url) | {"port": "22" if "22" in url else default}

    assert faults(judge_of(SimpleNamespace(parse=parse)), Case("app://a.example/22")) == found
