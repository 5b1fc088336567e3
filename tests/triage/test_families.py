"""Each family's defence covers its members, and the first screen shows one of each."""

import ipaddress
import re
import subprocess
import sys
import unicodedata
from dataclasses import replace
from pathlib import Path

import pytest

from urlrift.audit import causes as audit_causes
from urlrift.chain import bypass
from urlrift.model import Case
from urlrift.questions import open_results
from urlrift.report.table import brief_rows
from urlrift.triage import families, marks, rulebook

RELEASED = Path(__file__).parents[1] / "released/fixtures"
PARTS = re.compile(r"(?s)(?:[^/?#]*:)?(?://((?:[^/?#]*@)?([^/?#]*)))?([^?#]*)(.*)")
LABEL = "[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"
LEGAL = r"([A-Za-z0-9._~!$&'()*+,;=:@/?-]|%[0-9A-Fa-f]{2})*"


def is_address(kind, text):
    try:
        return bool(kind(text))
    except ValueError:
        return False


def refusals_of(url):
    """The defences, written again from their sentences."""
    authority, host_and_port, path, rest = PARTS.fullmatch(url).groups("")
    host, colon, port = re.fullmatch(r"(?s)(\[.*\]|[^:]*)(:?)(.*)", host_and_port).groups()
    is_numeric = re.search(r"(?i)(^|\.)(\d+|0x[0-9a-f]*)\.?$", host)
    literal = re.fullmatch(r"(?:[^\[\]]*@)?\[([0-9A-Fa-f:]*)\](:[^\[\]]*)?", authority)
    is_name = re.fullmatch(rf"{LABEL}(\.{LABEL})*", host) and len(host) <= 253
    verdicts = {
        "backslash": "\\" in url,
        "blank-or-control": re.search(r"[\s\x00-\x1f\x7f-\x9f]", url),
        "scheme-and-slashes": not (re.match(r"https?://[^/\\]", url) and host),
        "ipv4-spelling": is_numeric and not is_address(ipaddress.IPv4Address, host),
        "brackets": re.search(r"[\[\]]", authority)
        and not (literal and is_address(ipaddress.IPv6Address, literal[1])),
        "international-host": not authority.isascii() or "xn--" in host.lower(),
        "host-name": not is_name,
        "port": colon and not (re.fullmatch("[1-9][0-9]{0,4}", port) and int(port) < 65536),
        "userinfo": "@" in authority,
        "path-segments": re.search(r"(?i)(^|/)(\.|%2e){1,2}(/|$)|//|;", path),
        "illegal-character": not re.fullmatch(f"{LEGAL}(#{LEGAL})?", authority + path + rest),
    }
    assert verdicts.keys() == {n for n, one in rulebook.families().items() if one.get("refuses")}
    return {name for name, is_refused in verdicts.items() if is_refused}


def is_refused(case, family):
    if case.build:
        return family == "illegal-character" and re.search("[\ud800-\udfff]", case.build.value)
    return any(family in refusals_of(url) for url in (case.input, case.base) if url is not None)


@pytest.fixture(scope="module")
def default_run(tmp_path_factory):
    out = tmp_path_factory.mktemp("families") / "run"
    options = "fuzz --runs 3000 --seed 7 --jobs 1 --deadline 10 --out".split()
    command = [sys.executable, "-m", "urlrift", *options, out]
    output = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    return open_results(out), output


def test_no_refusal_turns_away_an_everyday_url():
    for url in ("https://www.example.com:8443/a/b%20c?k=v&x=y#top", "http://192.0.2.1/"):
        assert not refusals_of(url)


def test_a_refusal_turns_away_every_sample_of_its_causes():
    checked = set()
    for case in marks.every_sample():
        own = (mark for found in marks.marks_of(case) for mark in found if mark.probe == case)
        for mark in () if case.build else own:
            name = families._listing(rulebook.rule_for(mark.key, mark.token).id)
            if name and rulebook.families()[name].get("refuses"):
                assert is_refused(case, name), (name, case)
                checked.add(name)
    assert len(checked) > 10


@pytest.mark.slow
def test_a_refusal_turns_away_every_case_of_its_findings(default_run):
    results, _ = default_run
    refusing = [one for one in results.findings if rulebook.families()[one.family].get("refuses")]
    missed = [
        (finding.id, finding.family, case)
        for finding in refusing
        for case in {finding.case, *(one.case for one in finding.behaviours)}
        if not is_refused(case, finding.family)
    ]
    assert len(refusing) > 80 and not missed


@pytest.mark.slow
def test_the_first_screen_has_one_finding_of_each_family(default_run):
    results, output = default_run
    shown = [results.finding(name) for name in re.findall(r"(?m)^(?:high|medium) +(\S+)", output)]
    names = [finding.family for finding in shown]
    assert len(set(names)) == len(names) == 10
    assert {"backslash", "ipv4-spelling", "scheme-and-slashes", "international-host"} < set(names)
    ranked = [one for one in results.findings if one.severity != "cosmetic"]
    assert f"{len({one.family for one in ranked})} defences cover all {len(ranked)} " in output
    grades = [("high", "medium", "low", "cosmetic").index(f.severity) for f in results.findings]
    assert grades == sorted(grades)


@pytest.mark.slow
def test_no_two_sides_of_a_finding_look_the_same(default_run):
    for finding in default_run[0].findings:
        rows = [words for _, words in brief_rows(finding) if "crash" not in words]
        as_seen = {unicodedata.normalize("NFKC", row).replace("\u3002", ".") for row in rows}
        assert len(as_seen) == len(rows), finding.id
        assert unicodedata.is_normalized("NFKC", finding.cause.replace("…", "")), finding.id


@pytest.mark.parametrize("folder", ["fuzz", "scan", "chain", "check", "audit-fetcher"])
def test_a_released_folder_gets_families(folder):
    results = open_results(RELEASED / folder)
    assert results.findings and all(one.family for one in results.findings)
    assert all(family.id == members[-1].family for family, members in results.families)


def test_one_check_stops_every_bypass_of_a_validator():
    results = open_results(RELEASED / "audit-validator")
    [(family, members)] = results.families
    assert members == results.findings and family.defence in audit_causes.ADVICE.values()
    assert audit_causes.TITLES.keys() == audit_causes.ADVICE.keys()


def test_every_defence_of_a_chain_has_one_family():
    words = bypass._words()
    listed = [cause for entry in words["families"].values() for cause in entry["causes"]]
    assert sorted(listed) == sorted(words["defence"])


def test_a_disputed_host_is_under_no_defence_about_decoding():
    finding = open_results(RELEASED / "fuzz").findings[0]
    case = Case("http://a.example?k=x@y")
    finding = replace(finding, id="query-delimiter", case=case, kind="value", severity="high")
    assert families.of_disagreement(replace(finding, component="query")).id == "query"
    assert families.of_disagreement(replace(finding, component="host")).id == "parse-once"
