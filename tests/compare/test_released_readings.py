"""A change in urlrift's own adapters is no change in a parser, and hides none."""

from contextlib import closing

import pytest

from urlrift.compare.released import had_other_builder, is_same_reading
from urlrift.model import Build, Case, Reading
from urlrift.parsers.catalogue import missing, resolve_panel
from urlrift.parsers.panel import Panel

# What revision 1 reported, as the fields that differ from today's reading.
REPORTED = [
    ("urllib", "http://a.example:81:82/", Reading("reject")._asdict()),
    ("urllib>yarl", "http://a.example:+81/", Reading("reject")._asdict()),
    ("urllib.parse:urlsplit", "http://a.example:x/", Reading("reject")._asdict()),
    ("furl", "http://faß.example/", {"host": "fass.example", "reread": None}),
    ("furl", "http://bücher.example/", {"host": "xn--bcher-kva.example"}),
    ("httpx", "foo://a.example", {"path": ""}),
    ("perl", "http://[2001:db8::1/", {"host": "[[2001:db8:]"}),
    ("perl", "urn:a:b", {"lacks": frozenset(), "params": ()}),
    ("perl", "urn://a.example/", {"outcome": "ok", "scheme": "urn", "error": None}),
]


@pytest.fixture
def read(require):
    def ask(name, case):
        require(not missing(name), name)
        with closing(Panel(resolve_panel([name]), 10)) as panel:
            return panel.read([case], round_trip=True)[0][0]

    return ask


@pytest.mark.parametrize(("name", "url", "fields"), REPORTED)
def test_an_old_report_of_an_unchanged_parser_is_the_same_reading(read, name, url, fields):
    new = read(name, Case(url))
    assert new != new._replace(**fields)
    assert is_same_reading(name, Case(url), new._replace(**fields), new)


def test_to_refuse_the_whole_url_after_all_is_a_change(read):
    case = Case("http://a.example:x/")
    assert not is_same_reading("urllib", case, read("urllib", case), Reading("reject"))


@pytest.mark.parametrize("name", ["urllib", "furl", "httpx", "perl", "go", "urllib>yarl"])
def test_a_real_change_is_not_excused(read, name):
    case = Case("http://faß.example:81/x?k=v")
    new = read(name, case)
    for change in ({"host": "b.example"}, {"path": "/"}, {"href": "x"}, {"outcome": "reject"}):
        assert not is_same_reading(name, case, new._replace(**change), new), change
        assert not is_same_reading(name, case, new, new._replace(**change)), change


def test_a_builder_that_an_adapter_has_gained_is_no_change(read):
    case = Case("http://a.example/p", None, Build("user", "x"))
    assert had_other_builder(case, Reading("abstain"))
    assert not had_other_builder(case, read("yarl", case))
    assert not had_other_builder(Case(case.input), Reading("abstain"))
