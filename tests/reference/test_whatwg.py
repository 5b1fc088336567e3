"""What the data of web-platform-tests leaves out, validation errors above all."""

import os
import subprocess
import sys

import pytest

from urlrift.reference import whatwg

UNIT = "invalid-URL-unit"
SOLIDUS = "special-scheme-missing-following-solidus"
BACKSLASH = "invalid-reverse-solidus"
IDNA = "domain-to-ASCII"


@pytest.mark.parametrize(
    ("text", "base", "errors"),
    [
        ("https://a.example:8/é%41?q#f", None, []),
        (" https://a.exa\tmple/ ", None, [UNIT, UNIT]),
        ("https://a.example/%\\^?\ufffe##", None, [UNIT, BACKSLASH, UNIT, UNIT, UNIT]),
        ("https://a.example\\@b.example/", None, [BACKSLASH]),
        ("app://a.example/\\", None, [UNIT]),
        ("app://{{%%/", None, [UNIT, UNIT]),
        ("app:a ?", None, [UNIT]),
        ("https:/a.example", None, [SOLIDUS, SOLIDUS]),
        ("https:///a.example", None, [SOLIDUS]),
        ("https:b", "https://a.example/", [SOLIDUS]),
        ("\\\\b.example", "https://a.example/", [BACKSLASH, BACKSLASH]),
        ("file:a", None, [SOLIDUS]),
        ("a", None, ["missing-scheme-non-relative-URL"]),
        ("?#", "app:a", ["missing-scheme-non-relative-URL"]),
        ("https://u@v@a.example", None, ["invalid-credentials"] * 2),
        ("app://u@/", None, ["invalid-credentials", "host-missing"]),
        ("app://:1/", None, ["host-missing"]),
        ("app://a^b/", None, ["host-invalid-code-point"]),
        ("https://a.example:65536/ a", None, ["port-out-of-range"]),
        ("https://a_b.example:99999x", None, [IDNA, "port-invalid"]),
        ("c:/a", "file:///d:/", []),
        ("c|/a", "file:///d:/", ["file-invalid-Windows-drive-letter", UNIT]),
        ("file://c|/a", None, ["file-invalid-Windows-drive-letter-host"]),
        ("a", "https://u@a.example/", []),
        ("https://a.example/", "https://", ["host-missing"]),
    ],
)
def test_validation_errors(text, base, errors):
    assert whatwg.validation_errors(text, base) == errors


@pytest.mark.parametrize(
    ("text", "host", "errors"),
    [
        ("", None, ["host-missing"]),
        ("%41.example", "a.example", ["domain-percent-encoded"]),
        ("a b.example", None, [IDNA]),
        ("a.example.", "a.example.", [IDNA]),
        ("ab--c.example", "ab--c.example", [IDNA]),
        ("é-.example", "xn----9fa.example", [IDNA]),
        ("a" * 64, "a" * 64, [IDNA]),
        ("XN--9ca.example", "xn--9ca.example", []),
        ("xn---9ca.example", "xn---9ca.example", [IDNA]),
        ("xn---9ca.é.example", None, [IDNA]),
        ("1.\u05d0.example", None, [IDNA]),
        ("\u0628\u200c\u0628x.example", None, [IDNA]),
        ("\U0003d000.example", None, [IDNA]),  # new in Unicode 18
        ("192.0.2.1.", "192.0.2.1", [IDNA, "IPv4-empty-part"]),
        ("192.0.513", "192.0.2.1", ["IPv4-too-few-parts", "IPv4-out-of-range-part"]),
        ("0xC0.00.2.1", "192.0.2.1", ["IPv4-non-decimal-part"] * 2),
        ("192.256.2.1", None, ["IPv4-out-of-range-part"]),
        ("192.0.2.09", None, ["IPv4-non-numeric-part"]),
        ("1.2.3.4.5", None, ["IPv4-too-many-parts"]),
        ("[0:1:0:0:1:1:0:0]", "[0:1::1:1:0:0]", []),
        ("[::01]", "[::1]", ["IPv6-piece-leading-zero"]),
        ("[::1", None, ["IPv6-unclosed"]),
        ("[:1]", None, ["IPv6-invalid-compression"]),
        ("[1:2:3:4::5:6:7:8]", None, ["IPv6-too-many-pieces"]),
        ("[1::2::3]", None, ["IPv6-multiple-compression"]),
        ("[::1:]", None, ["IPv6-invalid-code-point"]),
        ("[1:2]", None, ["IPv6-too-few-pieces"]),
        ("[1:2:3:4:5:6:7:192.0.2.1]", None, ["IPv4-in-IPv6-too-many-pieces"]),
        ("[::192.0.2.01]", None, ["IPv4-in-IPv6-invalid-code-point"]),
        ("[::192.0.2.256]", None, ["IPv4-in-IPv6-out-of-range-part"]),
        ("[::192.0.2]", None, ["IPv4-in-IPv6-too-few-parts"]),
    ],
)
def test_hosts(text, host, errors):
    assert whatwg.host_errors(text) == errors
    if host is None:
        with pytest.raises(whatwg.Failure) as caught:
            whatwg.parse_host(text)
        assert caught.value.error == errors[-1]
    else:
        assert whatwg.parse_host(text) == host


def test_numbers_beyond_the_digit_limit_of_int():
    zeros, nines = "0" * 5000, "9" * 5000
    assert whatwg.parse(f"http://{zeros}1:{zeros}1").href == "http://0.0.0.1:1/"
    assert whatwg.validation_errors(f"http://a.example:{nines}") == ["port-out-of-range"]
    assert whatwg.host_errors(nines)[-1] == "IPv4-out-of-range-part"
    assert whatwg.host_errors(f"[::1.{nines}]") == ["IPv4-in-IPv6-out-of-range-part"]


def test_domains_beyond_the_length_limit_of_idna():
    assert whatwg.parse_host("É." * 2000) == "xn--9ca." * 2000
    for label in ("\u0628\u200c" * 1000 + "\u0628", "".join(map(chr, range(0x4E00, 0x5600)))):
        assert whatwg.domain_to_unicode(whatwg.parse_host(label)) == label


def test_marks_are_ordered_alike_in_long_and_short_domains():
    label = "a\u0301\u0323\u0344\u0f73."
    assert whatwg.parse_host(label * 100) == whatwg.parse_host(label) * 100


def test_surrogates_are_converted_as_in_a_usvstring():
    assert whatwg.parse("app:\ud800").pathname == "%EF%BF%BD"
    assert whatwg.parse("app:\ud83d\ude00").pathname == "%F0%9F%98%80"
    assert whatwg.parse("app:\ud83d\t\ude00").pathname == "%EF%BF%BD" * 2


def test_domain_to_unicode():
    assert whatwg.domain_to_unicode("xn--czrs0t.example") == "商店.example"
    assert whatwg.domain_to_unicode("xn--9ca.xn--a.example") == "xn--9ca.xn--a.example"


def test_ends_in_a_number():
    assert all(map(whatwg.ends_in_a_number, ["1", "a.09", "a.0X", "0xf."]))
    assert not any(map(whatwg.ends_in_a_number, ["", ".", "1..", "1.a", "0xg", "1_0", "\u0661"]))


def test_parse_form():
    assert whatwg.parse_form("?a=1&&flag&a=b=c;d&=&+%2B=%zz%FF%EF%BB%BF") == [
        ("?a", "1"),
        ("flag", ""),
        ("a", "b=c;d"),
        ("", ""),
        (" +", "%zz\ufffd\ufeff"),
    ]


def test_an_ascii_domain_loads_no_unicode_tables():
    script = (
        "import sys; from urlrift.reference import whatwg;"
        "whatwg.validation_errors('https://a.example/é');"
        "assert not {'idna', 'unicodedata2'} & set(sys.modules)"
    )
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", script], check=True, env=environment)
