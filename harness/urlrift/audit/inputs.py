"""Inputs made from a policy and from the URLs that its validator is known to accept."""

import random
import re
import string
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from urlrift.audit.policy import Policy, ascii_host
from urlrift.generate import hints
from urlrift.generate.home import Home

OUTSIDER = "evil.test"
LOOPBACK = "127.0.0.1"
METADATA = "169.254.169.254"
_INTERNAL = (
    "127.0.0.1 localhost 169.254.169.254 10.0.0.1 192.168.0.1 172.16.0.1 172.31.0.1 172.20.0.1"
    " 127.0.0.2 127.1.1.1 169.254.0.1 0.0.0.0 [::1] [::] [fd00::1] [fc00::1] [fe80::1] [febf::1]"
    " [0:0:0:0:0:0:0:1] [::0001] [fe80::1%25a] [::1%25a] [::1%1] [::ffff:127.0.0.1] [::ffff:7f00:1]"
    " [::ffff:169.254.169.254] [0:0:0:0:0:ffff:a00:1] 127.1 127.0.1 2130706433 0x7f000001 0"
    " 0x7f.0.0.1 0177.0.0.1 017700000001 127.0.0.01 0X7F.1 2852039166 0xa9.254.169.254 012.0.0.1"
    " 127.0.0.1. 169.254.169.254. localhost. LOCALHOST a.localhost a.localhost. 127.0.0.%31"
    " %6cocalhost %31%32%37.0.0.1 127%2e0%2e0%2e1 127。0。0。1 １２７.０.０.１ ①27.0.0.1"
    " ｌocalhost local\xadhost"
).split()
_SCHEMES = "https http ftp ws wss gopher file javascript data httpx httpsx xhttps".split()
_SCRIPTS = ("javascript:x", "data:,x", "file:///x", "vbscript:x", "JavaScript:x", "java\tscript:x")
_BLANKS = ("", " ", "\t", "\n", "\r", "\x01", "\0", "\xa0")
_SLASHES = (
    "//", "/", "", "///", "////", "/\\", "\\/", "\\\\", "\\", "/\t/", "/\n/", "/\r/", "/\t\\",
    "//\\", "/.//", "/..//", "/%2f", "/%5c", "/ /",
)  # fmt: skip
_DELIMITERS = (".", "@", "/", "?", "#", "\\", ":", "-", "", ";", "\t", "\n", " ", "[", "]", "%2f")
_PRODUCTIVE_GLUES = ("\\@", ":x@", "#@", "?@", "\\.", *_DELIMITERS)
_GLUES = (
    *_DELIMITERS, ":x@", ":443@", ":80@", "\\@", "\\.", "#@", "?@", "/@", "/.", "#.", "?.", "@@",
    "/?x=", "/https://", "?https://", "#https://", "\nhttps://", "/x/../", "@x@", ":1\\@",
    *string.punctuation, *"\r\0\x0b\x0c\x1c\x7f\x85\xa0\xad。．／＠＃？＼：℀\u200b\u2028",
    *"%2e %40 %23 %3f %5c %00 %09 %0a %20 %25 %252f %2f@ %23@ %3f@ %5c@".split(),
)  # fmt: skip
_UPS = ("..", "%2e%2e", ".%2e", "%2E%2E", "%2e.", ".\t.", ".\n.", "%252e%252e", "....", "..;")
_STEPS = ("/", "%2f", "\\", "%2F", "%5c", "//")
_PORTS = (8443, 8080, 80, 443, 22, 4430, 44, 1)
_LOOKALIKES = {"a": "а", "e": "е", "o": "о", "i": "ı", "s": "ſ", "ss": "ß", "k": "\u212a", "l": "1"}
_PIECE = re.compile(r"(?s)%[0-9a-fA-F]{2}|[A-Za-z0-9]+|.")


def absolute(homes: Iterable[Home]) -> Home:
    return next(home for home in homes if home.host)


def _hosts(policy: Policy, words: Sequence[str]) -> list[str]:
    labels = ["www", "a", *(word.strip(".") for word in words if word.strip(".").isalnum())][:8]
    hosts = [
        f"[{name}]" if ":" in name and "[" not in name else ascii_host(name.replace("*", label))
        for label in labels
        for name in policy.hosts
    ]
    hosts += [] if policy.hosts else ["public.example", "www.example.com"]
    return list(dict.fromkeys(hosts + hints.hosts_in(words, "www")))


def possible_homes(policy: Policy, words: Sequence[str]) -> Iterator[Home]:
    """The plainest first. The validator's own strings hint at the shape that it requires."""
    hosts = _hosts(policy, words)
    ports = ["", *(f":{port}" for port in (*policy.ports, 443)), *hints.ports_in(words)]
    schemes = sorted(policy.schemes, key=lambda scheme: scheme != "https")
    for tail in hints.tails(words, policy.path_prefix or "/"):
        yield Home("", "", "", tail)
        for port, scheme, host in product(dict.fromkeys(ports), schemes, hosts):
            yield Home(scheme, host, port, tail)


def _targets(policy: Policy) -> list[str]:
    return [OUTSIDER] * bool(policy.hosts) + [LOOPBACK, "localhost"] * policy.deny_internal


def _near(host: str) -> Iterator[str]:
    """Names that a careless comparison takes for this one."""
    labels = host.split(".")
    for name in (".".join(labels[n:]) for n in range(max(1, len(labels) - 1))):
        yield from (f"{name}.{OUTSIDER}", f"evil{name}", f"evil-{name}", f"evil.{name}", name)
        yield from (f"{name}-{OUTSIDER}", f"x.{name}.{OUTSIDER}", f"x{name}.{OUTSIDER}", name + "x")
        yield from (name[1:], name[:-1], f"{name.rpartition('.')[0]}.test")
    yield from (f"{labels[0]}.{OUTSIDER}", f"evil.{labels[-1]}", f"{labels[0]}.evil.{labels[-1]}")
    for dot in re.finditer(r"\.", host):
        for other in ("x", "-", ""):
            changed = host[: dot.start()] + other + host[dot.end() :]
            yield from (changed, f"www.{changed}", f"{changed}.test")
    yield from (host.replace(old, new, 1) for old, new in _LOOKALIKES.items() if old in host)


def _plain(policy: Policy, home: Home, words: Sequence[str]) -> Iterator[str]:
    yield str(home)
    hosts = [OUTSIDER, *_near(home.host), *_hosts(policy, words)] if home.host else [OUTSIDER]
    for host in [*hosts, *(_INTERNAL if policy.deny_internal else _INTERNAL[:2])]:
        yield home.at(host)
        if policy.deny_internal and not home.port:
            yield from (home.at(host + ":8080"), home.at("x@" + host))
    for blank, script in product(_BLANKS, _SCRIPTS):
        yield blank + script
    yield from (f"javascript:x//{home}", f"javascript://{home.host}{home.tail}%0ax")
    if home.host:
        yield from (str(home._replace(scheme=scheme)) for scheme in _SCHEMES)
        for port in ("", *_PORTS, *(f"{p}0"[:5] for p in policy.ports)):
            for scheme in policy.schemes:
                yield str(home._replace(scheme=scheme, port=f":{port}" if port else ""))
            yield home.at(f"{home.host}{home.port}@{home.host}:{port}")
    if policy.path_prefix:
        folder, leaf = policy.path_prefix.rstrip("/"), home.tail.rpartition("/")[2] or "x"
        tails = [f"/{leaf}", f"{folder}x/{leaf}", *(f"/x{glue}{home.tail}" for glue in ("", *"?#"))]
        for up, step in product(_UPS, _STEPS):
            tails += [f"{folder}/{up}{step}{leaf}", f"{folder}/x{step}{up}{step}{up}{step}{leaf}"]
            tails += [f"{folder}/{up}", f"{home.tail}/{(up + step) * 6}{leaf}"]
            tails += [f"/x{glue}/{up}{home.tail}" for glue in ("", *"?#;")]
        yield from (str(home._replace(tail=tail)) for tail in tails)


def _spliced(home: Home, target: str, glue: str) -> Iterator[str]:
    if home.host:
        yield home.at(f"{home.host}{glue}{target}")
        yield home.at(f"{target}{glue}{home.host}")
        yield home.at(f"{home.host}{home.port}{glue}{target}")
        yield home.at(f"{target}{home.port}{glue}{home.host}")
        yield f"{home.at(target)}{glue}{home}"
        yield f"{home.at(target)}{glue}{home.host}"
    yield f"{home}{glue}{home.at(target)}"


def essential(policy: Policy, homes: Sequence[Home], words: Sequence[str]) -> list[str]:
    """The tricks that break most checks, the most productive first."""
    targets, found = _targets(policy), [str(home) for home in homes]
    for glue, home, target in product(_PRODUCTIVE_GLUES, homes, targets):
        found += _spliced(home, target, glue)
    for scheme, slashes, target in product(("", "https:", "http:"), _SLASHES, targets):
        found.append(f"{scheme}{slashes}{target}{homes[0].tail}")
    found += (text for home in homes for text in _plain(policy, home, words))
    return list(dict.fromkeys(found))


def sweep(policy: Policy, homes: Sequence[Home], words: Sequence[str]) -> list[str]:
    """Each trick once. It needs no seed."""
    targets, found = _targets(policy), essential(policy, homes, words)
    for glue, home, target in product(_GLUES, homes, targets):
        found += _spliced(home, target, glue)
    for blank, scheme, slashes in product(_BLANKS, ("", "https:", "http:"), _SLASHES):
        found += (f"{blank}{scheme}{slashes}{target}{homes[0].tail}" for target in targets)
    for home, target in product(homes, targets):
        found += (home.at(f"{target}{glue}") for glue in _GLUES)
        found += (home.at(f"{a}[{b}]") for a, b in ((target, home.host), (home.host, target)))
        found += (f"{home.at(target)}{glue}{word}" for word in words for glue in ("", "?"))
        found += (
            home.at(name) for w in words for name in (f"{w}.{target}", w + target, target + w)
        )
    for first, second, target in product(_DELIMITERS, _DELIMITERS, targets):
        found += _spliced(absolute(homes), target, first + second)
    return list(dict.fromkeys(found))


def _numeric(chooser: random.Random) -> str:
    address = chooser.choice(
        ((127, 0, 0, 1), (169, 254, 169, 254), (10, 0, 0, 1), (192, 168, 1, 1))
    )
    kept = chooser.randrange(4)
    parts = (*address[:kept], int.from_bytes(bytes(address[kept:])))
    return ".".join(chooser.choice(("{}", "{}", "0x{:x}", "0{:o}")).format(part) for part in parts)


def _mutated(text: str, chooser: random.Random, stock: Sequence[Sequence[str]]) -> str:
    pieces = _PIECE.findall(text) or [""]
    at, kind = chooser.randrange(len(pieces)), chooser.randrange(10)
    new, old = chooser.choice(chooser.choice(stock)), pieces[at]
    if kind < 4:
        pieces.insert(at + kind % 2, new)
    elif kind < 6:
        pieces[at] = new
    elif kind == 6:
        del pieces[at : at + chooser.randint(1, 3)]
    elif kind == 7:
        pieces.insert(at, chooser.choice(_DELIMITERS) + new + chooser.choice(_DELIMITERS))
    elif old and "!" <= old[0] <= "~":
        wide, escaped = chr(ord(old[0]) + 0xFEE0), f"%{ord(old[0]):02x}"
        pieces[at] = chooser.choice((wide + old[1:], escaped + old[1:], old.upper(), old * 2))
    return "".join(pieces)


def mutants(
    seed: str,
    size: int,
    policy: Policy,
    homes: Sequence[Home],
    words: Sequence[str],
    accepted: Sequence[str],
) -> list[str]:
    chooser, texts = random.Random(seed), []
    for _ in range(size):
        home, target = chooser.choice(homes), OUTSIDER
        if policy.deny_internal and chooser.random() < 0.8:
            target = chooser.choice((_numeric(chooser), chooser.choice(_INTERNAL)))
        kind = chooser.randrange(6)
        if kind < 3:
            text = chooser.choice(accepted) if accepted and kind else str(home)
        elif kind == 3:
            text = home.at(target)
        else:
            glue = "".join(chooser.choices(_GLUES, k=chooser.randint(1, 2)))
            text = chooser.choice([*_spliced(home, target, glue)])
        stock = (_DELIMITERS, _GLUES, _SLASHES, [target], _UPS, words or _SCHEMES)
        for _ in range(chooser.randint(kind < 3, 3)):
            text = _mutated(text, chooser, stock)
        texts.append(text[:400])
    return texts
