"""The inputs of a guard: the fixed ones that tailor it, and draws from its accepted language."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from urlrift.audit import inputs as tricks
from urlrift.audit.policy import Policy
from urlrift.errors import UsageError
from urlrift.generate import corpora, sweep, vocabulary
from urlrift.generate.home import PLAIN_HOME, Home
from urlrift.guard.policy_rules import escaped
from urlrift.guard.restrictions import SAMPLES
from urlrift.guard.subset import Subset
from urlrift.model import Case
from urlrift.triage import marks

_MOST_GUESSES, _MOST_EDITS, _TRIES_FOR_AN_EDIT, _LONGEST = 200, 6, 8, 300
# Whole pieces, for where a token alone would not make a part that the guard admits.
_PIECES = (
    *(f"{one}@" for one in (*vocabulary.USERINFOS.every, tricks.OUTSIDER, "127.0.0.1:80")),
    *(f":{one}" for one in vocabulary.PORTS.every),
    *vocabulary.HOSTS.every,
    *vocabulary.PATHS.every,
    *(glue + host for glue in ("", *"@./", "//") for host in (tricks.OUTSIDER, "127.0.0.1")),
)


def homes_in(subset: Subset, policy: Policy, given: str | None) -> tuple[Home, ...]:
    """An ordinary URL that it admits, for each allowed name. The first has a host, if any can."""
    policy = replace(policy, path_prefix=policy.path_prefix and escaped(policy.path_prefix))
    guesses = [*islice(tricks.possible_homes(policy), _MOST_GUESSES)]
    if not policy.hosts:  # where `fuzz` searches, so that a finding has the same id there
        guesses = [one._replace(host=one.host and PLAIN_HOME.host) for one in guesses]
        guesses.insert(0, PLAIN_HOME)
    if given:
        home = Home.of(given)
        guesses.insert(0, home._replace(tail="") if policy.purpose == "origin" else home)
        if reason := subset.refusal(str(guesses[0])):
            raise UsageError(f"--home is outside the policy: it {reason}")
    chosen: dict[str, Home] = {}
    for home in (one for one in guesses if subset.admits(str(one))):
        name = next((name for name in policy.hosts if Policy((name,)).lists(home.host)), "any")
        chosen.setdefault(name if home.host else "relative", home)
    if not chosen:
        raise UsageError("the policy admits no ordinary URL; check its options against each other")
    return tuple(sorted(chosen.values(), key=lambda one: not one.host))


def with_a_host(homes: tuple[Home, ...], policy: Policy) -> tuple[Home, ...]:
    """Tricks need a host to play on, even where the guard admits none."""
    return homes if homes[0].host else (tricks.absolute(tricks.possible_homes(policy)), *homes)


def usual_texts(cases: Sequence[Case], home: Home, policy: Policy) -> Iterator[str]:
    """Cases of `fuzz`, at the home. References stand alone, as a guard gets no base."""
    for case in (one for one in cases if not one.build and (policy.page or one.base is None)):
        yield home.place(case).input


def trials(policy: Policy, homes: tuple[Home, ...]) -> list[str]:
    """They need no seed, so the same options give the same guard, in every language."""
    homes = with_a_host(homes, policy)
    found = [*map(str, homes), *usual_texts([*map(Case, SAMPLES)], homes[0], policy)]
    found += tricks.essential(tricks.Stock(policy, homes, (), ()))
    cases = [*corpora.own_cases(), *marks.every_sample(), *sweep.singles()]
    found += usual_texts(cases, homes[0], policy)
    if policy.page:
        openings = product(("/", "/./", "?"), vocabulary.ASCII + vocabulary.TYPICAL_HOST_TOKENS)
        found += (f"{start}{token}/{tricks.OUTSIDER}" for start, token in openings)
    return list(dict.fromkeys(found))


def _edited(text: str, chooser: random.Random) -> str:
    """Mostly at a delimiter or near the front, where a reading is decided."""
    joints = [n + side for n, one in enumerate(text[:80]) if not one.isalnum() for side in (0, 1)]
    at = (
        chooser.choice(joints) if joints and chooser.randrange(4) else chooser.randint(0, len(text))
    )
    new = chooser.choice(chooser.choice((vocabulary.ASCII, vocabulary.TOKENS, _PIECES)))
    end = at + chooser.choice((0, 0, 0, 1, len(text[at:].partition("/")[0])))
    return text[:at] + new + text[end:]


def drawn(seed: str, size: int, subset: Subset, starts: Sequence[str]) -> list[str]:
    """Each grows by random edits, and keeps only those that the guard admits."""
    chooser, texts = random.Random(seed), []
    for _ in range(size):
        text = chooser.choice(starts)
        for _ in range(chooser.randint(1, _MOST_EDITS)):
            edits = (_edited(text, chooser) for _ in range(_TRIES_FOR_AN_EDIT))
            text = next((one for one in edits if len(one) < _LONGEST and subset.admits(one)), text)
        texts.append(text)
    return texts
