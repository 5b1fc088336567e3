"""What a URL looks like, for telling a list of them from prose. No parser is asked."""

import re
from collections.abc import Sequence

ABSOLUTE = re.compile(
    r"[\0- ]*+(?:[a-z][\w+.-]*+:[/\\]|//++[\w\[%\\@]|www\.|"
    r"(?:https?|mailto|tel|sms|data|urn|blob|about|javascript|magnet|jdbc|sips?):\S)",
    re.IGNORECASE,
)
PATH = re.compile(r"\s*+(?:\.{0,2}/(?![\s*]|/++(?:[\s!=*-]|$))|\\)")
_SCHEMELESS = re.compile(
    r"\s*+(?:(?:[\w*-]++\.)++[^\W\d_][\w-]++\.?|\d++(?:\.\d++){3}|localhost|\[[\da-f:.]++\])"
    r"(?::\d++)?(?:[/\\?#]|\s*$)"  # a host
    r"|[\w.~%-]++/(?=\S*\.[a-z])\S*$|(?:\?\w|#/)\S*$",  # a relative path, a query or a route
    re.IGNORECASE,
)
COMMENT = re.compile(r"(?:#++|//)(?:[ \t\xa0]|\r?$)|```\w*\s*$")  # or the fence of pasted Markdown


def is_reference(text: str) -> bool:
    """Whether it starts as a URL, a path or a host name does."""
    return bool(ABSOLUTE.match(text) or PATH.match(text) or _SCHEMELESS.match(text))


def is_list(lines: Sequence[str], has_base: bool) -> bool:
    """Odd strings may be among the URLs, but phrases may not outnumber them."""
    lines = [line for line in lines if not COMMENT.match(line)]
    others = [line for line in lines if not is_reference(line)]
    urls, phrases = len(lines) - len(others), sum(len(line.split()) > 1 for line in others)
    if has_base and not phrases:  # a bare word is then a relative URL, but numbers are no list
        return 2 * sum(not any(map(str.isalpha, line)) for line in others) <= len(lines)
    return urls >= phrases and urls * 4 >= len(lines)
