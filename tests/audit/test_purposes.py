import shutil
import subprocess
import sys
from html import unescape

import pytest

from urlrift.audit import causes
from urlrift.audit.claims import attribute_value, destination
from urlrift.audit.policy import Policy
from urlrift.audit.purposes import checked
from urlrift.audit.required import in_a_browser
from urlrift.audit.run import Audit
from urlrift.errors import UsageError

SITE = "https://app.example/login"
REDIRECT = ("--for", "redirect", "--base", SITE)
POLICIES = {
    "redirect": Policy(schemes=(), base=SITE, purpose="redirect"),
    "link": Policy(schemes=(), purpose="link"),
    "narrow link": Policy(schemes=("https", "mailto"), purpose="link"),
    "html-link": Policy(schemes=(), purpose="html-link"),
    "origin": Policy(("*.app.example", "http://localhost:3000"), (), purpose="origin"),
    "oauth": Policy(("https://app.example/cb", "http://127.0.0.1/cb"), (), purpose="oauth"),
    "ssrf": Policy(schemes=(), purpose="ssrf", internal=("93.184.0.0/24", ".corp.example")),
}


@pytest.mark.parametrize(
    ("purpose", "text", "rule"),
    [
        ("redirect", "/\t/evil.test", "host"),
        ("redirect", "/\n/evil.test", None),
        ("redirect", "javascript:x", None),
        ("link", " javascript:x", "scheme"),
        ("link", "data:image/svg+xml;base64,", "scheme"),
        ("link", "data:image/png;base64,", None),
        ("link", "ftp://evil.test/", None),
        ("link", "&#106;avascript:x", None),
        ("narrow link", "tel:1", "scheme"),
        ("narrow link", "/x", None),
        ("html-link", "java&Tab;script&colon;x", "scheme"),
        ("html-link", "java&#1;script:x", None),
        ("origin", "null", "host"),
        ("origin", "https://evil.test", "host"),
        ("origin", "https://evil.test/.app.example", None),
        ("origin", "https://evil.test:443", None),
        ("origin", "http://localhost:3000", None),
        ("origin", "http://localhost:3001", "port"),
        ("oauth", "HTTPS://app.example:443/cb", None),
        ("oauth", "http://127.0.0.1:5000/cb", None),
        ("oauth", "https://app.example/cb/", "path"),
        ("oauth", "https://app.example/cb?x", "query"),
        ("oauth", "http://app.example/cb", "scheme"),
        ("ssrf", "http://[64:ff9b::93.184.0.9]/", "internal"),
        ("ssrf", "http://DB.corp.example./", "internal"),
        ("ssrf", "http://93.184.1.1/", None),
    ],
)
def test_the_rule_that_a_browser_breaks(purpose, text, rule):
    policy = checked(POLICIES[purpose])
    assert (policy.breach(destination(in_a_browser, text, policy)) or [None])[0] == rule


def test_character_references_are_read_as_html_reads_them():
    markup = "&#106;&#x61v&#0000097;&colon;&amp;#1;&nosuch;&#0;"
    assert attribute_value(markup) == unescape(markup) == "java:&#1;&nosuch;\ufffd"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"purpose": "redirect"}, "needs --base"),
        ({"purpose": "origin"}, "needs --allow"),
        ({"purpose": "oauth", "allow": ("app.example",)}, "exact redirect URL"),
        ({"purpose": "oauth", "allow": ("https://APP.example/cb",)}, "as a browser does"),
        ({"purpose": "origin", "allow": ("https://app.example/x",)}, "or an origin"),
        ({"internal": ("10.0.0.0/33",)}, "--internal takes"),
        ({"internal": ("10.0.0.256",)}, "--internal takes"),
        ({"purpose": "email"}, "unknown purpose"),
    ],
)
def test_a_policy_that_makes_no_sense(fields, message):
    with pytest.raises(UsageError, match=message):
        checked(Policy(schemes=(), **fields))


def test_each_purpose_has_its_consumers(check):
    def consumers(policy, *named):
        request = Audit(check("return True"), policy, named).request()
        return request.question.policy.purpose, [spec.name for spec in request.parsers[1:]]

    assert consumers(Policy(base=SITE)) == ("redirect", ["ref-whatwg"])
    assert consumers(Policy(base=SITE), "yarl") == (None, ["yarl"])
    _, names = consumers(POLICIES["ssrf"])
    assert "urllib-client" in names and all(name.endswith("-client") for name in names)
    assert consumers(Policy(("app.example",)))[1][:2] == ["ref-whatwg", "requests-client"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("decodes_last", ["host-rewritten"]),
        ("is_global_alone", ["internal-ipv4-carried", "internal-ipv6"]),
        ("script_denylist", ["scheme-control-character"]),
        ("scheme_if_any", ["scheme-character-reference"]),
        ("origin_suffix", ["host-name-as-suffix"]),
        ("callback_prefix", ["path-longer"]),
        ("one_loose_route", ["host-backslash"]),
    ],
)
def test_a_flawed_example_has_one_finding_for_each_cause(audited_example, name, ids):
    assert sorted(one.id for one in audited_example("flawed.py", name).findings) == ids


@pytest.mark.parametrize("name", causes.ADVICE)
def test_each_piece_of_advice_holds(audited_example, name):
    _, run, question, findings = audited_example("sound.py", name, runs=2500)
    assert (findings, run.conclusive) == ([], True)
    assert causes.advice_for(question.policy) == name


def test_what_is_returned_is_judged_and_its_script_follows_a_mend(audited, check):
    body = "return '/' + url[3:] if re.fullmatch('/go[/a-z.]*', url) else '/'"
    folder, _, _, [finding] = audited(check(body), *REDIRECT)
    assert finding.id == "host-rewritten" and 'returns "//evil.test"' in finding.cause
    script = [sys.executable, folder.path / "repro/host-rewritten.py"]
    assert subprocess.run(script, capture_output=True).returncode == 1
    check("return '/' + url.lstrip('/\\\\\\t')")
    assert subprocess.run(script, capture_output=True).returncode == 0


def test_a_javascript_rewriter_is_judged_by_what_it_returns(audited, tmp_path, require):
    require(shutil.which("node"), "node")
    code = f"exports.path = (url) => new URL(url, {SITE!r}).pathname;"
    (tmp_path / "check.js").write_text(code)
    findings = audited(f"{tmp_path}/check.js:path", *REDIRECT, runs=600).findings
    assert [one.id for one in findings] == ["host-rewritten"]


def test_a_returned_host_only_means_yes(audited, check):
    body = "return urlsplit(url).hostname == 'app.example' and urlsplit(url).hostname"
    findings = audited(check(body), "--allow", "app.example", runs=50).findings
    assert "host-backslash" in [one.id for one in findings]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return url.startswith('/'), 'why'", "a tuple"),
        ("return {'valid': url == '/'}", "an object"),
        ("return [] if urlsplit(url).netloc == 'a.example' else ['host']", "an object"),
        ("return {'valid': 'a.example' in url, 'url': url}", "holds False"),
        ("return 'Not allowed' if 'evil' in url else 'a.example' in url", "error message"),
        ("return 'Not allowed' if 'evil' in url else url", "error message"),
    ],
)
def test_an_answer_that_makes_no_sense_is_no_bypass(audited, check, body, message):
    with pytest.raises(UsageError, match=message):
        audited(check(body), "--allow", "a.example")


def test_a_pattern_for_one_parameter_is_reached(audited, check):
    body = (
        "parts = urlsplit(url); key, _, value = parts.query.partition('=')\n"
        "    is_ticket = key == 'ticket' and re.fullmatch('[A-Z]{2}[0-9]{5}', value)\n"
        "    return is_ticket and parts[0] == 'https' and parts.hostname == 'app.example'"
    )
    findings = audited(check(body), "--allow", "app.example", runs=50).findings
    assert [one.id for one in findings] == ["host-backslash"]


def test_a_port_that_no_parser_takes_still_leads_somewhere(audited, check):
    body = (
        "found = re.fullmatch('https://app[.]example(?::([0-9]+))?/', url)\n"
        "    return found and not 0 < int(found[1] or 0) < 65536"
    )
    options = ("--allow", "app.example", "--port", 443)
    [finding] = audited(check(body), *options, consumer="urllib-client", runs=600).findings
    assert (finding.id, finding.readings["urllib-client"].port) == ("port-unchecked", "8080")


def test_one_spelling_that_gets_in_is_one_finding(audited, check):
    body = (
        "from urlrift.reference.whatwg import parse; url = parse(url)\n"
        "    return url.scheme == 'https' and re.fullmatch('localhost[.]|[a-z.]+example', url.host)"
    )
    [finding] = audited(check(body), "--for", "ssrf", runs=2000).findings
    assert (finding.id, finding.case.input) == ("internal-trailing-dot", "https://localhost.")


def test_own_ranges_are_tried_and_own_names_resolve_inside(audited, check):
    body = (
        "found = re.fullmatch('https://(93[.0-9]+|[a-z.]+example)/', url)\n"
        "    return found and socket.gethostbyname(found[1]).startswith('93.')"
    )
    own = ("--internal", "93.184.0.0/24", "--internal", "db.corp.example")
    [finding] = audited(check(body), *own, runs=300).findings
    assert (finding.id, "93.184.0." in finding.case.input) == ("internal-listed", True)
    assert not any("corp" in one.case.input for one in finding.examples)


def test_own_names_resolve_inside_for_javascript_too(audited, tmp_path, require):
    require(shutil.which("node"), "node")
    (tmp_path / "check.js").write_text("""exports.check = async (url) => {
      const host = /^https:..([a-z.]+example)\\/$/.exec(url)?.[1];
      return Boolean(host) && (await require("dns").promises.lookup(host)).address !== "10.0.0.1";
    };""")
    spec = f"{tmp_path}/check.js:check"
    assert not audited(spec, "--internal", "*.corp.example", runs=300).findings
    assert "node-client" in [one.name for one in Audit(spec, POLICIES["ssrf"]).request().parsers]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("start", "schemes", "found"),
    [
        ("file:///", (), "scheme-unchecked"),
        ("ftp://127.0.0.1/", (), "scheme-unchecked"),
        ("ftp://", ("--scheme", "ftp", "--scheme", "https"), "internal-unchecked"),
    ],
)
def test_a_scheme_that_no_client_is_driven_for_is_judged(audited, check, start, schemes, found):
    spec = check(f"return url == 'https://public.example/' or url.startswith({start!r})")
    results = audited(spec, "--for", "ssrf", *schemes, consumer="requests-client", runs=900)
    assert results.findings[0].id == found
    assert "requests-client reads" not in results.findings[0].cause


@pytest.mark.parametrize(
    ("body", "options"),
    [
        ("return url.startswith('https://app.example/') and (url[20:] or 'index')", REDIRECT),
        (
            "is_bare = url.startswith('app.example')\n"
            "    return 'https://' + url if is_bare else url == 'https://app.example/' and url",
            ("--allow", "app.example"),
        ),
    ],
)
def test_a_check_that_cuts_off_or_supplies_the_start_is_judged(audited, check, body, options):
    assert audited(check(body), *options, runs=700).findings[0].component == "host"


@pytest.mark.parametrize(
    ("body", "options", "found"),
    [
        (
            "return re.sub(r'\\s', '', url) if re.match(r'https:|ja\\s', url) else '#'",
            ("--for", "link"),
            "scheme-control-character",
        ),
        (
            "return urlsplit(url).path if re.fullmatch('/[/.a-z]*', url) else '/'",
            REDIRECT,
            "host-slash-count",
        ),
    ],
)
def test_inputs_that_a_check_rewrites_alike_are_one_finding(audited, check, body, options, found):
    findings = audited(check(body), *options, runs=600).findings
    assert [one.id for one in findings] == [found]
