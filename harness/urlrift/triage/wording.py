"""The part of a finding's sentence that is derived from its readings."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote, unquote_plus

from urlrift.compare.comparison import COMPONENT_NAMES, FAULTS, exception_type
from urlrift.compare.forms import ACCEPT, FIELDS, ApiShape, difference, normal_form, written_form
from urlrift.compare.roster import HANDFUL, is_crowd, named, the_main
from urlrift.compare.values import shown
from urlrift.compare.verdict import STANDARD_NAMES
from urlrift.model import REFERENCES, URL_COMPONENTS, Case, Reading
from urlrift.parsers.built_in import PARSERS
from urlrift.parsers.clients import CLIENTS
from urlrift.text import listed, quoted, visible

_MOST_CLAUSES = 5
_BUILT_IN = frozenset((*PARSERS, *CLIENTS))
_MOST_OWN = 6
_MOST_AT_FAULT = 8
_LIMITS = (120, 2000, 1 << 20)  # a long value is clipped, unless that hides the difference


class _Clause(NamedTuple):
    """What is true of each of some parsers."""

    names: Sequence[str]
    verb: str  # in the plural
    words: str

    def said(self, always: Collection[str], most: int = HANDFUL) -> str:
        singular = {"are": "is", "crash": "crashes"}.get(self.verb, f"{self.verb}s")
        verb = self.verb if len(self.names) > 1 else singular
        return f"{named(self.names, always, most)} {verb} {self.words}"


def own_among(names: Iterable[str]) -> list[str]:
    """Those that the user brought. Where there are many, as in a chain, none is singled out."""
    own = [name for name in names if name not in _BUILT_IN]
    return own if len(own) <= _MOST_OWN else []


def _is_subsequence(short: str, long: str) -> bool:
    remaining = iter(long)
    return all(character in remaining for character in short)


def effect(bit: int, reading: Reading, literal: Reading) -> str:
    """What a parser does to one component, in words that hold for any input of the cause."""
    if bit in FAULTS:
        crash = f"crashes with {exception_type(reading)}"
        return {"crash": crash, "hang": "hangs"}.get(
            reading.outcome, "reads its output differently"
        )
    component = COMPONENT_NAMES[bit]
    if bit == ACCEPT or reading.outcome != "ok":
        return "accepts" if reading.outcome == "ok" else f"refuses with {exception_type(reading)}"
    if component in reading.refused:
        return "refuses to give it"
    got, written = getattr(reading, component) or "", getattr(literal, component) or ""
    if component == "href":
        return "serialises it its own way"
    if got == written:
        return "keeps it as written"
    if not got or not written:
        return "finds one that is not written" if got else "drops it"
    if component == "params":
        return "decodes them otherwise" if len(got) == len(written) else "splits them otherwise"
    if got.lower() == written.lower():
        return "changes its case"
    if unquote(got) == unquote(written):
        return "escapes it" if len(got) > len(written) else "decodes it"
    if unquote(got) == written:
        return "escapes it again"
    if written.startswith(got):
        return "truncates it"
    return "deletes from it" if _is_subsequence(got, written) else "rewrites it"


def _instability(name: str, reading: Reading) -> str:
    again = reading.reread
    assert again
    start = f"{name} writes it as {quoted(reading.href)}"
    if again.outcome != "ok":
        return f"{start}, and then {'refuses' if again.outcome == 'reject' else 'fails on'} that"
    bits = difference(
        *(normal_form(written_form(r, ApiShape(), Case(""))) for r in (reading, again))
    )
    changed = min(
        ("host", *URL_COMPONENTS, "params"),
        key=lambda c: (not bits >> FIELDS.index(c) & 1, shown(reading, c) == shown(again, c)),
    )
    before, after = shown(reading, changed), shown(again, changed)
    return f"{start}, and reads that back with {changed} {after} instead of {before}"


def _failures(readings: Mapping[str, Reading], names: Sequence[str]) -> Iterator[_Clause]:
    if crashed := [name for name in names if readings[name].outcome == "crash"]:
        errors = dict.fromkeys(visible(exception_type(readings[name])) for name in crashed)
        yield _Clause(crashed, "crash", f"with {' or '.join(errors)}")
    if hung := [name for name in names if readings[name].outcome == "hang"]:
        yield _Clause(hung, "give", "no answer before the deadline")


def _fault(
    kind: str, culprits: Sequence[str], readings: Mapping[str, Reading], always: Collection[str]
) -> str:
    if kind != "unstable":
        return "; ".join(one.said(always, _MOST_AT_FAULT) for one in _failures(readings, culprits))
    first, *rest = culprits
    also = f"; {_Clause(rest, 'are', 'unstable too').said(always)}" if rest else ""
    return _instability(first, readings[first]) + also


def _value_clause(
    names: Sequence[str], component: str, readings: Mapping[str, Reading], limit: int
) -> _Clause:
    group = [readings[name] for name in names]
    if component in group[0].refused:
        return _Clause(names, "refuse", f"only the {component}")
    values = [getattr(reading, component) for reading in group]
    if None in values and component != "params":  # some libraries fill in a default port
        implied = [f"the equivalent {quoted(value, limit)}" for value in values if value]
        others = [*["an empty one"] * ("" in values), *dict.fromkeys(implied)]
        return _Clause(names, "find", " or ".join([f"no {component}", *others]))
    is_varied = len({shown(one, component, limit) for one in group}) > 1
    aside = " (in one spelling or another)" * is_varied
    return _Clause(names, "read", f"{component} {shown(group[0], component, limit)}{aside}")


def _value_clauses(
    groups: Sequence[Sequence[str]], component: str, readings: Mapping[str, Reading]
) -> Iterator[_Clause]:
    """No two groups may seem to read the same."""
    for limit in _LIMITS:
        clauses = [_value_clause(names, component, readings, limit) for names in groups]
        values = [one.words.removesuffix(" (in one spelling or another)") for one in clauses]
        if len(set(values)) == len(values):
            break
    for clause, value in zip(clauses, values, strict=True):
        context = ""
        if values.count(value) > 1:  # a port or an empty path takes its meaning from these
            first = readings[clause.names[0]]
            context = f" for scheme {shown(first, 'scheme')} and host {shown(first, 'host')}"
        yield clause._replace(words=clause.words + context)


def _built_clauses(names: Sequence[str], readings: Mapping[str, Reading]) -> Iterator[_Clause]:
    """Parsers that agree on one component may still write different URLs."""
    by_url: dict[tuple[str | None, bool], dict[str, str | None]] = {}
    for name in names:
        reading = readings[name]
        href = (reading.built or reading).href
        by_url.setdefault((href and unquote_plus(href), reading.outcome == "ok"), {})[name] = href
    for (url, reads_back), hrefs in by_url.items():
        if url is None and not reads_back:
            yield _Clause([*hrefs], "refuse", "it")
            continue
        first, *others = dict.fromkeys(hrefs.values())
        aside = " or the like" * bool(others) + " and cannot read that" * (not reads_back)
        yield _Clause([*hrefs], "write", f"{quoted(first)}{aside}")


def _other_clauses(
    names: Sequence[str], component: str, readings: Mapping[str, Reading], is_build: bool
) -> Iterator[_Clause]:
    reading = readings[names[0]]
    if (is_build or reading.outcome == "reject") and any(readings[name].built for name in names):
        yield from _built_clauses(names, readings)
    elif reading.outcome != "ok":
        how = f" with {visible(exception_type(reading))}" if component == "error" else ""
        verb, what = ("refuse", "it") if reading.outcome == "reject" else ("fail", "on it")
        yield _Clause(names, verb, what + how)
    elif is_build or component == "href":
        aside = " or the like" * (len({readings[name].href for name in names}) > 1)
        yield _Clause(names, "write", f"{quoted(reading.href)}{aside}")
    else:
        by_refusal: dict[frozenset[str], list[str]] = {frozenset(): []}
        for name in names:
            by_refusal.setdefault(readings[name].refused, []).append(name)
        for refused, those in by_refusal.items():
            if refused:
                yield _Clause(those, "refuse", f"only the {listed(sorted(refused))}")
            elif those:
                yield _Clause(those, "accept", "it")


def _standard_of(clause: _Clause, follows: Mapping[str, Sequence[str]]) -> str:
    """The standards whose references are in a crowd, or would be if they were on the panel."""
    if not is_crowd(clause.names) or clause.verb not in ("read", "find", "refuse"):
        return ""
    found = {standard for name, standard in REFERENCES.items() if name in clause.names}
    # A follower may still fill in a default port, and RFC 3986 does not decode a query.
    if clause.verb != "find" and not clause.words.startswith(("port", "params")):
        absent = {standard for name, standard in REFERENCES.items() if name not in follows}
        found |= {standard for name in clause.names for standard in follows[name]} & absent
    if len(found) > 1:
        return ", as both standards do"
    return f", as {STANDARD_NAMES[found.pop()]} does" if found else ""


def _in_few_words(clauses: Sequence[_Clause], always: Collection[str]) -> list[_Clause]:
    """Of many, the smallest groups share one clause, which says only who they are."""
    kept, rest = the_main([one.names for one in clauses], always, _MOST_CLAUSES)
    others = _Clause([name for one in rest for name in one], "differ", f"in {len(rest)} other ways")
    return [one for one in clauses if one.names in kept] + [others] * bool(rest)


def who_does_what(
    case: Case,
    component: str,
    kind: str,
    groups: Sequence[Sequence[str]],
    readings: Mapping[str, Reading],
    concerned: Sequence[str],
    follows: Mapping[str, Sequence[str]],
) -> str:
    """The `concerned` earned the finding its grade, so they speak for their groups."""
    own = own_among(readings)
    always = {*concerned, *own}
    groups = [sorted(names, key=lambda name: name not in concerned) for names in groups]
    if kind in FAULTS.values():
        return _fault(kind, groups[0], readings, always)
    grouped = {name for names in groups for name in names}
    apart = [name for name in readings if name not in grouped]
    groups.sort(key=lambda names: readings[names[0]].outcome != "ok")
    if case.build or component not in (*URL_COMPONENTS, "params"):
        found = (_other_clauses(names, component, readings, bool(case.build)) for names in groups)
        clauses = [clause for some in found for clause in some]
    else:
        clauses = list(_value_clauses(groups, component, readings))
    if refusers := [name for name in apart if readings[name].outcome == "reject"]:
        clauses += _built_clauses(refusers, readings)  # some may refuse only what they wrote
    if silent := [name for name in own if name in apart and readings[name].is_bare_consent]:
        clauses.append(_Clause(silent, "accept", "it"))
    said = [one.said(always) + _standard_of(one, follows) for one in _in_few_words(clauses, always)]
    said += [one.said(always, _MOST_AT_FAULT) for one in _failures(readings, apart)]
    value = f"given {quoted(case.build.value)}, " if case.build else ""
    return value + "; ".join(said)
