"""What the two standards make of a case, and how ordinary that shows it to be."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from urlrift.compare.literal import split
from urlrift.laws.meaning import Setting, normal, symptom_of
from urlrift.model import URL_COMPONENTS, Case
from urlrift.reference import rfc3986, whatwg
from urlrift.reference.rfc3986 import Reference

STANDARDS = {"rfc3986": "RFC 3986", "whatwg": "the URL Standard"}
# VALID by both, or by RFC 3986 if it is relative. UNESCAPED lacks only escapes, as `/é` does.
# A CONTESTED one is taken by one standard alone, or means something else in each.
VALID, UNESCAPED, CONTESTED, INVALID = range(4)
_SIGNIFICANT = set("\\\t\n\r")
_ZONE = re.compile(r"%(25)?[A-Za-z][A-Za-z0-9]*(?=\]$)")
_BLANKS = "".join(map(chr, range(0x21)))
_REACHABLE = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*\.?|\[.*\]")


class Ruling(NamedTuple):
    rfc3986: Reference | None  # None where it refuses
    whatwg: Reference | None
    literal: Reference  # split at its delimiters, and resolved as written
    validity: int
    repaired: tuple[Reference, ...] = ()  # readings between the two, which lenient parsers give

    def by(self, standard: str) -> Reference | None:
        return self.whatwg if standard == "whatwg" else self.rfc3986

    def permitted(self, standard: str | None) -> list[Reference]:
        """The readings that break no law. To take the text as it is written is one."""
        if named := standard and self.by(standard):
            return [named, *self.repaired[:1]] if standard == "rfc3986" else [named]
        readings = (self.literal, self.whatwg, *self.repaired)
        return [*dict.fromkeys(one for one in readings if one)]


def parts_of(url: whatwg.URL) -> Reference:
    userinfo = f"{url.username}:{url.password}" if url.password else url.username or None
    port = None if url.port is None else str(url.port)
    return Reference(url.scheme, userinfo, url.host, port, url.pathname, url.query, url.fragment)


def href_of(url: Reference) -> str:
    """With a dot segment where the path would else be read as a host or a scheme."""
    if url.host is None and url.path.startswith("//"):
        url = url._replace(path="/." + url.path)
    elif url.scheme is url.host is None and ":" in url.path.partition("/")[0]:
        url = url._replace(path="./" + url.path)
    return url.recompose()


def split_href(href: str) -> Reference:
    """The inverse of `href_of`. What cannot be a scheme is the start of a path."""
    url = split(href)
    if url.scheme and not re.fullmatch(rfc3986.SCHEME, url.scheme):
        relative = split(f"./{href}")
        return relative._replace(path=relative.path[2:])
    return url._replace(path=url.path[2:]) if url.host is None and url.path[:4] == "/.//" else url


def setting_of(url: Reference, is_accessor: bool = False, is_resolved: bool = False) -> Setting:
    return Setting((url.scheme or "").lower(), url.host is not None, is_accessor, is_resolved)


def mean_the_same(one: Reference, other: Reference) -> bool:
    setting = setting_of(other)
    symptoms = map(symptom_of, URL_COMPONENTS, one, other, [setting] * len(one))
    return one == other or set(symptoms) <= {None, "delimiter-escaped"}


def _is_valid_once_escaped(url: Reference) -> bool:
    """For a relative reference, which the URL Standard cannot read alone."""
    text = url.recompose()
    if _SIGNIFICANT.intersection(text) or text != text.strip(_BLANKS).strip():
        return False
    with suppress(rfc3986.Refusal):
        rest = url._replace(path=normal(url.path), query=None, fragment=None)
        return bool(rfc3986.parse(rest.recompose()))
    return False


def _repairs(text: str) -> Iterator[Reference]:
    """Blanks left out, backslashes turned, or what cannot be a scheme taken for a path."""
    trimmed = text.strip(_BLANKS)
    for one in (text, text.lstrip(_BLANKS), trimmed, trimmed.replace("\\", "/")):
        for cleaned in (one, re.sub("[\t\n\r]", "", one)):
            yield from (split(cleaned), split_href(cleaned))


def _loosely_resolved(reference: Reference, base: Reference) -> Iterator[Reference]:
    """RFC 3986 lets a resolver ignore the base's own scheme. An empty host leads nowhere."""
    if reference.scheme and reference.scheme.lower() == str(base.scheme).lower():
        reference = reference._replace(scheme=None)
        yield rfc3986.transform(base, reference)
    if reference.host == "" and reference.scheme is None and base.scheme in whatwg.SPECIAL_SCHEMES:
        yield rfc3986.transform(base, reference._replace(host=None))


@lru_cache(maxsize=1024)
def is_host(text: str | None) -> bool:
    """Whether a client could connect to it."""
    with suppress(whatwg.Failure):
        return bool(text and _REACHABLE.fullmatch(whatwg.parse_host(_ZONE.sub("", text))))
    return False


def _ordinary(
    text: str,
    base: str | None,
    literal: Reference,
    strict: Reference | None,
    lenient: Reference | None,
) -> int | None:
    """VALID or UNESCAPED, if the text is one of those."""
    validity = VALID if strict else UNESCAPED
    if lenient:
        return validity if mean_the_same(lenient, literal) else None
    if base is not None:
        return None
    if zone := _ZONE.search(literal.host or ""):  # as RFC 6874 allowed
        is_sound = ruling_on(text.replace(zone[0], "", 1)).validity <= UNESCAPED
    elif literal.scheme is None and literal.host is not None:
        is_sound = bool(literal.host) and ruling_on(f"http:{text}").validity <= UNESCAPED
    else:
        is_sound = literal.scheme is None and bool(strict or _is_valid_once_escaped(literal))
    return validity if is_sound else None


@lru_cache(maxsize=4096)
def ruling_on(text: str, base: str | None = None) -> Ruling:
    strict = lenient = None
    with suppress(rfc3986.Refusal):
        strict = rfc3986.parse(text) if base is None else rfc3986.resolve(base, text)
    with suppress(whatwg.Failure):
        lenient = parts_of(whatwg.parse(text, base))
    literal = strict or (
        split(text) if base is None else rfc3986.transform(split(base), split(text))
    )
    loose = () if base is None else (*_loosely_resolved(split(text), split(base)),)
    if (validity := _ordinary(text, base, literal, strict, lenient)) is not None:
        return Ruling(strict, lenient, literal, validity, loose)
    readings = () if strict else _repairs(text)
    repaired = (one if base is None else rfc3986.transform(split(base), one) for one in readings)
    validity = CONTESTED if strict or lenient else INVALID
    return Ruling(strict, lenient, literal, validity, (*loose, *repaired))


def validity_of(case: Case) -> int:
    """A join is no more ordinary than its base, and a setter's value is judged by its own law."""
    if case.base is None or case.build:
        return ruling_on(case.input).validity
    rulings = ruling_on(case.input, case.base), ruling_on(case.base), ruling_on(case.input)
    return max(one.validity for one in rulings)
