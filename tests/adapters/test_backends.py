"""The libraries of Java, PHP, Ruby, Perl and Go, against what separate programs got from them."""

import re
import subprocess
from contextlib import closing
from types import SimpleNamespace

import pytest

from urlrift.model import Build, Case
from urlrift.parsers import foreign
from urlrift.parsers.child import ChildParser
from urlrift.report import repro_native

pytestmark = pytest.mark.slow

BACKSLASH = "http://a.example\\@b.example/"
TWO_ATS = "http://u@v@a.example:/a%2Fb?#"
ESCAPES = "http://u%40:p@a_b.example:81/%7e/../x;y?a=1;b=%41+&c&&a=2#f%20"
DOTS = "/%7e/../x;y"
OK, REJECT, ABSTAIN = ({"outcome": one} for one in ("ok", "reject", "abstain"))
# Parser → an input → the telling fields of its reading.
DIRECT = {
    "okhttp": {
        BACKSLASH: {"host": "a.example", "port": "80", "path": "/@b.example/"},
        ESCAPES: {"params": (("a", "1;b=A "), ("c", None), ("", None), ("a", "2"))},
    },
    "spring": {
        TWO_ATS: {"userinfo": "u", "host": "v@a.example"},
        ESCAPES: {"query": "a=1;b=%41+&a=2&c", "params": None},
        "https://a.example:x/": {"host": "a.example", "port": None, "path": "x/"},
    },
    "jetty": {BACKSLASH: REJECT, ESCAPES: {"userinfo": "u%40:p", "path": DOTS}},
    "httpclient4": {
        TWO_ATS: {"host": "v@a.example", "lacks": {"userinfo"}},
        ESCAPES: {"host": None, "params": (("a", "1"), ("b", "A "), ("c", None), ("a", "2"))},
    },
    "httpcore5": {
        ESCAPES: {"host": "a_b.example", "params": (("a", "1;b=A+"), ("c", None), ("a", "2"))}
    },
    "commons-httpclient": {ESCAPES: {"host": "a_b.example", "port": None}},
    "commons-validator": {"http://a.example/": OK, ESCAPES: REJECT},
    "resteasy": {TWO_ATS: {"href": "http://u@v@a.example:/a%2Fb#"}, "/{x}": ABSTAIN},
    "jena-iri": {BACKSLASH: {"host": "b.example"}, TWO_ATS: {"refused": {"port"}}},
    "xerces": {BACKSLASH: REJECT, ESCAPES: {"host": None, "path": DOTS}},
    "google-http": {ESCAPES: {"userinfo": "u@:p", "path": "/~/../x;y", "fragment": "f "}},
    "netty": {ESCAPES: {"lacks": {"path", "query"}}, "/x?a;b=1": {"path": "/x", "query": "a;b=1"}},
    "php-filter": {"http://a.example/": OK, ESCAPES: REJECT},
    "guzzle": {BACKSLASH: {"userinfo": "a.example%5C", "host": "b.example"}},
    "symfony-request": {
        BACKSLASH: REJECT,
        ESCAPES: {"path": DOTS, "params": (("a", "2"), ("c", ""))},
        "//a.example/x": ABSTAIN,
    },
    "symfony-validator": {TWO_ATS: REJECT, ESCAPES: OK},
    "net-url2": {TWO_ATS: {"userinfo": "u", "host": "v@a.example", "query": ""}},
    "ml-iri": {TWO_ATS: {"userinfo": "u@v", "host": "a.example", "port": ""}},
    "htmlpurifier": {TWO_ATS: {"port": "0"}, ESCAPES: {"query": "a=1;b=A+&c&&a=2"}},
    "ruby-rfc2396": {"http://[::ffff:1.2.3.4]:81": {"host": "[::ffff:1.2.3.4]"}, ESCAPES: REJECT},
    "addressable": {
        BACKSLASH: {"host": "b.example"},
        ESCAPES: {"params": (("a", "1;b=A "), ("c", None), ("a", "2"))},
    },
    "addressable-heuristic": {BACKSLASH: {"host": "a.example", "path": "/@b.example/"}},
    "mojo": {
        TWO_ATS: {"host": "v@a.example:"},
        "http://faß.example/é?é#é": {"host": "faß.example", "path": "/%C3%A9", "fragment": "é"},
    },
    "perl-iri": {BACKSLASH: REJECT, "http://faß.example/é?é#é": {"host": "faß.example"}},
    "perl-validate-uri": {BACKSLASH: REJECT, TWO_ATS: OK},
    "http-tiny": {ESCAPES: {"userinfo": "u@:p", "lacks": {"path", "query"}}},
    "go-request-uri": {"//a.example/x": {"host": None, "path": "//a.example/x"}},
    "fasthttp": {ESCAPES: {"port": "81", "path": DOTS}, BACKSLASH: {"href": "http://b.example/"}},
    "govalidator": {TWO_ATS: REJECT, ESCAPES: OK},
}


@pytest.fixture
def read(require):
    def readings(name, *cases):
        require(not foreign.missing(name), foreign.missing(name))
        with closing(ChildParser(foreign.spec(name), 20)) as parser:
            return parser.read(cases)

    return readings


@pytest.mark.parametrize("name", DIRECT)
def test_an_adapter_gives_what_its_library_does(read, name):
    readings = read(name, *map(Case, DIRECT[name]))
    for (url, wanted), reading in zip(DIRECT[name].items(), readings, strict=True):
        wanted = OK | wanted
        assert {field: getattr(reading, field) for field in wanted} == wanted, url


def test_fasthttp_resolves_as_its_client_does(read):
    assert read("fasthttp", Case("x/../y", "http://a.example/p/q"))[0].path == "/p/y"


def test_perl_reads_requests_whose_text_looks_like_json(read):
    values = ['"}, {"input": "x', '\\u0041\\"\\', "😀\b\0", '", "build": {"component": "path']
    cases = [Case("http://a.example/", None, Build("fragment", value)) for value in values]
    assert [reading.built.fragment for reading in read("mojo", *cases)] == values


@pytest.mark.parametrize(
    ("name", "case"),
    [
        ("okhttp", Case("http://a.example/", None, Build("query", "é $x"))),
        ("guzzle", Case("http://a.example/", None, Build("query", "é $x"))),
        ("guzzle", Case("../é", "http://a.example/p/q")),
        ("govalidator", Case("http://a.example/")),
        ("perl-validate-uri", Case("http://a.example/")),
    ],
)
def test_a_script_finds_its_library_and_the_reading(read, tmp_path, name, case):
    [reading] = read(name, case)
    run = SimpleNamespace(recipes={name: foreign.spec(name).recipe})
    for recorded, status in [(reading, 1), (reading._replace(outcome="reject"), 0)]:
        finding = SimpleNamespace(id="a", kind="value", component="params", case=case)
        finding.concerned, finding.readings = [name], {name: recorded}
        [(file, text)] = repro_native.render(run, finding).items()
        (tmp_path / file).write_text(text, "ascii")
        command = re.search("Run: (.*)", text)[1]
        done = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, timeout=120)
        assert done.returncode == status and b'"outcome":"ok"' in done.stdout, done.stderr
