"""From a planted bug to one finding, on its plainest case, in its place in the ranking."""

import re
from itertools import combinations
from types import SimpleNamespace
from urllib.parse import unquote

import pytest
from urlrift_adapters.python import ref_rfc_adapter, ref_whatwg_adapter

from urlrift.compare.literal import split
from urlrift.errors import UsageError
from urlrift.laws import cases
from urlrift.laws.features import EXOTIC, features_in, pieces_of, table
from urlrift.laws.subject import Abilities
from urlrift.model import URL_COMPONENTS, Case
from urlrift.reference import rfc3986, whatwg


def editing(component, edit):
    def rewrite(url):
        text = getattr(split(url), component)
        return url if text is None else split(url)._replace(**{component: edit(text)}).recompose()

    return rewrite


def whatwg_href(url):
    try:
        return whatwg.parse(url).href
    except whatwg.Failure:
        return None


@pytest.mark.parametrize(
    ("subject", "shape"),
    [
        (ref_rfc_adapter, "parser"),
        (ref_whatwg_adapter, "parser"),
        (whatwg_href, "rewriter"),
        (lambda url: url, "rewriter"),
        (whatwg_href, "validator"),
    ],
)
def test_the_standards_and_the_identity_have_no_bug(bugs_of, subject, shape):
    assert [one.cause for one in bugs_of(subject, shape, most=8000)] == []


@pytest.mark.parametrize(
    ("rewrite", "name", "url"),
    [
        (editing("host", lambda h: h.strip("[]")), "brackets-lost", "http://[2001:db8::1]/"),
        (
            editing("userinfo", lambda u: u.replace("%", "%25")),
            "userinfo-escaped-twice",
            "http://u:p%20q@a.example/",
        ),
        (
            editing("path", lambda p: re.sub("%(2[3F]|3F|20)", lambda m: unquote(m[0]), p)),
            "path-decoded",
            "http://a.example/x%2Fy",
        ),
        (
            editing("query", lambda q: re.sub("(=[^&=]*)=[^&]*", r"\1", q)),
            "query-lost-on-query-equals-in-value",
            "http://a.example/?k=v=w",
        ),
    ],
)
def test_one_bug_is_one_finding_on_an_everyday_url(bugs_of, rewrite, name, url):
    assert [(one.id, one.case.input) for one in bugs_of(rewrite, "rewriter")] == [(name, url)]


def test_two_bugs_stay_two_with_the_changed_destination_first(bugs_of):
    def rewrite(url):
        lowered = editing("fragment", str.lower)(url)
        return editing("port", lambda port: port[:4])(lowered)

    found = bugs_of(rewrite, "rewriter")
    assert [(one.component, one.severity) for one in found] == [
        ("port", "high"),
        ("fragment", "medium"),
    ]
    assert found[0].judgement.right == ("http://a.example:65535/",)


def test_an_at_sign_that_moves_the_host_is_one_finding(bugs_of):
    def parse(url):
        parts = split(url)._asdict()
        if parts["userinfo"] and "@" in url.partition("@")[2].partition("/")[2]:
            return split("http://" + url.rpartition("@")[2])._asdict()
        return parts

    [bug] = bugs_of(SimpleNamespace(parse=parse), most=12_000)
    assert (bug.case.input, bug.severity) == ("http://u:p@a.example/x@y", "high")


def test_a_habit_is_told_once_and_hides_nothing(bugs_of):
    def rewrite(url):
        ordered = editing("query", lambda q: "&".join(sorted(q.split("&"))))(url)
        return editing("query", lambda q: q.replace("%2B", "+"))(ordered)

    found = [one.id for one in bugs_of(rewrite, "rewriter")]
    assert found == ["query-plus-and-space-on-query-escaped-delimiter", "sort-query"]


@pytest.mark.parametrize(
    ("refused", "url"),
    [
        (r"^http://[^:/?#]+@", "http://u@a.example/"),
        (r"^http://[^/?#]+:[1-9](/|$)", "http://a.example:8/"),
        (r"^http://[^/#]+\?", "http://a.example?k=v"),
        (r"^app:([?#]|$)", "app:"),
        (r"^(?!https?://)|^https?://([^/?#]*@|localhost|127\.)", None),
    ],
)
def test_a_validator_may_have_a_policy_but_must_be_consistent(bugs_of, refused, url):
    def check(text):
        return whatwg_href(text) and not re.search(refused, text, re.I)

    assert [one.case.input for one in bugs_of(check, "validator")] == [url] * bool(url)


def test_a_join_that_only_shows_a_parsing_bug_is_no_second_finding(bugs_of):
    def components(url):
        return url._asdict() | {"path": url.path.replace(";", "")}

    def join(base, url):
        return components(rfc3986.resolve(base, url))

    parser = SimpleNamespace(parse=lambda url: components(rfc3986.parse(url)), join=join)
    assert [one.case for one in bugs_of(parser, most=8000)] == [Case("http://a.example/x;y")]


def test_every_sample_has_its_feature_and_nothing_rarer():
    for slot, features in table().items():
        for feature in features:
            for text in feature.samples:
                found = features_in(slot, text)
                assert feature in found, (feature.id, text)
                assert max(one.rarity for one in found) == feature.rarity, (feature.id, text)


def test_the_sweep_has_every_pair_of_kins_in_two_slots():
    def kins(slot):
        usable = (one for one in table()[slot] if one.samples and one.rarity < EXOTIC)
        # A URL with no host has no userinfo or port, and no path that starts with two slashes.
        return {(slot, one.kin) for one in usable if (slot, one.kin) != ("host", "none")}

    met = set()
    for case in (*cases.essential_cases(Abilities()), *cases.all_pairs(Abilities())):
        found = {(one.slot, f.kin) for one in pieces_of(case) for f in one.features}
        met.update(combinations(sorted(found), 2))
    wanted = {
        tuple(sorted((one, other)))
        for first, second in combinations(URL_COMPONENTS, 2)
        for one in kins(first)
        for other in kins(second)
    }
    assert wanted - met == set()


def test_an_added_parameter_is_a_habit_that_hides_nothing(bugs_of):
    def tag(url):
        pairs = [one for one in (split(url).query or "").split("&") if one != "via=app"]
        query = "&".join([*pairs[split(url).query is None :], "via=app"])
        return split(url)._replace(query=query.replace("%2B", "+")).recompose()

    found = [one.judgement.symptom for one in bugs_of(tag, "rewriter") if one.harm > 62]
    assert found == ["plus-and-space"]


def test_one_edit_to_the_whole_url_is_one_finding(bugs_of):
    found = bugs_of(lambda url: url.replace("~", "-"), "rewriter")
    assert len(found) == 1 and len({one.component for one in found[0].behaviours}) > 2


def test_a_check_of_one_host_may_refuse_all_others(bugs_of):
    def check(url):
        return whatwg_href(url) and whatwg.parse(url).origin == "http://a.example"

    assert bugs_of(check, "validator") == []


def test_a_part_of_a_url_is_no_rewrite(bugs_of):
    with pytest.raises(UsageError, match="no URL with a host"):
        bugs_of(lambda url: split(url).host, "rewriter")


@pytest.mark.parametrize("fault", ["loses the last segment", "refuses"])
def test_a_parser_that_needs_a_scheme_hides_no_bug_of_its_join(bugs_of, fault):
    def join(base, url):
        if url.startswith("#") and fault == "refuses":
            raise ValueError("no path")
        return whatwg.parse("./" * url.startswith("#") + url, base).href

    parser = SimpleNamespace(parse=ref_whatwg_adapter.parse, join=join)
    assert bugs_of(parser)[0].case.input.startswith("#")
