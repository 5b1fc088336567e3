"""A relative URL that one stage writes is read against the case's base, in a script too."""

from contextlib import closing

import pytest

from urlrift.model import Case
from urlrift.parsers.catalogue import resolve_panel
from urlrift.parsers.panel import Panel
from urlrift.report.repro_runtime import piped

BASE = "https://a.example/x/y"
# urllib.parse:urlsplit is a function, and so cannot resolve.
CASES = [
    ("urllib.parse:urlsplit>ref-whatwg", Case("/\\b.example/", BASE), ("ok", "b.example")),
    ("rfc3986-urlparse>ref-whatwg", Case("https:z", BASE), ("ok", "a.example")),
    ("urllib.parse:urlsplit>urllib.parse:urlparse>yarl", Case("z", BASE), ("ok", "a.example")),
    ("urllib.parse:urlsplit>urllib.parse:urlparse", Case("z", BASE), ("abstain", None)),
    ("urllib.parse:urlsplit>urllib.parse:urlparse", Case("ws://b/", BASE), ("ok", "b")),
    ("yarl>urllib.parse:urlsplit", Case("z", BASE), ("ok", "a.example")),
    ("urllib>urllib.parse:urlsplit", Case("z", "/x/y"), ("abstain", None)),
    ("urllib>ref-whatwg", Case("z"), ("reject", None)),
]


@pytest.mark.parametrize(("name", "case", "wanted"), CASES)
def test_the_base_goes_on_with_a_relative_url(name, case, wanted):
    with closing(Panel(resolve_panel([name, *name.split(">")]), 10)) as panel:
        whole, *stages = panel.subjects.values()
        for reading in (whole(case), piped(*stages)(case)):
            assert (reading.outcome, reading.host) == wanted
