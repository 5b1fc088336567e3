import pickle

import pytest

from urlrift.reference.rfc3986 import (
    Reference,
    Refusal,
    parse,
    remove_dot_segments,
    resolve,
    transform,
)

SECTION_5_4 = {
    "g:h": "g:h",
    "g": "http://a/b/c/g",
    "./g": "http://a/b/c/g",
    "g/": "http://a/b/c/g/",
    "/g": "http://a/g",
    "//g": "http://g",
    "?y": "http://a/b/c/d;p?y",
    "g?y": "http://a/b/c/g?y",
    "#s": "http://a/b/c/d;p?q#s",
    "g#s": "http://a/b/c/g#s",
    "g?y#s": "http://a/b/c/g?y#s",
    ";x": "http://a/b/c/;x",
    "g;x": "http://a/b/c/g;x",
    "g;x?y#s": "http://a/b/c/g;x?y#s",
    "": "http://a/b/c/d;p?q",
    ".": "http://a/b/c/",
    "./": "http://a/b/c/",
    "..": "http://a/b/",
    "../": "http://a/b/",
    "../g": "http://a/b/g",
    "../..": "http://a/",
    "../../": "http://a/",
    "../../g": "http://a/g",
    "../../../g": "http://a/g",
    "../../../../g": "http://a/g",
    "/./g": "http://a/g",
    "/../g": "http://a/g",
    "g.": "http://a/b/c/g.",
    ".g": "http://a/b/c/.g",
    "g..": "http://a/b/c/g..",
    "..g": "http://a/b/c/..g",
    "./../g": "http://a/b/g",
    "./g/.": "http://a/b/c/g/",
    "g/./h": "http://a/b/c/g/h",
    "g/../h": "http://a/b/c/h",
    "g;x=1/./y": "http://a/b/c/g;x=1/y",
    "g;x=1/../y": "http://a/b/c/y",
    "g?y/./x": "http://a/b/c/g?y/./x",
    "g?y/../x": "http://a/b/c/g?y/../x",
    "g#s/./x": "http://a/b/c/g#s/./x",
    "g#s/../x": "http://a/b/c/g#s/../x",
    "http:g": "http:g",
}


@pytest.mark.parametrize(("reference", "target"), SECTION_5_4.items())
def test_section_5_4(reference, target):
    assert resolve("http://a/b/c/d;p?q", reference).recompose() == target


@pytest.mark.parametrize(
    ("text", "components"),
    [
        (
            "HTTP://u:p@A.test:080/./%7e?q#f",
            ("HTTP", "u:p", "A.test", "080", "/./%7e", "q", "f"),
        ),
        ("//@:?#", (None, "", "", "", "", "", "")),
        ("", (None, None, None, None, "", None, None)),
        ("mailto:u@a.test", ("mailto", None, None, None, "u@a.test", None, None)),
        ("./a:b", (None, None, None, None, "./a:b", None, None)),
    ],
)
def test_components_are_as_written(text, components):
    assert parse(text) == components


@pytest.mark.parametrize(
    ("text", "rule", "offset"),
    [
        ("1a://a.test", "scheme", 0),
        ("a%41://a.test", "scheme", 1),
        ("http://a.test\\@b.test/", "userinfo", 13),
        ("http://u@v@a.test/", "reg-name", 10),
        ("http://é.test/", "reg-name", 7),
        ("http://a.test:8x/", "port", 15),
        ("http://a.test:\u0668/", "port", 14),
        ("http://[::1/", "IP-literal", 11),
        ("http://[::1]x/", "authority", 12),
        ("http://[::g]/", "IPv6address", 8),
        ("http://[v1]/", "IPvFuture", 8),
        ("http://a.test/%4", "pct-encoded", 14),
        ("http://a.test/\n", "path-abempty", 14),
        ("/a b", "path-absolute", 2),
        ("app:a b", "path-rootless", 5),
        (":a", "path-noscheme", 0),
        ("?a[]", "query", 2),
        ("#a#", "fragment", 2),
    ],
)
def test_refusal_names_rule_and_offset(text, rule, offset):
    with pytest.raises(Refusal, match=f"^invalid {rule} at offset {offset}$") as caught:
        parse(text)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.rule, copy.offset) == (rule, offset)


@pytest.mark.parametrize(
    "address",
    ["::", "1:2:3:4:5:6:7:8", "1:2:3:4:5:6:7::", "::2:3:4:5:6:7:8", "::F:192.0.2.1", "Vf.a:!"],
)
def test_ip_literal(address):
    assert parse(f"//[{address}]:1").host == f"[{address}]"


@pytest.mark.parametrize(
    "address",
    ["", "1::2::3", "1:2:3:4:5:6:7", "1:2:3:4::5:6:7:8", "::12345", "::1.2.3.04", "::1%25e", "v1."],
)
def test_bad_ip_literal(address):
    with pytest.raises(Refusal):
        parse(f"//[{address}]")


def test_base_needs_a_scheme_and_loses_its_fragment():
    assert resolve("http://a.test/b#not valid", "").recompose() == "http://a.test/b"
    with pytest.raises(Refusal, match="absolute-URI"):
        resolve("//a.test/", "http://b.test/")


def test_transform_does_not_validate():
    base = Reference("http", None, "é test", "x", "/a b/c", None, None)
    reference = Reference(None, None, None, None, "./%", None, None)
    assert transform(base, reference).recompose() == "http://é test:x/a b/%"


def by_two_buffers(rest):
    """Section 5.2.4, step by step."""
    output = ""
    while rest:
        if rest.startswith(("../", "./")):
            rest = rest.partition("/")[2]
        elif rest.startswith("/./") or rest == "/.":
            rest = "/" + rest[3:]
        elif rest.startswith("/../") or rest == "/..":
            rest, output = "/" + rest[4:], output.rpartition("/")[0]
        elif rest in (".", ".."):
            rest = ""
        else:
            segment = rest[0] + rest[1:].partition("/")[0]
            rest, output = rest[len(segment) :], output + segment
    return output


def test_remove_dot_segments_on_every_short_path():
    paths = [""]
    for _ in range(9):
        paths = [path + char for path in paths for char in "./a"]
        assert list(map(remove_dot_segments, paths)) == list(map(by_two_buffers, paths))
