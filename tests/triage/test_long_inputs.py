import pytest

from urlrift.compare.comparison import Comparison
from urlrift.model import Case, Reading
from urlrift.parsers.catalogue import resolve_panel
from urlrift.parsers.panel import Panel
from urlrift.triage import marks
from urlrift.triage.attribute import Attributor
from urlrift.triage.passes import VERY_LONG, cut_down

CHINESE = "".join(chr(0x4E00 + n % 20_000) for n in range(60_000))


class Counting(Panel):
    """Counts the long inputs that each parser reads. The first gives `fault` on all of them."""

    def __init__(self, fault):
        super().__init__(resolve_panel(["urllib", "ref-rfc", "ref-whatwg"]), deadline=2)
        self.fault, self.long_readings = fault, [0, 0, 0]

    def read_by(self, seats, cases, round_trip):
        columns = super().read_by(seats, cases, round_trip)
        for parser, readings in zip(seats, columns, strict=True):
            for n, case in enumerate(cases):
                if case.length >= VERY_LONG:
                    self.long_readings[parser] += 1
                    if self.fault and parser == 0:
                        readings[n] = Reading(self.fault, error="Error: too long")
        return columns


def triaged(case, fault=None):
    """The findings by id, and the long readings that each parser made after the first."""
    panel = Counting(fault)
    attributor = Attributor(panel)
    comparison = Comparison(attributor.prober.comparer, case, panel.read([case], True)[0])
    witnesses, _ = attributor.causes(case, comparison, thorough=True)
    findings = {one.rule.id: attributor.finding(one) for one in witnesses}
    return findings, [readings - 1 for readings in panel.long_readings]


@pytest.mark.parametrize(
    ("case", "name"),
    [
        (Case(f"http://{CHINESE}.example/"), "host-non-ascii"),
        (Case(f"http://{'ü' * 60_000}.example/"), "host-non-ascii"),
        (Case(f"http://{'bücher.' * 8000}example/"), "host-non-ascii"),
        (Case(f"http://a.example/{CHINESE}"), "non-ascii"),
        (Case(f"http://a.example:{'1' * 60_000}/"), "port-range"),
        (Case("z", f"http://a.example/{CHINESE}/"), "non-ascii"),
        (Case(f"http://a.example/ü{'x' * 30_000}\\{'x' * 30_000}"), "path-backslash"),
    ],
    ids=["many characters", "one character", "many labels", "path", "port", "base", "middle"],
)
def test_a_very_long_input_is_filed_without_being_read_again(case, name):
    findings, long_readings = triaged(case)
    assert name in findings
    assert long_readings == [0, 0, 0]


def test_a_hang_that_needs_the_length_is_filed_unreduced():
    case = Case(f"http://{CHINESE}.example/")
    findings, long_readings = triaged(case, fault="hang")
    assert (findings["long-input"].kind, findings["long-input"].case) == ("hang", case)
    assert "host-non-ascii" in findings
    assert long_readings == [1, 1, 1]


def test_a_difference_that_does_not_come_again_is_left_unplaced():
    attributor, case = Attributor(Counting(None)), Case("http://a.example/")
    readings = [*attributor.prober.probe(case).comparison.readings]
    readings[0] = readings[0]._replace(host="A.example")
    once = Comparison(attributor.prober.comparer, case, readings)
    assert attributor.causes(case, once, thorough=True)[0] == []


def test_a_length_limit_is_found_by_asking_its_parser():
    findings, (_, *of_others) = triaged(Case(f"http://a.example/{'ab' * 30_000}"), fault="crash")
    assert findings["long-input"].case.length == VERY_LONG
    assert max(of_others) <= 2  # only the reduced case


@pytest.mark.parametrize("piece", ["ab/", "abc/", "a.b/c/", "%E4%B8%AD", "x/../yz/", "ab;c=%41/"])
@pytest.mark.parametrize("padding", range(4))
def test_a_cut_has_the_marks_of_the_whole(piece, padding):
    case = Case(f"http://a.example/{'x' * padding}{piece * 1000}")
    short = cut_down(case)
    assert short.length < VERY_LONG
    assert marks.keys_of(short) == marks.keys_of(case)
