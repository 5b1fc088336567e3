"""Says which standard each parser follows on a case. The references judge on any panel."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from urlrift.compare.comparison import Comparison
from urlrift.compare.forms import ApiShape, Form, difference, normal_form, written_form
from urlrift.model import REFERENCES, Case, Reading
from urlrift.text import listed

_STANDARD_NAMES = {"rfc3986": "RFC 3986", "whatwg": "the URL Standard"}
_OF_HOPS = (
    "No standard settles this for servers. A proxy's path is the one that its rules match, and its"
    " params are those that it forwards. An app's path is the one that it routes on, and its"
    " params are what an ordinary lookup gives."
)


class Verdict(NamedTuple):
    follows: dict[str, tuple[str, ...]]
    words: str


def expected_forms(case: Case, references: Mapping[str, Reading]) -> dict[str, Form]:
    return {
        standard: normal_form(written_form(reading, ApiShape(), case))
        for standard, reading in references.items()
    }


def judge(comparison: Comparison, references: Mapping[str, Reading]) -> Verdict:
    """`references` maps each standard to its reference parser's reading."""
    case, comparer = comparison.case, comparison.comparer
    if comparer.hops:
        return Verdict(dict.fromkeys(comparer.names, ()), _OF_HOPS)
    if case.build:
        words = "No standard defines a builder; the value should come back as it went in."
        return Verdict(dict.fromkeys(comparer.names, ()), words)
    expected = expected_forms(case, references)
    follows, judged = {}, []
    for parser, (name, reading) in enumerate(zip(comparer.names, comparison.readings, strict=True)):
        form = comparer.form(parser, case, reading)
        follows[name] = tuple(s for s, wanted in expected.items() if not difference(form, wanted))
        if reading.outcome != "abstain" and name not in REFERENCES:
            judged.append(name)
    return Verdict(follows, _in_words(follows, judged, expected))


def _in_words(
    follows: Mapping[str, tuple[str, ...]], judged: Sequence[str], expected: Mapping[str, Form]
) -> str:
    rfc, whatwg = expected["rfc3986"], expected["whatwg"]
    if difference(rfc, whatwg):
        clauses = ["The standards differ here"]
    else:
        clauses = ["Both standards refuse it" if rfc[0] == "reject" else "The standards agree here"]
    camps: dict[tuple[str, ...], list[str]] = {}
    for name in judged:
        camps.setdefault(follows[name], []).append(name)
    for standards, names in sorted(camps.items(), key=lambda camp: (not camp[0], camp[0])):
        s = len(names) == 1
        if standards:
            which = "both" if len(standards) > 1 else _STANDARD_NAMES[standards[0]]
            clauses.append(f"{listed(names)} follow{'s' * s} {which}")
        else:
            clauses.append(f"{listed(names)} match{'es' * s} neither")
    return "; ".join(clauses) + "."


def meets(comparison: Comparison, expected: Reading) -> list[str]:
    """The parsers whose reading is the one that a corpus expects, up to safe spelling."""
    case, comparer = comparison.case, comparison.comparer
    wanted = normal_form(written_form(expected, ApiShape(), case))
    return [
        name
        for parser, name in enumerate(comparer.names)
        if not difference(comparer.form(parser, case, comparison.readings[parser]), wanted)
    ]
