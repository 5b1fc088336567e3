"""What a short script asks of each library, and how it tells from the answers what holds.

Each ending restates a test that `replay` makes, for one case. Where that test is too long to carry,
the script knows only two sure things: the answers as they were found, and answers that are right.
For any other answer it exits 2, and so never gives a wrong verdict.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from urlrift.compare.claims import meaning_of
from urlrift.compare.literal import as_written
from urlrift.model import REFERENCES, URL_COMPONENTS, Finding, Reading
from urlrift.reference.whatwg import parse_form
from urlrift.report.short import spellings
from urlrift.report.short.adapter import TooInvolved
from urlrift.report.short.calls import Look

_STANDARDS = {"ref-rfc": "RFC 3986", "ref-whatwg": "the URL Standard"}
VERDICTS_DIFFER = "first[0] != second[0]"
_FIELDS = (*URL_COMPONENTS, "params", "href")


class Side(NamedTuple):
    variable: str
    parser: str  # or, with `is_stated`, the words for where the answer comes from
    look: Look
    reading: Reading
    is_stated: bool = False
    is_second_pass: bool = False  # it parses the URL that the first side wrote

    @property
    def as_found(self) -> str:
        """A test that the answer is the one of the run."""
        verdict = self.look.verdict(self.reading)
        if verdict != "gives" or not self.look.fields:
            return f"{self.variable}[0] == {verdict!r}"
        return f"{self.variable} == ('gives', {self.look.value(self.reading)!a})"


class Ending(NamedTuple):
    sides: Sequence[Side]
    holds: str
    is_mended: str = ""  # needed only where an answer may show neither
    plain: tuple[str, Sequence[str]] | None = None  # its argument and its body


def _has_brackets(*hosts: str | None) -> bool:
    return any(":" in one and one.startswith("[") for one in hosts if one)


def _side(variable: str, finding: Finding, parser: str, look: Look) -> Side:
    reading = finding.readings[parser]
    return Side(variable, _STANDARDS.get(parser, parser), look, reading, parser in REFERENCES)


def _alone(finding: Finding, look: Look) -> Side:
    return _side("found", finding, finding.concerned[0], look)


def run_plain(component: str, body: Sequence[str], value: Any) -> Any:
    scope: dict[str, Any] = {}
    exec("\n    ".join([f"def plain({component}):", *body]), scope)
    return scope["plain"](value)


def _values_differ(finding: Finding) -> Ending:
    component, case = finding.component, finding.case
    readings = [finding.readings[name] for name in finding.concerned]
    readings += [as_written(case)] * (len(readings) == 1)
    if component not in _FIELDS or any(one.outcome != "ok" for one in readings):
        raise TooInvolved("there are no two values")
    look = Look((component,), has_brackets=_has_brackets(*(one.host for one in readings)))
    body, test, plain = spellings.plain(component, case, readings), "first[1] != second[1]", None
    meanings = [meaning_of(one, component, case) for one in readings]
    spelt = [run_plain(component, body, look.value(one)) for one in readings]
    if meanings[0] != meanings[1] and spelt[0] != spelt[1]:
        test, plain = "plain(first[1]) != plain(second[1])", (component, body)
    elif meanings[0] == meanings[1]:  # the spelling is the difference
        look = look._replace(is_exact=True)
    if look.value(readings[0]) == look.value(readings[1]) or not (plain or look.is_exact):
        raise TooInvolved("the same value means two things")
    named = zip(("first", "second"), finding.concerned, strict=False)
    sides = [_side(variable, finding, parser, look) for variable, parser in named]
    if len(sides) == 1:
        sides.append(Side("second", "a setter that escapes", look, readings[1], is_stated=True))
    return Ending(sides, f"first[0] == second[0] == 'gives' and {test}", plain=plain)


def _round_trip(finding: Finding, compares_components: bool) -> Ending:
    first = finding.readings[finding.concerned[0]]
    if not (again := first.reread):
        raise TooInvolved("the second reading is not recorded")
    differing = [
        name
        for name in _FIELDS[:-1]
        if compares_components and again.outcome == "ok"
        if getattr(first, name) != getattr(again, name) or name in first.refused ^ again.refused
    ]
    brackets = _has_brackets(first.host, again.host)
    look = Look((*(differing or ["scheme"]), "href"), True, has_brackets=brackets, reads_all=True)
    one = _side("first", finding, finding.concerned[0], look)
    other = one._replace(variable="again", reading=again, is_second_pass=True)
    is_settled = "again == first"
    if again.outcome != "ok":
        other = other._replace(look=Look())
        is_settled = "again[0] == 'gives' and again[1][-1] == first[1][-1]"
    holds = f"{one.as_found} and {other.as_found}"
    return Ending([one, other], holds, f"first[0] == 'refuses' or {is_settled}")


def of_disagreement(finding: Finding) -> Ending:
    """As `still_disagree`."""
    if finding.kind in ("crash", "hang", "unstable") and len(finding.concerned) > 1:
        raise TooInvolved("several parsers are at fault")
    if finding.kind == "unstable":
        return _round_trip(finding, compares_components=True)
    if finding.kind in ("crash", "hang"):
        side = _alone(finding, Look())
        return Ending([side], side.as_found)
    if finding.component == "accept" and len(finding.concerned) == 2:
        named = zip(("first", "second"), finding.concerned, strict=True)
        sides = [_side(variable, finding, parser, Look()) for variable, parser in named]
        return Ending(sides, VERDICTS_DIFFER)
    return _values_differ(finding)


def of_change(finding: Finding) -> Ending:
    """As `still_changed`."""
    reading, component = finding.readings[finding.concerned[0]], finding.component
    if finding.kind == "unstable" and reading.reread:
        return _round_trip(finding, compares_components=True)
    look = Look()
    if reading.outcome == "ok" and component in _FIELDS:
        fields = tuple(dict.fromkeys([component, *sorted(reading.refused), "href"]))
        look = Look(fields, is_exact=True, has_brackets=component == "host", reads_all=True)
    side = _alone(finding, look)
    return Ending([side], side.as_found)


def _with_right_values(side: Side, finding: Finding) -> Ending:
    assert finding.judgement
    [name], right, reading = side.look.fields, finding.judgement.right, side.look.at(side.reading)
    values: list[Any] = [parse_form(one or "") for one in right] if name == "params" else [*right]
    test, plain = f"found[1] in {values!a}", None
    if name in URL_COMPONENTS:  # an accessor may spell it in its own way
        others = [reading._replace(**{name: one}) for one in values]
        body = spellings.plain(name, finding.case, [reading, *others])
        found, *spelt = (run_plain(name, body, one) for one in (getattr(reading, name), *values))
        if spelt and found not in spelt:
            test, plain = f"plain(found[1]) in map(plain, {values!a})", (name, body)
            side = side._replace(look=side.look._replace(is_exact=False))
    holds = side.as_found
    if plain and name == "port":  # a number or a string
        holds = f"found[0] == 'gives' and str(found[1]) == {str(reading.port)!a}"
    return Ending([side], holds, f"found[0] == 'refuses' or {test}", plain)


def of_breach(finding: Finding) -> Ending:
    """As `Laws.holds`: the subject breaks the same law in the same way."""
    assert finding.judgement
    symptom, aspect = finding.judgement.symptom, finding.judgement.aspect
    if symptom in ("slow", "hang", "held-otherwise"):
        raise TooInvolved("it takes more than one value to see")
    if aspect == "again":
        return _round_trip(finding, compares_components=False)
    if finding.component in ("accept", "error"):
        side = _alone(finding, Look(rereads=False, is_strict=True))
        if (side.look.verdict(side.reading) == "gives") != (symptom in ("accepted", "lenient")):
            raise TooInvolved("it refuses by returning a placeholder")
        return Ending([side], side.as_found)
    name = finding.component if aspect == "accept" else aspect
    hosts = (finding.readings[finding.concerned[0]].host, *finding.judgement.right)
    look = Look((name,), is_exact=True, rereads=False, has_brackets=_has_brackets(*hosts))
    return _with_right_values(_alone(finding, look), finding)


def of_releases(finding: Finding) -> Ending:
    """As `Releases.holds`: two releases still differ in the same way."""
    assert finding.judgement
    aspect, look = finding.judgement.aspect, Look(rereads=False, is_strict=True)
    readings = [finding.readings[name] for name in finding.concerned]
    if finding.judgement.symptom in ("slow", "hang") or aspect == "again":
        raise TooInvolved("it takes more than one value to see")
    is_same = "old[0] == new[0]"
    if len(set(map(look.verdict, readings))) == 1:
        if aspect not in _FIELDS or look.verdict(readings[0]) != "gives":
            raise TooInvolved("they fail alike")
        look, is_same = Look((aspect,), True, False, has_brackets=True), "old == new"
        if look.value(readings[0]) == look.value(readings[1]):
            raise TooInvolved("they differ elsewhere")
    named = zip(("old", "new"), finding.concerned, strict=True)
    sides = [_side(variable, finding, parser, look) for variable, parser in named]
    return Ending(sides, " and ".join(side.as_found for side in sides), is_same)
