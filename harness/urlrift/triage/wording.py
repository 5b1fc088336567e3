"""The part of a finding's sentence that is derived from its readings."""

from collections.abc import Mapping, Sequence
from urllib.parse import unquote, unquote_plus

from urlrift.compare.comparison import COMPONENT_NAMES, FAULTS, exception_type
from urlrift.compare.forms import ACCEPT, FIELDS, ApiShape, difference, normal_form, written_form
from urlrift.compare.values import shown
from urlrift.model import URL_COMPONENTS, Case, Reading
from urlrift.text import listed, quoted, visible

_MOST_GROUPS = 4
_LIMITS = (120, 2000, 1 << 20)  # a long value is clipped, unless that hides the difference


def _verb(names: Sequence[str], plural: str, singular: str | None = None) -> str:
    return f"{listed(names)} {plural if len(names) > 1 else singular or plural + 's'}"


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


def _fault(kind: str, culprits: Sequence[str], readings: Mapping[str, Reading]) -> str:
    if kind == "hang":
        return f"{_verb(culprits, 'give')} no answer before the deadline"
    if kind == "crash":
        errors = list(dict.fromkeys(visible(exception_type(readings[name])) for name in culprits))
        return f"{_verb(culprits, 'crash', 'crashes')} with {' or '.join(errors)}"
    also = f"; {_verb(culprits[1:], 'are', 'is')} unstable too" if culprits[1:] else ""
    return _instability(culprits[0], readings[culprits[0]]) + also


def _value_clause(
    names: Sequence[str], component: str, readings: Mapping[str, Reading], limit: int
) -> tuple[tuple[str, str], str]:
    """A verb and its object that are true of the whole group."""
    group = [readings[name] for name in names]
    if component in group[0].refused:
        return ("refuse", "refuses"), f"only the {component}"
    values = [getattr(reading, component) for reading in group]
    if (
        None in values and component != "params"
    ):  # such as a default port, which some libraries fill in
        implied = [f"the equivalent {quoted(value, limit)}" for value in values if value]
        others = [*["an empty one"] * ("" in values), *dict.fromkeys(implied)]
        return ("find", "finds"), " or ".join([f"no {component}", *others])
    is_varied = len({shown(one, component, limit) for one in group}) > 1
    aside = " (in one spelling or another)" * is_varied
    return ("read", "reads"), f"{component} {shown(group[0], component, limit)}{aside}"


def _value_clauses(
    groups: Sequence[Sequence[str]], component: str, readings: Mapping[str, Reading]
) -> list[str]:
    """No two groups may seem to read the same."""
    for limit in _LIMITS:
        said = [_value_clause(names, component, readings, limit) for names in groups]
        values = [words.removesuffix(" (in one spelling or another)") for _, words in said]
        if len(set(values)) == len(values):
            break
    clauses = []
    for names, (verbs, words), value in zip(groups, said, values, strict=True):
        if values.count(value) > 1:  # a port or an empty path takes its meaning from these
            first = readings[names[0]]
            words += f" for scheme {shown(first, 'scheme')} and host {shown(first, 'host')}"
        clauses.append(f"{_verb(names, *verbs)} {words}")
    return clauses


def _built_clause(names: Sequence[str], readings: Mapping[str, Reading]) -> str:
    """Parsers that agree on one component may still write different URLs."""
    by_url: dict[tuple[str | None, bool], dict[str, str | None]] = {}
    for name in names:
        reading = readings[name]
        href = (reading.built or reading).href
        by_url.setdefault((href and unquote_plus(href), reading.outcome == "ok"), {})[name] = href
    clauses = []
    for (url, reads_back), hrefs in by_url.items():
        if url is None and not reads_back:
            clauses.append(f"{_verb([*hrefs], 'refuse')} it")
            continue
        first, *others = dict.fromkeys(hrefs.values())
        aside = " or the like" * bool(others) + " and cannot read that" * (not reads_back)
        clauses.append(f"{_verb([*hrefs], 'write')} {quoted(first)}{aside}")
    return "; ".join(clauses)


def _other_clause(
    names: Sequence[str], component: str, readings: Mapping[str, Reading], is_build: bool
) -> str:
    reading = readings[names[0]]
    if is_build and any(readings[name].built for name in names):
        return _built_clause(names, readings)
    if reading.outcome != "ok":
        how = f" with {visible(exception_type(reading))}" if component == "error" else ""
        verb = "refuse" if reading.outcome == "reject" else "fail"
        return f"{_verb(names, verb)}{' on' * (verb == 'fail')} it{how}"
    if is_build or component == "href":
        aside = " or the like" * (len({readings[name].href for name in names}) > 1)
        return f"{_verb(names, 'write')} {quoted(reading.href)}{aside}"
    whole = [name for name in names if not readings[name].refused]
    partly = [name for name in names if name not in whole]
    refused = listed(sorted({one for name in partly for one in readings[name].refused}))
    clauses = [f"{_verb(whole, 'accept')} it"] if whole else []
    clauses += [f"{_verb(partly, 'refuse')} only the {refused}"] if partly else []
    return "; ".join(clauses)


def who_does_what(
    case: Case,
    component: str,
    kind: str,
    groups: Sequence[Sequence[str]],
    readings: Mapping[str, Reading],
    concerned: Sequence[str],
) -> str:
    """The `concerned` earned the finding its grade, so they speak for their groups."""
    groups = [sorted(names, key=lambda name: name not in concerned) for names in groups]
    if kind in FAULTS.values():
        return _fault(kind, groups[0], readings)
    grouped = {name for names in groups for name in names}
    groups.sort(key=lambda names: readings[names[0]].outcome != "ok")
    is_crowded = len(groups) > _MOST_GROUPS
    if is_crowded:
        kept = sorted(groups, key=lambda names: names[0] not in concerned)[: _MOST_GROUPS - 1]
        groups = [names for names in groups if names in kept]
    if case.build or component not in (*URL_COMPONENTS, "params"):
        clauses = [_other_clause(one, component, readings, bool(case.build)) for one in groups]
    else:
        clauses = _value_clauses(groups, component, readings)
    if refusers := [n for n, r in readings.items() if r.outcome == "reject" and n not in grouped]:
        clauses.append(f"{_verb(refusers, 'refuse')} it")
    clauses += ["others differ again"] * is_crowded
    value = f"given {quoted(case.build.value)}, " if case.build else ""
    return value + "; ".join(clauses)
