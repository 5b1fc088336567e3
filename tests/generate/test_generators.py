import re

import pytest

from urlrift.generate import corpora, sweep
from urlrift.generate.grammar import random_cases
from urlrift.model import Case


def test_a_seed_fixes_the_cases():
    parents = [Case("http://u@a.example/p?q")]
    assert random_cases("1", 200, parents, ()) == random_cases("1", 200, parents, ())
    assert random_cases("1", 200, parents, ()) != random_cases("2", 200, parents, ())


def test_the_sweep_puts_every_ascii_sign_in_every_slot():
    inputs = {case.input for case in sweep.singles()}
    places = ["http://u{}v@a.example/", "http://a{}b.example/", "http://a.example/?k=x{}y"]
    signs = [chr(code) for code in range(128) if not chr(code).isalnum()]
    assert {place.format(sign) for place in places for sign in signs} <= inputs


@pytest.mark.parametrize(
    "pattern",
    [
        r"\[[0-9a-fA-F:]+%25\w",
        r"\[.*192\.0\.2\.1\]",
        r"\d{30}",
        r"%2525",
        r"[\U00010000-\U0001ffff]",
    ],
)
def test_the_grammar_reaches_deep_structure(pattern):
    assert any(re.search(pattern, case.input) for case in random_cases("0", 5000, (), ()))


def test_the_grammar_makes_bases_and_builds():
    cases = random_cases("0", 2000, (), ())
    assert any(case.base for case in cases) and any(case.build for case in cases)


def test_the_corpora_load_without_repeats():
    assert len(set(corpora.own_cases())) == len(corpora.own_cases()) > 150
