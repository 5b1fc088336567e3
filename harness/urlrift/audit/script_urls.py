"""URLs that run script, and their disguises: the inputs for a check of links."""

import random
from collections.abc import Iterator
from itertools import product

from urlrift.generate.home import Home

SCRIPTS = ("javascript:x", "data:text/html,x", "vbscript:x")
_MORE_SCRIPTS = (
    "data:image/svg+xml,x", "data:text/html;base64,eA==", "data:application/xhtml+xml,x",
    "data:text/xml,x", "data:text/javascript,x", "data: text/html,x", "data:TEXT/HTML,x",
    "data:text/html;image/png,x", "data:text/html,data:image/png;base64,",
    "data:image/svg+xml;base64,eA==", "data:te\txt/html,x",
)  # fmt: skip
# A browser drops the first four. The others matter where the check itself drops or maps them.
_BLANKS = (*"\t\n\r ", *"\x01\0\x0b\x0c\x1f\x7f\x85\xa0\xad\u200b\u2028\ufeff", "%09", "%20", "\\")
_REFERENCES = ("&#{};", "&#x{:x};", "&#{}", "&#X{:X};", "&#{:07}", "&#x{:09x};", "&amp;#{};")
_NAMED = {":": "&colon;", "\t": "&Tab;", "\n": "&NewLine;", "/": "&sol;", "+": "&plus;"}


def _respellings(character: str) -> Iterator[str]:
    """As markup writes it, and as a check that decodes or normalises might."""
    number = ord(character)
    yield from (form.format(number) for form in _REFERENCES)
    yield from (f"%{number:02x}", f"%25{number:02x}", f"&#38;#{number};", f"&&#35;{number};")
    yield from (_NAMED[character], "&amp;" + _NAMED[character][1:]) if character in _NAMED else ()
    yield from [chr(number + 0xFEE0)] if "!" <= character <= "~" else ()


def disguised(script: str, home: Home) -> Iterator[str]:
    scheme, _, body = script.partition(":")
    places = (0, 2, len(scheme))
    yield from (script, script.capitalize(), scheme.upper() + ":" + body)
    for at, blank in product(places, _BLANKS):
        yield script[:at] + blank + script[at:]
    for at in places:
        yield from (script[:at] + one + script[at + 1 :] for one in _respellings(script[at]))
        for blank in "\t\n\r\x01":
            yield from (script[:at] + one + script[at:] for one in _respellings(blank))
    # Where the check cuts a word out, or looks for a web URL somewhere in the text.
    yield from (script[:2] + word + script[2:] for word in (scheme, scheme + ":", "<x>", "script"))
    yield from (f"{scheme}:{script}", f"{scheme}://{home.host}{home.tail}%0a{body}")
    for glue in ("//", "\n", "?", "#", "/", "@"):
        yield from (f"{script}{glue}{home}", f"{script}{glue}{home.host}{home.tail}")


def essential(home: Home) -> Iterator[str]:
    yield from (*SCRIPTS, *_MORE_SCRIPTS)
    for script in SCRIPTS[:2]:
        yield from disguised(script, home)


def rest(home: Home) -> Iterator[str]:
    for script in (*SCRIPTS[2:], *_MORE_SCRIPTS[:2]):
        yield from disguised(script, home)
    for script in SCRIPTS:
        yield from (chr(number) + script for number in range(33))
        yield "".join(f"&#{ord(character)};" for character in script)


def mutant(chooser: random.Random, home: Home) -> str:
    """With several disguises at once."""
    text = chooser.choice(chooser.choice((SCRIPTS[:1], SCRIPTS, _MORE_SCRIPTS)))
    if not chooser.randrange(3):
        text = chooser.choice([*disguised(text, home)])
    for _ in range(chooser.randint(1, 3)):
        at = chooser.randrange(min(len(text), text.find(":") + 1 or len(text)))
        blank, kind = chooser.choice(_BLANKS), chooser.randrange(4)
        if kind < 2:
            new = chooser.choice([*_respellings(blank[0])]) if kind else blank
            text = text[:at] + new + text[at:]
        else:
            new = chooser.choice([*_respellings(text[at])]) if kind == 2 else text[at].upper()
            text = text[:at] + new + text[at + 1 :]
    return text
