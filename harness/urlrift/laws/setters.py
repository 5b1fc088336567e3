"""The law for setters: only that component changes, and the value comes back as it went in.

A segment and a query value are plain text. A library may take any other value as URL text, as the
URL Standard does, so `a%20b` may come back either way. It may refuse or ignore what the standards
give it a reason to. The URL Standard's own result is right.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import quote

from urlrift.compare.literal import BUILD_KEY, split
from urlrift.compare.spelling import DEFAULT_PORTS
from urlrift.laws.breach import ELSEWHERE, SLIGHT, SYMPTOMS, Breach, crash
from urlrift.laws.comparing import LEAD_ORDER, Comparer, Difference
from urlrift.laws.features import with_slots
from urlrift.laws.meaning import normal
from urlrift.laws.standards import UNESCAPED, href_of, is_host, parts_of, ruling_on, split_href
from urlrift.laws.subject import Subject, parts_in
from urlrift.model import Build, Case, Reading
from urlrift.reference import rfc3986, whatwg
from urlrift.reference.rfc3986 import Reference

_COMPONENTS = {"user": "userinfo", "password": "userinfo", "segment": "path"}
_ATTRIBUTES = {
    **{"scheme": "protocol", "user": "username", "password": "password", "host": "hostname"},
    **{"port": "port", "path": "pathname", "fragment": "hash"},
}
_AS_URL_TEXT = {
    **dict.fromkeys(("user", "password"), rfc3986.REG_NAME),
    **{"scheme": rfc3986.SCHEME, "host": rfc3986.HOST, "port": rfc3986.PORT},
    **{"path": rfc3986.PATH_ABEMPTY, "segment": rfc3986.SEGMENT},
    **{"query": rfc3986.QUERY, "fragment": rfc3986.FRAGMENT},
}


def component_of(build: Build) -> str:
    return _COMPONENTS.get(build.component, build.component)


def _by_the_url_standard(text: str, build: Build) -> Reference | None:
    with suppress(whatwg.Failure):
        if attribute := _ATTRIBUTES.get(build.component):
            return parts_of(whatwg.set_attribute(whatwg.parse(text), attribute, build.value))
    return None


def _escaped(value: str, safe: str = "") -> str:
    return quote(value, safe, errors="surrogatepass")


def _spellings(value: str, ending: str) -> list[str]:
    """As plain text, and as URL text with the delimiters in `ending` escaped."""
    as_text = "".join(quote(one, safe="") if one in ending else one for one in value)
    return [*dict.fromkeys((_escaped(value), normal(as_text)))]


def _with_query(url: Reference, value: str) -> Iterator[Reference]:
    """The pair may stand alone, or anywhere among the others, with or in place of its namesakes."""
    pairs = url.query.split("&") if url.query else []
    others = [one for one in pairs if one.partition("=")[0] != BUILD_KEY]
    for pair in [f"{BUILD_KEY}={_escaped(value)}", *[BUILD_KEY] * (not value)]:
        among = ([*others[:at], pair, *others[at:]] for at in range(len(others), -1, -1))
        for query in (*among, [pair], [*pairs, pair]):
            yield url._replace(query="&".join(query))


def _with_value(url: Reference, build: Build) -> Iterator[Reference]:
    """Every result in which the value is where it was meant to go."""
    name, value = build
    user, colon, password = (url.userinfo or "").partition(":")
    if name == "query":
        yield from _with_query(url, value)
    elif name == "user":
        for one in _spellings(value, ":@/?#"):
            yield url._replace(userinfo=one + colon + password or None)
    elif name == "password":
        yield from (url._replace(userinfo=f"{user}:{one}") for one in _spellings(value, "@/?#"))
    elif name == "fragment":
        yield from (url._replace(fragment=one) for one in reversed(_spellings(value, "#")))
    elif name == "segment":
        for folder in (url.path.removesuffix("/"), url.path.rstrip("/")):
            yield from (url._replace(path=f"{folder}/{_escaped(value, one)}") for one in ("", "/"))
    elif name == "path":
        for one in (_spellings(value, "?#")[-1], _escaped(value, "/")):
            is_loose = url.host is not None and one[:1] not in ("", "/")
            yield url._replace(path="/" * is_loose + one)
    else:
        yield url._replace(**{name: value})
        if name == "scheme" and url.port == DEFAULT_PORTS.get((url.scheme or "").lower()):
            yield url._replace(scheme=value, port=None)
    if not value and name in ("query", "fragment", "port", "scheme", "host"):
        yield with_slots(url, {name: None})
    if not value and name in ("user", "segment"):
        yield url._replace(userinfo=None) if name == "user" else url


def _fits(url: Reference, build: Build) -> bool:
    """Whether the URL can take the value, so that the setter has no reason to do anything else."""
    name, value = build
    if not value or not value.isprintable() or value[0] in "?#":
        return False
    if name in ("segment", "path"):
        is_odd = value.startswith("/") != (name == "path") or value in (".", "..")
        if is_odd or (url.host is None and not url.path.startswith("/")):
            return False
    elif name in ("scheme", "user", "password", "host", "port") and not url.host:
        return False
    if name == "host" and "%" in value and "[" not in value:
        return False
    if name == "scheme" and "file" in (value.lower(), str(url.scheme).lower()):
        return False
    result = next(_with_value(url, build))
    return split(text := result.recompose()) == result and ruling_on(text).validity <= UNESCAPED


def _refusal(case: Case, url: Reference, standard_result: Reference | None) -> Iterator[Breach]:
    assert case.build
    name, value = case.build
    is_declined = name == "scheme" and standard_result == ruling_on(case.input).whatwg
    if (
        _fits(url, case.build)
        and ruling_on(case.input).whatwg
        and not (standard_result and is_declined)
    ):
        right = (href_of(standard_result or next(_with_value(url, case.build))),)
        if re.fullmatch(_AS_URL_TEXT[name], value):
            yield Breach("setter", "accept", "refused", "href", right)


def _is_injected(build: Build, href: str, url: Reference) -> bool:
    """Whether a delimiter of the value went into the URL as it is."""
    name, value = build
    ending = {"path": "[?#\\s]", "segment": "[?#\\s]", "query": "[&#\\s]", "fragment": "\\s"}
    delimiter = re.search(ending.get(name, r"[:/?#@\\\s]"), re.sub(r"^\[.*\]$", "", value))
    return bool(delimiter) and href.count(value) > url.recompose().count(value)


def _differences(
    build: Build, href: str, url: Reference, permitted: list[Reference]
) -> list[Difference]:
    got, own = split(href), component_of(build)
    found = Comparer().in_written(href, permitted)
    # How a value is escaped is the library's affair, and the parser's spelling is judged elsewhere.
    found = [one for one in found if SYMPTOMS[one.symptom].nature != SLIGHT]
    if " " in url.recompose():  # the blank may be the input's own
        found = [one for one in found if one.symptom != "left-bare"]
    if own == "path" and not got.query and not got.fragment:
        dropped = [one for one in found if one.component in ("query", "fragment")]
        if dropped and dropped == found:
            return [dropped[0]._replace(symptom="navigates")]
        found = [one for one in found if one not in dropped]
    if found and found[0].symptom != "brackets-lost" and _is_injected(build, href, url):
        moved = Comparer().differences(got, permitted)
        return [Difference((moved or found)[0].component, "injected")]
    return [Difference(own, "ignored")] if found and got == url else found


def breaches(case: Case, subject: Subject, standard: str | None) -> Iterator[Breach]:
    before, after, build = subject.read(Case(case.input)), subject.read(case), case.build
    assert build
    if before.outcome != "ok":
        return
    url = split(case.input if before.href is None else before.href)
    standard_result = _by_the_url_standard(case.input, build)
    held = after.built or (after if after.outcome == "ok" else None)
    if not held or held.href is None:
        if after.outcome in ("crash", "hang"):
            yield crash(after.outcome, after.error)
        elif after.outcome == "reject":
            yield from _refusal(case, url, standard_result)
        return
    if standard_result and held.href == href_of(standard_result):
        yield from _held(held, subject)
    elif standard_result and standard == "whatwg":
        got = split_href(held.href)
        differing = (
            one for one in LEAD_ORDER if getattr(got, one) != getattr(standard_result, one)
        )
        found = Comparer(is_resolved=True).differences(got, [standard_result])
        first = found[0] if found else Difference(next(differing, "path"), "respelled")
        symptom = "ignored" if got == url else first.symptom
        yield Breach("setter", first.component, symptom, "href", (href_of(standard_result),))
    elif wrong := [*_written(case, held.href, url, standard_result)]:
        # A library of RFC 3986 takes a plus for itself, when it writes and when it reads.
        is_back = build.component == "query" and (BUILD_KEY, build.value) in (after.params or ())
        yield from (one for one in wrong if not (is_back and one.symptom == "plus-and-space"))
    elif _fits(url, build) or (build.component == "host" and is_host(build.value)):
        yield from _held(held, subject)


def _written(
    case: Case, href: str, url: Reference, standard_result: Reference | None
) -> Iterator[Breach]:
    """`url` is the input as the subject writes it. It may still hold what it leaves unwritten."""
    build = case.build
    assert build
    fits, results = _fits(url, build), [*_with_value(url, build)]
    others = [*_with_value(split(case.input), build), *filter(None, [standard_result])]
    own = component_of(build)
    if not fits:  # then it may also do nothing, or make anything of its own component
        if not Comparer().differences(split(href)._replace(**{own: getattr(url, own)}), [url]):
            return
        is_idle = not url.host and not (own == "path" and split(href).host)
        if is_idle or (own in ("host", "scheme") and not build.value):
            return  # no standard says what should come of it
        # What it writes must not split elsewhere, even if the value would have it so.
        results = [url, *(one for one in results if split(one.recompose()) == one)]
    right = results[:1]
    if standard_result and not (fits and Comparer().differences(standard_result, results)):
        right.insert(0, standard_result)
    for component, symptom in _differences(build, href, url, [*results, *others]):
        host = split(href).host
        is_diverted = symptom != "brackets-lost" and host != url.host and is_host(host)
        if not fits and own in ("scheme", "host", "port") and symptom != "brackets-lost":
            symptom = "injected"
        values = (*dict.fromkeys(map(href_of, right)),)
        yield Breach("setter", component, symptom, "href", values, ELSEWHERE * is_diverted)


def _held(held: Reading, subject: Subject) -> Iterator[Breach]:
    """The object's accessors, straight after the setter, against the URL that it writes."""
    if held.host and held.href is not None:
        again = subject.read(Case(held.href))
        unknown = subject.lacks(held) | held.refused | again.refused
        comparer = Comparer(is_accessor=True, unknown=unknown)
        permitted = [split(held.href), *[parts_in(again)] * (again.outcome == "ok")]
        permitted.append(permitted[0]._replace(path=permitted[0].path.removeprefix("/")))
        for found in comparer.differences(parts_in(held), permitted)[:1]:
            right = getattr(permitted[0], found.component)
            yield Breach("setter", found.component, "held-otherwise", found.component, (right,))
