"""The lines that a case runs, in the worker and in a child."""

import pytest

from urlrift.model import Case
from urlrift.parsers.coverage import Coverage

SOURCE = """\
import functools, re
from urllib.parse import urlsplit
@functools.lru_cache
def split(url):
    if re.search("!", url):
        import colorsys, helper
    return urlsplit(url)
def parse(url):
    return split(url)
"""
FILES = {"lib/mine.py": SOURCE, "lib/helper.py": "LOADED = True"}
PLAIN, ODD = Case("http://a.example/"), Case("http://a.example/!")


@pytest.mark.parametrize("quarantined", [(), (0,)])
def test_a_trace_depends_on_its_case_alone(opened, quarantined):
    panel = opened("lib/mine.py:parse", FILES, quarantined=quarantined)
    odd, plain, again = panel.trace(0, [ODD, PLAIN, ODD])
    assert odd == again and odd - plain == {"lib/mine.py:6"}
    assert {line.partition(":")[0] for line in odd} == {"lib/mine.py", "urllib/parse.py"}
    assert panel.source_line(0, "lib/mine.py:6") == "import colorsys, helper"


@pytest.mark.parametrize("name", ["urllib3", "urllib3==1.26.4"])
def test_a_built_in_parser_shows_its_library_and_not_its_adapter(opened, name):
    panel = opened(name)
    [lines] = panel.trace(0, [PLAIN])
    assert {line.partition("/")[0] for line in lines} == {"urllib3"}
    assert all(panel.source_line(0, line) for line in lines)


def test_javascript_has_no_trace(opened):
    assert opened("mine.js:f", {"mine.js": "exports.f = String"}).trace(0, [PLAIN]) is None


def test_a_case_that_kills_a_child_has_no_lines(opened, fake):
    traces = opened(fake("exits_hard"), quarantined=[0]).trace(0, [PLAIN, ODD, PLAIN])
    assert traces[0] == traces[2] != traces[1] == frozenset()


def test_built_in_parsers_steer_only_when_asked(opened):
    panel, cases = opened("urllib3"), [Case(f"http://[::{n}]/") for n in range(40)]
    assert not Coverage(panel, PLAIN, traces_built_in=False).new_lines(cases)
    coverage = Coverage(panel, PLAIN, traces_built_in=True)
    found = coverage.new_lines(cases)
    assert found
    coverage.note_sent(found)
    assert not coverage.new_lines(cases)


def test_the_wording_of_an_error_is_not_traced(opened):
    source = "class Bad(Exception):\n def __str__(self):\n  return 'x'\ndef f(url):\n raise Bad"
    assert opened("bad.py:f", {"bad.py": source}).trace(0, [PLAIN]) == [{"bad.py:5"}]
