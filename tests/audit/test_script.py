import pytest

from urlrift.parsers.seal import Network


@pytest.mark.parametrize("name", ["0x0", "0x7f.0x1", "192.0.2.256", "192.0.2.1."])
def test_a_malformed_address_does_not_resolve(name):
    assert Network().resolve(name) == ()
    assert Network().resolve(f"{name.rstrip('.')}.example")
