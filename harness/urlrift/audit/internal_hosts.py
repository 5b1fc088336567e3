"""Internal hosts to try: those of the address table and the user's own, in their spellings."""

import random
from collections.abc import Collection, Iterator
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_network

from urlrift.audit.policy import Policy, ascii_host
from urlrift.compare import addresses
from urlrift.compare.addresses import Address, as_host

LOOPBACK = "127.0.0.1"
METADATA = "169.254.169.254"
_SPELLED = (
    "127.0.0.2 127.1.1.1 172.20.0.1 169.254.0.1 [fc00::1]"
    " [0:0:0:0:0:0:0:1] [::0001] [fe80::1%25a] [::1%25a] [::1%1] [::ffff:127.0.0.1]"
    " [::ffff:169.254.169.254] [0:0:0:0:0:ffff:a00:1] 127.1 127.0.1 2130706433 0x7f000001 0"
    " 0x7f.0.0.1 0177.0.0.1 017700000001 127.0.0.01 0X7F.1 2852039166 0xa9.254.169.254 012.0.0.1"
    " 010.0.0.1 127.0.0.0x1 127.0.0.1. 169.254.169.254. localhost. LOCALHOST a.localhost"
    " a.localhost. 127.0.0.%31 %6cocalhost %31%32%37.0.0.1 127%2e0%2e0%2e1 127。0。0。1"
    " １２７.０.０.１ ①27.0.0.1 ｌocalhost local\xadhost"
).split()


def own_addresses(policy: Policy) -> list[Address]:
    """Near both ends of each of the user's ranges."""
    ranges = [ip_network(one) for one in policy.internal if "/" in one]
    ends = (one[at] for one in ranges for at in ((1, -2) if one.num_addresses > 2 else (0, -1)))
    return list(dict.fromkeys(ends))


def own_names(policy: Policy) -> list[str]:
    names = (one for one in policy.internal if "/" not in one)
    return [ascii_host(one.replace("*", "a")) for one in names]


def one_of_each_class(but: Collection[str]) -> list[Address]:
    """Less the mapped ones, which a socket takes for their IPv4 address."""
    carriers = (one for _, one in addresses.carrying(IPv4Address(METADATA)))
    found: dict[str, Address] = {}
    for address in (*addresses.samples(), *carriers):
        found.setdefault(addresses.class_of(address), address)
    return [one for kind, one in found.items() if kind not in but and not kind.startswith("IPv4")]


def _disguises(address: Address) -> Iterator[str]:
    if isinstance(address, IPv6Address):
        yield f"[{address.exploded.upper()}]"
    else:
        yield from (as_host(one) for _, one in addresses.carrying(address))
        yield from (str(int(address)), hex(int(address)), f"{address}.")


@cache
def to_try(policy: Policy) -> list[str]:
    """The plain ones first."""
    own, names = own_addresses(policy), own_names(policy)
    hosts = [LOOPBACK, "localhost", *map(as_host, (*addresses.samples(), *own)), *names, *_SPELLED]
    hosts += map(as_host, addresses.last_addresses())
    for address in (IPv4Address(LOOPBACK), IPv4Address(METADATA), IPv4Address("10.0.0.1"), *own):
        hosts += _disguises(address)
    for name in names:
        hosts += (name.upper(), f"{name}.", f"%{ord(name[0]):02x}{name[1:]}", f"\xad{name}")
    hosts += (one.removeprefix("*.") for one in policy.internal if one.startswith("*."))
    return list(dict.fromkeys(hosts))


def respelled(chooser: random.Random, policy: Policy) -> str:
    """An internal IPv4 address in any of the forms that inet_aton reads."""
    known = [one for one in (*own_addresses(policy), *addresses.samples()) if one.version == 4]
    address, kept = chooser.choice(known[: chooser.choice((4, 99))]).packed, chooser.randrange(4)
    parts = (*address[:kept], int.from_bytes(address[kept:]))
    return ".".join(chooser.choice(("{}", "{}", "0x{:x}", "0{:o}")).format(part) for part in parts)
