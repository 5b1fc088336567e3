import pytest

from urlrift.compare.insight import inspect
from urlrift.model import Case


@pytest.mark.parametrize(
    ("url", "wanted"),
    [
        ("http://pаypal.example/", ["mixes scripts: Cyrillic and Latin", 'looks like "paypal"']),
        ("http://xn--pypal-4ve.example/", ["mixes scripts", 'looks like "paypal"']),
        ("http://рсо.example/", ['looks like "pco"']),
        ("http://a.example/%252e?k=%2541", ['again to "."', 'again to "k=A"']),
        ("http://a.example\\@b.example/", ['another host, "b.example"']),
        ("http://bücher.example/100%25?k=%2F", []),
        ("http://東京タワーshop.example/", []),
        ("http://0x7f.1/", []),
    ],
)
def test_warnings(url, wanted):
    for warning, words in zip(inspect(Case(url)).warnings, wanted, strict=True):
        assert words in warning


@pytest.mark.parametrize(
    ("host", "domain", "address"),
    [
        ("x.y.a.example", "a.example", None),
        ("x.商店.example.", "xn--czrs0t.example", None),
        ("example", None, None),
        ("0x7f.1", None, "loopback"),
        ("10.0.0.1", None, "private"),
        ("192.0.2.1", None, "documentation"),
        ("[fe80::1]", None, "link-local"),
        ("[::ffff:127.0.0.1]", None, "IPv4-mapped loopback"),
    ],
)
def test_registrable_domain_or_address_class(host, domain, address):
    found = inspect(Case(f"http://{host}/"))
    assert (found.registrable_domain, found.address_class) == (domain, address)


def test_a_server_receives_neither_userinfo_nor_fragment():
    found = inspect(Case("../y?#f", "http://u:p@a.example:81/v/w/x"))
    assert (found.host_header, found.request_target) == ("a.example:81", "/v/y?")
