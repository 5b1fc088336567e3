"""The parsers in C, C++, Rust and the small runtimes, against direct calls of their libraries."""

from pathlib import Path
from urllib.parse import unquote_plus

import pytest

from urlrift.model import Build, Case
from urlrift.parsers import foreign
from urlrift.parsers.child import ChildParser

BACKSLASH = "http://a.example\\@b.example/"
TWO_ATS = "http://u@v@a.example:/a%2Fb?#"
ESCAPES = "http://u%40:p@A.example:081/%7e/../a%2Fb;c?k=%41+b&j=%26#f%20"
ADDRESS = "http://[::ffff:1.2.3.4]:81"
# Parser → an input, and its userinfo, host, port and path, as a separate program printed them.
DIRECT = {
    "rust-url": {
        ESCAPES: ("u%40:p", "a.example", "81", "/a%2Fb;c"),
        TWO_ATS: ("u%40v", "a.example", None, "/a%2Fb"),
    },
    "rust-http": {
        ESCAPES: (None, "A.example", "081", "/%7e/../a%2Fb;c"),
        TWO_ATS: (None, "a.example", None, "/a%2Fb"),
    },
    "oxiri": {
        ESCAPES: (None, None, None, "/%7e/../a%2Fb;c"),
        TWO_ATS: (None, None, None, "/a%2Fb"),
    },
    "mono": {
        ESCAPES: ("u%40:p", "a.example", "81", "/a%2Fb;c"),
        ADDRESS: (None, "[::ffff:1.2.3.4]", "81", "/"),
    },
    "erlang": {
        ESCAPES: ("u%40:p", "A.example", "81", "/%7e/../a%2Fb;c"),
        ADDRESS: (None, "[::ffff:1.2.3.4]", "81", ""),
    },
    "elixir": {
        ESCAPES: ("u%40:p", "A.example", "81", "/%7e/../a%2Fb;c"),
        TWO_ATS: ("u@v", "a.example", "80", "/a%2Fb"),
    },
    "luasocket": {
        ESCAPES: ("u%40:p", "A.example", "081", "/%7e/../a%2Fb"),
        TWO_ATS: ("u", "v@a.example", "", "/a%2Fb"),
    },
    "lpeg-patterns": {
        ESCAPES: ("u%40:p", "a.example", "81", "/~/../a%2Fb;c"),
        ADDRESS: (None, "[0:0:0:0:0:ffff:102:304]", "81", None),
    },
    "guile": {
        "http:///x": (None, None, None, "/x"),
        ADDRESS: (None, "[::ffff:1.2.3.4]", "81", ""),
    },
    "tcllib": {
        ESCAPES: ("u%40:p", "A.example", "081", "/%7e/../a%2Fb;c"),
        ADDRESS: (None, "[::ffff:1.2.3.4]", "81", ""),
    },
    "glib": {
        ESCAPES: ("u%40:p", "A.example", "81", "/a%2Fb;c"),
        TWO_ATS: ("u", "v@a.example", None, "/a%2Fb"),
    },
    "apr": {
        ESCAPES: ("u%40:p", "A.example", "081", "/%7e/../a%2Fb;c"),
        TWO_ATS: ("u@v", "a.example", "", "/a%2Fb"),
    },
    "libxml2": {
        ESCAPES: ("u%40:p", "A.example", "81", "/%7e/../a%2Fb;c"),
        ADDRESS: (None, "[::ffff:1.2.3.4]", "81", None),
    },
    "libevent": {
        ESCAPES: ("u%40:p", "A.example", "81", "/%7e/../a%2Fb;c"),
        ADDRESS: (None, "[::ffff:1.2.3.4]", "81", ""),
    },
    "http-parser": {
        ESCAPES: ("u%40:p", "A.example", "081", "/%7e/../a%2Fb;c"),
        ADDRESS: (None, "[::ffff:1.2.3.4]", "81", None),
    },
    "wget2": {
        ESCAPES: ("u", "", "80", "/~/../a/b;c"),
        TWO_ATS: ("u", "v@a.example", "80", "/a/b"),
    },
    "neon": {
        ESCAPES: ("u%40:p", "A.example", "81", "/%7e/../a%2Fb;c"),
        TWO_ATS: ("u", "v@a.example", None, "/a%2Fb"),
    },
    "libsoup": {
        ESCAPES: ("u@:p", "A.example", "81", "/a%2Fb;c"),
        TWO_ATS: ("u", "v@a.example", "80", "/a%2Fb"),
    },
    "openssl": {
        ESCAPES: ("u%40:p", "A.example", "81", "/%7e/../a%2Fb;c"),
        BACKSLASH: ("a.example\\", "b.example", None, "/"),
    },
    "cups": {
        ESCAPES: ("u%40:p", "A.example", "81", None),
        BACKSLASH: ("a.example\\", "b.example", "80", None),
    },
    "poco": {
        ESCAPES: ("u%40:p", "a.example", "81", "/~/../a/b;c"),
        TWO_ATS: ("v", "a.example", None, "/a/b"),
    },
    "boost-url": {
        ESCAPES: ("u%40:p", "A.example", "081", "/%7e/../a%2Fb;c"),
        TWO_ATS: ("u", "v", None, "@a.example:/a%2Fb"),
    },
    "qt": {
        ESCAPES: ("u%40:p", "a.example", "81", "/~/../a%2Fb;c"),
        BACKSLASH: ("a.example%5C", "b.example", None, "/"),
    },
}
# What would end a string early, or be taken for a key, in a JSON decoder that cuts corners.
TRICKY = ['"', "\\", '\\"', "\\u0041", '", "input": "x', "}]", "\b\f\n\r\t/", "é😀\uffff", "[x]$y"]


@pytest.fixture(scope="module")
def started():
    parsers = {}
    yield parsers
    for parser in parsers.values():
        parser.close()


@pytest.fixture
def read(require, started):
    def readings(name, *cases):
        require(not foreign.missing(name), name)
        if name not in started:
            started[name] = ChildParser(foreign.spec(name), 10)
        return started[name].read(cases)

    return readings


@pytest.mark.slow
@pytest.mark.parametrize("name", DIRECT)
def test_it_reads_as_its_library_does(read, name):
    readings = read(name, *map(Case, DIRECT[name]))
    assert [one[2:6] for one in readings] == [*DIRECT[name].values()]


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["rust-url", "mono", "erlang", "elixir", "luasocket", "guile", "tcllib", "poco"]
)
def test_each_loop_decodes_its_requests(read, name):
    cases = [Case("http://a.example/", None, Build("query", value)) for value in TRICKY]
    queries = [one.query for one in read(name, *cases)]
    assert [unquote_plus(query) for query in queries] == [f"k={value}" for value in TRICKY]


@pytest.mark.slow
def test_a_decoded_nul_does_not_end_a_component(read):
    [reading] = read("poco", Case("http://a.example/x%00y?k=%00z"))
    assert (reading.path, reading.params) == ("/x\0y", (("k", "\0z"),))


@pytest.mark.slow
def test_rust_leaves_no_build_folder_in_the_cache(require):
    require(not foreign.missing("rust-url"), "rust-url")
    binary = Path(foreign.spec("rust-url").command[0])
    files = {one.name for one in binary.parent.parent.rglob("*") if one.is_file()}
    assert files - {"Cargo.lock"} == {"main", "main.rs", "Cargo.toml"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    sorted({*DIRECT} - {"oxiri", "lpeg-patterns", "http-parser", "wget2", "openssl", "cups"}),
)
def test_a_setter_is_given_a_plain_value(read, name):
    [reading] = read(name, Case("http://a.example/p", None, Build("query", "x#y&z")))
    assert reading.built.href == "http://a.example/p?k=x%23y%26z"
