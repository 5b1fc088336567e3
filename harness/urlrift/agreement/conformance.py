"""The conformance kit: tests an adapter and its transport, not how right its parser is."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from urlrift.compare.comparison import COMPONENT_NAMES, members
from urlrift.compare.forms import ApiShape, difference, normal_form, written_form
from urlrift.compare.literal import BUILD_KEY, as_written, split
from urlrift.generate.corpora import own_cases
from urlrift.model import URL_COMPONENTS, Build, Case, Reading
from urlrift.parsers.spec import Parser
from urlrift.text import clipped

_TRAITS = {"empty-is-absent", "fills-port", "request-target"}
_TRAITS |= {f"no-{name}" for name in (*URL_COMPONENTS, "params")}
_FULL = Case("https://user:pass@a.example:8443/p/q?k=v&j=w#f")
_BARE = Case("http://a.example/p")
_SETTABLE = Case("http://user@a.example:8443/p")
_SETTINGS = (
    ("scheme", "https"),
    ("user", "name"),
    ("password", "word"),
    ("host", "b.example"),
    ("host", "[2001:db8::1]"),
    ("port", "81"),
    ("path", "/x/y"),
    ("segment", "x"),
    ("fragment", "x"),
)
_LANDS_IN = {"user": "userinfo", "password": "userinfo", "segment": "path"}
# Each would break a line reader, a JSON codec or a C string, if mishandled.
_AWKWARD = ('"', "\\", "\n", "\r", "\0", "\x7f", "\x85", "ü", "\u2028", "😀", "\ud800", "%FF")


class Check(NamedTuple):
    name: str
    problem: str | None


def _misread(parser: Parser, case: Case, may_abstain: bool = False) -> str | None:
    [reading] = parser.read([case])
    if reading.outcome == "abstain" and may_abstain:
        return None
    if reading.outcome != "ok":
        return f"{reading.outcome} on {case.input}: {reading.error}"
    got, wanted = (
        normal_form(written_form(one, ApiShape(parser.info.traits), case))
        for one in (reading, as_written(case))
    )
    wrong = [COMPONENT_NAMES[1 << bit] for bit in members(difference(got, wanted))]
    faults = [f"{name} {getattr(reading, name)!r}" for name in wrong]
    return f"{case.input} gives {', '.join(faults)}" if faults else None


def _not_set(parser: Parser, build: Build) -> str | None:
    """Only the component itself is looked at: what else a setter changes is the library's doing."""
    case = _within_its_terms(parser, _SETTABLE)._replace(build=build)
    [reading] = parser.read([case])
    call = f"setting the {build.component} to {build.value}"
    if reading.outcome == "abstain":
        return None
    if reading.built and reading.built.href is None:
        return f"{call} gives a built reading with no href"
    if reading.outcome != "ok":
        return f"{reading.outcome} on {call}: {reading.error}"
    name = _LANDS_IN.get(build.component, build.component)
    if f"no-{name}" in parser.info.traits or name in reading.lacks:
        return None
    got = getattr(reading, name) or ""
    wanted = getattr(as_written(case), name)
    # A library that sets both credentials at once may drop the other one.
    is_set = build.value in got.split(":") if name == "userinfo" else got == wanted
    return None if is_set else f"{call} gives the {name} {got!r}"


def _garbled(parser: Parser) -> str | None:
    """A parser may refuse, keep, escape or drop a character. A transport leaves other traces."""
    cases = [Case(f"http://a.example/x{token}y?k=z") for token in _AWKWARD]
    for token, case, reading in zip(_AWKWARD, cases, parser.read(cases), strict=True):
        seen = f"{reading.path or ''}?{reading.query or ''}"
        twice = token.encode(errors="ignore").decode("latin-1")
        if reading.outcome == "hang" or (reading.error or "").startswith(("Exit:", "Protocol:")):
            return f"{clipped(case.input)}: {reading.error}"
        if reading.outcome == "ok" and token == "\0" and seen == "/x?" and reading.query is None:
            return "a NUL ends the string early; leave out the capability nul"
        if twice and twice != token and twice in seen:
            return f"{clipped(token)} comes back as {clipped(seen)}: UTF-8 read as Latin-1"
    return None


def _malformed(readings: Sequence[Reading]) -> str | None:
    for reading in readings:
        if not all(isinstance(value, str | None) for value in (*reading[1:8], reading.href)):
            return f"a component is neither a string nor null: {reading!r}"
        if reading.outcome in ("reject", "crash") and not reading.error:
            return f"a {reading.outcome} has no error"
        if Reading.from_json(json.loads(json.dumps(reading.to_json())))[:8] != reading[:8]:
            return f"a reading does not survive JSON: {reading!r}"
    return None


def _within_its_terms(parser: Parser, case: Case) -> Case:
    """A library that knows no userinfo or no fragment may leave that text in the next component."""
    url, traits = split(case.input), parser.info.traits
    url = url._replace(userinfo=None) if "no-userinfo" in traits else url
    url = url._replace(fragment=None) if "no-fragment" in traits else url
    return case._replace(input=url.recompose())


def _of_a_parser(parser: Parser) -> Iterator[Check]:
    yield Check("components without delimiters", _misread(parser, _within_its_terms(parser, _FULL)))
    yield Check("absent components", _misread(parser, _BARE))
    [ipv6] = parser.read([Case("http://[2001:db8::1]:81/")])
    bare = ipv6.host and not ipv6.host.startswith("[")
    yield Check("IPv6 host in brackets", f"the host is {ipv6.host!r}" if bare else None)
    yield Check("resolves or abstains", _misread(parser, Case("../r", _BARE.input + "/q/s"), True))
    built = _BARE._replace(build=Build("query", BUILD_KEY))
    yield Check("builds or abstains", _misread(parser, built, True))
    problems = (_not_set(parser, Build(*setting)) for setting in _SETTINGS)
    yield Check("sets each component or abstains", next(filter(None, problems), None))


def _takes_none(parser: Parser) -> str | None:
    """A rewriter may change anything, and a validator refuse anything, but not every URL."""
    readings = parser.read([_FULL, _BARE, Case("https://www.example.com/")])
    if any(reading.outcome == "ok" for reading in readings):
        return None
    return f"{readings[1].outcome} on {_BARE.input}: {readings[1].error}"


def checks(parser: Parser) -> Iterator[Check]:
    unknown, is_parser = parser.info.traits - _TRAITS, parser.info.shape == "parser"
    yield Check("known traits", f"unknown: {', '.join(sorted(unknown))}" if unknown else None)
    if is_parser:
        yield from _of_a_parser(parser)
    else:
        yield Check("accepts an ordinary URL", _takes_none(parser))
    yield Check("awkward text arrives intact", _garbled(parser))
    [long] = parser.read([Case(_BARE.input + "x" * 60_000)])
    cut = long.outcome == "hang" or (is_parser and long.path and len(long.path) != 60_002)
    yield Check("a long input", f"{long.outcome}, path of {len(long.path or '')}" if cut else None)
    cases = own_cases()
    together = parser.read(cases)
    yield Check("well-formed readings", _malformed(together))
    apart = [parser.read([case])[0] for case in reversed(cases)][::-1]
    moved = [
        case
        for case, a, b in zip(cases, together, apart, strict=True)
        if (a.meaning, a.href) != (b.meaning, b.href)
    ]
    yield Check("no state between cases", f"{clipped(moved[0].input)} changes" if moved else None)
