"""The WHATWG reference against ada-url. docs/references.md settles each excused difference."""

import importlib.util
import random
import unicodedata
from collections import Counter
from contextlib import suppress
from itertools import product

import idna

from urlrift.reference import whatwg

ATTRIBUTES = ("href", "origin", "username", "password", "hostname", "port", "pathname")


def ours(text, base):
    try:
        url = whatwg.parse(text, base)
    except whatwg.Failure:
        return None
    port = "" if url.port is None else str(url.port)
    return url.href, url.origin, url.username, url.password, url.host or "", port, url.pathname


def theirs(text, base):
    import ada_url

    try:
        url = ada_url.URL(text, base)
    except ValueError:
        return None
    return tuple(getattr(url, name) for name in ATTRIBUTES)


def domain_defect(hostname):
    """Why a host that ada-url accepts must fail, judged without the reference. Else None."""
    labels = []
    for label in filter(None, hostname.split(".")):
        if label.startswith("xn---") and "-" not in label[5:]:
            return "Punycode starts with its delimiter"
        labels.append(label[4:].encode().decode("punycode") if label[:4] == "xn--" else label)
    for label in labels:
        if any(c == "\u200c" and not idna.valid_contextj(label, i) for i, c in enumerate(label)):
            return "U+200C beside a character that does not join"
    if not any(map(is_right_to_left, labels)):
        return None
    for label in labels:
        try:
            idna.check_bidi(label, check_ltr=True)
        except idna.IDNABidiError:
            if not is_right_to_left(label):
                return "bidi rule in a label beside a right-to-left one"
            if "\u200c" in label or "\u200d" in label:
                return "bidi rule in a label with a joiner"
    return None


def is_right_to_left(label):
    return any(unicodedata.bidirectional(char) in ("R", "AL", "AN") for char in label)


def excuse(text, base):
    if base is not None and ours(base, None) is None:
        text, base = base, None
    accepted = theirs(text, base)
    if accepted and whatwg.validation_errors(text, base)[-1:] == ["domain-to-ASCII"]:
        return domain_defect(accepted[ATTRIBUTES.index("hostname")])
    return None


def test_agrees_with_ada(oracle_cases, require):
    require(importlib.util.find_spec("ada_url"), "ada-url")
    tally = Counter()
    for case in oracle_cases:
        mine, other = ours(*case), theirs(*case)
        if mine == other:
            tally["both accept" if mine else "both refuse"] += 1
        else:
            reason = mine is None and excuse(*case)
            assert reason, (case, mine, other)
            tally[reason] += 1
    print(tally)
    assert min(tally["both accept"], tally["both refuse"]) > len(oracle_cases) / 5


SETTER_VALUES = {
    "protocol": ["http", "HTTPS", "ws", "file", "app", "a+b", "1a"],
    "username": ["u", "u:p", "%41"],
    "password": ["p", "p@ss", "%zz"],
    "hostname": ["b.example", "0x7f.1", "[0::1]", "b.example:81", "localhost", "faß.example"],
    "port": ["0", "80", "443", "0081", "65535", "65536"],
    "pathname": ["/x/../y", "x", "//x", "/.//x", "/C|/..", "%2e"],
    "search": ["k=v", "?k='"],
    "hash": ["f", "#f`"],
}
SET_ON = [
    *["http://u:p@a.example:443/p?q#f", "https://a.example/", "ws://:p@[::1]:81", "app:p?q#f"],
    *["file:///C:/p", "file://a.example/p", "app://a.example:80", "app://", "app:/p", "app:/.//p"],
]


def setter_cases():
    rng = random.Random(16)
    for attribute, values in SETTER_VALUES.items():
        for text, value in product(SET_ON, ["", *values]):
            yield text, attribute, value
            for token in rng.sample("\t\n \0/\\?#@:[]%.'é", 6):
                at = rng.randint(0, len(value))
                yield text, attribute, value[:at] + token + value[at:]


def test_setters_agree_with_ada(require):
    require(importlib.util.find_spec("ada_url"), "ada-url")
    import ada_url

    changed = set()
    for text, attribute, value in setter_cases():
        before, other = whatwg.parse(text), ada_url.URL(text)
        with suppress(ValueError):  # the binding raises where the standard does nothing
            setattr(other, attribute, value)
        after = whatwg.set_attribute(before, attribute, value)
        assert after.href == other.href, (text, attribute, value)
        if after != before:
            changed.add(attribute)
    assert changed == set(whatwg.ATTRIBUTES)
