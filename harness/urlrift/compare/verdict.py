"""Says which standard each parser follows on a case. The references judge on any panel."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from urlrift.compare.comparison import COMPONENT_NAMES, HREF, LEAD_ORDER, Comparison
from urlrift.compare.forms import (
    ACCEPT,
    FIELDS,
    PARAMS,
    ApiShape,
    Form,
    difference,
    normal_form,
    written_form,
)
from urlrift.compare.opinions import by_name, has_opinion
from urlrift.compare.roster import named
from urlrift.compare.standing import Gap, gap, with_params
from urlrift.model import REFERENCES, Case, Reading
from urlrift.text import listed, quoted

PLAIN_REFERENCE = Case("/x")
# As expected to the letter; after the safe rules; in the only components that the parser gives.
PASSING = ("exact", "equivalent", "partial")
RESULTS = (*PASSING, "fail", "abstain")
STANDARD_NAMES = {"rfc3986": "RFC 3986", "whatwg": "the URL Standard"}
_OF_HOPS = (
    "No standard settles this for servers. A proxy's path is the one that its rules match, and its"
    " params are those that it forwards. An app's path is the one that it routes on, and its"
    " params are what an ordinary lookup gives."
)
_OF_BUILDERS = "The value should come back as it went in, or as the URL Standard's setter gives it."

Standards = tuple[str, ...]


class Verdict(NamedTuple):
    follows: dict[str, Standards]
    words: str
    means_the_same: dict[str, Standards]  # standards that it does not follow to the letter


class _Camp(NamedTuple):
    """Parsers of which one clause is true. They sort in the order of the sentence."""

    rank: int  # an index of `_VERBS`
    standards: Standards
    remark: str = ""


_MOST_CAMPS = 5
_FOLLOWS, _MEANS, _MATCHES = range(3)
_VERBS = (("follows", "follow"), ("means the same as", "mean the same as"), ("matches", "match"))


def expected_forms(case: Case, references: Mapping[str, Reading]) -> dict[str, Form]:
    return {
        standard: normal_form(written_form(reading, ApiShape(), case))
        for standard, reading in references.items()
    }


def _named(standards: Standards) -> str:
    if len(standards) == 1:
        return STANDARD_NAMES[standards[0]]
    return "both" if standards else "neither"


def _between_standards(case: Case, references: Mapping[str, Reading]) -> Gap:
    return gap(case, with_params(references["rfc3986"]), ApiShape(), references["whatwg"])


def _opening(between: Gap, rfc: Reading) -> str:
    if between.spelling:
        return "The standards differ " + ("here" if between.meaning else "only in spelling")
    return "Both standards refuse it" if rfc.outcome == "reject" else "The standards agree here"


def _refused_only_for_want_of_a_base(case: Case, references: Mapping[str, Reading]) -> bool:
    is_relative = "missing-scheme-non-relative-URL" in (references["whatwg"].error or "")
    return case.base is None and is_relative and references["rfc3986"].outcome == "ok"


def _near_miss(reading: Reading, gaps: Mapping[str, Gap], component: str) -> str:
    """Why a parser matches neither, where the components on show would not tell."""
    if reading.refused:
        return f"refusing only the {listed(sorted(reading.refused))}"
    if any(one.meaning == HREF for one in gaps.values()):
        return f"writing it as {quoted(reading.href)}"
    if any(one.meaning & ~HREF == PARAMS for one in gaps.values()):
        return "decoding the query otherwise"
    if component not in FIELDS or reading.outcome != "ok" or component in reading.lacks:
        return ""
    bit = 1 << FIELDS.index(component)
    alike = tuple(standard for standard, one in gaps.items() if not one.meaning & (bit | ACCEPT))
    if not alike or (bit == PARAMS and reading.params is None):
        return ""
    other = next(one for one in LEAD_ORDER if gaps[alike[0]].meaning & one)
    alike = tuple(standard for standard in alike if gaps[standard].meaning & other)
    return f"differing from {_named(alike)} in the {COMPONENT_NAMES[other]}"


def _fewer(camps: dict[_Camp, list[str]], own: Collection[str]) -> dict[_Camp, list[str]]:
    """Of many camps, those that differ only in their remarks become one.

    A reason for matching neither standard can go unsaid. A reservation about following one cannot.
    """
    if len(camps) <= _MOST_CAMPS:
        return camps
    alike: dict[_Camp, dict[str, list[str]]] = {}
    found: dict[_Camp, list[str]] = {}
    for camp, names in sorted(camps.items()):
        if camp.remark and any(name in own for name in names):
            found[camp] = names
        else:
            alike.setdefault(camp._replace(remark=""), {})[camp.remark] = names
    for camp, by_remark in alike.items():
        remark, *others = by_remark
        if others and camp.rank == _MATCHES:
            remark = ""
        elif others:
            remark = f"some of them {' or '.join(filter(None, by_remark))}"
        found[camp._replace(remark=remark)] = [name for one in by_remark.values() for name in one]
    return found


def judge(
    comparison: Comparison,
    references: Mapping[str, Reading],
    read: Callable[[Case], Sequence[Reading]] | None = None,
    component: str = "",
    own: Collection[str] = (),
) -> Verdict:
    """`references` maps each standard to its reference parser's reading.

    The URL Standard refuses every relative reference that has no base. A parser that reads `/x`
    and refuses `/item:1` does not follow it by that, so `read` asks the panel about `/x`.
    `component` is the one that the reader has just been told of. The user's `own` parsers are
    always named.
    """
    case, comparer = comparison.case, comparison.comparer
    if comparer.hops or case.build:
        nothing: dict[str, Standards] = dict.fromkeys(comparer.names, ())
        return Verdict(nothing, _OF_HOPS if comparer.hops else _OF_BUILDERS, nothing)
    by_chance: Collection[str] = ()
    if _refused_only_for_want_of_a_base(case, references):
        by_chance = set(comparer.names).difference(REFERENCES)
        if read:
            plain = zip(comparer.names, read(PLAIN_REFERENCE), strict=True)
            by_chance = {name for name, one in plain if one.outcome != "reject"}
    follows, means_the_same = {}, {}
    camps: dict[_Camp, list[str]] = {}
    between = _between_standards(case, references)

    @cache  # most parsers of a wide panel read a case as some other does
    def gaps_of(reading: Reading, shape: ApiShape) -> dict[str, Gap]:
        return {standard: gap(case, reading, shape, one) for standard, one in references.items()}

    for seat, (name, reading) in enumerate(by_name(comparer, comparison.readings).items()):
        shape = comparer.shapes[seat]
        gaps = dict(
            gaps_of(reading if reading.outcome == "ok" else Reading(reading.outcome), shape)
        )
        if is_chance := reading.outcome == "reject" and name in by_chance:
            del gaps["whatwg"]
        exact = follows[name] = tuple(s for s, one in gaps.items() if not one.spelling)
        alike = tuple(s for s, one in gaps.items() if one.spelling and not one.meaning)
        means_the_same[name] = alike
        if is_chance:
            camp = _Camp(_MATCHES, (), "refusing a valid relative reference")
        elif not (exact or alike):
            camp = _Camp(_MATCHES, (), _near_miss(reading, gaps, component))
        else:
            camp = _Camp(_FOLLOWS, exact) if exact else _Camp(_MEANS, alike)
            is_blind = len(camp.standards) > 1 and (between.spelling if exact else between.meaning)
            if comparer.instability(seat, case, reading):
                camp = camp._replace(remark="on the first reading")
            elif reading.lacks or is_blind or not has_opinion(reading, component):
                camp = camp._replace(remark="as far as the API shows")
            elif exact and component == "port" and reading.port and not references[exact[0]].port:
                camp = camp._replace(remark="filling in the default port")
        if reading.outcome != "abstain" and name not in REFERENCES:
            camps.setdefault(camp, []).append(name)
    opening = _opening(between, references["rfc3986"])
    clauses = [
        f"{named(names, own)} {_VERBS[rank][len(names) > 1]} {_named(standards)}"
        + (f", {remark}" if remark else "")
        for (rank, standards, remark), names in sorted(_fewer(camps, own).items())
    ]
    return Verdict(follows, "; ".join([opening, *clauses]) + ".", means_the_same)


def scores(comparison: Comparison, expected: Reading) -> dict[str, str]:
    """Each parser's result, one of RESULTS, on a case for which a corpus expects that reading."""
    case, comparer = comparison.case, comparison.comparer
    wanted = normal_form(written_form(expected, ApiShape(), case))

    def result(seat: int, reading: Reading) -> str:
        if reading.outcome == "abstain":
            return "abstain"
        if difference(comparer.form(seat, case, reading), wanted):
            return "fail"
        if reading.lacks:
            return "partial"
        gaps = gap(case, reading._replace(params=None), comparer.shapes[seat], expected)
        return "equivalent" if gaps.spelling else "exact"

    readings = by_name(comparer, comparison.readings).items()
    return {name: result(seat, reading) for seat, (name, reading) in enumerate(readings)}
