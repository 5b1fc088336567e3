"""The homes that the strings in a subject's source suggest.

The plainest guess comes first, and a later one differs from it only where it must. So the first
that a subject accepts holds no string that it does not need, and no credential from its source.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from urlrift.generate.home import Home

_USUAL_SCHEMES = (
    "http https ws wss ftp sftp ssh git file postgres postgresql mysql redis mongodb amqp s3"
).split()
_HOST = re.compile(r"\.?[a-z0-9-]+(\.[a-z0-9-]+)+|localhost")
_PART = re.compile(r"(?<![/:])/[\w/-]*|(?<=:)\d+|\.?[\w-]+(?:\.[\w-]+)*")


def with_parts(words: Sequence[str]) -> tuple[str, ...]:
    """One string may hold a host, a port, a folder and a key together."""
    parts = [part for word in words for part in _PART.findall(word) if len(part) > 1]
    return tuple(dict.fromkeys((*words, *parts)))[:200]


def hosts_in(words: Sequence[str], label: str) -> list[str]:
    """`label` goes before a bare ending such as `.example.com`."""
    return [label * (word[0] == ".") + word for word in words if _HOST.fullmatch(word)][:12]


def ports_in(words: Sequence[str]) -> list[str]:
    return [f":{word}" for word in words if re.fullmatch("[0-9]{1,5}", word)][:6]


def tails(words: Sequence[str], folder: str = "/") -> list[str]:
    """Paths and queries in the shapes that a subject may require."""
    folders = [folder, *(word for word in words if re.match("/[^/]", word))]
    plain = [word for word in words if re.fullmatch(r"\.?\w+=?", word)][:30]
    found = [f.rstrip("/") + end for f in folders[:12] for end in ("/", "/x", "", "/1", "/x/x")]
    for one, word, end in product(folders[:2], plain, ("", "/x")):
        found.append(f"{one.rstrip('/')}/{word}{end}")
    for one, word in product(folders[:6], ["png", *plain]):
        found.append(f"{one.rstrip('/')}/x.{word.lstrip('.')}")
    found += [f"{one}?{word.rstrip('=')}=1" for one, word in product(folders[:6], ["x", *plain])]
    return [tail for tail in dict.fromkeys(found) if tail]


def possible_homes(words: Sequence[str]) -> Iterator[Home]:
    words = with_parts(words)
    named = [word.partition(":")[0] for word in words if re.match(r"[a-z][a-z0-9+]+(:|\Z)", word)]
    schemes = list(dict.fromkeys([*_USUAL_SCHEMES[:2], *named[:30], *_USUAL_SCHEMES]))
    hinted = hosts_in(words, "a")
    hosts = list(dict.fromkeys(["a.example", *(f"a.{host}" for host in hinted), *hinted, ""]))
    hosts.sort(key=lambda host: host.startswith("a.a."))
    every_tail, ports = tails(words), ["", ":81", *ports_in(words)]
    for tail, scheme, host in product(every_tail[:20], schemes, hosts):
        yield Home(scheme, host, "", tail)
    for tail, userinfo, port in product(every_tail, ("", "u@", "u:p@"), ports):
        yield from (Home(*origin, port, tail, userinfo) for origin in product(schemes, hosts))
