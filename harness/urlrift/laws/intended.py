"""What the configuration declares as intended, and the line that would declare the rest."""

import json
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from fnmatch import fnmatchcase

from urlrift.config import without_release
from urlrift.errors import UsageError
from urlrift.laws.folding import as_one
from urlrift.laws.rewrites import REWRITES
from urlrift.model import Finding
from urlrift.text import listed

HABITS = "undeclared-rewrites"


def checked(intended: Sequence[str]) -> tuple[str, ...]:
    """Any other word is a pattern of ids, which no list could check."""
    for word in intended:
        if word not in REWRITES and (close := get_close_matches(word, REWRITES, 1, 0.85)):
            raise UsageError(f"intended: there is no rewrite {word}; did you mean {close[0]}?")
    return tuple(intended)


def declared(finding: Finding, intended: Sequence[str]) -> Finding:
    """A choice, if the configuration says that it is meant."""
    judgement = finding.judgement
    if not (judgement and finding.harm and any(fnmatchcase(finding.id, one) for one in intended)):
        return finding
    return replace(
        finding,
        severity="cosmetic",
        behaviours=tuple(one._replace(severity="cosmetic") for one in finding.behaviours),
        verdict="The configuration declares it as intended.",
        defence="Nothing needs fixing.",
        judgement=replace(judgement, standing="choice", harm=0),
    )


def with_habits_as_one(
    findings: Sequence[Finding], intended: Sequence[str], offered: Sequence[str] = ()
) -> list[Finding]:
    """Rewrites that it makes to every such URL are plainly deliberate, and take one line."""
    habits = [one for one in findings if one.id in REWRITES and one.harm]
    if not habits:
        return list(findings)
    names, subject = [one.id for one in habits], without_release(habits[0].concerned[0])
    names += [one for one in offered if one not in intended]
    line = f"intended.{json.dumps(subject)} = {json.dumps([*intended, *names])}"
    whole = replace(
        as_one(habits[0], habits[1:]),
        id=HABITS,
        verdict=f"It does so to the plainest URLs, which looks deliberate: {listed(names, 20)}.",
        defence=f"If that is meant, put this line at the top of urlrift.toml: {line}",
    )
    return [whole, *(one for one in findings if one not in habits)]
