"""The WHATWG reference against the URL data of web-platform-tests, with no case excused."""

import json

import pytest

from urlrift.reference import whatwg


def load(shared, name):
    rows = json.loads((shared / "wpt" / name).read_text(encoding="utf-8"))
    return [row for row in rows if isinstance(row, dict)]


def attributes(text, base=None):
    """What the URL class of a browser shows, or None for failure."""
    try:
        url = whatwg.parse(text, base)
    except whatwg.Failure:
        return None
    hostname = url.host or ""
    return {
        "href": url.href,
        "origin": url.origin,
        "protocol": f"{url.scheme}:",
        "username": url.username,
        "password": url.password,
        "host": hostname if url.port is None else f"{hostname}:{url.port}",
        "hostname": hostname,
        "port": "" if url.port is None else str(url.port),
        "pathname": url.pathname,
        "search": f"?{url.query}" if url.query else "",
        "hash": f"#{url.fragment}" if url.fragment else "",
    }


def test_parse_cases(shared):
    cases = load(shared, "urltestdata.json")
    assert len(cases) == 891
    for case in cases:
        found = attributes(case["input"], case["base"])
        if case.get("failure"):
            assert found is None, case
        else:
            assert found is not None, case
            assert found == {name: case.get(name, found[name]) for name in found}, case
            assert attributes(found["href"]) == found, case


@pytest.mark.parametrize(("name", "count"), [("toascii.json", 87), ("IdnaTestV2.json", 2670)])
def test_host_cases(shared, name, count):
    # An empty host cannot be written in a special URL: the path would take its place.
    cases = [case for case in load(shared, name) if case["input"]]
    assert len(cases) == count
    wrong = []
    for case in cases:
        found = attributes(f"https://{case['input']}/x")
        expected = case["output"] and f"https://{case['output']}/x"
        if (found and found["href"]) != expected:
            wrong.append(case)
    assert wrong == []
