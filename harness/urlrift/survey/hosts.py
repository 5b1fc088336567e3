"""The hosts that a check means to allow, as far as its own strings spell them."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from urlrift.survey.ranking import Candidate, has_word

_STRING = re.compile(r"""(["'`/])((?:\\.|(?!\1)[^\\\n]){1,300})\1""")
_NAME = r"(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}"
_LITERAL = re.compile(
    rf"(?P<url>https?://)?(?P<wild>\*?\.)?(?P<host>{_NAME}|localhost|127\.0\.0\.1)"
    r"(?::[0-9]{1,5})?(?(url)(?:/[\w./~-]*)?)"
)
_IN_A_PATTERN = re.compile(r"(?<![\\\w-])(?:[a-z0-9-]{1,63}\\{0,2}\.){1,8}[a-z]{2,24}(?![\w-])")
_IS_PATTERN = re.compile(r"^\^|\\\.|\$$|https\?")
# It compares the end or the inside of a host, and so means to take subdomains.
_TAKES_SUBDOMAINS = re.compile(
    r"(?i)endswith\(|(host\w*|netloc|domain|url|origin)\.(includes|indexof|find)\("
    r"| in (\w+\.)?(\w*url|host|hostname|netloc|origin)\b"
)
_RESERVED = ("example", "test", "internal", "local", "localhost")
_NO_HOSTS = re.compile(r".*\.(py|js|sh|md|zip|so|rs|pl)|.*\.invalid")  # files, and a dummy base


class Allowed(NamedTuple):
    host: str  # or *.HOST
    url: str = ""  # the whole string, if that is a URL


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(accept_unknown=False)


def _is_a_host(name: str) -> bool:
    is_known = name.rpartition(".")[2] in _RESERVED or _suffixes().publicsuffix(name)
    return name == "127.0.0.1" or bool(is_known and not _NO_HOSTS.fullmatch(name))


def _named_in(text: str, takes_subdomains: bool) -> Iterator[Allowed]:
    if literal := _LITERAL.fullmatch(text):
        is_wild = literal["wild"] or (takes_subdomains and not literal["url"])
        if _is_a_host(host := literal["host"]):
            wild = "*." * bool(is_wild and host[-1].isalpha())
            yield Allowed(wild + host, text if literal["url"] and not wild else "")
    elif _IS_PATTERN.search(text):
        for found in _IN_A_PATTERN.finditer(text):
            if _is_a_host(host := found[0].replace("\\", "")):
                is_whole = text[: found.start()].endswith(("/", "^"))
                yield Allowed(host if is_whole else f"*.{host}")


def allowed_by(check: Candidate) -> list[Allowed]:
    found: list[Allowed] = []
    for one in check.family:
        takes_subdomains = bool(_TAKES_SUBDOMAINS.search(one.function.code))
        lists = [value for name, value in one.constants.items() if not has_word("denying", name)]
        # The base against which it resolves a relative URL is no host that it allows.
        bases = re.findall(r"""(?:URL\([^(),]+, *|urljoin\()(["'][^"']+["'])""", one.function.code)
        for source in (*(text for text in one.function.strings if text not in bases), *lists):
            for _, text in _STRING.findall(source):
                found += _named_in(text, takes_subdomains)
    return list(dict.fromkeys(found))
