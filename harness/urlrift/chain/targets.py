"""Request targets to try. For triage, a case is a target behind the plain URL's origin.

A target in absolute form, such as `http://localhost/admin`, is a case as it stands.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest

from urlrift.chain import approaches
from urlrift.chain.stack import Survey
from urlrift.chain.stack.chain import SENDABLE
from urlrift.chain.stack.servers import ABSOLUTE_HOST
from urlrift.generate import vocabulary as words
from urlrift.generate.grammar import Grammar
from urlrift.generate.home import PLAIN_HOME, Home
from urlrift.model import Case

ORIGIN = "http://a.example"
REPEATED = "/?a=1&a=3"
_UNSENDABLE = re.compile(r"[\ud800-\udc7f\udd00-\udfff]")
_RAW_BYTES = ("\udc80", "\udc85", "\udca0", "\udcff")
_TOKENS = (*words.TOKENS, *_RAW_BYTES)
_SLASHES = ("/", *r"%2F %2f // \ %5C %252F /./ /%2e/ ;/ ;k=v/ /x/../ /%2F".split())
_DOTS = ("..", *"%2e%2e .%2e %252e%252e ..; . %2e".split())
_LONGEST_MUTANT = 300


def on_the_wire(target: str) -> bytes | None:
    """Surrogate escapes stand for bytes that are not UTF-8."""
    if SENDABLE.fullmatch(target) and not _UNSENDABLE.search(target):
        return target.encode(errors="surrogateescape")
    return None


def target_of(case: Case) -> str:
    return "" if case.base is not None or case.build else case.input.removeprefix(ORIGIN)


def case_of(target: str) -> Case:
    return Case(ORIGIN + target if target.startswith("/") else target)


def split_origin(target: str) -> tuple[str, str]:
    """The scheme and host of a target in absolute form, and the rest."""
    at = 0 if target.startswith("/") else target.find("/", len("https://"))
    return target[:at], target[at:]


def _escaped(text: str) -> str:
    return "".join(f"%{byte:02X}" for byte in text.encode(errors="surrogateescape"))


def _anywhere() -> Iterator[str]:
    yield from ("/", REPEATED, *words.PATHS.every)
    yield from (f"/?{query}" for query in words.QUERIES.every)
    yield from (f"/p{query}#{f}" for query in ("", "?k=v") for f in words.FRAGMENTS.every)
    for token in _TOKENS:
        yield from (f"/x{token}y", f"/?k=x{token}y")
    for token in words.TYPICAL_TOKENS:
        yield from (f"/{token}y", f"/x{token}", f"/?x{token}y=v")


def _spellings(path: str) -> Iterator[str]:
    """Other ways to write a path, and ways in and out of it. The best known come first."""
    stem = path.rstrip("/")
    yield from (path, path.upper(), path.lower(), path.title(), stem, f"{stem}/")
    for at, character in enumerate(path):
        escape = _escaped(character)
        others = (escape, escape.lower(), f"%25{escape[1:]}", character.swapcase())
        for other in _SLASHES if character == "/" else others:
            yield path[:at] + other + path[at + 1 :]
            if character == "/":
                yield f"{path[:at]}/{other}{path[at + 1 :]}"
    yield "/" + _escaped(path[1:])
    yield from (f"{scheme}://{ABSOLUTE_HOST}{path}" for scheme in ("http", "https", "HTTP"))
    climb = stem.count("/")
    for dots in _DOTS:
        for slash in _SLASHES[:7]:
            yield f"{stem}/{(dots + slash) * climb}public/x"
            yield f"{stem}{slash}{(dots + '/') * climb}public/x"
            yield f"/public/{dots}{slash}{path[1:]}"
        yield f"{stem}/{dots}"
    for mark in "#?;":
        yield f"{stem}/x{mark}{'/..' * (climb + 1)}/public/x"
        yield f"/public{mark}/..{path}"
    for slash in _SLASHES:
        yield from (stem + slash + tail for tail in ("", "x", "#", "x#f", "?k=v"))
    for token in _TOKENS:
        yield from (stem + token, f"/{token}{path[1:]}")
    for token in words.TYPICAL_TOKENS:
        yield from (path[:2] + token + path[2:], f"{stem}/{token}", f"/{token}{path}")
    for letter in words.UNICODE:  # those that case folding turns into ASCII
        for plain in sorted({letter.lower(), letter.upper().lower()} - {letter}):
            yield from (path.replace(plain, other, 1) for other in (letter, _escaped(letter)))


def _at(home: Home, target: str) -> str:
    return target_of(home.place(Case(ORIGIN + target)))


def _in_turn(streams: Iterable[Iterable[str]]) -> Iterator[str]:
    """So that a short run gives each protected path its share."""
    return filter(None, chain.from_iterable(zip_longest(*streams)))


def protected_in(surveys: Iterable[Survey]) -> list[str]:
    """The public paths, each with the first handler that is known below it."""
    found = []
    for survey in surveys:
        for guard in (one for one in survey.guards if one.kind in ("handler", "private")):
            paths = approaches.paths_of(guard, survey)[:2]
            found += [guard.path + one.removeprefix(guard.behind) for one in paths]
    return list(dict.fromkeys(found))


def sweep(surveys: Sequence[Survey], home: Home = PLAIN_HOME) -> list[Case]:
    guards = [(guard, survey) for survey in surveys for guard in survey.guards]
    found = chain(
        _in_turn(approaches.straight(*one) for one in guards),
        _in_turn(map(_spellings, protected_in(surveys))),
        _in_turn(approaches.roundabout(*one) for one in guards),
        (_at(home, target) for target in _anywhere()),
    )
    return [case_of(target) for target in dict.fromkeys(found) if on_the_wire(target)]


def mutants(
    seed: str, size: int, surveys: Sequence[Survey], parents: Sequence[str], home: Home = PLAIN_HOME
) -> list[Case]:
    protected = [one for path in protected_in(surveys) for one in (path, f"{path.rstrip('/')}/x")]
    guards = ((guard, survey) for survey in surveys for guard in survey.guards)
    approached = list(dict.fromkeys(one for pair in guards for one in approaches.straight(*pair)))
    grammar, found = Grammar(seed), list[Case]()
    while len(found) < size:
        target = _at(home, grammar.path() + grammar.tail())
        if approached and grammar.chance(0.6):
            starts = protected if protected and grammar.chance(0.6) else approached
            target = grammar.mutated(grammar.pick(starts), target)
        elif grammar.chance(0.5):
            target = grammar.pick(parents)
        if grammar.chance(0.6):
            target = grammar.mutated(target, grammar.pick(parents))
        if on_the_wire(target) and len(target) <= _LONGEST_MUTANT:
            found.append(case_of(target))
    return found
