"""On a hundred parsers a sentence stays short, and still names those that a reader needs."""

import pytest

from urlrift.compare.roster import named, the_main
from urlrift.model import Case, Reading
from urlrift.triage import wording

CROWD = [f"parser{number}" for number in range(90)]
ODD = [f"odd{number}" for number in range(8)]


def reads(host):
    return Reading("ok", "http", None, host, None, "/")


@pytest.fixture
def sentence(monkeypatch):
    monkeypatch.setattr(wording, "_BUILT_IN", [*CROWD, *ODD, "curl", "ref-whatwg", "brittle"])

    def word(own):
        readings = dict.fromkeys([*CROWD, "curl", "ref-whatwg"], reads("a.example"))
        readings |= {name: reads(f"{name}.example") for name in ODD}
        readings |= {"brittle": Reading("crash", error="IndexError: oh"), "mine.py:f": own}
        by_host = {}
        for name, reading in readings.items():
            if reading.host:
                by_host.setdefault(reading.host, []).append(name)
        follows = dict.fromkeys(readings, ()) | {"ref-whatwg": ("whatwg",)}
        groups, concerned = list(by_host.values()), ("parser0", "odd7")
        return wording.who_does_what(
            Case("x"), "host", "value", groups, readings, concerned, follows
        )

    return word


def test_a_crowd_is_a_count_and_a_standard_and_a_crash_has_a_name(sentence):
    assert sentence(reads("mine.example")) == (
        'parser0, curl and 90 more read host "a.example", as the URL Standard does; '
        'odd0 reads host "odd0.example"; odd7 reads host "odd7.example"; '
        'mine.py:f reads host "mine.example"; odd6, odd5 and 4 more differ in 6 other ways; '
        "brittle crashes with IndexError"
    )


@pytest.mark.parametrize(
    ("own", "words"),
    [
        (reads("a.example"), "parser0, mine.py:f and 91 more read"),
        (Reading("reject"), "mine.py:f refuses it"),
        (Reading("ok"), "mine.py:f accepts it"),
        (Reading("hang"), "mine.py:f gives no answer"),
    ],
)
def test_the_users_own_parser_is_named_whatever_it_does(sentence, own, words):
    assert words in sentence(own)


def test_a_count_never_stands_for_one_parser():
    assert named([*"abcde"], always="abcd") == "a, b, c, d and e"


def test_one_group_is_never_summed_up_alone():
    groups = [["a"], ["b"], ["c"]]
    assert the_main(groups, always="ab", most=2) == (groups, [])
