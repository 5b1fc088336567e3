"""The rules of each policy, before any tailoring."""

import shlex

import pytest

from urlrift.audit.policy import Policy
from urlrift.audit.purposes import checked
from urlrift.audit.remedy import guard_command
from urlrift.audit.required import objection
from urlrift.cli.guard import command
from urlrift.guard import inputs
from urlrift.guard.policy_rules import required_by
from urlrift.guard.restrictions import RESTRICTIONS
from urlrift.guard.subset import Subset

BASE = "https://app.example/login"
# The options, what is admitted, and what is refused.
POLICIES = {
    "--for ssrf --internal 45.0.0.0/8 --internal db.corp.example --internal *.lan.example": (
        "https://a.example http://U:p@A.example.:81/?# http://93.184.216.34/ http://[2600::1]/ "
        "http://[::ffff:808:808]/ http://x.db.corp.example/",
        "http://45.1.1.1/ http://DB.corp.example./ http://x.lan.example/ http://redis:6379/ "
        "http://[64:ff9b::a00:1]/ http://[::ffff:2d01:101]/ http://1.1/ http://a.localhost/ "
        "httpſ://a.example/ http://metadata.cloud.internal/ //a.example/",
    ),
    f"--for redirect --base {BASE} --allow *.shop.example": (
        "/ /a//b?next=//evil.test ?x #x https://app.example https://a.b.shop.example/",
        "//evil.test /\\evil.test /./\\evil.test /a#/../\\evil.test .evil.test @evil.test "
        "https:evil.test https://evilshop.example/ https://evil.test\\@app.example/",
    ),
    f"--for redirect --base {BASE} --port 8443": (
        "https://app.example:8443/",
        "/ https://app.example/ http://app.example https://app.example:84430/",
    ),
    "--allow app.example --path-prefix /Public/ --port 443": (
        "https://app.example/Public https://app.example:443/Public/a..b",
        "https://app.example/public/ https://app.example/Publicx http://app.example/Public/ "
        "https://app.example/Public/%2E./x https://app.example/Public/..;/x "
        "https://app.example/Public/..%2fx https://app.example?/Public/",
    ),
    "--for link": ("mailto:u@a.example tel:1 /x https://a.example/", "javascript:x data:,x x"),
    "--for html-link --allow app.example": (
        "/x?a=1&b=2&amp;c=3",
        '/&#47;evil.test /&sol;evil.test /"x',
    ),
    "--for origin --allow https://app.example --allow *.shop.example --scheme https": (
        "https://app.example https://a.shop.example:8443",
        "null https://app.example:1 https://app.example/ http://a.shop.example",
    ),
    "--for oauth --allow https://app.example/cb?a=1 --allow http://127.0.0.1/cb --allow x.y:/cb": (
        "https://app.example/cb?a=1 http://127.0.0.1:50000/cb x.y:/cb",
        "https://app.example/cba=1 https://app.example/cb?a=1& http://127.0.0.1:1@evil.test/cb",
    ),
    "--allow 10.0.0.5 --allow [::1] --deny-internal": (
        "http://10.0.0.5/ http://[::1]/",
        "http://10.0.0.6/",
    ),
}


def policy_of(words):
    given = command.make_context("guard", ["-o", "g.py", *words]).params
    return checked(Policy(**{name: given[name] for name in Policy().to_json() if name in given}))


@pytest.mark.parametrize("options", POLICIES)
def test_a_policy_admits_and_refuses(options):
    policy, (admitted, refused) = policy_of(options.split()), POLICIES[options]
    subset = required_by(policy, ())
    assert [url for url in admitted.split() if not subset.admits(url)] == []
    assert [
        url for url in [*refused.split(), admitted.split()[0] + "\n"] if subset.admits(url)
    ] == []
    drawn = inputs.drawn("1", 300, subset, admitted.split())
    assert [url for url in drawn if objection(url, policy) or not subset.admits(url)] == []


@pytest.mark.parametrize("options", POLICIES)
def test_the_suggested_command_gives_the_same_policy(options):
    policy = policy_of(options.split())
    assert policy_of(shlex.split(guard_command(policy, "python"))[2:]) == policy


def test_required_urls_add_their_forms_but_never_a_scheme_that_runs_script():
    required = ["sms:1", "profile/edit", "//app.example/x", "data:image/png,x"]
    subset = required_by(policy_of(["--for", "link", "--allow", "app.example"]), required)
    assert [subset.admits(url) for url in required] == [True, True, True, False]
    assert not subset.admits("//evil.test/x")


def test_the_trials_put_each_restriction_to_the_test():
    """One that never stands alone against a trial would be dropped unseen."""
    policy, rules = checked(Policy()), list(RESTRICTIONS.values())
    given = required_by(policy, ())
    texts = filter(given.admits, inputs.trials(policy, inputs.homes_in(given, policy, None)))
    first = {next(Subset(tuple(rules)).refusing(text), None) for text in texts}
    assert [name for name, rule in RESTRICTIONS.items() if rule not in first] == []
