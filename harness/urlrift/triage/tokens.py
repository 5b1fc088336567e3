"""Sorts *tokens*, which are single characters and escapes, into kinds.

Tokens of one kind are those that parsers mostly treat alike, such as `"`, `<` and `|`.
"""

import re
import unicodedata
from functools import lru_cache
from urllib.parse import unquote

_HEX = "[0-9A-Fa-f]"
_TAIL = f"%[89ABab]{_HEX}"
# One character, escaped or not. Letters, digits, dots and hyphens are not tokens.
TOKEN = (
    f"%[CDcd]{_HEX}{_TAIL}|%[Ee]{_HEX}(?:{_TAIL}){{2}}|%[Ff]{_HEX}(?:{_TAIL}){{3}}"
    f"|%25{_HEX}{{2}}|%{_HEX}{{2}}|[A-Z]+|[^a-z0-9.\\-]"
)
UNIT = re.compile(f"{TOKEN.replace('[A-Z]+', '[A-Z]')}|.", re.DOTALL)


def _escaped(characters: str) -> tuple[str, ...]:
    return tuple(f"%{ord(character):02X}" for character in characters)


_CONTROLS = "".join(chr(code) for code in (*range(32), 127) if chr(code) not in "\t\n\r")
_DELIMITERS = "/!$&'()*+,;=:@?#"

# Kinds whose tokens can all be listed. The first of each is the one most parsers react to.
ASCII_KINDS: dict[str, tuple[str, ...]] = {
    "tab": ("\t", "\n", "\r"),
    "control": tuple(_CONTROLS),
    "space": (" ",),
    "backslash": ("\\",),
    "illegal": tuple('"<>^`{|}'),
    "bracket": ("[", "]"),
    "stray-percent": ("%",),
    "delimiter": tuple("!$&'()*+,;=:@/?#"),
    "unreserved": ("_", "~"),
    "escaped-delimiter": _escaped(_DELIMITERS + "[]"),
    "escaped-control": _escaped("\0\t\n\r" + _CONTROLS[1:]),
    "escaped-percent": ("%25",),
    "escaped-illegal": _escaped(' "<>\\^`{|}'),
    "escaped-unreserved": _escaped("aA0.-_~"),
}
SAMPLE_TOKENS: dict[str, tuple[str, ...]] = ASCII_KINDS | {
    "uppercase": ("X",),
    "escaped-twice": ("%252f", "%2541"),
    "escaped-utf8": ("%C3%BC", "%E4%B8%AD", "%C2%AD", "%C2%85", "%EF%BF%BD"),
    "escaped-not-utf8": ("%FF", "%C3", "%C0%AF", "%ED%A0%80"),
    "surrogate": ("\ud800", "\udfff"),
    "folds-to-delimiter": ("\uff0f", "\u2100", "\uff20", "\uff1a", "\uff05", "\uff3c"),
    "non-ascii": ("ü", "中", "☃", "\xa0", "\u200b", "😀", "\ufffd"),
    # In a host, what matters is how IDNA treats a character.
    "deviation": ("ß", "ς", "\u1e9e"),
    "joiner": ("\u200d", "\u200c"),
    "mapped": ("\uff41", "Ü", "\u212a", "\ufb01", "\u2460", "\u0130"),
    "ignored": ("\xad", "\u200b", "\ufeff", "\u2064", "\u034f"),
    "other-dot": ("\u3002", "\uff0e", "\uff61"),
    "symbol": ("☃", "😀", "\xa1"),
    "disallowed": ("\ufffd", "\x80", "\u202e", "\ue000", "\u2024", "\U000e01f0"),
    "right-to-left": ("\u05d0", "\u0627", "\u0661"),
    "combining": ("\u0301", "\u094d"),
}
_KIND_OF = {token: kind for kind, tokens in ASCII_KINDS.items() for token in tokens}


@lru_cache(maxsize=4096)
def kind_of(token: str, slot: str) -> str:
    if token.isascii():
        return _KIND_OF.get(token.upper()) or _other_ascii_kind(token)
    if "\ud800" <= token <= "\udfff":
        return "surrogate"
    if slot in ("userinfo", "host") and set(unicodedata.normalize("NFKC", token)) & set("/?#@:%\\"):
        return "folds-to-delimiter"
    if slot == "host":
        return _idna_kind(token)
    return "control" if token < "\xa0" else "non-ascii"


def _other_ascii_kind(token: str) -> str:
    if not token.startswith("%"):
        return "uppercase"
    if token.startswith("%25"):
        return "escaped-twice"
    try:
        return "escaped-unreserved" if unquote(token, errors="strict").isascii() else "escaped-utf8"
    except UnicodeDecodeError:
        return "escaped-not-utf8"


def _idna_kind(character: str) -> str:
    import idna

    for kind in ("deviation", "joiner", "other-dot"):
        if character in SAMPLE_TOKENS[kind]:
            return kind
    try:
        mapped = idna.uts46_remap(character, std3_rules=False)
    except idna.IDNAError:
        return "disallowed"
    if mapped != character:
        return "mapped" if mapped else "ignored"
    if unicodedata.bidirectional(character) in ("R", "AL", "AN"):
        return "right-to-left"
    category = unicodedata.category(character)[0]
    return {"M": "combining", "L": "non-ascii", "N": "non-ascii"}.get(category, "symbol")


def name_of(token: str) -> str:
    """An ASCII token in words: `circumflex accent`, `escaped semicolon`."""
    character = unquote(token)
    fallback = {"\t": "tab", "\n": "line feed", "\r": "carriage return"}.get(character)
    name = unicodedata.name(character, fallback or f"control {ord(character):02x}").lower()
    return name if character == token else f"escaped {name}"
