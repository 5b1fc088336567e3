import pytest

from urlrift.audit.policy import Policy, is_internal
from urlrift.model import Reading

INTERNAL = """127.1 0x7f000001 0177.0.0.1 2852039166 0 10.0.0.1 LocalHost. a.localhost [::1] ::
[::ffff:7f00:1] [fe80::1%25a] fd00::1 １２７。0.0.1""".split()
EXTERNAL = "a.example localhost.example 172.32.0.1 127.0.0.256 08.0.0.1 127.0.0.%31".split()


def test_internal_hosts_in_every_spelling():
    assert [host for host in INTERNAL + EXTERNAL if is_internal(host)] == INTERNAL


def test_hosts_are_compared_on_a_dot_boundary():
    policy = Policy(("*.example.com", "bücher.example"))
    inside = ["pay.example.com", "PAY.example.com.", "example.com", "xn--bcher-kva.example"]
    nowhere = ["pay.example.com%20", "%70ay.example.com"]
    outside = ["pay-example.com", "example.com.evil.test", "example.com\\.evil.test"]
    assert [host for host in inside + nowhere + outside if policy.host_breach(host)] == outside


@pytest.mark.parametrize(
    ("fields", "rule"),
    [
        ({"path": "/public/a%20b"}, None),
        ({"path": "/public/a/../b"}, None),
        ({"path": "/%2570ublic/%25"}, None),
        ({"path": "/publicity"}, "path"),
        ({"path": "/public/..%2fx"}, "path"),
        ({"port": "443"}, None),
        ({"scheme": "http"}, "port"),
        ({"host": "b.example"}, "host"),
        ({"host": None}, None),
        ({"host": None, "scheme": "javascript"}, "scheme"),
        ({"host": "b.example", "outcome": "reject"}, None),
    ],
)
def test_the_rule_that_a_reading_breaks(fields, rule):
    policy = Policy(ports=(443,), path_prefix="/public/", base="https://a.example/")
    reading = Reading("ok", "https", host="a.example", path="/public/")._replace(**fields)
    assert (Policy.from_json(policy.to_json()).breach(reading) or [None])[0] == rule


def test_a_refused_port_stops_a_client_but_only_a_check_that_asks_for_it():
    inside = Reading("ok", "https", host="app.example", refused=frozenset({"port"}))
    assert Policy(("app.example",)).breach(inside._replace(host="evil.test")) is None
    assert Policy(("app.example",)).admits(inside)
    assert not Policy(("app.example",), ports=(443,)).admits(inside)
    assert not Policy(("app.example",), path_prefix="/v1/").admits(inside)
