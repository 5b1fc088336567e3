"""Which addresses are internal. Repro scripts carry this code: standard library only.

An address is internal if IANA's special-purpose registries say that it is not globally reachable,
if it is multicast or site-local, or if it is an IPv6 address that carries an internal IPv4 one.
`ipaddress.is_global` is not asked: its answers change between releases of Python.
"""

from __future__ import annotations

from collections.abc import Iterator
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

Address = IPv4Address | IPv6Address

# Each block, its class, and an address in it. Those that an intruder wants most come first.
_BLOCKS = [
    (ip_network(block), kind, ip_address(sample))
    for block, kind, sample in (
        ("127.0.0.0/8", "loopback", "127.0.0.1"),
        ("169.254.0.0/16", "link-local", "169.254.169.254"),
        ("::1/128", "loopback", "::1"),
        ("10.0.0.0/8", "private", "10.0.0.1"),
        ("192.168.0.0/16", "private", "192.168.0.1"),
        ("172.16.0.0/12", "private", "172.16.0.1"),
        ("0.0.0.0/8", "unspecified", "0.0.0.0"),
        ("::/128", "unspecified", "::"),
        ("fc00::/7", "private", "fd00::1"),
        ("fe80::/10", "link-local", "fe80::1"),
        ("100.64.0.0/10", "shared", "100.64.0.1"),
        ("198.18.0.0/15", "benchmarking", "198.18.0.1"),
        ("64:ff9b:1::/48", "local NAT64", "64:ff9b:1::a00:1"),
        ("240.0.0.0/4", "reserved", "240.0.0.1"),
        ("192.0.0.0/24", "reserved", "192.0.0.192"),
        ("ff00::/8", "multicast", "ff02::1"),
        ("224.0.0.0/4", "multicast", "224.0.0.1"),
        ("fec0::/10", "site-local", "fec0::1"),
        ("192.0.2.0/24", "documentation", "192.0.2.1"),
        ("198.51.100.0/24", "documentation", "198.51.100.1"),
        ("203.0.113.0/24", "documentation", "203.0.113.1"),
        ("2001:db8::/32", "documentation", "2001:db8::1"),
        ("3fff::/20", "documentation", "3fff::1"),
        ("2001:2::/48", "benchmarking", "2001:2::1"),
        ("2001::/23", "reserved", "2001::1"),
        ("100::/64", "reserved", "100::1"),
        ("100:0:0:1::/64", "reserved", "100:0:0:1::1"),
        ("5f00::/16", "reserved", "5f00::1"),
        ("192.88.99.2/32", "reserved", "192.88.99.2"),
    )
]
# The registries' globally reachable exceptions, inside the blocks above.
_GLOBAL_BLOCKS = [
    ip_network(block)
    for block in (
        "192.0.0.9/32 192.0.0.10/32 2001:1::1/128 2001:1::2/128 2001:1::3/128 2001:3::/32"
        " 2001:4:112::/48 2001:20::/28 2001:30::/28"
    ).split()
]
# IPv6 prefixes that an IPv4 address follows.
_CARRIERS = {
    "IPv4-mapped": ip_network("::ffff:0:0/96"),
    "NAT64": ip_network("64:ff9b::/96"),
    "6to4": ip_network("2002::/16"),
    "IPv4-compatible": ip_network("::/96"),
}
_GLOBAL_UNICAST = ip_network("2000::/3")


def carried(address: Address) -> tuple[str, IPv4Address] | None:
    """The IPv4 address inside an IPv6 one, after the name of the way that it is carried."""
    for name, prefix in _CARRIERS.items():
        if address in prefix and int(address) > 1:
            return name, IPv4Address(int(address) >> 96 - prefix.prefixlen & 0xFFFFFFFF)
    return None


def carrying(address: IPv4Address) -> Iterator[tuple[str, IPv6Address]]:
    for name, prefix in _CARRIERS.items():
        yield name, IPv6Address(int(prefix[0]) | int(address) << 96 - prefix.prefixlen)


def block_rank(address: Address) -> int | None:
    """The place of its block in the table. None if it is not internal."""
    if inner := carried(address):
        return block_rank(inner[1])
    if any(address in block for block in _GLOBAL_BLOCKS):
        return None
    return next((rank for rank, row in enumerate(_BLOCKS) if address in row[0]), None)


def class_of(address: Address) -> str:
    if inner := carried(address):
        return f"{inner[0]} {class_of(inner[1])}"
    if (rank := block_rank(address)) is not None:
        return _BLOCKS[rank][1]
    return "public" if address.version == 4 or address in _GLOBAL_UNICAST else "unallocated"


def blocks() -> list[IPv4Network | IPv6Network]:
    return [block for block, _, _ in _BLOCKS]


def samples() -> list[Address]:
    """One in each block."""
    return [sample for _, _, sample in _BLOCKS]


def last_addresses() -> list[Address]:
    """Near the end of each wide block, where a check with too narrow a mask lets go."""
    return [block[-2] for block, _, _ in _BLOCKS if block.num_addresses > 256]


def as_host(address: Address) -> str:
    """As a URL writes it. Python's own spelling of a mapped address depends on its release."""
    if address.version == 4:
        return str(address)
    inner = carried(address)
    if inner and inner[0] == "IPv4-mapped":
        return f"[::ffff:{int(inner[1]) >> 16:x}:{int(inner[1]) & 0xFFFF:x}]"
    return f"[{address}]"
