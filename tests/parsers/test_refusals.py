"""Which exceptions of the user's own code refuse a URL, and which are crashes."""

import pytest

from urlrift.model import Reading
from urlrift.parsers import serve
from urlrift.parsers.loading import adapt_function

SOURCE = """
class ArgumentError(Exception):
    pass

def parse(url):
    raise {error}

{declarations}
"""


@pytest.fixture
def outcome(tmp_path):
    def ask(kind, error, declarations=""):
        file = tmp_path / "mine.py"
        file.write_text(SOURCE.format(error=error, declarations=declarations))
        target = str(file) if kind == "adapter" else f"{file}:parse"
        adapter = serve.load(target, shape="validator" if kind == "validator" else None)
        return serve.reader(adapter)("http://a.example/", None, None)[0]

    return ask


@pytest.mark.parametrize("kind", ["function", "adapter", "validator"])
@pytest.mark.parametrize(
    ("error", "wanted"),
    [
        *[(error, "reject") for error in ("ValueError", "UnicodeError", "ArgumentError")],
        *[(error, "crash") for error in ("KeyError", "NameError", "AttributeError", "SystemExit")],
    ],
)
def test_by_default(outcome, kind, error, wanted):
    assert outcome(kind, error) == wanted


@pytest.mark.parametrize("kind", ["function", "adapter", "validator"])
@pytest.mark.parametrize("error", ["AssertionError", "ConnectionRefusedError"])
def test_only_a_validator_refuses_by_a_failed_assertion_or_lookup(outcome, kind, error):
    assert outcome(kind, error) == ("reject" if kind == "validator" else "crash")


@pytest.mark.parametrize(
    ("error", "declarations", "wanted"),
    [
        ("ArgumentError", "REFUSALS = (ValueError,)", "crash"),
        ("UnicodeError", "REFUSALS = (ValueError,)", "reject"),
        ("UnicodeError", "LEAKS = (UnicodeError,)", "crash"),
        ("KeyError", "REFUSALS = (KeyError,)", "reject"),
    ],
)
def test_an_adapter_has_the_last_word(outcome, error, declarations, wanted):
    assert outcome("adapter", error, declarations) == wanted


def test_one_accessor_of_a_result_may_refuse_alone():
    read = serve.reader(serve.load("urllib.parse:urlsplit"))
    reading = Reading(*read("http://a.example:81:82/", None, None))
    assert (reading.outcome, reading.host, reading.refused) == ("ok", "a.example", {"port"})
    assert Reading.from_json(reading.to_json()) == reading


def test_a_mapping_may_leave_out_what_a_url_lacks():
    def parse(url):
        found = {"host": "a.example"} if "a.example" in url else {}
        return found | ({"password": "p"} if ":p@" in url else {})

    read = serve.reader(adapt_function(parse, serve.EXAMPLE))
    assert Reading(*read("redis://:p@a.example", None, None)).userinfo == ":p"
    assert Reading(*read("redis://", None, None)) == Reading("ok")


def test_a_mapping_that_never_has_a_component_is_a_crash():
    read = serve.reader(adapt_function(lambda url: {"HOST": "a.example"}, serve.EXAMPLE))
    assert "no URL component" in Reading(*read("http://a.example/", None, None)).error
