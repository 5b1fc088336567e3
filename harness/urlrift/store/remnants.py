"""Finds what is left of a private case in one that triage reduced from it.

A reduction deletes characters, and replaces them with `x`, `1` or sample texts. Whatever else the
result has in common with the private case is a remnant: of `?pw=hunter2`, `?k=hxn2` holds three
characters. One letter, or two symbols, are what a finding is about. More may spell a secret.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, lru_cache
from urllib.parse import unquote

from urlrift.model import Case
from urlrift.triage.anatomy import WITHOUT_TABS
from urlrift.triage.constructs import SAMPLE_TEXTS
from urlrift.triage.frames import SAMPLE_CASES
from urlrift.triage.tokens import SAMPLE_TOKENS

_PIECE = re.compile(r"xn--[a-z0-9\-]+|(?:%[0-9a-f]{2})+|[a-z0-9]+|[^\0-\x7f]", re.IGNORECASE)
_PORT = re.compile(r":[0-9]+\b")
_PUNYCODE = re.compile(r"xn--([a-z0-9\-]{1,59})")
# What triage puts around a token, with the digits that it reduces others to.
_FILLER = re.compile(r"[x01]*(?:[abfkpuvwyz][x01]*){0,2}")
_STRUCTURE = frozenset(":/?#@&=.[]-")
_AROUND_AN_ADDRESS = frozenset("[]:@/")
_SYMBOL_RUN = re.compile(r"(?=([\0-/:-@\[-`{-\x7f]{4}))")
_FEWEST_LETTERS = 2  # from here on, what is left of a private case counts as spelling it
_FEWEST_SYMBOLS = 3
_MOST_PIECES = 64


def _spelling(*cases: Case) -> str:
    texts = (t for c in cases for t in (c.input, c.base, c.build and c.build.value) if t)
    return "/x/".join(texts)  # so that no word and no run of symbols reaches across two texts


def _decoded_label(label: re.Match[str]) -> str:
    with suppress(UnicodeError):
        return label[1].encode().decode("punycode")
    return label[1]


def _unescaped(text: str) -> str:
    for _ in range(3):
        text = unquote(text, errors="surrogateescape")
    return text


def _folded(text: str) -> str:
    """One form for all the ways in which a parser or triage may respell a text."""
    text = _PUNYCODE.sub(_decoded_label, _unescaped(text.translate(WITHOUT_TABS)).lower())
    # Character by character, since normalising a long run of combining marks is quadratic.
    return text if text.isascii() else "".join(map(_folded_character, text))


@lru_cache(maxsize=4096)
def _folded_character(character: str) -> str:
    return unicodedata.normalize("NFKD", character).casefold()


@cache
def _stock() -> tuple[str, frozenset[str]]:
    """All that triage builds its own cases from, and the pieces of it."""
    texts = [
        text for sample in (*SAMPLE_TEXTS.values(), *SAMPLE_TOKENS.values()) for text in sample
    ]
    cases = [case for sample in SAMPLE_CASES.values() for case in sample]
    text = _spelling(*cases, *map(Case, texts))
    return text, frozenset(_PIECE.findall(text.lower()))


def _letters_left(piece: str, verbatim: bool) -> str:
    """What is not triage's own. In a `verbatim` word of the private case, only `x` is filler."""
    sample = _stock()[1]
    if piece in sample or piece.strip("x") in sample or (not verbatim and _FILLER.fullmatch(piece)):
        return ""
    letters = (c for c in _folded(piece) if c != "x" and (c.isalnum() or not c.isascii()))
    return "".join(c for c in letters if verbatim or c != "1")


def _is_within(letters: str, text: str) -> bool:
    """In order but with gaps, since a reduction deletes and replaces characters anywhere."""
    rest = iter(text)
    return all(letter in rest for letter in letters)


def _spells_letters(reduced: str, private: str, public: str) -> bool:
    pieces = {piece.lower() for piece in _PIECE.findall(reduced)}
    if len(pieces) > _MOST_PIECES:  # hardly reduced at all
        return True
    ports = set(_PORT.findall(public))  # masking keeps a port, so what is left of one tells nothing
    private = _PORT.sub(lambda port: "" if port[0] in ports else port[0], private)
    folded, public, count = _folded(private), public.lower(), 0
    whole = {*_PIECE.findall(private.lower()), *_PIECE.findall(folded)}
    for piece in pieces:
        letters = "" if piece in public else _letters_left(piece, piece in whole)
        if letters and (piece in whole or _is_within(letters, folded)):
            count += min(len(letters), len(_unescaped(piece)))  # folding may split a character
    return count >= _FEWEST_LETTERS


def _spells_symbols(reduced: str, private: str, public: str) -> bool:
    reduced, private = _unescaped(reduced), _unescaped(private)
    shared = Counter(reduced) & Counter(private)
    odd = sum(n for c, n in shared.items() if c.isascii() and not (c.isalnum() or c in _STRUCTURE))
    if odd + sum(not c.isascii() and c not in public for c in shared) >= _FEWEST_SYMBOLS:
        return True
    runs = set(_SYMBOL_RUN.findall(reduced)) & set(_SYMBOL_RUN.findall(private))
    known = set(_SYMBOL_RUN.findall(public + _stock()[0]))
    odd_runs = (set(run) for run in runs - known if not _AROUND_AN_ADDRESS.issuperset(run))
    return any(len(run - set("/.")) >= _FEWEST_SYMBOLS for run in odd_runs)


@lru_cache(maxsize=1024)
def is_all_samples(reduced: Case) -> bool:
    """Most reduced cases are, and then spell nothing of any private one."""
    text = _spelling(reduced)
    words = (piece.lower() for piece in _PIECE.findall(text))
    return not (any(_letters_left(w, True) for w in words) or _spells_symbols(text, text, ""))


def spells(reduced: Case, private: Case, public: Iterable[Case]) -> bool:
    """Whether `reduced` holds remnants of `private` that no `public` case shows."""
    texts = _spelling(reduced), _spelling(private), _spelling(*public)
    return _spells_letters(*texts) or _spells_symbols(*texts)
