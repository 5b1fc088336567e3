"""The family tree of a run's parsers, from how often each two of them differ.

What was not compared never brings two parsers closer:

- A validator can differ from others only in what it accepts, so it would seem near to them all.
  Whatever gives so little stands *apart*, outside the tree.
- A parser that lacks a minor component is taken to differ on it as often as the others do.
- Two parsers that never read the same input are as far apart as the furthest pair.

A *parser family* is a branch of the tree. It has nothing to do with a finding's `family`.
"""

from collections.abc import Sequence
from importlib.util import find_spec
from itertools import combinations
from statistics import fmean, median
from typing import NamedTuple

from urlrift.errors import UsageError
from urlrift.model import REFERENCES, URL_COMPONENTS
from urlrift.report import statistics
from urlrift.store.run import Run

_VITAL, _MOST_LACKING = {"host", "path"}, 2
_CUT = 0.5  # of the median distance

Point = tuple[float, float]  # a distance, and a place in the order of the leaves


class ParserFamily(NamedTuple):
    number: int  # from 1, in the order of the tree
    members: tuple[str, ...]
    typical: str  # a reference among them, or else the one nearest to all the others


class Kinship(NamedTuple):
    leaves: list[str]  # in the order of the tree
    apart: list[str]
    branches: list[list[Point]]  # each joins two others
    cut: float  # the distance up to which branches are families
    families: list[ParserFamily]  # a parser with no close relative is in none


def require_libraries() -> None:
    if not all(map(find_spec, ("scipy", "matplotlib"))):
        raise UsageError("this needs the extra `study`: pip install scipy matplotlib")


def difference(run: Run, a: str, b: str, component: str = "any") -> float | None:
    """The share of the inputs that both read on which they differ. None if there were none."""
    both = run.read_by_both(a, b)
    return min(statistics.differing(run, component, a, b) / both, 1) if both else None


def uncompared(run: Run) -> dict[str, set[str]]:
    """By parser: the components that it lacks, among those on which any two were compared."""
    givers = {
        component: sum(component not in run.lacking.get(name, ()) for name in run.parsers)
        for component in URL_COMPONENTS
    }
    return {
        name: {one for one in run.lacking.get(name, ()) if givers.get(one, 0) > 1}
        for name in run.parsers
    }


def _distances(run: Run, names: Sequence[str], lacks: dict[str, set[str]]) -> list[float]:
    """For each of `combinations(names, 2)`."""
    pairs = list(combinations(names, 2))

    def usual(component: str) -> float:
        whole = ((a, b) for a, b in pairs if component not in lacks[a] | lacks[b])
        shares = [one for a, b in whole if (one := difference(run, a, b, component)) is not None]
        return fmean(shares or [0])

    charges = {one: usual(one) for one in set[str]().union(*(lacks[name] for name in names))}
    known = {
        (a, b): min(share + sum(charges[one] for one in sorted(lacks[a] | lacks[b])), 1)
        for a, b in pairs
        if (share := difference(run, a, b)) is not None
    }
    furthest = max(known.values(), default=0) or 1
    return [known.get(pair, furthest) for pair in pairs]


def _tree(run: Run, names: list[str], lacks: dict[str, set[str]]) -> Kinship:
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import squareform

    if len(names) < 2:
        return Kinship(names, [], [], 0, [])
    names = sorted(names)  # so that the order of the panel breaks no tie
    distances = _distances(run, names, lacks)
    links = hierarchy.linkage(distances, "average", optimal_ordering=True)
    drawn = hierarchy.dendrogram(links, no_plot=True)
    branches = [
        # scipy stands the leaves at 5, 15, 25 and so on.
        [(float(height), (place - 5) / 10) for height, place in zip(*branch, strict=True)]
        for branch in zip(drawn["dcoord"], drawn["icoord"], strict=True)
    ]
    cut, square = _CUT * median(distances), squareform(distances)
    labels = hierarchy.fcluster(links, cut, "distance")
    clusters: dict[int, list[int]] = {}
    for seat in drawn["leaves"]:
        clusters.setdefault(labels[seat], []).append(seat)
    families = []
    for number, seats in enumerate((one for one in clusters.values() if len(one) > 1), 1):
        ranks = [(names[n] not in REFERENCES, square[n, seats].sum(), names[n]) for n in seats]
        families.append(ParserFamily(number, tuple(names[n] for n in seats), min(ranks)[-1]))
    return Kinship([names[seat] for seat in drawn["leaves"]], [], branches, cut, families)


def kinship(run: Run) -> Kinship:
    if not statistics.compares_parsers(run):
        why = "has only one parser" if len(run.parsers) < 2 else "counts no pairs of parsers"
        raise UsageError(
            f"this run of {run.command} {why if run.inputs else 'read no input'}; "
            "a map needs a run of fuzz, scan or chain that compares two or more"
        )
    require_libraries()
    lacks = uncompared(run)
    whole = [n for n in run.parsers if len(lacks[n]) <= _MOST_LACKING and not lacks[n] & _VITAL]
    inside = [a for a in whole if any(run.read_by_both(a, b) for b in whole if b != a)]
    apart: dict[tuple[int, str], list[str]] = {}
    for name in run.parsers:
        if name not in inside:
            apart.setdefault((len(lacks[name]), " ".join(sorted(lacks[name]))), []).append(name)
    in_order = [name for key in sorted(apart) for name in _tree(run, apart[key], lacks).leaves]
    return _tree(run, inside, lacks)._replace(apart=in_order)
