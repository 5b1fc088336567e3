"""Whether a stored disagreement or change still shows, judged from fresh readings alone.

`replay` calls these functions, and repro scripts carry a copy. So they use the standard library
and names that they import from files that do the same.
"""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import combinations, product
from typing import Any, NamedTuple
from urllib.parse import unquote, unquote_plus

from urlrift.compare.literal import as_written
from urlrift.compare.released import was_misreported
from urlrift.compare.spelling import (
    normal_host,
    normal_path,
    normal_port,
    normal_scheme,
    normal_text,
    normal_userinfo,
)
from urlrift.model import URL_COMPONENTS, Case, Finding, Reading, Subjects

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


StandaloneTest = Callable[[Claim, Subjects, Mapping[str, Any]], bool]  # the last: the question


def claim_of(finding: Finding) -> Claim:
    shared = (getattr(finding, name) for name in Claim._fields[:-1])
    return Claim._make([*shared, as_written(finding.case) if finding.case.build else None])


def meaning_of(reading: Reading, component: str, case: Case) -> object:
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
        most = 1 if component == "userinfo" else -1  # a password may hold a bare colon
        return [decode(piece) for piece in text.split(_SEPARATORS[component], most)]
    return text


def as_first_adapted(claim: Claim, subjects: Subjects) -> Subjects:
    """A finding of an earlier urlrift is not mended by a change in urlrift's own adapter."""

    def steadied(name: str, case: Case) -> Reading:
        then, now = claim.readings.get(name), subjects[name](case)
        if then and case == claim.case and claim.kind != "unstable":
            return then if was_misreported(name, then._replace(reread=None), now) else now
        return now

    return {name: partial(steadied, name) for name in subjects}


def _is_unstable(read: Callable[[Case], Reading], case: Case) -> bool:
    first = read(case)
    again = first if first.href is None else read(Case(first.href))
    views = [
        [meaning_of(one, name, case) for name in ("accept", *URL_COMPONENTS, "params")]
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
        return meaning_of(a, component, case) != meaning_of(b, component, case)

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


def still_changed(claim: Claim, subjects: Subjects, _: Mapping[str, Any]) -> bool:
    """The changed parser must still give the reading that failed the gate."""
    read, then = subjects[claim.concerned[0]], claim.readings[claim.concerned[0]]
    now = read(claim.case)
    if claim.kind == "unstable" and then.reread:
        return _is_unstable(read, claim.case)
    return (now.meaning, now.href) == (then.meaning, then.href)
