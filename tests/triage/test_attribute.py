import json
from itertools import combinations

import pytest

from urlrift.model import Case
from urlrift.parsers.catalogue import DEFAULT_PANEL


def test_an_input_with_three_causes_is_under_three_findings(triage):
    found = triage(Case("https://0xc6.51.100.7/static/%2E%2E/admin?q=a&&b=c"))
    assert set(found) == {"ipv4-radix", "path-escaped-dot-segment", "query-empty-pair"}


def test_a_cause_hidden_behind_a_refusal_is_still_counted(triage):
    found = triage(Case("http://0xc0.0.2.1:99999/"), parsers=["ref-rfc", "ref-whatwg"])
    assert set(found) == {"port-range", "ipv4-radix"}


def test_the_case_shows_two_real_hosts_where_the_cause_can(triage):
    [finding] = triage(Case("https://me\\x@shop.example/cart")).values()
    assert (finding.id, finding.case) == (
        "authority-backslash",
        Case("http://a.example\\@b.example/"),
    )
    assert (finding.severity, finding.category) == ("high", "backslash confusion")
    assert 'read host "a.example"' in finding.cause and 'read host "b.example"' in finding.cause


def test_tokens_that_act_the_same_are_listed(triage):
    finding = triage(Case("http://a.example/a{b"))["illegal-character"]
    assert {"^", "|", "<"} <= set(finding.tokens)


@pytest.mark.parametrize("url", ["http://a.example/%41|", "https://shop.test/x/%2F{y}?k=v"])
def test_a_combination_is_named_for_its_general_form(triage, url):
    assert "illegal-character-beside-escape" in triage(Case(url))


def test_listed_causes_are_told_apart(triage, benchmarks):
    rows = map(json.loads, (benchmarks / "causes.jsonl").read_text().splitlines())
    found = [set(triage(Case.from_json(row))) for row in rows]
    assert sum(map(bool, found)) >= 42
    assert not [a for a, b in combinations(found, 2) if a and a == b]


@pytest.mark.parametrize("left_out", DEFAULT_PANEL)
def test_removing_a_parser_renames_nothing(triage, left_out):
    urls = ["http://u v@faß.example:+81/%20%zz", "file://localhost/a\\b", "http:/a.example/#a\nb"]
    cases = [*map(Case, urls), Case("w", "foo://a.example/x//y")]
    smaller = triage(*cases, parsers=[name for name in DEFAULT_PANEL if name != left_out])
    assert smaller and set(smaller) <= set(triage(*cases))


@pytest.mark.parametrize(
    ("bug", "url", "name", "case"),
    [
        ("cuts_path_at_comma", "https://s.test/a,b", "path-comma", "http://a.example/x,y"),
        ("strips_www", "https://www.shop.test/a", "host-www", "http://www.example/"),
        ("signed_port", "https://s.test:40000/a", "port-value", None),
        (
            "three_slots_lose_query",
            "https://me:pw@s.test:8443/a?b=c#d",
            "port-and-query-and-userinfo",
            "http://u@a.example:81/?k=v",
        ),
    ],
)
def test_an_unlisted_bug_gets_one_finding_of_its_own(triage, bug, url, name, case):
    [finding] = triage(Case(url), planted=bug).values()
    assert finding.id == name
    assert case in (None, finding.case.input)
    assert bug in finding.cause


@pytest.mark.parametrize(
    ("bug", "url", "names"),
    [
        # Each known cause touches the very component that the bug does.
        ("semicolon_loses_query", "http://a.example/a;b?k=%2F", {"path-semicolon-and-query"}),
        ("at_in_path_after_port", "http://0xc0.0.2.1:81/@", {"path-delimiter-and-port"}),
        (
            "keeps_backslash_before_fragment",
            "http://a.example/a\\b#c",
            {"fragment-and-path-backslash"},
        ),
    ],
)
def test_a_new_bug_is_not_swallowed_by_a_known_cause(triage, bug, url, names):
    known = set(triage(Case(url)))
    assert known
    assert set(triage(Case(url), planted=bug)) == known | names


def test_a_bug_is_not_repeated_under_causes_that_normalise_to_it(triage):
    cases = map(Case, ["http://a.example./", "http://a.example%2E/", "http://a.example。/"])
    found = triage(*cases, planted="strips_trailing_dot")
    blamed = {
        finding.id
        for finding in found.values()
        for behaviour in finding.behaviours
        if "strips" in behaviour.parser and not behaviour.follows
    }
    assert blamed == {"host-trailing-dot"}


def test_two_hosts_come_first_and_the_references_alone_last(triage):
    urls = ["http://a.example/a^b", "http://0xc0.0.2.1/", "http://a.example/%ff", "http://a\\@b/"]
    order = ["authority-backslash", "ipv4-radix", "escape-not-utf8", "illegal-character"]
    assert list(triage(*map(Case, urls))) == order


def test_a_construct_that_a_tab_breaks_up_keeps_its_id(triage):
    assert set(triage(Case("http://xn-\t-a.example/"))) >= {"bad-punycode"}
    assert not any("-and-" in name for name in triage(Case("http://xn-\t-a.example/%2e\t./")))


def test_a_construct_is_not_blamed_for_another_mark_within_it(triage):
    found = triage(Case("http://a..example.1/"), parsers=["urllib", "furl"])
    assert set(found) == {"host-empty-label"}


def test_a_name_that_ends_in_a_number_is_one_cause_at_any_length(triage):
    assert set(triage(Case("http://a.b.c.d.example.7/"))) == {"host-ends-in-number"}


@pytest.mark.parametrize(
    ("bug", "urls", "name"),
    [
        ("keeps_three_labels", ["http://...example/", "http://a.b.c.example/"], "host-dot"),
        ("semicolon_loses_query", ["http:/a;b?k=v"], "path-semicolon-and-query"),
        ("cuts_path_at_comma", ["http:/a,b"], "path-comma"),
        ("sorts_query", ["http://a.example/?k=v&&a=b"], "several-parameters"),
        ("cuts_query_at_question_mark", ["http://a.example/?k=a?b"], "query-question-mark"),
        (
            "refuses_hyphen_with_port",
            ["http://xn--bcher-kva.example:81/", "http://-a.example:81/"],
            "host-hyphen-and-port",
        ),
    ],
)
def test_a_bug_is_not_filed_under_marks_that_happen_to_contain_it(triage, bug, urls, name):
    found = triage(*map(Case, urls), planted=bug).values()
    blamed = {f.id for f in found for b in f.behaviours if bug in b.parser and not b.follows}
    assert blamed == {name}
