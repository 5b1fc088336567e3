from ipaddress import ip_address

import pytest

from urlrift.compare.addresses import block_rank, class_of, last_addresses, samples


@pytest.mark.parametrize(
    ("address", "kind"),
    [
        ("100.127.255.255", "shared"),
        ("100.128.0.0", "public"),
        ("192.0.0.8", "reserved"),
        ("192.0.0.9", "public"),
        ("239.1.1.1", "multicast"),
        ("255.255.255.255", "reserved"),
        ("::1", "loopback"),
        ("64:ff9b::10.0.0.1", "NAT64 private"),
        ("64:ff9b::93.184.216.34", "NAT64 public"),
        ("2002:7f00:1::1", "6to4 loopback"),
        ("::ffff:100.64.0.1", "IPv4-mapped shared"),
        ("2001:1::1", "public"),
        ("2001:1::4", "reserved"),
    ],
)
def test_classes(address, kind):
    assert class_of(ip_address(address)) == kind
    assert (block_rank(ip_address(address)) is None) == kind.endswith("public")


def test_each_sample_lies_in_its_own_block():
    assert list(map(block_rank, samples())) == list(range(len(samples())))
    assert None not in map(block_rank, last_addresses())
