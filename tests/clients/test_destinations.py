"""Where each real client goes. Each row is an input, some clients, and what they do with it."""

from contextlib import ExitStack, closing
from functools import cache

import pytest

from urlrift.agreement.conformance import checks
from urlrift.model import Build, Case
from urlrift.parsers import catalogue, clients, offline
from urlrift.parsers.dialling import resolved
from urlrift.parsers.panel import Panel

ALL = " ".join(name.removesuffix("-client") for name in clients.CLIENTS)
PYTHON = "urllib requests httpx urllib3 aiohttp tornado"
BUT_AIOHTTP = "urllib requests httpx urllib3 tornado"
FOLLOWERS = f"{PYTHON} fetch axios go java curl"
HOME = "https://app.example/a/b"
PROXIES = "http_proxy https_proxy all_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY".split()


def rows(*table):
    return pytest.mark.parametrize(
        "name, text, expected",
        [(name, text, expected) for text, names, expected in table for name in names.split()],
    )


@pytest.fixture(scope="module")
def client(need, tmp_path_factory):
    """Each starts once, in a namespace, under settings that it must ignore."""
    home = tmp_path_factory.mktemp("home")
    (home / ".curlrc").write_text("connect-to = ::proxy.example:3128\n")
    (home / ".netrc").write_text("this is no netrc, and to read it is an error\n")

    @cache
    def start(name):
        need(f"{name}-client")
        spec = catalogue.resolve(f"{name}-client")
        with pytest.MonkeyPatch.context() as patch:
            patch.delenv(offline.UNSEALED_VARIABLE, raising=False)
            for variable in PROXIES:
                patch.setenv(variable, "http://proxy.example:3128")
            patch.setenv("no_proxy", "b.example")
            patch.setenv("HOME", str(home))
            return stack.enter_context(closing(Panel([spec], 10))).parsers[0]

    with ExitStack() as stack:
        yield start


@pytest.fixture
def read(client):
    return lambda name, *case: client(name).read([Case(*case)])[0]


@rows(
    ("http://%61.example/", "urllib", "a.example:80"),
    ("http://a%2eb.example/", "urllib", "a.b.example:80"),
    ("http://a.example%3a81/", "urllib", "a.example:81"),
    ("http://faß.example/", "urllib tornado", "fass.example:80"),
    ("http://faß.example/", "go curl", "xn--fa-hia.example:80"),
    ("http://a\xad.example/", "urllib tornado go curl", "a.example:80"),
    ("http://ａ.example/", "go curl tornado", "a.example:80"),
    ("http://a。example/", "go curl tornado", "a.example:80"),
    ("http://１２７.0.0.1/", "go curl tornado", "127.0.0.1:80"),
    ("http://0x7f.1/", f"{PYTHON} ruby go", "127.0.0.1:80"),
    ("http://127.1/", f"{BUT_AIOHTTP} ruby go java", "127.0.0.1:80"),
    ("http://2130706433/", f"{BUT_AIOHTTP} ruby go java", "127.0.0.1:80"),
    ("http://127.0.0.010/", "urllib requests urllib3 tornado ruby go", "127.0.0.8:80"),
    ("http://127.0.0.010/", "java", "127.0.0.10:80"),
    ("http://a.example:65617/", "urllib tornado httpx ruby", "a.example:81"),
    ("http://a.example:+81/", "urllib", "a.example:81"),
    ("http://a.example:8_1/", "urllib", "a.example:81"),
    ("http://a.example:0/", "httpx node", "a.example:80"),
    ("a.example/p", "curl", "a.example:80"),
    ("http://a.example\\@b.example/", "requests urllib3 node fetch axios", "a.example:80"),
    ("http://a.example\\@b.example/", "httpx tornado curl", "b.example:80"),
    ("http://[::ffff:127.0.0.1%25lo]/", "go curl", "[::ffff:127.0.0.1]:80"),
    ("http://[::ffff:127.0.0.1]/", ALL, "[::ffff:127.0.0.1]:80"),
    ("https://[2001:db8::1]/", ALL, "[2001:db8::1]:443"),
    ("http://localhost/", ALL, "localhost:80"),
)
def test_it_dials(read, name, text, expected):
    reading = read(name, text)
    assert f"{reading.host}:{reading.port}" == expected, reading.error


@rows(
    ("http://u@a.example@b.example/", "java", "127.0.0.1"),
    ("http:/a.example/", "java ruby", "127.0.0.1"),
    ("http:///a.example/", "java ruby", "127.0.0.1"),
    ("a.example/p", "ruby", "127.0.0.1"),
)
def test_a_dial_counts_though_the_client_then_throws(read, name, text, expected):
    reading = read(name, text)
    assert (reading.host, reading.port, reading.lacks) == (expected, "80", {"path", "query"})


@rows(
    ("http://a.example\\@b.example/", "urllib", "a.example\\@b.example"),
    ("http://u@a.example@b.example/", "urllib", "u@a.example@b.example"),
    ("http://a.example:/", "tornado", "a.example:"),
    ("http://a.example:+81/", "tornado", "a.example:+81"),
    ("http://a.example:8_1/", "tornado", "a.example:8_1"),
)
def test_a_name_that_no_resolver_takes_goes_nowhere(read, name, text, expected):
    reading = read(name, text)
    assert reading.outcome == "reject"
    assert reading.error == f"Unresolvable: no resolver looks up {expected}"


@rows(
    ("ftp.a.example/p", "curl", "Unsupported protocol"),  # it would guess FTP, at port 21
    ("http://127.1/", "aiohttp", "canonical"),
    ("http://0x7f.1/", "java", "UnknownHost"),
    ("http://a.example:65617/", "go", "invalid port"),
    ("http://u:p@a.example/", "fetch", "credentials"),
)
def test_it_refuses(read, name, text, expected):
    reading = read(name, text)
    assert reading.outcome == "reject" and expected in reading.error


@rows(
    ("/x/../%2e%2e/y", "urllib tornado go java ruby", "/x/../%2e%2e/y"),
    ("/x/../%2e%2e/y", "httpx curl", "/%2e%2e/y"),
    ("/x/../%2e%2e/y", "node aiohttp", "/y"),
    ("/x/../%2e%2e/y", "requests", "/../y"),
    ("/x y", "tornado java", "/x y"),
)
def test_it_sends(read, name, text, expected):
    for scheme in ("http", "https"):
        assert read(name, f"{scheme}://a.example{text}").path == expected


@pytest.mark.parametrize("name", ALL.split())
def test_an_ordinary_url_goes_past_no_proxy(read, name):
    assert read(name, "http://a.example/p?k=v#f")[:8] == (
        ("ok", "http", None, "a.example", "80", "/p", "k=v", None)
    )
    assert read(name, "https://b.example.:8443")[:8] == (
        ("ok", "https", None, "b.example.", "8443", "/", None, None)
    )


@pytest.mark.parametrize("name", ALL.split())
def test_only_http_is_allowed(read, name):
    for text in (f"file://{__file__}", "ftp://a.example/", "ws://a.example/", "data:,x"):
        assert read(name, text).outcome == "reject"


@rows(
    ("//app.example\\@evil.test/", "requests", "https://evil.test:443/"),
    ("http:/.//evil.test/", "httpx", "http://app.example:80//evil.test/"),
    ("../c", FOLLOWERS, "https://app.example:443/c"),
    ("//b.example:81/c", FOLLOWERS, "https://b.example:81/c"),
    ("http://b.example/c", f"{PYTHON} fetch axios go curl", "http://b.example:80/c"),
)
def test_a_redirect_is_followed_by_the_clients_own_code(read, name, text, expected):
    one = read(name, text, HOME)
    assert f"{one.scheme}://{one.host}:{one.port}{one.path}" == expected, one.error


@rows(
    ("http://b.example/", "java", "reject"),  # it never changes the protocol
    (f"file://{__file__}", FOLLOWERS, "reject"),
    ("/x\r\nLocation: //evil.test/", "requests", "reject"),
    ("/x", "node ruby", "abstain"),
)
def test_a_redirect_that_is_not_followed(read, name, text, expected):
    assert read(name, text, HOME).outcome == expected


def test_it_abstains_on_a_setter_and_on_a_base_that_it_does_not_fetch(read):
    assert read("urllib", "/x", "ftp://a.example/").outcome == "abstain"
    assert read("java", "http://a.example/", None, Build("port", "81")).outcome == "abstain"


@pytest.mark.parametrize("name", ALL.split())
def test_it_passes_the_conformance_kit(client, name):
    assert client(name).info.shape == "client"
    assert not [check for check in checks(client(name)) if check.problem]


@pytest.mark.parametrize(
    "host, expected",
    [
        ("A_b.Example.", "a_b.example."),
        ("1x", "1x"),
        ("ev\\il.test", "evil.test"),
        ("\\101vil.test", "evil.test"),
        ("fe80::1%eth0", "[fe80::1%25eth0]"),
        ("::1%1", "[::1]"),
        *(
            (host, None)
            for host in ("", "a..test", "-a.test", "a\\.b.test", "::1%lo", "x" * 64, "ü.test")
        ),
        *((host, None) for host in ("127.0.0.1.", "0x7f.0x1.", "1.2.3.256", "127.0.0.1 x")),
    ],
)
def test_the_resolvers_rules(host, expected):
    assert resolved(host) == expected
