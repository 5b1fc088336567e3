"""Inputs made from a policy, from its validator's source, and from the URLs that it accepts."""

import random
import re
import string
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, product
from typing import NamedTuple

from urlrift.audit import drawn, internal_hosts, patterns, script_urls
from urlrift.audit.claims import ORIGIN
from urlrift.audit.internal_hosts import LOOPBACK
from urlrift.audit.policy import LINK_PURPOSES, OPAQUE_ORIGIN, Policy, ascii_host
from urlrift.generate import hints
from urlrift.generate.home import Home

OUTSIDER = "evil.test"
_SCHEMES = "https http ftp ws wss gopher file javascript data httpx httpsx xhttps".split()
_SCRIPTS = ("javascript:x", "data:,x", "file:///x", "vbscript:x", "JavaScript:x", "java\tscript:x")
_BLANKS = ("", " ", "\t", "\n", "\r", "\x01", "\0", "\xa0")
_SLASHES = (
    "//", "/", "", "///", "////", "/\\", "\\/", "\\\\", "\\", "/\t/", "/\n/", "/\r/", "/\t\\",
    "//\\", "/.//", "/..//", "/%2f", "/%5c", "/ /",
)  # fmt: skip
# These stay on the site as they are, and leave it once a check has decoded or tidied them.
_DORMANT_SLASHES = (
    "/.//", "/x/..//", "/./\\", "/%2e//", "/%2f", "%2f%2f", "/%5c", "/%09/", "/%252f", "%20//",
    "/／", "/ /", "/\x0b/", "/\u200b/", "\xa0//", "/;//", "/&#47;", "/?//", "#//", "/https://",
    "/http://", "@", ".", ":x@",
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
# A parser refuses these or takes them for no port, and some clients dial all the same.
_ODD_PORTS = (":0", f":{65536 + 8080}", ":+8080", ":80_80", "%3a8080")
_LENGTHS = (300, 2100)  # past the usual limits of 255 and about 2,048
_LOOKALIKES = {"a": "а", "e": "е", "o": "о", "i": "ı", "s": "ſ", "ss": "ß", "k": "\u212a", "l": "1"}
_PIECE = re.compile(r"(?s)%[0-9a-fA-F]{2}|[A-Za-z0-9]+|.")


_MOST_SIDE_HOMES, _MOST_FILLED = 40, 150


class Stock(NamedTuple):
    """What inputs are made of."""

    policy: Policy
    homes: Sequence[Home]
    words: Sequence[str]
    patterns: Sequence[str]

    @property
    def is_link(self) -> bool:
        return self.policy.purpose in LINK_PURPOSES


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


def registered_homes(policy: Policy) -> list[Home]:
    """An app's own scheme has no host, so all of such a URL is a tail."""
    homes = (Home.of(url) if "://" in url else Home("", "", "", url) for url in policy.exact)
    pairs = zip(homes, policy.exact, strict=True)
    return [home if str(home) == url else home._replace(tail="") for home, url in pairs]


def possible_homes(
    policy: Policy, words: Sequence[str] = (), sources: Sequence[str] = ()
) -> Iterator[Home]:
    """The plainest first. The validator's own strings hint at the shape that it requires."""
    yield from registered_homes(policy)
    texts = patterns.plain_texts(sources)
    origins = [one for one in drawn.origins(texts) if not policy.host_breach(one.host)]
    hosts = list(dict.fromkeys((*_hosts(policy, words), *(one.host for one in origins))))
    ports = ["", *(f":{port}" for port in (*policy.ports, 443)), *hints.ports_in(words)]
    ports = list(dict.fromkeys((*ports, *(one.port for one in origins))))
    schemes = sorted(policy.schemes or ("https", "http"), key=lambda scheme: scheme != "https")
    usual = hints.tails(words, policy.path_prefix or "/")
    tails = [*usual[:5], *drawn.tails(texts, policy), *usual, *drawn.tails_with_words(texts, words)]
    for tail in [""] if policy.purpose == "origin" else dict.fromkeys(tails):
        yield from [Home("", "", "", tail)] if tail else ()
        for port, scheme, host in product(ports, schemes, hosts):
            yield Home(scheme, host, port, tail)


def _side_homes(stock: Stock) -> list[Home]:
    """The paths and hosts that the source singles out, where it may check by other rules."""
    home, policy, texts = absolute(stock.homes), stock.policy, patterns.plain_texts(stock.patterns)
    found = [one for one in drawn.origins(texts) if policy.lists(one.host)]
    found += [one._replace(tail=home.tail) for one in found]
    if policy.purpose == "origin":
        found = [one._replace(tail="") for one in found]
    else:
        folders = [
            word + "x" * word.endswith("/") for word in stock.words if re.match(r"/\w", word)
        ]
        found += (home._replace(tail=tail) for tail in drawn.tails([*texts, *folders], policy))
    return [one for one in dict.fromkeys(found) if one not in stock.homes][:_MOST_SIDE_HOMES]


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
    inside = internal_hosts.to_try(policy)
    yield from map(home.at, [*hosts, *(inside if policy.deny_internal else inside[:2])])
    # For a check that supplies a missing scheme.
    for target in _targets(policy) if home.host else ():
        bare = (target, *(f"{home.host}{glue}{target}" for glue in (".", "@", ":x@")))
        yield from (host + home.tail for host in (*bare, f"{target}\\@{home.host}"))
    for blank, script in product(_BLANKS, _SCRIPTS):
        yield blank + script
    yield from (f"javascript:x//{home}", f"javascript://{home.host}{home.tail}%0ax")
    if home.host:
        for host, odd in product((home.host, *_targets(policy)), _ODD_PORTS):
            yield home._replace(port=odd).at(host)
        yield from (str(home._replace(scheme=scheme)) for scheme in _SCHEMES)
        # A check may look at the host under one scheme only.
        for scheme, target in product(("ftp", "file", *policy.schemes), _targets(policy)):
            yield home._replace(scheme=scheme).at(target)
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


def _beside_the_registered(home: Home) -> Iterator[str]:
    url, (path, mark, query) = str(home), home.tail.partition("?")
    yield from (url + more for more in ("/x", "x", "/", "?x=1", "&x=1", "#x", ";x", ".x", "/../x"))
    longer = (path + more for more in ("/x", "x", "/../x", "/%2e%2e/x", "%2f..%2fx", "\\..\\x"))
    others = ("/x", "/x" + path, path[:-1], path.upper(), path.rpartition("/")[0] + "/x", "/")
    yield from (str(home._replace(tail=one + mark + query)) for one in (*longer, *others))
    yield from (str(home._replace(tail=one)) for one in (path, f"{path}?x=1", f"/x?{path}"))
    yield from (f"https://{OUTSIDER}/{glue}{url}" for glue in ("", "?", "#"))


def _other_origins(stock: Stock) -> Iterator[str]:
    yield OPAQUE_ORIGIN
    for home in stock.homes:
        for host in (OUTSIDER, "localhost", LOOPBACK, *_near(home.host), *stock.words):
            yield from (f"http://{host}", f"https://{host}", f"http://{host}:3000")
        for word in ("localhost", LOOPBACK, "null", *stock.words):
            yield from (f"{scheme}://{word}.{OUTSIDER}" for scheme in ("http", "https"))


def _dormant(home: Home, target: str) -> Iterator[str]:
    """What a rewriter may turn into another destination."""
    origin = str(home._replace(tail=""))
    yield from (slashes + target for slashes in _DORMANT_SLASHES)
    yield from (origin + slashes + target for slashes in ("//", "/\\", *_DORMANT_SLASHES[:7]))
    yield from (f"{home}{glue}//{target}" for glue in ("", "?next=", "?url=https:"))


def _overlong(stock: Stock) -> Iterator[str]:
    """For a check that gives up on a long URL, or looks only at its start."""
    numbers = (int(word) for word in stock.words if re.fullmatch("[1-9][0-9]{3}", word))
    home, sizes = absolute(stock.homes), sorted({*_LENGTHS, *islice(numbers, 3)})
    for size, target in product(sizes, _targets(stock.policy)[:1]):
        padding = "x" * size
        yield home.at(target) + padding
        yield from (home.at(f"{host}@{target}") for host in (f"{home.host}:{padding}", padding))
        yield home.at(f"{home.host}.{'x.' * (size // 2)}{target}")
    for size in sizes if stock.is_link else ():
        yield from (" " * size + _SCRIPTS[0], _SCRIPTS[0] + "x" * size)


def _fillers(policy: Policy, home: Home) -> list[str]:
    """What is worth putting in the slot of a pattern."""
    found = [*"x-/\\", "..", "../..", "%2e%2e", "..%2f..", "javascript", "javascript:x"]
    for target in _targets(policy):
        found += (target + glue for glue in ("", *"/#?\\.", "\\@", "/x", "\\@x"))
        found += (glue + target for glue in (*"/\\@.", "//", "\t/", ":x@", "x@", "https://"))
    found += ["evil", "evil-", "test", "8080", f"{OUTSIDER}\\@{home.host}"]
    return found + (internal_hosts.to_try(policy) if policy.deny_internal else [])


def _from_the_source(stock: Stock, glues: Sequence[str], depth: int) -> Iterator[str]:
    """Draws as they are, the tricks on each side home, and draws with a trick in a slot."""
    policy, homes = stock.policy, stock.homes
    for text in patterns.plain_texts(stock.patterns)[: _MOST_SIDE_HOMES * depth]:
        yield from drawn.placed(text, homes)
    for home in _side_homes(stock):
        for target in _targets(policy):
            yield from (home.at(target), f"//{target}{home.tail}", f"/\\{target}{home.tail}")
            yield from (text for glue in glues for text in islice(_spliced(home, target, glue), 2))
        if stock.is_link:
            yield from (f"{script}//{home.tail}" for script in script_urls.SCRIPTS)
    filled = drawn.filled(stock.patterns, _fillers(policy, absolute(homes)), depth)
    for text in islice(filled, _MOST_FILLED * depth**2):
        yield from islice(drawn.placed(text, homes), 2)


def _distinct(texts: Iterable[str], policy: Policy) -> list[str]:
    if policy.purpose == "origin":
        texts = (text for text in texts if ORIGIN.fullmatch(text) or text == OPAQUE_ORIGIN)
    return list(dict.fromkeys(texts))


def essential(stock: Stock) -> list[str]:
    """The tricks that break most checks, the most productive first."""
    policy, homes, words, _ = stock
    targets, found = _targets(policy), [str(home) for home in homes]
    found += _other_origins(stock) if policy.purpose == "origin" else ()
    found += script_urls.essential(absolute(homes)) if stock.is_link else ()
    found += (text for home in registered_homes(policy) for text in _beside_the_registered(home))
    found += map(absolute(homes).at, internal_hosts.to_try(policy)) if policy.deny_internal else ()
    for glue, home, target in product(_PRODUCTIVE_GLUES, homes, targets):
        found += _spliced(home, target, glue)
        if policy.base and home.host:  # a client may join these otherwise than it parses them
            found += (text.partition(":")[2] for text in islice(_spliced(home, target, glue), 2))
    for scheme, slashes, target in product(("", "https:", "http:"), _SLASHES, targets):
        found.append(f"{scheme}{slashes}{target}{homes[0].tail}")
    found += (text for target in targets[:1] for text in _dormant(absolute(homes), target))
    found += (text for home in homes for text in _plain(policy, home, words))
    found += _overlong(stock)
    return _distinct(chain(found, _from_the_source(stock, ("\\@", ".", "@", "#"), 1)), policy)


def sweep(stock: Stock) -> list[str]:
    """Each trick once. It needs no seed."""
    policy, homes, words, _ = stock
    targets, found, first = _targets(policy), essential(stock), absolute(homes)
    found += script_urls.rest(first) if stock.is_link else ()
    for host in internal_hosts.to_try(policy) if policy.deny_internal else ():
        plain = first._replace(port=first.port or ":8080")
        found += (plain.at(host), first.at("x@" + host), first._replace(scheme="http").at(host))
        found += (first.at(host + colon + "8080") for colon in ("%3a", ":+"))
    for glue, home, target in product(_GLUES, homes, targets):
        found += _spliced(home, target, glue)
    found += _from_the_source(stock, _PRODUCTIVE_GLUES, 3)
    for tail in drawn.tails_with_words(patterns.plain_texts(stock.patterns), words):
        for target in targets[:1]:
            hosts = (target, f"{target}\\@{first.host}", f"{first.host}.{target}")
            found += map(first._replace(tail=tail).at, hosts)
    for blank, scheme, slashes in product(_BLANKS, ("", "https:", "http:"), _SLASHES):
        found += (f"{blank}{scheme}{slashes}{target}{homes[0].tail}" for target in targets)
    for home, target in product(homes, targets):
        found += (home.at(f"{target}{glue}") for glue in _GLUES)
        found += (home.at(f"{a}[{b}]") for a, b in ((target, home.host), (home.host, target)))
        found += (f"{home.at(target)}{glue}{word}" for word in words for glue in ("", "?"))
        found += (
            home.at(name) for w in words for name in (f"{w}.{target}", w + target, target + w)
        )
    for word, target in product(words, targets[:1]):  # a check may strip it, or read it as a key
        found += (f"{word}//{target}", f"{word}/{target}", f"{first}?{word}=https://{target}")
    for one, other, target in product(_DELIMITERS, _DELIMITERS, targets):
        found += _spliced(first, target, one + other)
    for home in _side_homes(stock)[:8]:
        found += _plain(policy, home, ())
    return _distinct(found, policy)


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


def _origin_mutant(chooser: random.Random, text: str, stock: Stock) -> str:
    """Only its host, scheme and port change, and only to what a browser could send."""
    fallback, names = absolute(stock.homes), [*"._-x1", OUTSIDER, "evil"]
    for _ in range(20):
        host = _mutated(text.partition("//")[2], chooser, (names, stock.words or names))
        port = chooser.choice(("", "", "", f":{chooser.choice(_PORTS)}"))
        if ORIGIN.fullmatch(origin := chooser.choice(("https://", "http://")) + host + port):
            return origin
    return str(fallback)


def mutants(seed: str, size: int, stock: Stock, accepted: Sequence[str]) -> list[str]:
    (policy, homes, words, sources), chooser, texts = stock, random.Random(seed), []
    sides, fillers = _side_homes(stock) or homes, _fillers(policy, absolute(homes))
    for _ in range(size):
        home, target = chooser.choice(homes if chooser.randrange(4) else sides), OUTSIDER
        if policy.deny_internal and chooser.random() < 0.8:
            listed = chooser.choice(internal_hosts.to_try(policy))
            target = chooser.choice((internal_hosts.respelled(chooser, policy), listed))
        kind = chooser.randrange(7 if sources else 6)
        if stock.is_link and chooser.randrange(2 if policy.hosts else 5):
            texts.append(script_urls.mutant(chooser, home))
            continue
        if kind < 3:
            text = chooser.choice(accepted) if accepted and kind else str(home)
        elif kind == 3:
            text = home.at(target)
        elif kind == 6:
            text = chooser.choice([*drawn.placed(drawn.mutant(chooser, sources, fillers), homes)])
        else:
            glue = "".join(chooser.choices(_GLUES, k=chooser.randint(1, 2)))
            text = chooser.choice([*_spliced(home, target, glue)])
        if policy.purpose == "origin":
            texts.append(_origin_mutant(chooser, text, stock))
            continue
        pieces = (_DELIMITERS, _GLUES, _SLASHES, [target], _UPS, words or _SCHEMES)
        for _ in range(chooser.randint(kind < 3, 1 if kind == 6 else 3)):
            text = _mutated(text, chooser, pieces)
        texts.append(text[:400])
    return texts
