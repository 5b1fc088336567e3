"""What must hold for every built-in parser, on its real toolchain."""

import json
from contextlib import closing
from itertools import combinations

import pytest

from urlrift.agreement.conformance import checks
from urlrift.agreement.question import Agreement
from urlrift.engine.work import Ground
from urlrift.generate.corpora import own_cases
from urlrift.model import Case
from urlrift.parsers import built_in, catalogue
from urlrift.parsers.panel import Panel

AWKWARD = Case('http://a.example/\né\u2028😀"input": "\\u0041\x7f')
FULL = Case("http://u:p@a.example:81/x/y?z=%C3%A9&1=a%20b")
MALFORMED = [Case("http://[::1/"), Case("http://a.example:99999/"), Case("http://a.example:x/")]
CRASHES_ON_AN_OPEN_BRACKET = {"rfc3986-urlparse"}  # in a direct call too


def quick_if_default(name):
    return pytest.param(name, marks=() if name in built_in.DEFAULT_PANEL else pytest.mark.slow)


@pytest.mark.parametrize("name", [*map(quick_if_default, built_in.PARSERS)])
def test_it_passes_the_kit_and_is_what_its_table_says(require, name):
    require(not built_in.missing(name), built_in.missing(name))
    with closing(Panel([catalogue.resolve(name)], 20, quarantined=[0])) as panel:
        [parser] = panel.parsers
        assert [check for check in checks(parser) if check.problem] == []
        _, full, *malformed = parser.read([AWKWARD, FULL, *MALFORMED])
    assert parser.info.version and parser.info.shape == built_in.shape(name)
    assert built_in.gives_host(name) == ("no-host" not in parser.info.traits)
    assert full.params is None or dict(full.params) == {"z": "é", "1": "a b"}
    faults = [one.error for one in malformed if one.outcome in ("crash", "hang")]
    assert len(faults) == (name in CRASHES_ON_AN_OPEN_BRACKET), faults


@pytest.mark.slow
def test_no_parser_is_a_mere_wrapper_of_another(require):
    """Any two read some case differently, and not only in what one of them cannot be asked."""
    require(not any(map(built_in.missing, built_in.PARSERS)), "some toolchains")
    cases = [*own_cases(), *Agreement("guided").sweep(Ground())]
    with closing(Panel(catalogue.resolve_panel(["all"]), 20)) as panel:
        rows = [
            row for n in range(0, len(cases), 250) for row in panel.read(cases[n : n + 250], False)
        ]
    columns = dict(zip(built_in.PARSERS, zip(*rows, strict=True), strict=True))

    def differ(a, b):
        if "abstain" in (a.outcome, b.outcome):
            return False
        params = None not in (a.params, b.params) and a.params != b.params
        href = None not in (a.href, b.href) and a.href != b.href
        return params or href or (a[:8], a.refused) != (b[:8], b.refused)

    twins = [
        (a, b) for a, b in combinations(columns, 2) if not any(map(differ, columns[a], columns[b]))
    ]
    assert twins == []


def test_a_hundred_parsers_in_fifteen_languages_are_listed_by_language(urlrift, require):
    listed = json.loads(urlrift("parsers", "--json", "-p", "all").stdout)
    require(all(entry["available"] for entry in listed), "some toolchains")
    assert len(listed) >= 100 and len({entry["language"] for entry in listed}) >= 15
    assert urlrift("parsers", "--install-command").stdout == ""


def test_one_command_installs_whatever_is_missing(urlrift, monkeypatch):
    monkeypatch.setenv("PATH", "")
    listing = urlrift("parsers", "-p", "jvm", "-p", "ruby").stdout.splitlines()
    assert [line for line in listing if line.isalpha()] == ["Java", "Ruby"]
    command = urlrift("parsers", "--install-command", "-p", "jvm", "-p", "ruby").stdout.strip()
    assert listing[-1].strip() == command and command.count("apt-get install") == 1
    assert {"default-jdk-headless", "libokhttp-java", "ruby"} <= set(command.split())
    assert "php-cli" not in command
    refused = urlrift("explain", "http://a.example/", "-p", "jvm")
    assert refused.returncode == 2 and "default-jdk-headless" in refused.stderr


def test_panels_by_stack():
    assert set(built_in.PANELS["browsers"]) == {"chromium", "firefox"}
    assert {built_in.language(name) for name in built_in.PANELS["jvm"]} == {"Java"}
    assert {"php", "guzzle"} <= set(built_in.PANELS["all-php"])
    assert not set(built_in.PANELS) & set(built_in.PARSERS)


def test_a_parser_of_the_users_keeps_a_name_that_a_panel_has(urlrift, tmp_path):
    (tmp_path / "urlrift.toml").write_text('parsers.native = "urllib.parse:urlsplit"\n')
    found = json.loads(urlrift("explain", "http://a.example/", "-p", "native", "--json").stdout)
    assert list(found["readings"]) == ["native"]


@pytest.mark.slow
def test_a_panel_of_consumers_holds_only_what_gives_a_host(urlrift, tmp_path, run_in):
    (tmp_path / "v.py").write_text("def ok(url):\n    return url == 'https://a.example/'\n")
    audit = ("--validator", "v.py:ok", "--allow", "a.example", "--consumer", "python")
    urlrift("audit", *audit, "--runs", 100, "--jobs", 1, "--out", "run")
    assert "boltons" in run_in("run")["parsers"] and "marshmallow" not in run_in("run")["parsers"]
    assert not any("finds no host" in gap for gap in run_in("run")["gaps"])


@pytest.mark.slow
def test_a_gate_goes_on_when_its_panel_has_grown(urlrift):
    assert urlrift("check", "--update", "-p", "w3lib", "-p", "httplib2").returncode == 0
    grown = urlrift("check", "-p", "rewriters")
    assert grown.returncode == 0 and "--update adds them: url-normalize" in grown.stderr
    assert urlrift("check", "-p", "rewriters", "-p", "url-normalize").returncode == 2


def test_a_member_that_does_not_build_is_left_out_with_a_word(
    urlrift, require, tmp_path, monkeypatch
):
    require(not built_in.missing("go"), "go")
    (tmp_path / "go").write_text(
        '#!/bin/sh\n[ "$1" = version ] && echo go1.99.1 && exit\necho no room >&2\nexit 1\n'
    )
    (tmp_path / "go").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("URLRIFT_CACHE", str(tmp_path / "cache"))
    done = urlrift("explain", "http://a.example/", "-p", "all-go", "-p", "yarl", "--json")
    assert list(json.loads(done.stdout)["readings"]) == ["yarl"]
    assert "go is left out (could not build go: no room)" in done.stderr
    assert urlrift("explain", "http://a.example/", "-p", "all-go", "-p", "go").returncode == 2
    kit = urlrift("parsers", "--check", "all-go", "--check", "yarl")
    assert kit.returncode == 1 and "go\n  FAIL  it starts" in kit.stdout and "  ok  " in kit.stdout
    strict = urlrift("fuzz", "-p", "all-go", "-p", "default", "--fail-on", "high", "--runs", 1)
    assert strict.returncode == 2 and "no room" in strict.stderr
