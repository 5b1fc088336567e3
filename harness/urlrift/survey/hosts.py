"""The hosts that a check means to allow or to refuse, as far as its own strings spell them."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from urlrift.survey.outline import Function, Match
from urlrift.survey.ranking import Candidate, has_word

_STRING = re.compile(r"""(["'`/])((?:\\.|(?!\1)[^\\\n]){1,300})\1""")
_NAME = r"(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}"
_LITERAL = re.compile(
    rf"(?P<url>https?://)?(?P<wild>\*?\.)?(?P<host>{_NAME}|localhost|127\.0\.0\.1)"
    r"(?::[0-9]{1,5})?(?(url)(?:/[\w./~-]*)?)"
)
_QUOTED = r"""(?:"[^"\n]*"|'[^'\n]*')"""
_COMMENT = re.compile(rf"({_QUOTED})|(?<=\s)(?:#|//).*")
_LIST = re.compile(rf"(?<![\w)\]])[\[({{](?:\s*{_QUOTED}\s*,)+(?:\s*{_QUOTED})?\s*[\])}}]")
_ANY_HOST = re.compile(r"([a-z0-9_-]+(?:\.[a-z0-9_-]+)*)(?::[0-9]{1,5})?")
_IN_A_PATTERN = re.compile(r"(?<![\\\w-])(?:[a-z0-9-]{1,63}\\{0,2}\.){1,8}[a-z]{2,24}(?![\w-])")
_IS_PATTERN = re.compile(r"^\^|\\\.|\$$|https\?")
# It compares the end or the inside of a host, and so means to take subdomains.
_TAKES_SUBDOMAINS = re.compile(
    r"(?i)endswith\(|(host\w*|netloc|domain|url|origin)\.(includes|indexof|find)\("
    r"| in (\w+\.)?(\w*url|host|hostname|netloc|origin)\b"
)
_LONGEST_SEARCH = 20_000
_MOST_VARIABLES = 3  # through which a string is followed to its test
_RESERVED = ("example", "test", "internal", "local", "localhost")
_NO_HOSTS = re.compile(r".*\.(py|js|sh|md|zip|so|rs|pl)|.*\.invalid")  # files, and a dummy base


class Named(NamedTuple):
    host: str  # or *.HOST
    url: str = ""  # the whole string, if that is a URL


class Hosts(NamedTuple):
    allowed: list[Named]
    refused: list[Named]


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(accept_unknown=False)


def _is_a_host(name: str) -> bool:
    is_known = name.rpartition(".")[2] in _RESERVED or _suffixes().publicsuffix(name)
    return name == "127.0.0.1" or bool(is_known and not _NO_HOSTS.fullmatch(name))


def _named_in(text: str, takes_subdomains: bool, is_sure: bool = False) -> Iterator[Named]:
    if literal := _LITERAL.fullmatch(text):
        is_wild = literal["wild"] or (takes_subdomains and not literal["url"])
        if _is_a_host(host := literal["host"]) or is_sure:
            wild = "*." * bool(is_wild and host[-1].isalpha())
            yield Named(wild + host, text if literal["url"] and not wild else "")
    elif is_sure and (plain := _ANY_HOST.fullmatch(text)):
        yield Named(plain[1])
    elif _IS_PATTERN.search(text):
        for found in _IN_A_PATTERN.finditer(text):
            if _is_a_host(host := found[0].replace("\\", "")):
                is_whole = text[: found.start()].endswith(("/", "^"))
                yield Named(host if is_whole else f"*.{host}")


def _strings(source: str) -> list[str]:
    return [text for _, text in _STRING.findall(source)]


def _beside_a_host(source: str) -> set[str]:
    """Among hosts, `intranet` and `shop.py` are hosts too. Left out, each would be a bypass."""
    lists = map(_strings, _LIST.findall(source[:_LONGEST_SEARCH]))
    return {text for one in lists if any(any(_named_in(t, False)) for t in one) for text in one}


def _mentions(text: str, key: str) -> bool:
    return key in text and bool(re.search(rf"(?<![\w$]){re.escape(key)}(?![\w$])", text))


def _matches_of(key: str, function: Function) -> list[Match]:
    """The tests of a string or a constant, or else those of the variables that it fills."""
    keys = [key]
    for _ in range(_MOST_VARIABLES):
        if found := [one for one in function.matches if any(_mentions(one.text, k) for k in keys)]:
            return found
        filled = (name for name, value in function.variables for k in keys if _mentions(value, k))
        keys = list(dict.fromkeys(filled))
    return []


def _named_by(one: Candidate, refusal: bool) -> Iterator[tuple[Named, bool]]:
    """Each with whether it is refused. `refusal` is the answer by which the function refuses."""
    function = one.function
    # The base against which it resolves a relative URL is no host that it allows.
    bases = re.findall(r"""(?:URL\([^(),]+, *|urljoin\()(["'][^"']+["'])""", function.code)
    constants = {name: _COMMENT.sub(r"\1", value) for name, value in one.constants.items()}
    sources = {text: text for text in function.strings if text not in bases} | constants
    sure = _beside_a_host("\n".join([function.code, *constants.values()]))
    for key, source in sources.items():
        if not (texts := [t for t in _strings(source) if any(_named_in(t, False, t in sure))]):
            continue
        matches = _matches_of(key, function)
        answers = {match.accepts for match in matches}
        is_refused = answers == {refusal} or (key in constants and has_word("denying", key))
        tests = "\n".join(match.text for match in matches) or function.code
        takes_subdomains = bool(_TAKES_SUBDOMAINS.search(tests))
        for text in texts:
            yield from ((n, is_refused) for n in _named_in(text, takes_subdomains, text in sure))


def hosts_of(check: Candidate, is_inverted: bool) -> Hosts:
    """`is_inverted` says that the check refuses by returning true."""
    found, refusals = Hosts([], []), {check: is_inverted}
    for one in dict.fromkeys(check.family):
        for helper in one.helpers:
            calls = _matches_of(helper.function.heading.name, one.function)
            refusals.setdefault(helper, {call.accepts for call in calls} == {refusals[one]})
        for named, is_refused in _named_by(one, refusals[one]):
            if named not in (side := found.refused if is_refused else found.allowed):
                side.append(named)
    return found
