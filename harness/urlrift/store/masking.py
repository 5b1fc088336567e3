r"""Hides a case from a user's file. Only what is known to be harmless stays; all else is masked.

What stays is a well-known scheme, the registrable domain and port of a host that is beyond doubt,
the delimiters, and one token of each kind that the case's findings are about. So, filed under a
finding that shows `http://a.example/x|y`:

    https://bob:!$*(~@tenant.example.com:8443/reset/Ab|C1?key=a b
    https://xxx:xxxxx@xxxxxx.example.com:8443/xxxxx/xx|x0?xxx=xxx

A password may consist of delimiters and such tokens, so of a run of symbols only a few stay.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from urlrift.model import Case
from urlrift.store import harmless, remnants
from urlrift.triage.anatomy import Shape, dissect
from urlrift.triage.tokens import TOKEN, kind_of

_DELIMITERS = {
    "scheme": "",
    "userinfo": ":@",
    "host": ".:[]",
    "port": ":",
    "path": "/",
    "query": "&=",
    "fragment": "",
}
_AUTHORITY = ("userinfo", "host", "port")
_AT_SIGN = re.compile("[@\uff20\ufe6b]")
_UNIT = re.compile(f"[a-z0-9]+|{TOKEN}|.", re.DOTALL)
_DOT_SEGMENT = r"(?<![^/])(?:\.|%2[Ee]){1,2}(?![^/])"
_PATH_UNIT = re.compile(f"(?P<dots>{_DOT_SEGMENT})|{_UNIT.pattern}", re.DOTALL)
_BLANKED = str.maketrans({chr(code): "0" if chr(code).isdigit() else "x" for code in range(128)})
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_LONGEST_SLASHES = 4
_MOST_IN_RUN = 3  # symbols that stay, of which one at most is a finding's token
_MOST_IN_CREDENTIAL = 2  # symbols in a run, and a finding's tokens in all


def mask_text(text: str) -> str:
    """Letters and digits only, for text whose punctuation is no secret."""
    return _LETTER_OR_DIGIT.sub(lambda match: "0" if match[0].isdigit() else "x", text)


def _blank(text: str) -> str:
    return text.encode("ascii", "replace").decode().translate(_BLANKED)


@lru_cache(maxsize=4096)
def _is_symbol(token: str) -> bool:
    """Whether it is ASCII punctuation, a blank or a control, escaped or not."""
    character = unquote(token)
    return len(character) == 1 and character.isascii() and not character.isalnum()


def _kind(token: str, slot: str) -> str:
    return token if token in ".-" else kind_of(token, slot)


def _units(slot: str, text: str) -> Iterator[re.Match[str]]:
    return (_PATH_UNIT if slot == "path" else _UNIT).finditer(text)


def _is_word(unit: str) -> bool:
    return unit[0] in "abcdefghijklmnopqrstuvwxyz0123456789"


class _Public(NamedTuple):
    """What the shown cases hold."""

    names: frozenset[str]  # schemes, and labels of hosts
    tokens: frozenset[str]
    in_authority: frozenset[str]
    by_kind: dict[tuple[str, str], str]  # slot and kind → a token


@lru_cache(maxsize=1024)
def _public(shown: tuple[Case, ...]) -> _Public:
    names: set[str] = set()
    slots = [("build", case.build.value) for case in shown if case.build]
    for shape in (dissect(url) for case in shown for url in (case.input, case.base) if url):
        names.update([shape.scheme or "", *(shape.host or "").split(".")])
        slots += [(slot, getattr(shape, slot) or "") for slot in _DELIMITERS]
    found = [
        (slot, "X" if unit[0].isascii() and unit[0].isalpha() else unit[0])  # any capitals
        for slot, text in slots
        for unit in _units(slot, text)
        if not (unit.lastgroup or _is_word(unit[0]) or unit[0] in _DELIMITERS.get(slot, ""))
    ]
    return _Public(
        frozenset(names - {""}),
        frozenset(token for _, token in found),
        frozenset(token for slot, token in found if slot in _AUTHORITY),
        {(slot, _kind(token, slot)): token for slot, token in reversed(found)},
    )


class _Masker:
    """Masks the slots of one URL from left to right, counting the symbols that it lets through."""

    def __init__(self, public: _Public) -> None:
        self._public = public
        self._used: set[tuple[str, str]] = set()
        self._in_run, self._token_in_run, self._in_credential = 0, False, 0

    def delimiter(self, character: str, credential: bool) -> str:
        self._in_run += 1
        most = _MOST_IN_CREDENTIAL if credential else _MOST_IN_RUN
        return character if self._in_run <= most else "x"

    def word(self, text: str) -> str:
        """Passes on a text that ends the run of symbols."""
        self._in_run, self._token_in_run = 0, False
        return text

    def slot(self, slot: str, text: str, credential: bool) -> str:
        """`credential`: some parser may take this text for a user's name or password."""
        most = _MOST_IN_CREDENTIAL if credential else _MOST_IN_RUN
        delimiters, pieces = _DELIMITERS.get(slot, ""), []
        for match in _units(slot, text):
            unit = match[0]
            if _is_word(unit):
                pieces.append(self.word(unit.translate(_BLANKED)))
            elif match.lastgroup and not credential:
                pieces.append(unit)  # a dot segment, of which a path may have any number
                self._in_run, self._token_in_run = 1, True
            elif unit in delimiters:
                pieces.append(self.delimiter(unit, credential))
            elif not _is_symbol(unit):
                kept = self._token(slot, text, unit, credential) if not match.lastgroup else ""
                pieces.append(self.word(kept.ljust(len(unit), "x")))
            else:
                room = self._in_run < most and not self._token_in_run
                if kept := self._token(slot, text, unit, credential) if room else "":
                    self._in_run, self._token_in_run = self._in_run + 1, True
                pieces.append(kept.ljust(len(unit), "x"))
        return "".join(pieces)

    def _token(self, slot: str, text: str, token: str, credential: bool) -> str:
        """What stays of a token: itself, the shown one of its kind, or nothing."""
        public = self._public
        if not public.tokens or (credential and self._in_credential >= _MOST_IN_CREDENTIAL):
            return ""
        if token in (public.in_authority if credential else public.tokens):
            shown = kept = token
        elif shown := public.by_kind.get((slot, _kind(token, slot)), ""):
            if (slot, shown) not in self._used and shown != token and self._holds(text, shown):
                return ""  # the shown token itself is still to come
            kept = token if _is_symbol(token) and not credential else shown
        if not shown or (slot, shown) in self._used:
            return ""
        self._used.add((slot, shown))
        self._in_credential += credential
        return kept

    @staticmethod
    @lru_cache(maxsize=64)  # or a long slot would be searched once for each of its tokens
    def _holds(text: str, token: str) -> bool:
        return _is_symbol(token) and token in text


def _up_to_last_at_sign(shape: Shape) -> tuple[str, ...]:
    """The slots that a password with an unescaped `/`, `?` or `#` may reach across."""
    places = (n for n, text in enumerate(shape, 1) if text and _AT_SIGN.search(text))
    return Shape._fields[: max(places, default=0)]


def _public_host(shape: Shape) -> str | None:
    """The harmless end of the host. None if the "host" and "port" may be a name and a password."""
    scheme, host = (shape.scheme or "http").lower(), shape.host or ""
    if scheme not in harmless.NETWORK_SCHEMES or shape.slashes != "//":
        return None
    if "\\" in (shape.userinfo or "") or not harmless.is_port(shape.port or ""):
        return None
    if host.lower() in harmless.LOCAL_HOSTS:
        return host
    return "" if harmless.blank_address(host) else harmless.registrable_domain(host) or None


def _mask_host(masker: _Masker, host: str, kept: str | None, names: frozenset[str]) -> str:
    if kept != host and (address := harmless.blank_address(host)):
        return masker.word(address)
    hidden = host.removesuffix(kept or "")
    if hidden == "www.":
        return masker.word(host)
    masked = masker.slot("host", hidden, kept is None)
    labels, blanks = hidden.split("."), masked.split(".")
    if len(labels) == len(blanks):
        masked = ".".join(a if a in names else b for a, b in zip(labels, blanks, strict=True))
    return masked + masker.word(kept) if kept else masked


def _mask_url(url: str, public: _Public, host_disputed: bool) -> str:
    shape, masker = dissect(url), _Masker(public)
    credentials = _up_to_last_at_sign(shape)
    pieces = [shape.lead[:1]]
    if (scheme := shape.scheme) is not None:
        if scheme.lower() in harmless.SCHEMES or scheme in public.names:
            pieces.append(scheme + ":")
        else:
            pieces += [masker.slot("scheme", scheme, True), masker.delimiter(":", False)]
    if shape.slashes:
        pieces.append(masker.word(shape.slashes[:_LONGEST_SLASHES]))
    if shape.userinfo is not None:
        pieces += [masker.slot("userinfo", shape.userinfo, True), masker.delimiter("@", False)]
    if shape.host is not None:
        kept = None if host_disputed or "host" in credentials else _public_host(shape)
        pieces.append(_mask_host(masker, shape.host, kept, public.names))
        if shape.port is not None:
            pieces.append(masker.delimiter(":", kept is None))
            if kept is None:
                pieces.append(masker.slot("port", shape.port, True))
            else:
                pieces.append(masker.word(shape.port))
    for slot, opening in (("path", "/"), ("query", "?"), ("fragment", "#")):
        text = getattr(shape, slot)
        if slot == "path":
            opening, text = ("/", text[1:]) if text.startswith("/") else ("", text)
        if text is not None:
            pieces.append(opening and masker.delimiter(opening, slot in credentials))
            pieces.append(masker.slot(slot, text, slot in credentials))
    return "".join([*pieces, shape.trail[-1:]])


def mask(case: Case, shown: Iterable[Case] = (), host_disputed: bool = False) -> Case:
    """`shown` are the public cases of the findings that this one is filed under."""
    public, build = _public(tuple(shown)), case.build
    return Case(
        _mask_url(case.input, public, host_disputed),
        case.base and _mask_url(case.base, public, host_disputed),
        build and build._replace(value=_Masker(public).slot("build", build.value, True)),
    )


def leaks(reduced: Case, private: Case, public: Iterable[Case] = ()) -> bool:
    """Whether a case that was reduced from a private one still spells what masking would hide.

    That happens when a parser reacts to the secret itself. `public` are further cases whose words
    triage builds with.
    """
    if remnants.is_all_samples(reduced):
        return False
    return remnants.spells(reduced, private, [mask(private), *public])
