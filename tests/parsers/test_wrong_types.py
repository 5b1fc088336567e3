"""Whatever an adapter returns or declares, its reading holds only plain types."""

import json
import pickle
from types import MappingProxyType, SimpleNamespace

import pytest

from urlrift.model import URL_COMPONENTS, Reading
from urlrift.parsers.serve import reader

URL = "http://a.example/"


def reading(parse, built=None, **attributes):
    # Such wide refusals must not turn a broken contract into a refusal.
    adapter = SimpleNamespace(**{"parse": parse, "REFUSALS": (Exception,), **attributes})
    return Reading(*reader(adapter)(URL, None, built))


@pytest.mark.parametrize("field", [*URL_COMPONENTS, "href", "params"])
@pytest.mark.parametrize("value", [b"x", 1.5, True, ["x"], {"x": "y"}, lambda: "x"])
def test_a_field_of_a_wrong_type_is_a_crash_that_names_it(field, value):
    found = reading(lambda url: {field: value})
    assert found.outcome == "crash" and field in found.error


@pytest.mark.parametrize("pair", ["kv", ("k",), ("k", "v", "w"), (None, "v"), ("k", 1), ("k", [])])
def test_a_wrong_pair_is_a_crash(pair):
    assert reading(lambda url: {"params": [("a", "b"), pair]}).outcome == "crash"


@pytest.mark.parametrize("result", [URL, 0, [], SimpleNamespace(get=str)])
def test_a_result_that_is_no_mapping_is_a_crash(result):
    assert "must be a mapping" in reading(lambda url: result).error


def test_a_built_url_of_a_wrong_type_is_a_crash():
    assert reading(lambda url: {}, ("query", "v"), build=lambda *_: b"x").outcome == "crash"


def test_a_subclass_of_str_gives_its_characters():
    class Local(str):  # cannot be pickled or hashed
        __hash__ = None

    parts = {"host": Local("a.example"), "port": 81, "params": [[Local("k"), None]]}
    found = pickle.loads(pickle.dumps(reading(lambda url: MappingProxyType(parts))))
    assert {found} == {Reading("ok", host="a.example", port="81", params=(("k", None),))}


def test_running_out_of_memory_is_a_crash():
    found = reading(lambda url: bytearray(1 << 62))
    assert found.outcome == "crash" and found.error.startswith("MemoryError")


@pytest.mark.parametrize("name", ["TRAITS", "REFUSALS", "LEAKS"])
@pytest.mark.parametrize("value", [None, 5, "no-port", [["no-port"]]])
def test_a_wrong_declaration_is_a_crash_that_names_it(name, value):
    found = reading(lambda url: {}, **{name: value})
    assert found.outcome == "crash" and name in found.error


@pytest.mark.parametrize(
    "source",
    [
        "def parse(url): return {'host': lambda: 1}",
        "def parse(url): return {'params': [('k', ['v'])]}",
        "def parse(url): return bytearray(1 << 62)",
        "def parse(url): return {}\nTRAITS = 5",
    ],
)
def test_the_command_reports_a_crash(urlrift, tmp_path, source):
    (tmp_path / "mine.py").write_text(source)
    done = urlrift("explain", URL, "--json", "-p", "mine.py", "-p", "ref-rfc")
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout)["readings"]["mine.py"]["outcome"] == "crash"
