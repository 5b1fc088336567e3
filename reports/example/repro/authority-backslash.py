#!/usr/bin/env python3
# Reproduces a finding of urlrift. It prints each reading, and exits 1 while the finding holds.
from __future__ import annotations

import sys

CAUSE = 'A backslash in the authority: urllib and furl read host "b.example"; rfc3986 and ref-whatwg read host "a.example"; yarl and ref-rfc refuse it.'
FIX = 'Refuse any URL that holds a backslash before its query.'


def main():
    claim = Claim(
        id='authority-backslash',
        case=Case(input='http://a.example\\@b.example/'),
        kind='value',
        component='host',
        severity='high',
        concerned=('urllib', 'rfc3986'),
        groups=(('urllib', 'furl'), ('rfc3986', 'ref-whatwg')),
        readings={
            'urllib': Reading(outcome='ok', scheme='http', userinfo='a.example\\', host='b.example', path='/', params=(), href='http://a.example\\@b.example/'),
            'rfc3986': Reading(
                outcome='ok',
                scheme='http',
                host='a.example',
                path='%5C@b.example/',
                href='http://a.example%5C@b.example/',
                reread=Reading(outcome='ok', scheme='http', userinfo='a.example%5C', host='b.example', path='/', href='http://a.example%5C@b.example/'),
            ),
        },
    )
    subjects = {
        'urllib': parser_1_1(),  # found with '3.11.6'
        'rfc3986': parser_2_1(),  # found with '2.0.0'
    }
    terms = {'engine': 'guided'}
    return conclude(still_disagree, claim, subjects, terms, 2.0, CAUSE, FIX)


def parser_1_1():
    import re
    from urllib.parse import parse_qsl, quote, urlencode, urljoin, urlsplit
    REFUSALS = (ValueError,)
    LEAKS = (UnicodeError,)  # a ValueError, but not meant as a refusal
    _IPV6 = re.compile(r"[0-9a-f:.]{0,45}(::|(:[0-9a-f]{1,4}){6})[0-9a-f:.]{0,45}(%.*)?", re.I | re.S)

    def parse(url: str) -> dict[str, object]:
        parts = urlsplit(url)
        host, password = parts.hostname, parts.password
        try:
            port, refused = parts.port, None
        except ValueError:  # a caller that reads only the host never meets this
            port, refused = None, ["port"]
        return {
            "scheme": parts.scheme or None,
            "userinfo": parts.username if password is None else f"{parts.username}:{password}",
            "host": f"[{host}]" if host and ":" in host and _IPV6.fullmatch(host) else host,
            "port": port,
            "path": parts.path,
            "query": parts.query or None,
            "fragment": parts.fragment or None,
            "params": parse_qsl(parts.query, keep_blank_values=True) if parts.query else (),
            "href": parts.geturl(),
            "refused": refused,
        }

    return adapted(locals())


def parser_2_1():
    from typing import Any
    from rfc3986 import uri_reference
    from rfc3986.exceptions import RFC3986Exception
    REFUSALS = (RFC3986Exception,)

    def _components(uri: Any) -> dict[str, object]:
        return {
            "scheme": uri.scheme,
            "userinfo": uri.userinfo,
            "host": uri.host,
            "port": uri.port,
            "path": uri.path or "",
            "query": uri.query,
            "fragment": uri.fragment,
            "href": uri.unsplit(),
        }

    def parse(url: str) -> dict[str, object]:
        return _components(uri_reference(url))

    return adapted(locals())


# The parts of urlrift that made the finding.
from typing import Any, NamedTuple

class Build(NamedTuple):
    """A value to put into one component through a library's builder."""

    component: str
    value: str
from collections.abc import Callable, Mapping
from itertools import combinations, product
from urllib.parse import unquote, unquote_plus
import ipaddress
import re
DEFAULT_PORTS = {"http": "80", "https": "443", "ws": "80", "wss": "443", "ftp": "21"}
_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_RESPELLABLE = re.compile(r'%[0-9A-Fa-f]{2}|[ "%<>\\^`{|}\xa0-\ud7ff\ue000-\U0010ffff]')
_DOT_SEGMENT = re.compile(r"(?:\.|%2e){1,2}", re.IGNORECASE)
_LONGEST_LABEL = 255  # Punycode is quadratic, and no resolver takes a longer name

def _respell(match: re.Match[str]) -> str:
    unit = match[0]
    if len(unit) == 1:
        return "%" + unit.encode().hex("%").upper()
    character = chr(int(unit[1:], 16))
    return character if _UNRESERVED.match(character) else unit.upper()

def normal_text(text: str) -> str:
    return _RESPELLABLE.sub(_respell, text)

def normal_scheme(scheme: str) -> str:
    return scheme.lower() if scheme.isascii() else scheme.translate(_ASCII_LOWER)

def normal_userinfo(userinfo: str) -> str:
    user, _, password = userinfo.partition(":")
    return normal_text(userinfo if password else user)

def _plain_punycode(label: str) -> str:
    if label.isascii() or len(label) > _LONGEST_LABEL:
        return label
    return "xn--" + label.encode("punycode").decode()

def normal_host(host: str) -> str:
    if host.startswith("[") and host.endswith("]"):
        address, percent, zone = host[1:-1].partition("%")
        try:
            return f"[{ipaddress.IPv6Address(address).compressed}{percent}{zone}]"
        except ValueError:
            pass
    if host.isascii():
        return host.lower()
    return ".".join(map(_plain_punycode, host.translate(_ASCII_LOWER).split(".")))

def normal_port(port: str, scheme: str) -> str:
    """Empty for the scheme's default."""
    if port.isascii() and port.isdigit():
        port = port.lstrip("0") or "0"
    return "" if port == DEFAULT_PORTS.get(scheme) else port

def normal_path(path: str, scheme: str = "", host: str = "") -> str:
    if not path:
        return "/" if host and scheme in ("http", "https") else ""
    if "/." not in path and "%2e" not in path and "%2E" not in path:
        return normal_text(path)
    rooted = path.startswith("/")
    segments: list[str] = []
    for segment in path.split("/"):
        if rooted and segment in (".", ".."):
            if segment == ".." and len(segments) > 1:
                segments.pop()
        elif _DOT_SEGMENT.fullmatch(segment):
            segments.append(segment.upper())  # decoding it would make a dot segment
        else:
            segments.append(normal_text(segment))
    if rooted and path.endswith(("/.", "/..")):
        segments.append("")
    return "/".join(segments)
Json = dict[str, Any]
Params = tuple[tuple[str, str | None], ...]
URL_COMPONENTS = ("scheme", "userinfo", "host", "port", "path", "query", "fragment")
BUILD_COMPONENTS = ("segment", "query", "user", "fragment")

class Case(NamedTuple):
    input: str
    base: str | None = None
    build: Build | None = None

    def to_json(self) -> Json:
        record: Json = {"input": self.input, "base": self.base}
        if self.build:
            record["build"] = self.build._asdict()
        return record

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Case:
        """Raises ValueError, naming the field but never echoing its value."""
        text, base, build = record.get("input"), record.get("base"), record.get("build")
        if not isinstance(text, str):
            raise ValueError('"input" is missing or is not a string')
        if not isinstance(base, str | None):
            raise ValueError('"base" is neither a string nor null')
        if build is None:
            return cls(text, base)
        if not (
            isinstance(build, dict)
            and build.get("component") in BUILD_COMPONENTS
            and isinstance(build.get("value"), str)
        ):
            raise ValueError(f'"build" needs a "value" and a "component" of {BUILD_COMPONENTS}')
        return cls(text, None, Build(build["component"], build["value"]))

    @property
    def length(self) -> int:
        return len(self.input) + len(self.base or "") + (len(self.build.value) if self.build else 0)

class Reading(NamedTuple):
    """What one parser made of one case."""

    outcome: str
    scheme: str | None = None
    userinfo: str | None = None
    host: str | None = None
    port: str | None = None
    path: str | None = None
    query: str | None = None
    fragment: str | None = None
    params: Params | None = None
    href: str | None = None
    error: str | None = None
    reread: Reading | None = None  # the same parser's reading of `href`, where that differs
    # With "ok": components whose own accessor refuses, and those that the API cannot give.
    refused: frozenset[str] = frozenset()
    lacks: frozenset[str] = frozenset()

    @property
    def is_bare_consent(self) -> bool:
        """A validator accepts without giving any component."""
        where = (self.scheme, self.userinfo, self.host, self.port, self.path)
        return self.outcome == "ok" and where == (None,) * len(where)

    @property
    def meaning(self) -> tuple[Any, ...]:
        """The outcome, the components, the parameters, and the accessors that refuse."""
        return self[:9], self.refused

    def to_json(self) -> Json:
        if self.outcome != "ok":
            return {"outcome": self.outcome, "error": self.error}
        record = {name: getattr(self, name) for name in ("outcome", *URL_COMPONENTS, "href")}
        if self.params is not None:
            record["params"] = [list(pair) for pair in self.params]
        if self.reread:
            record["reread"] = self.reread.to_json()
        for name in ("refused", "lacks"):
            if components := getattr(self, name):
                record[name] = [one for one in URL_COMPONENTS if one in components]
        return record

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Reading:
        get = record.get
        params, reread = get("params"), get("reread")
        reading = cls(
            record["outcome"],
            get("scheme"),
            get("userinfo"),
            get("host"),
            get("port"),
            get("path"),
            get("query"),
            get("fragment"),
            None if params is None else tuple([(key, value) for key, value in params]),
            get("href"),
            get("error"),
            cls.from_json(reread) if reread else None,
        )
        if "refused" not in record and "lacks" not in record:
            return reading
        refused, lacks = frozenset(get("refused") or ()), frozenset(get("lacks") or ())
        if not (refused | lacks).issubset(URL_COMPONENTS):
            raise ValueError('"refused" and "lacks" must list components')
        return reading._replace(refused=refused, lacks=lacks)
Subjects = Mapping[str, Callable[[Case], Reading]]  # by name, in the order of the panel
_SEPARATORS = {"path": "/", "userinfo": ":", "query": "&", "fragment": "\0"}

class Claim(NamedTuple):
    """What a finding says."""

    id: str
    case: Case
    kind: str
    component: str
    severity: str
    concerned: tuple[str, ...]
    groups: tuple[tuple[str, ...], ...]
    readings: Mapping[str, Reading]  # as they were found
    intended: Reading | None = None  # what a builder should give

def _meaning(reading: Reading, component: str, case: Case) -> object:
    """Spellings that mean the same do not count."""
    if component == "accept":
        return reading.outcome
    if component == "error":
        return (reading.error or "").partition(":")[0]
    if component in reading.refused:
        return None
    if component == "params":
        return [(key, value or "") for key, value in reading.params or ()]
    text, scheme = getattr(reading, component) or "", normal_scheme(reading.scheme or "")
    normalisers: dict[str, Callable[[str], str]] = {
        "scheme": normal_scheme,
        "userinfo": normal_userinfo,
        "host": normal_host,
        "port": lambda port: normal_port(port, scheme),
        "path": lambda path: normal_path(path, scheme, reading.host or ""),
    }
    text = normalisers.get(component, normal_text)(text)
    if case.build and component in _SEPARATORS:  # a builder may escape more than it must
        decode = unquote_plus if component == "query" else unquote
        return [decode(piece) for piece in text.split(_SEPARATORS[component])]
    return text

def _is_unstable(read: Callable[[Case], Reading], case: Case) -> bool:
    first = read(case)
    again = first if first.href is None else read(Case(first.href))
    views = [
        [_meaning(one, name, case) for name in ("accept", *URL_COMPONENTS, "params")]
        + [one.query is None, one.fragment is None]
        for one in (first, again)
    ]
    return again.outcome != "abstain" and views[0] != views[1]

def still_disagree(claim: Claim, subjects: Subjects, _: Mapping[str, Any]) -> bool:
    """Some parsers that the finding sets apart must still differ on its component."""
    case, component = claim.case, claim.component
    if claim.kind in ("crash", "hang", "unstable"):
        faulty = [subjects[name] for name in claim.groups[0] if name in subjects]
        if claim.kind == "unstable":
            return any(_is_unstable(read, case) for read in faulty)
        return any(read(case).outcome in ("crash", "hang") for read in faulty)

    def differ(a: Reading, b: Reading) -> bool:
        return _meaning(a, component, case) != _meaning(b, component, case)

    def still(was: tuple[Reading, Reading], a: Reading, b: Reading) -> bool:
        if component in ("accept", "error"):
            return differ(a, b) and "abstain" not in (a.outcome, b.outcome)
        if {a.outcome, b.outcome} != {"ok"}:  # to refuse the input is a mend too
            return False
        if component in (a.refused - was[0].refused) | (b.refused - was[1].refused):
            return False
        # Between two releases, or in a cosmetic finding, the spelling is the difference.
        return differ(a, b) if differ(*was) else getattr(a, component) != getattr(b, component)

    then, now = claim.readings, {name: read(case) for name, read in subjects.items()}
    if len(claim.concerned) == 1:
        [name], intended = claim.concerned, claim.intended
        return bool(intended and still((then[name], intended), now[name], intended))
    pairs = [
        (a, b)
        for groups in combinations(claim.groups, 2)
        for a, b in product(*groups)
        if a in now and b in now and differ(then[a], then[b])
    ]
    return any(still((then[a], then[b]), now[a], now[b]) for a, b in [claim.concerned, *pairs])
from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any
import builtins
from collections.abc import Mapping
from typing import Any, Callable  # noqa: UP035 - older interpreters run this file
COMPONENTS = ("scheme", "userinfo", "host", "port", "path", "query", "fragment")
_NONE: frozenset[str] = frozenset()

def is_refusal(error: BaseException) -> bool:
    """In the user's code: any ValueError, and any exception that a library defines itself."""
    is_built_in = getattr(builtins, type(error).__name__, None) is type(error)
    return isinstance(error, ValueError) or (isinstance(error, Exception) and not is_built_in)

def describe(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}"[:300]
    except BaseException:  # the parser's own `__str__` ran
        return type(error).__name__
_NO_PAIRS = ()

class WrongType(Exception):
    """An adapter broke its contract. That is a crash, whatever it counts as a refusal."""

def _text(value: Any, name: str) -> str | None:
    """A subclass may compare, hash or pickle in its own way, so only its characters are taken."""
    if value is None or type(value) is str:
        return value
    if issubclass(type(value), str):
        return str.__str__(value)
    raise WrongType(f"{name} must be a string or None, not {type(value).__name__}")

def _port(port: Any) -> str | None:
    is_number = issubclass(type(port), int) and type(port) is not bool
    return int.__repr__(port) if is_number else _text(port, "port")

def _pair(pair: Any) -> tuple[Any, Any]:
    if not isinstance(pair, (tuple, list)) or len(pair) != 2 or pair[0] is None:
        raise WrongType("params must be pairs of a name and a value")
    return _text(pair[0], "a name in params"), _text(pair[1], "a value in params")

def _pairs(params: Any) -> tuple[tuple[Any, Any], ...]:
    if type(params) is not list and not hasattr(params, "__iter__"):
        raise WrongType(f"params must be pairs, not {type(params).__name__}")
    pairs = tuple(params)
    for pair in pairs:
        if not (type(pair) is tuple and len(pair) == 2 and type(pair[0]) is type(pair[1]) is str):
            return tuple(map(_pair, pairs))
    return pairs

def _refused(names: Any) -> frozenset[str]:
    if not isinstance(names, (tuple, list)) or not all(name in COMPONENTS for name in names):
        raise WrongType("refused must be a list of components")
    return frozenset(name for name in COMPONENTS if name in names)

def _exceptions(adapter: Any, name: str) -> tuple[type[BaseException], ...]:
    found = getattr(adapter, name, ())
    kinds = tuple(found) if isinstance(found, (tuple, list, set, frozenset)) else (found,)
    if not all(isinstance(kind, type) and issubclass(kind, BaseException) for kind in kinds):
        raise WrongType(f"{name} must be a tuple of exception classes")
    return kinds

def traits_of(adapter: Any) -> list[str] | None:
    """None if they are not a collection of strings."""
    traits = getattr(adapter, "TRAITS", ())
    if isinstance(traits, (tuple, list, set, frozenset)) and all(type(t) is str for t in traits):
        return list(traits)
    return None

def _failed(outcome: str, error: str) -> tuple[Any, ...]:
    return (
        outcome,
        None,
        None,
        None,
        None,
        None,
        None,
        None,
        None,
        None,
        error,
        None,
        _NONE,
        _NONE,
    )
_OUT_OF_MEMORY = _failed("crash", "MemoryError: the parser ran out of memory")

def reader(adapter: Any) -> Callable[[str, str | None, Any], tuple[Any, ...]]:
    """A function from input, base and build to the fields of a reading, in their order.

    Whatever the adapter does, the function raises nothing and returns only plain types.
    """
    parse = adapter.parse
    join, build = getattr(adapter, "join", None), getattr(adapter, "build", None)
    try:
        is_strict = hasattr(adapter, "REFUSALS")
        refusals = _exceptions(adapter, "REFUSALS" if is_strict else "ALSO_REFUSALS")
        leaks = _exceptions(adapter, "LEAKS")
        leaks += (WrongType,)
        if traits_of(adapter) is None:
            raise WrongType("TRAITS must be a tuple of strings")
    except WrongType as error:
        crash = _failed("crash", describe(error))
        return lambda text, base, built: crash

    def read(text: str, base: str | None, built: Any) -> tuple[Any, ...]:
        try:
            if built:
                href = _text(build(text, *built), "the built URL") if build else None
                parts = None if href is None else parse(href)
            elif base is None:
                parts = parse(text)
            else:
                parts = join(base, text) if join else None
            if type(parts) is not dict:
                if parts is None:
                    return _failed("abstain", "its API has no such operation")
                if not isinstance(parts, Mapping):
                    raise WrongType(f"the result must be a mapping, not {type(parts).__name__}")
            get = parts.get
            # Spelled out, as a call for each field would cost more than some parsers do.
            return (
                "ok",
                v if (v := get("scheme")) is None or type(v) is str else _text(v, "scheme"),
                v if (v := get("userinfo")) is None or type(v) is str else _text(v, "userinfo"),
                v if (v := get("host")) is None or type(v) is str else _text(v, "host"),
                v if (v := get("port")) is None or type(v) is str else _port(v),
                v if (v := get("path")) is None or type(v) is str else _text(v, "path"),
                v if (v := get("query")) is None or type(v) is str else _text(v, "query"),
                v if (v := get("fragment")) is None or type(v) is str else _text(v, "fragment"),
                v if (v := get("params")) is None or v is _NO_PAIRS else _pairs(v),
                v if (v := get("href")) is None or type(v) is str else _text(v, "href"),
                None,
                None,
                _NONE if (v := get("refused")) is None else _refused(v),
                _NONE,
            )
        except MemoryError:
            return _OUT_OF_MEMORY
        except leaks as error:
            return _failed("crash", describe(error))
        except refusals as error:
            return _failed("reject", describe(error))
        except BaseException as error:  # SystemExit too: a parser must not end the run
            refuses = not is_strict and is_refusal(error)
            return _failed("reject" if refuses else "crash", describe(error))

    return read
Read = Callable[[Case], Reading]

def adapted(adapter: Any) -> Read:
    """From an adapter's module, or from its names."""
    read = reader(SimpleNamespace(**adapter) if isinstance(adapter, dict) else adapter)
    return lambda case: Reading(*read(*case))
import multiprocessing
import warnings
StandaloneTest = Callable[[Claim, Subjects, Mapping[str, Any]], bool]  # the last: the question

def read_apart(read: Read, case: Case, seconds: float) -> Reading:
    """In a child process, which may hang or die."""
    context = multiprocessing.get_context("fork")
    results, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(read(case).to_json()))
    child.start()
    sender.close()
    try:
        return Reading.from_json(results.recv()) if results.poll(seconds) else Reading("hang")
    except EOFError:
        return Reading("crash", error="Exit: the process gave no reading")
    finally:
        child.kill()

def conclude(
    test: StandaloneTest,
    claim: Claim,
    subjects: Mapping[str, Read],
    terms: Mapping[str, Any],
    deadline: float,
    cause: str,
    fix: str,
) -> int:
    def shown(name: str) -> Read:
        def read(case: Case) -> Reading:
            was = claim.readings[name].outcome
            if was in ("crash", "hang"):
                reading = read_apart(subjects[name], case, deadline if was == "hang" else 60)
            else:
                reading = subjects[name](case)
            fields = {key: value for key, value in reading.to_json().items() if value is not None}
            print(f"{ascii(name)[1:-1]} on {case.input!a}\n    {fields!a}")
            return reading

        return read

    warnings.simplefilter("ignore")
    print(f"{claim.id}: {ascii(cause)[1:-1]}\ninput {claim.case.to_json()!a}")
    holds = test(claim, {name: shown(name) for name in subjects}, terms)
    print(f"{ascii(fix)[1:-1]}\nThe finding holds." if holds else "The finding no longer holds.")
    return int(holds)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Exception as error:  # a traceback would exit 1, as if the finding held
        print(f"cannot run: {error!a}", file=sys.stderr)
        sys.exit(2)
