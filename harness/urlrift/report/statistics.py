"""Shares of inputs, from the counts in run.json."""

import re
from itertools import combinations

from urlrift.model import REFERENCES, URL_COMPONENTS
from urlrift.store.run import Run
from urlrift.text import listed

_ORDER = ("any", "accept", *URL_COMPONENTS, "params", "href", "error")


def share(part: int, whole: int) -> str:
    """Rounding never turns some into none, or most into all."""
    if not whole:
        return "n/a"
    if part in (0, whole):
        return f"{part // whole:.0%}"
    ratio = part / whole
    return "<0.1%" if ratio < 0.001 else ">99.9%" if ratio > 0.999 else f"{ratio:.1%}"


def compares_parsers(run: Run) -> bool:
    """An audit compares with a policy and a check with a baseline, so neither counts pairs."""
    return bool(run.compared and run.inputs)


def components(run: Run) -> list[str]:
    return [name for name in _ORDER if name == "any" or name in run.differing]


def differing(run: Run, component: str, a: str, b: str) -> int:
    rows = run.differing.get(component, {})
    return rows.get(a, {}).get(b) or rows.get(b, {}).get(a) or 0


def agreement(run: Run, component: str, a: str, b: str) -> str:
    both = run.read_by_both(a, b)
    return share(both - differing(run, component, a, b), both)


def by_pair(run: Run) -> list[tuple[str, str, list[str]]]:
    """Each pair, with its agreement on each of `components`."""
    names = components(run)
    pairs = combinations(run.parsers, 2) if compares_parsers(run) else ()
    return [(a, b, [agreement(run, name, a, b) for name in names]) for a, b in pairs]


def by_conformance(run: Run) -> list[str]:
    """The best first. The fewer components a parser gives, the less it can get wrong, so it ranks
    only against those that give as many."""

    def rank(name: str) -> tuple[bool, int, float, int, str]:
        judged = run.expected.judged(name)
        passed = run.expected.passes.get(name, 0) / (judged or 1)
        return not judged, len(run.lacking.get(name, ())), -passed, -judged, name

    return sorted(run.parsers, key=rank)


def scope(run: Run, name: str) -> str:
    """What a score leaves out, as words to follow it."""
    lacks = run.lacking.get(name, [])
    if len(lacks) == len(URL_COMPONENTS):
        return " (only whether it accepts)"
    return f" (without the {listed(lacks, len(lacks))})" * bool(lacks)


def short_version(version: str) -> str:
    return re.sub(r"\b([0-9a-f]{7})[0-9a-f]{33}\b", r"\1", version)  # a commit


def parser_table(run: Run, heading: str) -> list[list[str]]:
    """A heading, then each parser's version, conformance and expected results."""
    references = [name for name in REFERENCES if name in run.parsers and compares_parsers(run)]
    rows = [[heading, "Version"]]
    rows[0] += ["Expected results met"] * bool(run.expected)
    rows[0] += [f"Agrees with {name}" for name in references]
    for name in by_conformance(run) if run.expected else run.parsers:
        row = [name, short_version(run.parsers[name])]
        if run.expected:
            row.append(run.expected.met(name) + scope(run, name))
        rows.append(row + [agreement(run, "any", name, other) for other in references])
    return rows
