"""To follow a standard is to give its result. The parsers here are the real ones."""

from contextlib import closing

import pytest

from urlrift.compare.comparison import Comparer, Comparison
from urlrift.compare.forms import ApiShape
from urlrift.compare.standing import gap
from urlrift.compare.verdict import judge
from urlrift.model import Case, Reading
from urlrift.parsers.catalogue import missing, resolve_panel
from urlrift.parsers.panel import Panel
from urlrift.parsers.references import reference_readings


@pytest.fixture
def verdict(require):
    def ask(name, url, base=None, component=""):
        require(not missing(name), name)
        case = Case(url, base)
        with closing(Panel(resolve_panel([name]), 10)) as panel:

            def read(one):
                return panel.read([one], round_trip=True)[0]

            comparison = Comparison(Comparer(panel.info), case, read(case))
            return judge(comparison, reference_readings(case), read, component)

    return ask


def test_leaving_dot_segments_is_not_removing_them(verdict):
    found = verdict("urllib", "http://a.example/x/.y/../z")
    assert (found.follows, found.means_the_same) == (
        {"urllib": ("rfc3986",)},
        {"urllib": ("whatwg",)},
    )
    assert found.words == "The standards differ only in spelling; urllib follows RFC 3986."


def test_doing_no_idna_only_means_the_same(verdict):
    found = verdict("urllib", "http://aßb.example/")
    assert found.follows == {"urllib": ()}
    assert found.words.endswith("; urllib means the same as the URL Standard.")


def test_the_written_url_counts(verdict):
    found = verdict("yarl", "http://a.example/?")
    assert found.follows == found.means_the_same == {"yarl": ()}
    assert found.words.endswith('yarl matches neither, writing it as "http://a.example/".')
    assert verdict("rfc3986", "app://?x").follows == {"rfc3986": ()}


def test_a_filled_in_port_is_no_departure(verdict):
    assert verdict("yarl", "http://a.example/").follows == {"yarl": ("rfc3986", "whatwg")}
    found = verdict("yarl", "http://a.example:80/", component="port")
    assert found.words.endswith("yarl follows the URL Standard, filling in the default port.")


@pytest.mark.parametrize(("name", "follows"), [("php", ()), ("node", ("whatwg",))])
def test_a_refusal_follows_the_url_standard_only_for_its_reason(verdict, name, follows):
    assert verdict(name, "/item:1").follows == {name: follows}


def test_a_wrong_query_decoder_is_not_cleared_by_the_rfcs_silence(verdict):
    found = verdict("php", "http://a.example/?a.b=1")
    assert found.follows == {"php": ()}
    assert found.words.endswith("agree here; php matches neither, decoding the query otherwise.")


def test_a_refusal_of_one_component_is_not_the_standards_refusal(verdict):
    found = verdict("urllib", "http://a.example:81:82/")
    assert found.words.endswith("urllib matches neither, refusing only the port.")


def test_a_parser_that_is_right_on_the_component_in_question_is_told_apart(verdict):
    found = verdict("urllib", "r", "http://a.example/p//q", "host")
    assert found.words.endswith("urllib matches neither, differing from both in the path.")


def test_a_parser_that_gives_no_host_is_not_blamed_for_an_empty_path():
    case = Case("http://")
    reading = Reading("ok", "http", path="", lacks=frozenset(["userinfo", "host", "port"]))
    assert gap(case, reading, ApiShape(), reference_readings(case)["rfc3986"]) == (0, 0)
