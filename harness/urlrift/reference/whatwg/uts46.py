"""UTS #46 ToASCII and ToUnicode, with the flags that the URL Standard sets.

The tables come from idna and unicodedata2, since the interpreter's own are years behind. idna is
asked about one character at a time: it refuses long input, and its checks of whole labels use
the interpreter's tables.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

import idna
import unicodedata2

from . import punycode, repertoire

_ACE_PREFIX = "xn--"
_NOT_STD3 = re.compile(r"[\x00-\x2c./\x3a-\x60\x7b-\x7f]")
_ZWNJ = "\u200c"
_JOINER = re.compile("[\u200c\u200d]")
_VIRAMA = 9
_DUAL_JOINING = "\u0628"
_TRANSPARENT = "\u0300"

# Bidi classes, RFC 5893 section 2.
_RIGHT_TO_LEFT = frozenset({"R", "AL", "AN"})
_IN_ANY_LABEL = frozenset({"EN", "ES", "CS", "ET", "ON", "BN", "NSM"})


def to_ascii(domain: str, strict: bool) -> str | None:
    """None on any error. `strict` is CheckHyphens, UseSTD3ASCIIRules and VerifyDnsLength."""
    labels = _process(domain, strict)
    if labels is None:
        return None
    labels = [x if x.isascii() else _ACE_PREFIX + punycode.encode(x) for x in labels]
    result = ".".join(labels)
    # The empty label after a trailing dot fails VerifyDnsLength like any other.
    if strict and (len(result) > 253 or not all(0 < len(label) < 64 for label in labels)):
        return None
    return result


def to_unicode(domain: str) -> str | None:
    """None on any error."""
    labels = _process(domain, strict=False)
    return None if labels is None else ".".join(labels)


def _process(domain: str, strict: bool) -> list[str] | None:
    """Section 4: map, normalise, break into labels, convert and validate."""
    mapped = []
    for char in domain:
        if (replacement := _map(char)) is None:
            return None
        mapped.append(replacement)
    labels = []
    for label in _nfc("".join(mapped)).split("."):
        if label.startswith(_ACE_PREFIX):
            if (decoded := _from_ace(label)) is None:
                return None
            label = decoded
        if label and not _is_valid(label, strict):
            return None
        labels.append(label)
    classes = [list(map(unicodedata2.bidirectional, label)) for label in labels if label]
    is_bidi_domain = not all(map(_RIGHT_TO_LEFT.isdisjoint, classes))
    if is_bidi_domain and not all(map(_meets_bidi_rule, classes)):
        return None
    return labels


@lru_cache(maxsize=1 << 16)
def _map(char: str) -> str | None:
    """What the mapping table puts for a character. None if it is disallowed."""
    if not repertoire.is_assigned(char):
        return None
    try:
        return idna.uts46_remap(char, std3_rules=False)
    except idna.IDNAError:
        return None


def _nfc(text: str) -> str:
    if len(text) > 256:
        # The library orders combining marks in quadratic time, unless they come sorted.
        decomposed = "".join(unicodedata2.normalize("NFD", char) for char in text)
        runs = groupby(decomposed, key=lambda char: unicodedata2.combining(char) > 0)
        text = "".join("".join(sorted(run, key=unicodedata2.combining)) for _, run in runs)
    return str(unicodedata2.normalize("NFC", text))


def _from_ace(label: str) -> str | None:
    """Decode an xn-- label, which must hold what mapping and normalising would have left."""
    decoded = punycode.decode(label.removeprefix(_ACE_PREFIX)) if label.isascii() else None
    if decoded is None or decoded.isascii():
        return None
    if any(_map(char) != char for char in decoded) or _nfc(decoded) != decoded:
        return None
    return decoded


def _is_valid(label: str, strict: bool) -> bool:
    """The criteria of section 4.1 that mapping does not ensure, apart from the bidi rule."""
    if strict and (label[2:4] == "--" or "-" in (label[0], label[-1]) or _NOT_STD3.search(label)):
        return False
    if label.startswith(_ACE_PREFIX) or unicodedata2.category(label[0]).startswith("M"):
        return False
    return all(_joiner_fits(label, joiner.start()) for joiner in _JOINER.finditer(label))


def _joiner_fits(label: str, at: int) -> bool:
    """The ContextJ rules, RFC 5892 appendix A."""
    if at > 0 and unicodedata2.combining(label[at - 1]) == _VIRAMA:
        return True
    return (
        label[at] == _ZWNJ
        and _nearest_joining_type(label, range(at - 1, -1, -1)) in ("L", "D")
        and _nearest_joining_type(label, range(at + 1, len(label))) in ("R", "D")
    )


def _nearest_joining_type(label: str, positions: Iterable[int]) -> str:
    types = (_joining_type(label[position]) for position in positions)
    return next((kind for kind in types if kind != "T"), "U")


@lru_cache(maxsize=1 << 12)
def _joining_type(char: str) -> str:
    """L, R, D or T, and U for any other.

    idna's table is private and changes shape between releases, so this reads it through the
    public check, in contexts where only the character's joining type decides.
    """
    joins_next = idna.valid_contextj(char + _TRANSPARENT + _ZWNJ + _DUAL_JOINING, 2)
    if idna.valid_contextj(_DUAL_JOINING + _ZWNJ + char, 1):
        return "D" if joins_next else "R"
    if joins_next:
        return "L"
    return "T" if idna.valid_contextj(_DUAL_JOINING + _ZWNJ + char + _DUAL_JOINING, 1) else "U"


def _meets_bidi_rule(classes: list[str]) -> bool:
    """The six conditions of RFC 5893 section 2, on the bidi classes of one label."""
    present = set(classes)
    last = next((kind for kind in reversed(classes) if kind != "NSM"), None)
    if classes[0] == "L":
        return present - _IN_ANY_LABEL == {"L"} and last in ("L", "EN")
    return (
        classes[0] in ("R", "AL")
        and present - _IN_ANY_LABEL <= _RIGHT_TO_LEFT
        and last in ("R", "AL", "EN", "AN")
        and not present >= {"EN", "AN"}
    )
