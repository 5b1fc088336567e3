"""The Python adapters beyond the default panel, and every adapter on an old release."""

import ast
import json
import socket
from importlib.resources import files

import pytest

from urlrift.compare.comparison import Comparer, Comparison
from urlrift.compare.verdict import judge
from urlrift.model import VALUE_COMPONENTS, Build, Case
from urlrift.parsers import pinned, serve
from urlrift.parsers.catalogue import builtin
from urlrift.parsers.child import ChildParser
from urlrift.parsers.panel import LocalParser
from urlrift.parsers.references import reference_readings

# These give every component as it is written. test_every_parser.py covers the rest.
NAMES = """urllib-urlparse rfc3986-urlparse rfc3986-iri urllib3 requests httpx hyperlink ada
    pydantic uritools""".split()
FULL = Case("http://u:p%40@[::1]:81/x%2Fy?k=%26#f")
PARTS = ("ok", "http", "u:p%40", "[::1]", "81", "/x%2Fy", "k=%26", "f")
JOIN = Case("../r", "http://a.example/p/q/s")
BUILDS = [Case("http://a.example/p", None, Build(part, "a b")) for part in VALUE_COMPONENTS]


def compared(case, *names):
    parsers = [LocalParser(builtin(name)) for name in names]
    readings = [parser.read([case])[0] for parser in parsers]
    return Comparison(Comparer([parser.info for parser in parsers]), case, readings)


def read(name, case):
    return compared(case, name).readings[0]


@pytest.mark.parametrize("name", NAMES)
def test_components_are_read_undecoded_and_without_delimiters(name):
    assert read(name, FULL)[:8] == PARTS
    assert read(name, FULL).href == FULL.input


@pytest.mark.parametrize("name", NAMES)
def test_api_shapes_are_no_disagreement(name):
    tails = ["", "/", "/?", "/#", "/x?k=v#f", ":80/", ":81/", "/?flag", "/?k=%ff"]
    urls = [f"http://a.example{tail}" for tail in tails] + ["x://a.example"] * (name != "httpx")
    for case in [*map(Case, urls), JOIN, *BUILDS]:
        found = compared(case, name, "ref-rfc", "ref-whatwg").disagreements()
        assert {one.severity for one in found} <= {"cosmetic"}, case


@pytest.mark.parametrize("name", sorted(set(NAMES) - {"uritools", "rfc3986-iri"}))
def test_a_refusal_is_not_a_crash(name):
    reading = read(name, Case("http://a.example:x/"))
    assert reading.outcome == "reject" or reading.refused == {"port"}


def test_the_path_of_httpx_is_its_path_attribute():
    assert read("httpx", Case("x://a.example")).path == "/"


def test_second_entry_points_differ_from_the_first():
    assert read("urllib-urlparse", Case("http://a.example/x;y")).path == "/x"
    assert read("rfc3986-urlparse", Case("http://a.example:+81/")).port == "81"
    assert read("rfc3986-iri", Case("http://商店.example/")).host == "xn--czrs0t.example"


def test_requests_names_its_destination_without_the_network(monkeypatch):
    read("requests", FULL)  # importing urllib3 opens a socket, to see whether IPv6 works
    monkeypatch.delattr(socket, "socket")
    monkeypatch.delattr(socket, "getaddrinfo")
    reading = read("requests", Case("https://a.example\\@b.example/"))
    assert (reading.host, reading.port) == ("a.example", "443")
    assert read("requests", Case("ftp://a.example/")).outcome == "abstain"


@pytest.mark.parametrize(
    ("adapter", "version"),
    [
        ("urllib3", "1.24.3"),
        ("requests", "2.31.0"),
        ("httpx", "0.17.1"),
        ("hyperlink", "17.3.1"),
        ("hyperlink", "18.0.0"),
        ("ada", "1.8.0"),
        ("pydantic", "1.10.13"),
        ("uritools", "3.0.0"),
        ("rfc3986", "0.4.1"),
        ("rfc3986", "1.3.2"),
        ("rfc3986-iri", "1.3.2"),
        ("rfc3986-urlparse", "1.2.0"),
        ("yarl", "1.8.2"),
        ("furl", "2.1.2"),
    ],
)
def test_an_old_release_does_not_crash_its_adapter(adapter, version):
    parser = ChildParser(pinned.release(adapter, version, "old"), 10)
    try:
        full, *others = parser.read([FULL, JOIN, *BUILDS])
    finally:
        parser.close()
    assert (parser.info.version, full[:8]) == (version, PARTS)
    assert {reading.outcome for reading in others} <= {"ok", "abstain"}, others


def test_what_other_interpreters_run_is_python_3_8():
    folder = files("urlrift_adapters.python")
    sources = [folder / f"{name.replace('-', '_')}_adapter.py" for name in pinned.DISTRIBUTIONS]
    served = "serve_bare serve components importing loading probing reader tracing".split()
    for source in [*sources, *(files(serve.__package__) / f"{name}.py" for name in served)]:
        text = source.read_text("utf-8")
        ast.parse(text, feature_version=(3, 8))
        assert "from __future__ import annotations" in text


@pytest.mark.parametrize(
    ("name", "report"), [("urllib3", "issues/2897"), ("rfc3986-urlparse", "pull/89")]
)
def test_public_reports_get_the_right_verdict(shared, name, report):
    lines = (shared / "cases/public-reports.jsonl").read_text().splitlines()
    [row] = [row for row in map(json.loads, lines) if row["report"].endswith(report)]
    case = Case(row["input"], row["base"])
    references, comparison = reference_readings(case), compared(case, name)
    for reading in references.values():
        given = reading._asdict() | {"accept": reading.outcome == "ok"}
        assert row["standards_give"].items() <= given.items()
    assert comparison.readings[0].href == row["parser_gives"]
    verdict = judge(comparison, references)
    assert verdict.follows == {name: ()}
    assert verdict.words.endswith(f"{name} matches neither.")
