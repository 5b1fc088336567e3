"""Every built-in adapter's setters, against their libraries and through a whole scan."""

import json
import subprocess
import sys
from contextlib import closing

import pytest

from urlrift.compare.comparison import Comparer, Comparison
from urlrift.model import BUILD_COMPONENTS, Build, Case
from urlrift.parsers import catalogue, foreign
from urlrift.parsers.child import ChildParser
from urlrift.parsers.panel import LocalParser

URL = "http://u:p@a.example:81/p?j=1#f"
PLAIN = "http://a.example/p"
VALUES = {
    "scheme": "https",
    "host": "[2001:db8::1]",
    "port": "8443",
    "path": "/x/y",
    "segment": "a b",
    "query": "é=;",
    "user": "é;",
    "password": "é;",
    "fragment": "é/?",
}
EVERY = frozenset(BUILD_COMPONENTS)
NO_SEGMENT = EVERY - {"segment"}
OUTSIDE_AUTHORITY = frozenset(["scheme", "path", "query", "fragment"])
SETS = {
    **dict.fromkeys(["yarl", "furl", "hyperlink", "rfc3986", "go", "perl"], EVERY),
    **dict.fromkeys(["ref-whatwg", "ada", "httpx", "urllib3", "uritools", "pydantic"], NO_SEGMENT),
    **dict.fromkeys(["node", "whatwg-url", "node-legacy", "url-parse", "uri-js"], NO_SEGMENT),
    **dict.fromkeys(["rfc3986-urlparse", "fast-uri", "java-uri", "ruby", "curl"], NO_SEGMENT),
    **dict.fromkeys(["urllib-urlparse", "rfc3986-iri"], OUTSIDE_AUTHORITY),
    "urllib": EVERY - {"password", "host", "port"},
    "java-url": {"scheme", "host", "port"},
    "requests": {"query"},
    "ref-rfc": set(),
}
FAULTS = {
    "httpx": {(URL, "user"), (URL, "password")},  # each drops the other
    "hyperlink": {(PLAIN, "scheme")},  # it keeps the old scheme's default port
}


@pytest.fixture
def compare(require):
    def alone(name, *cases):
        if name in foreign.LANGUAGES:
            require(not foreign.missing(name), name)
            parser = ChildParser(foreign.spec(name), 10)
        else:
            parser = LocalParser(catalogue.builtin(name))
        with closing(parser):
            pairs = zip(cases, parser.read(cases), strict=True)
            return [Comparison(Comparer([parser.info]), case, [one]) for case, one in pairs]

    return alone


def setting(url, component, value):
    return Case(url, None, Build(component, value))


@pytest.mark.parametrize("name", SETS)
def test_a_setter_changes_its_component_and_no_other(compare, name):
    cases = [setting(url, *pair) for url in (URL, PLAIN) for pair in VALUES.items()]
    if name == "ruby":  # it refuses a password that has no user
        cases.remove(setting(PLAIN, "password", VALUES["password"]))
    answered = [one for one in compare(name, *cases) if one.readings[0].outcome != "abstain"]
    assert {one.case.build.component for one in answered} == SETS[name]
    assert all(one.readings[0].outcome == "ok" and one.readings[0].built.href for one in answered)
    wrong = {(one.case.input, one.case.build.component) for one in answered if one.splits}
    assert wrong == FAULTS.get(name, set())


@pytest.mark.parametrize("value", ["http://b.example/#", "é", ""])
def test_what_a_setter_holds_and_writes_is_the_librarys_own(compare, value):
    from yarl import URL as YarlURL

    direct = YarlURL(PLAIN).with_scheme(value)
    [reading] = compare("yarl", setting(PLAIN, "scheme", value))[0].readings
    assert (reading.built.host, reading.built.href) == (direct.raw_host, str(direct))
    assert reading.host == YarlURL(str(direct)).raw_host


@pytest.mark.parametrize(
    ("name", "component", "value"),
    [
        ("ref-whatwg", "fragment", "#x"),
        ("node", "password", "%41"),
        ("urllib3", "host", "b.example/x"),
        ("go", "scheme", "http://b.example/#"),
        ("yarl", "port", "+81"),
    ],
)
def test_a_value_that_the_api_does_not_take_is_not_put_to_it(compare, name, component, value):
    assert compare(name, setting(PLAIN, component, value))[0].readings[0].outcome == "abstain"


def test_to_follow_the_standards_setter_is_no_fault(compare):
    cases = [
        setting(PLAIN, "scheme", "app"),
        setting(PLAIN, "port", "81x"),
        setting("http://0x7f.1/", "fragment", "f"),
    ]
    assert [one.splits for one in compare("ref-whatwg", *cases)] == [[], [], []]


def test_a_scan_names_the_value_the_url_or_both(urlrift, require, tmp_path, findings_in):
    require(not foreign.missing("url-parse"), "npm")
    private = "https://bob:hunter2@tenant.example.com/reset"
    cases = [
        setting(private, "scheme", "http://b.example/#"),
        setting(private, "password", "s3cret"),
        setting(private, "path", "/a?b"),
        setting("http://a.example\\@b.example/", "fragment", "f"),
    ]
    (tmp_path / "cases.jsonl").write_text("".join(json.dumps(c.to_json()) + "\n" for c in cases))
    panel = "-p yarl -p httpx -p url-parse --jobs 1".split()
    done = urlrift("scan", "cases.jsonl", *panel, "--out", "run")
    assert done.returncode == 0, done.stderr
    assert {one["id"] for one in findings_in("run")} >= {
        "build-scheme-delimiter",
        "build-password-and-userinfo",
        "build-path-delimiter",
        "authority-backslash",
    }
    written = "".join(path.read_text() for path in tmp_path.glob("run/**/*.*"))
    assert not any(secret in written for secret in ("hunter2", "s3cret", "tenant"))
    script = tmp_path / "run/repro/build-password-and-userinfo.py"
    assert subprocess.run([sys.executable, script], capture_output=True).returncode == 1
    native = (tmp_path / "run/repro/build-path-delimiter.js").read_text()
    assert 'const BUILD = { component: "path"' in native and "read(INPUT, BASE, BUILD)" in native


def test_perl_keeps_a_last_segment_that_is_only_a_parameter(compare):
    [comparison] = compare("perl", setting("http://a.example/;x", "segment", "v"))
    assert comparison.readings[0].path == "/;x/v"
